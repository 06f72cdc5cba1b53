//! Cuts work into passes of the size that suits a backend.

/// Consecutive items of at most `limit` rows together. An item past the limit goes alone.
pub(crate) fn passes<T>(mut items: &[T], limit: usize, rows: impl Fn(&T) -> usize) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let totals = items.iter().scan(0, |total, item| {
            *total += rows(item);
            Some(*total)
        });
        let count = totals.take_while(|&total| total <= limit).count().max(1);
        items.split_off(..count)
    })
}
