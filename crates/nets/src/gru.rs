//! The gated recurrent unit as Cho et al. (2014) gave it, with the reset gate before the product.

use crate::layer::check_width;
use crate::{Activation, Backend, Combine, Result, Weights};

/// One direction of a recurrent layer.
pub struct Gru<B: Backend> {
    /// W and U, each for the update gate, the reset gate and the candidate.
    input: [B::Linear; 3],
    recurrent: [B::Linear; 3],
    hidden: usize,
}

impl<B: Backend> Gru<B> {
    /// Takes the weights under `name`.
    pub fn load(weights: &mut impl Weights<B>, name: &str, inputs: usize, hidden: usize) -> Result<Self> {
        check_width("the GRU's state", hidden)?;
        let mut three = |side: &str, inputs| {
            let mut linear = |gate: &str| weights.linear(&format!("{name}.{side}.{gate}"), hidden, inputs);
            Ok([linear("update")?, linear("reset")?, linear("candidate")?])
        };
        Ok(Self { input: three("input", inputs)?, recurrent: three("recurrent", hidden)?, hidden })
    }

    /// The last state of each sequence, which is a list of rows of `x` and not empty.
    ///
    /// `z = σ(Wz·x + Uz·h)`, `r = σ(Wr·x + Ur·h)`, `n = tanh(Wn·x + Un·(r ⊙ h))`, `h ← z ⊙ h + (1 − z) ⊙ n`.
    pub fn last(&self, backend: &B, x: &B::Rows, sequences: &[Vec<u32>]) -> Result<B::Rows> {
        // The longest start first and all end together, so that no step works on padding.
        let mut order: Vec<usize> = (0..sequences.len()).collect();
        order.sort_by_key(|&index| std::cmp::Reverse(sequences[index].len()));
        let linear = |x: &B::Rows, layer: &B::Linear| backend.linear(x, layer, Activation::None);
        let zeros = |rows: usize| backend.input(&vec![0.0; rows * self.hidden], self.hidden);
        let projected = self.input.iter().map(|layer| linear(x, layer)).collect::<Result<Vec<_>>>()?;
        let (mut h, mut started) = (zeros(1)?, 1);
        for left in (1..=sequences[order[0]].len()).rev() {
            let running = order.iter().map(|&index| &sequences[index]).take_while(|rows| rows.len() >= left);
            let rows: Vec<u32> = running.map(|rows| rows[rows.len() - left]).collect();
            if rows.len() > started {
                (h, started) = (backend.stack(&h, &zeros(rows.len() - started)?)?, rows.len());
            }
            let gate = |index: usize, h: &B::Rows, how| {
                backend.combine(&backend.gather(&projected[index], &rows)?, &linear(h, &self.recurrent[index])?, how)
            };
            let (z, r) = (gate(0, &h, Combine::SigmoidOfSum)?, gate(1, &h, Combine::SigmoidOfSum)?);
            let n = gate(2, &backend.combine(&r, &h, Combine::Multiply)?, Combine::TanhOfSum)?;
            let kept = backend.combine(&z, &backend.combine(&h, &n, Combine::Subtract)?, Combine::Multiply)?;
            h = backend.add(&n, &kept)?;
        }
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &index)| places[index] = place as u32);
        backend.gather(&h, &places)
    }
}
