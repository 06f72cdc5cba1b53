//! Two tests of whether a share has changed. `libm` makes their results the same on every platform.

use crate::trend::Count;

/// What a test saw.
#[derive(Clone, Copy)]
pub(crate) struct Change {
    pub rising: bool,
    /// How often a level share would seem to change this much, either way.
    pub chance: f64,
}

fn totals(counts: &[Count]) -> (f64, f64) {
    counts.iter().fold((0.0, 0.0), |(reviews, hits), it| (reviews + it.reviews as f64, hits + it.hits as f64))
}

/// Whether the hits lie later than the other reviews: Cochran and Armitage's test for a trend, with a continuity
/// correction. A period's score is its reviews' mean rank, so that a thin or distant period has little pull.
pub(crate) fn drift(counts: &[Count]) -> Change {
    let (reviews, hits) = totals(counts);
    let (mut earlier, mut sum, mut squares) = (0.0, 0.0, 0.0);
    for count in counts {
        let size = count.reviews as f64;
        let score = earlier + (size - reviews) / 2.0;
        sum += score * count.hits as f64;
        squares += score * score * size;
        earlier += size;
    }
    let variance = squares * hits * (reviews - hits) / (reviews * (reviews - 1.0));
    let least_step = counts.windows(2).map(|pair| pair[0].reviews + pair[1].reviews).min().unwrap_or(0) as f64 / 2.0;
    let distance = sum.abs() - least_step / 2.0;
    let chance = if distance > 0.0 && variance > 0.0 { libm::erfc(distance / (2.0 * variance).sqrt()) } else { 1.0 };
    Change { rising: sum > 0.0, chance }
}

/// Whether the share in the `later` periods differs from that in the `earlier`: Fisher's exact test, one tail doubled.
pub(crate) fn step(earlier: &[Count], later: &[Count]) -> Change {
    let ((old, old_hits), (new, new_hits)) = (totals(earlier), totals(later));
    let (hits, rising) = (old_hits + new_hits, new_hits * old > old_hits * new);
    let ln_choose = |n: f64, k: f64| libm::lgamma(n + 1.0) - libm::lgamma(k + 1.0) - libm::lgamma(n - k + 1.0);
    let exactly = |k: f64| libm::exp(ln_choose(new, k) + ln_choose(old, hits - k) - ln_choose(old + new, hits));
    let further = std::iter::successors(Some(new_hits), |k| Some(if rising { k + 1.0 } else { k - 1.0 }));
    let possible = further.take_while(|&k| (0.0..=new).contains(&k) && (0.0..=old).contains(&(hits - k)));
    // The terms only shrink, away from the mean.
    let tail: f64 = possible.map(exactly).take_while(|&term| term > 1e-300).sum();
    Change { rising, chance: (2.0 * tail).min(1.0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(hits: usize, reviews: usize) -> Count {
        Count { start: crate::Date::MIN, reviews, hits }
    }

    #[test]
    fn a_step_has_the_chance_of_fishers_tea_tasting() {
        // Three of four cups right, or more: 17 ways in 70.
        for (earlier, later, rising) in [(1, 3, true), (3, 1, false)] {
            let change = step(&[count(earlier, 4)], &[count(later, 4)]);
            assert_eq!(change.rising, rising);
            assert!((change.chance - 2.0 * 17.0 / 70.0).abs() < 1e-9, "{}", change.chance);
        }
    }

    #[test]
    fn a_drift_over_two_periods_is_close_to_the_exact_step() {
        let counts = [count(30, 100), count(45, 100)];
        let (near, exact) = (drift(&counts).chance, step(&counts[..1], &counts[1..]).chance);
        assert!((near - exact).abs() < 0.002, "{near}, {exact}");
    }
}
