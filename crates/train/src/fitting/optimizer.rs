//! AdamW (Loshchilov and Hutter 2019) with gradient clipping, fused into one pass on the CPU.

use anyhow::{Result, ensure};
use candle_core::Tensor;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use undertone_cpu::math;

use crate::backend::fused::{change, view};
use crate::backend::variables::{Tensors, Variables};

const BETA: [f32; 2] = [0.9, 0.99];
const EPSILON: f32 = 1e-8;
/// Gradients longer than this are scaled down to it.
const CLIP: f32 = 1.0;

/// The settings of one step.
#[derive(Clone, Copy, Debug)]
pub struct Rates {
    /// For the encoder.
    pub encoder: f32,
    /// For the heads, which start from less.
    pub heads: f32,
    /// Weight decay, on matrices only.
    pub decay: f32,
}

/// The optimiser's state.
pub struct AdamW {
    /// Running means of each variable's gradient, as `mean/name`, and of its square, as `square/name`.
    pub moments: Tensors,
}

/// One variable's update: `w ← keep · w − rate · m / (√v · correction + ε)`.
#[derive(Clone, Copy)]
struct Update {
    clip: f32,
    keep: f32,
    rate: f32,
    correction: f32,
}

impl AdamW {
    /// Goes on from saved moments, and starts the missing ones at zero.
    pub fn new(variables: &Variables, saved: &Tensors) -> Result<Self> {
        let mut moments = Tensors::new();
        for (name, variable) in variables.trained() {
            for key in ["mean", "square"].map(|kind| format!("{kind}/{name}")) {
                let start =
                    saved.get(&key).map_or_else(|| variable.zeros_like(), |saved| saved.to_device(variable.device()));
                moments.insert(key, start?);
            }
        }
        Ok(Self { moments })
    }

    /// Takes step number `step`, from 0. Changes nothing if a gradient is not finite.
    pub fn step(&mut self, variables: &Variables, gradients: &Tensors, step: usize, rates: Rates) -> Result<()> {
        let moved: Vec<_> =
            variables.trained().filter_map(|(name, variable)| Some((name, variable, gradients.get(name)?))).collect();
        let length = squared_length(moved.iter().map(|(.., gradient)| *gradient).collect())?.sqrt();
        ensure!(length.is_finite(), "a gradient is not a number");
        let unbias = BETA.map(|beta| (1.0 - beta.powi(step as i32 + 1)).recip());
        let update = |name: &str, variable: &Tensor| {
            let rate =
                if name.contains("encoder.") || name.starts_with("embeddings.") { rates.encoder } else { rates.heads };
            let keep = if variable.rank() == 2 { 1.0 - rate * rates.decay } else { 1.0 };
            Update { clip: CLIP / length.max(CLIP), keep, rate: rate * unbias[0], correction: unbias[1].sqrt() }
        };
        let keys = |name: &str| ["mean", "square"].map(|kind| format!("{kind}/{name}"));
        if variables.device().is_cpu() {
            return Ok(moved.par_iter().with_max_len(1).try_for_each(|(name, variable, gradient)| {
                update(name, variable).fused(
                    variable,
                    keys(name).map(|key| &self.moments[&key]),
                    &gradient.contiguous()?,
                )
            })?);
        }
        for (name, variable, gradient) in moved {
            let [weight, mean, square] =
                update(name, variable).composed(variable, keys(name).map(|key| &self.moments[&key]), gradient)?;
            variable.set(&weight)?;
            self.moments.extend(keys(name).into_iter().zip([mean, square]));
        }
        Ok(())
    }
}

/// Brings each weight within ±`limit`.
pub(crate) fn clip(variable: &candle_core::Var, limit: f32) -> candle_core::Result<()> {
    if !variable.device().is_cpu() {
        return variable.set(&variable.as_detached_tensor().clamp(-limit, limit)?);
    }
    change(variable, |weights| {
        weights.iter_mut().for_each(|weight| *weight = weight.clamp(-limit, limit));
        Ok(())
    })
}

fn squared_length(gradients: Vec<&Tensor>) -> candle_core::Result<f32> {
    if gradients.iter().any(|gradient| !gradient.device().is_cpu()) {
        let sums = gradients
            .iter()
            .map(|gradient| gradient.detach().sqr()?.sum_all())
            .collect::<candle_core::Result<Vec<_>>>()?;
        return Tensor::stack(&sums, 0)?.sum_all()?.to_scalar();
    }
    let sums = gradients.par_iter().map(|gradient| {
        view([&gradient.contiguous()?], |[values]| {
            let (body, tail) = values.split_at(values.len() / 16 * 16);
            dispatch!(Level::new(), simd => math::dot(simd, body, body)) + tail.iter().map(|x| x * x).sum::<f32>()
        })
    });
    Ok(sums.collect::<candle_core::Result<Vec<f32>>>()?.iter().sum())
}

impl Update {
    fn fused(self, weight: &Tensor, [mean, square]: [&Tensor; 2], gradient: &Tensor) -> candle_core::Result<()> {
        change(weight, |w| {
            change(mean, |m| {
                change(square, |v| view([gradient], |[g]| dispatch!(Level::new(), _ => self.apply(w, m, v, g))))
            })
        })
    }

    #[inline(always)]
    fn apply(self, weights: &mut [f32], means: &mut [f32], squares: &mut [f32], gradients: &[f32]) {
        for (((w, m), v), g) in weights.iter_mut().zip(means).zip(squares).zip(gradients) {
            let g = g * self.clip;
            *m = BETA[0] * *m + (1.0 - BETA[0]) * g;
            *v = BETA[1] * *v + (1.0 - BETA[1]) * g * g;
            *w = self.keep * *w - self.rate * *m / (v.sqrt() * self.correction + EPSILON);
        }
    }

    fn composed(
        self,
        weight: &Tensor,
        [mean, square]: [&Tensor; 2],
        gradient: &Tensor,
    ) -> candle_core::Result<[Tensor; 3]> {
        let times = |x: &Tensor, factor: f32| x.detach() * f64::from(factor);
        let g = times(gradient, self.clip)?;
        let mean = (times(mean, BETA[0])? + times(&g, 1.0 - BETA[0])?)?;
        let square = (times(square, BETA[1])? + times(&g.sqr()?, 1.0 - BETA[1])?)?;
        let change = (times(&mean, self.rate)? / square.sqrt()?.affine(self.correction.into(), EPSILON.into())?)?;
        Ok([(times(weight, self.keep)? - change)?, mean, square])
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Device;

    use super::*;

    #[test]
    fn the_fused_update_is_the_composed_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        let [w, m, v, g] = [(); 4].map(|()| Tensor::from_iter((0..37).map(|_| rng.f32()), &Device::Cpu).unwrap());
        let update = Update { clip: 0.5, keep: 0.99, rate: 0.1, correction: 1.3 };
        let composed = update.composed(&w, [&m, &v], &g).unwrap();
        update.fused(&w, [&m, &v], &g).unwrap();
        for (fused, composed) in [w, m, v].iter().zip(composed) {
            assert!((fused - composed).unwrap().abs().unwrap().max_all().unwrap().to_scalar::<f32>().unwrap() < 1e-6);
        }
    }
}
