//! Multinomial logistic regression, by stochastic dual coordinate ascent (Shalev-Shwartz and Zhang 2013).

use crate::spec::softmax;
use crate::{add, dot};

/// A change to a class's weights that is smaller than this is left for a later pass. Most classes are far from most cases.
const NEGLIGIBLE: f32 = 2e-4;

/// A logit for each class, as a linear function of some features.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Linear {
    /// Each class's weights.
    pub weights: Vec<Vec<f32>>,
    /// Each class's bias.
    pub biases: Vec<f32>,
}

/// Something to learn from.
pub(super) struct Case<'a> {
    pub features: &'a [f32],
    pub class: usize,
    /// Its share of the loss.
    pub weight: f32,
    /// Logits to which the learned ones are added. May be empty.
    pub offsets: &'a [f32],
}

/// How a fit is held back.
pub(super) struct Prior<'a> {
    /// The features are taken from this point.
    pub centre: &'a [f32],
    /// The variance of a weight.
    pub weights: f32,
    /// The variance of a logit at the centre.
    pub bias: f32,
}

impl Linear {
    /// Each class's logit.
    pub fn logits(&self, features: &[f32]) -> Vec<f32> {
        self.weights.iter().zip(&self.biases).map(|(weights, bias)| dot(weights, features) + bias).collect()
    }

    /// Adds `factor` times another function of the same classes. An empty one counts as zero.
    pub(super) fn add(&mut self, other: &Self, factor: f32) {
        self.weights.resize(self.weights.len().max(other.weights.len()), Vec::new());
        self.weights.iter_mut().zip(&other.weights).for_each(|(own, other)| add(own, other, factor));
        add(&mut self.biases, &other.biases, factor);
    }

    /// The likeliest function. The same cases give the same result.
    pub(super) fn fit(cases: &[Case], classes: usize, prior: &Prior) -> Self {
        let mut fitted = Self { weights: vec![vec![0.0; prior.centre.len()]; classes], biases: vec![0.0; classes] };
        // Each case's pull on each class. At the optimum it is the case's weight times its error.
        let mut pulls = vec![0.0; cases.len() * classes];
        let (mut order, mut rng): (Vec<_>, _) = ((0..cases.len()).collect(), fastrand::Rng::with_seed(0));
        for _ in 0..(60_000 / cases.len().max(1)).clamp(6, 20) {
            // `shuffle` draws other numbers where a `usize` has 32 bits.
            (1..order.len()).for_each(|last| order.swap(last, rng.u32(..=last as u32) as usize));
            for &index in &order {
                fitted.learn(&cases[index], prior, &mut pulls[index * classes..][..classes]);
            }
        }
        let Self { weights, biases } = &mut fitted;
        biases.iter_mut().zip(&*weights).for_each(|(bias, weights)| *bias -= dot(weights, prior.centre));
        fitted
    }

    fn learn(&mut self, case: &Case, prior: &Prior, pulls: &mut [f32]) {
        let features: Vec<_> = case.features.iter().zip(prior.centre).map(|(value, centre)| value - centre).collect();
        let mut logits = self.logits(&features);
        add(&mut logits, case.offsets, 1.0);
        let step = (1.0 + 0.35 * case.weight * (prior.weights * dot(&features, &features) + prior.bias)).recip();
        for (class, (pull, chance)) in pulls.iter_mut().zip(softmax(&logits, 1.0)).enumerate() {
            let change = step * (case.weight * (f32::from(class == case.class) - chance) - *pull);
            if change.abs() > NEGLIGIBLE {
                *pull += change;
                add(&mut self.weights[class], &features, prior.weights * change);
                self.biases[class] += prior.bias * change;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fit_ends_where_the_gradient_is_zero() {
        let mut rng = fastrand::Rng::with_seed(1);
        let points: Vec<Vec<f32>> = (0..60).map(|_| (0..8).map(|_| rng.f32()).collect()).collect();
        let case =
            |features| Case { features, class: rng.usize(..3), weight: 0.5 + rng.f32(), offsets: &[0.5, 0.0, -1.0] };
        let cases: Vec<_> = points.iter().map(Vec::as_slice).map(case).collect();
        let fitted = Linear::fit(&cases, 3, &Prior { centre: &[0.5; 8], weights: 2.0, bias: 0.5 });
        for (class, weights) in fitted.weights.iter().enumerate() {
            let mut gradient: Vec<_> = weights.iter().map(|weight| weight / 2.0).collect();
            for case in &cases {
                let mut logits = fitted.logits(case.features);
                add(&mut logits, case.offsets, 1.0);
                let error = softmax(&logits, 1.0)[class] - f32::from(class == case.class);
                add(&mut gradient, &case.features.iter().map(|x| x - 0.5).collect::<Vec<_>>(), case.weight * error);
            }
            assert!(gradient.iter().all(|slope| slope.abs() < 0.01), "{gradient:?}");
        }
    }
}
