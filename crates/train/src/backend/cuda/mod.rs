//! Coarse CUDA operations with hand-written backward passes. Matrix products are cuBLAS's.
//!
//! Sums over rows use atomic additions, so two runs differ in their last bits.

mod attention;
mod launch;

use candle_core::{DType, Result, Tensor, Var};
use undertone_nets::{Activation, Combine};

use super::tape::Tape;
use super::{Affine, Dropout, composed};
pub(super) use launch::open;
use launch::{Source::Rows, output};

/// The operations of one pass.
pub(super) struct Pass {
    pub tape: Tape<Tensor>,
    mask: attention::LastMask,
}

/// A grid with a thread for every four elements.
fn elements(count: usize) -> [usize; 2] {
    [count.div_ceil(1024), 1]
}

/// The sum of each column of `a ⊙ b`, or of `a`. The products go to `products`.
fn column_sums(a: &Tensor, b: Option<Tensor>, products: Option<Tensor>) -> Result<Tensor> {
    let (rows, width) = a.dims2()?;
    let (sums, grid) = (Tensor::zeros(width, DType::F32, a.device())?, [width.div_ceil(32), rows.div_ceil(128)]);
    // SAFETY: the callers' matrices have one shape.
    unsafe { Rows.launch("column_sums", a.device(), grid, &[a, &b, &products, &sums, &rows, &width]) }?;
    Ok(sums)
}

impl Pass {
    pub fn new() -> Self {
        Self { tape: Tape::new(), mask: Default::default() }
    }

    /// Records how the output's gradient becomes each input's.
    fn record<const N: usize>(
        &self,
        inputs: [&Tensor; N],
        output: Tensor,
        backward: impl FnOnce(Tensor) -> Result<[Option<Tensor>; N]> + Send + 'static,
    ) -> Result<Tensor> {
        let ids = inputs.map(Tensor::id);
        self.tape.record(&inputs, &output, move |gradient, gradients| {
            for (id, part) in ids.into_iter().zip(backward(gradient)?).filter_map(|(id, part)| Some((id, part?))) {
                let sum = gradients.remove(&id).map_or(Ok(part.clone()), |earlier| earlier + part)?;
                gradients.insert(id, sum);
            }
            Ok(())
        });
        Ok(output)
    }

    pub fn linear(&self, input: &Tensor, layer: &Affine, activation: Activation) -> Result<Tensor> {
        let (x, weight, tracked_input) = (input.detach(), layer.weight.detach(), self.tape.tracks(input));
        let y = x.matmul(&weight.t()?)?;
        let (count, width, gelu) = (y.elem_count(), y.dim(1)?, activation == Activation::Gelu);
        let tracked = tracked_input || layer.weight.is_variable();
        let slopes = (gelu && tracked).then(|| output(y.shape(), y.device())).transpose()?;
        // SAFETY: the bias has a value for each column, and the slopes have the output's shape.
        unsafe {
            Rows.launch(
                "activate",
                y.device(),
                elements(count),
                &[&y, &layer.bias, &slopes, &count, &width, &u32::from(gelu)],
            )
        }?;
        self.record([input, &layer.weight, &layer.bias], y, move |dy| {
            let d_bias = column_sums(&dy, slopes.clone(), slopes.clone())?;
            let dz = slopes.unwrap_or(dy);
            Ok([tracked_input.then(|| dz.matmul(&weight)).transpose()?, Some(dz.t()?.matmul(&x)?), Some(d_bias)])
        })
    }

