//! Puts things in order. All sorting goes through here, so that the wasm holds one copy of the sort.

/// The indices of the values, the largest first. Equal values keep their order.
pub(crate) fn ranks(values: &[f32]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|&a, &b| values[b].total_cmp(&values[a]).then(a.cmp(&b)));
    order
}

/// The items by their merit, the largest first. Equal ones keep their order.
pub(crate) fn ranked<T>(items: Vec<T>, merit: impl Fn(&T) -> f32) -> Vec<T> {
    let order = ranks(&items.iter().map(merit).collect::<Vec<_>>());
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    order.into_iter().filter_map(|index| items[index].take()).collect()
}

/// The rows of both lists, in order, each once.
pub(crate) fn union(a: &[usize], b: &[usize]) -> Vec<usize> {
    let mut rows = ranked([a, b].concat(), |&row| -(row as f32));
    rows.dedup();
    rows
}