    pub fn norm(
        &self,
        x: &Tensor,
        residual: Option<(&Tensor, Dropout)>,
        affine: &Affine,
        epsilon: f32,
    ) -> Result<Tensor> {
        let ((rows, width), device, gain) = (x.dims2()?, x.device().clone(), affine.weight.clone());
        let (residual, dropout) = residual.map(|(residual, dropout)| (residual.clone(), dropout)).unzip();
        let Dropout { key, threshold, scale } = dropout.unwrap_or(Dropout::new(0.0, 0));
        let (y, standard, factors) = (output(x.shape(), &device)?, output(x.shape(), &device)?, output(rows, &device)?);
        let grid = [rows.div_ceil(8), 1];
        // SAFETY: the matrices have one shape, the gain and bias a value for each column, and the factors for each row.
        unsafe {
            Rows.launch(
                "norm_forward",
                &device,
                grid,
                &[
                    x,
                    &residual,
                    &gain,
                    &affine.bias,
                    &y,
                    &standard,
                    &factors,
                    &rows,
                    &width,
                    &epsilon,
                    &key,
                    &threshold,
                    &scale,
                ],
            )
        }?;
        self.record([x, residual.as_ref().unwrap_or(x), &affine.weight, &affine.bias], y, move |dy| {
            let (dx, d_residual) =
                (output(dy.shape(), &device)?, dropout.map(|_| output(dy.shape(), &device)).transpose()?);
            // SAFETY: as above.
            unsafe {
                Rows.launch(
                    "norm_backward",
                    &device,
                    grid,
                    &[&dy, &gain, &standard, &factors, &dx, &d_residual, &rows, &width, &key, &threshold, &scale],
                )
            }?;
            Ok([
                Some(dx),
                d_residual,
                Some(column_sums(&dy, Some(standard), None)?),
                Some(column_sums(&dy, None, None)?),
            ])
        })
    }

    pub fn gather(&self, x: &Tensor, rows: &[u32]) -> Result<Tensor> {
        let (rows, (height, width)) = (Tensor::from_slice(rows, rows.len(), x.device())?, x.dims2()?);
        self.record([x], x.detach().index_select(&rows, 0)?, move |dy| {
            let (dx, count) = (Tensor::zeros((height, width), DType::F32, dy.device())?, dy.elem_count());
            // SAFETY: the forward pass read the same rows.
            unsafe { Rows.launch("scatter", dy.device(), elements(count), &[&dy, &rows, &dx, &count, &width]) }?;
            Ok([Some(dx)])
        })
    }

    pub fn combine(&self, a: &Tensor, b: &Tensor, how: Combine) -> Result<Tensor> {
        match how {
            Combine::Add => self.record([a, b], (a.detach() + b.detach())?, |dy| Ok([Some(dy.clone()), Some(dy)])),
            _ => self.composed([a, b], move |[a, b]| composed::combine(a, b, how)),
        }
    }

    /// A rare operation, from candle's stock ones and with candle's gradient.
    pub fn composed<const N: usize>(
        &self,
        inputs: [&Tensor; N],
        operation: impl Fn([&Tensor; N]) -> Result<Tensor> + Send + 'static,
    ) -> Result<Tensor> {
        let detached = inputs.map(Tensor::detach);
        self.record(inputs, operation(detached.each_ref())?, move |dy| {
            let variables = detached.iter().map(Var::from_tensor).collect::<Result<Vec<_>>>()?;
            let inputs = std::array::from_fn(|index| variables[index].as_tensor());
            let store = (operation(inputs)? * dy)?.sum_all()?.backward()?;
            let mut parts = [const { None }; N];
            for (part, input) in parts.iter_mut().zip(inputs) {
                *part = store.get(input).map(|gradient| gradient.detach().contiguous()).transpose()?;
            }
            Ok(parts)
        })
    }
}

/// The sum of the squares of all values.
pub(crate) fn squared_length(first: &Tensor, all: &[&Tensor]) -> Result<f32> {
    let sum = Tensor::zeros((), DType::F32, first.device())?;
    for values in all {
        let count = values.elem_count();
        // SAFETY: the kernel reads `count` values.
        unsafe { Rows.launch("add_squares", sum.device(), elements(count / 8), &[*values, &sum, &count]) }?;
    }
    sum.to_scalar()
}

/// One step of AdamW, in place. `tensors` are the weight, its two moments and its gradient.
pub(crate) fn adamw(tensors: [&Tensor; 4], settings: [f32; 7]) -> Result<()> {
    let count = tensors[0].elem_count();
    let mut arguments: Vec<&dyn launch::Argument> = vec![&count];
    arguments.extend(tensors.map(|tensor| tensor as &dyn launch::Argument));
    arguments.extend(settings.iter().map(|setting| setting as &dyn launch::Argument));
    // SAFETY: the four tensors have one shape.
    unsafe { Rows.launch("adamw", tensors[0].device(), elements(count), &arguments) }
}
