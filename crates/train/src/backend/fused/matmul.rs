//! The large matrix products of training.

/// The arithmetic of a linear layer's products. Weights, gradients and all else are 32-bit floats either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// 32-bit floats.
    Float,
    /// 16-bit fixed point with exact 32-bit sums, which x86 multiplies twice as fast. Each operand keeps about
    /// 10 bits, where bfloat16 keeps 8. Other processors use floats.
    Fixed16,
    /// 8 bits for a layer's output and its input's gradient, and 16 for its weights' (Wortsman et al. 2023). Takes
    /// AVX-512, and is [`Self::Fixed16`] elsewhere.
    Fixed8,
}

/// `count` vectors of `depth` floats: the rows of a row-major matrix, or its columns.
#[derive(Clone, Copy)]
pub(super) struct Vectors<'a> {
    pub values: &'a [f32],
    pub count: usize,
    pub depth: usize,
    pub are_rows: bool,
}

impl<'a> Vectors<'a> {
    pub fn rows(values: &'a [f32], width: usize) -> Self {
        Self { values, count: values.len() / width, depth: width, are_rows: true }
    }

    pub fn columns(values: &'a [f32], width: usize) -> Self {
        Self { values, count: width, depth: values.len() / width, are_rows: false }
    }

    /// The distance from one vector to the next, and from one element to the next.
    fn steps(&self) -> (isize, isize) {
        if self.are_rows { (self.depth as isize, 1) } else { (1, self.count as isize) }
    }
}

/// The row-major matrix of the dot products of each vector of `a` with each of `b`.
pub(super) fn dots(a: Vectors, b: Vectors, precision: Precision) -> Vec<f32> {
    assert_eq!(a.depth, b.depth, "the vectors of a product differ in length");
    if precision != Precision::Float {
        #[cfg(target_arch = "x86_64")]
        if let Some(out) = super::fixed::dots(a, b, precision) {
            return out;
        }
    }
    let mut out = vec![0.0; a.count * b.count];
    let ((a_next, a_element), (b_next, b_element)) = (a.steps(), b.steps());
    let (m, n, threads) = (a.count, b.count, gemm::Parallelism::Rayon(0));
    let (out_at, a_at, b_at) = (out.as_mut_ptr(), a.values.as_ptr(), b.values.as_ptr());
    // SAFETY: each slice holds `count × depth` floats at the given steps, and `out` holds `m × n`.
    unsafe {
        gemm::gemm(
            m, n, a.depth, out_at, 1, n as isize, false, a_at, a_element, a_next, b_at, b_next, b_element, 0.0, 1.0,
            false, false, false, threads,
        );
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_precision_matches_a_naive_product_in_every_layout() {
        let mut rng = fastrand::Rng::with_seed(1);
        for case in 0..200 {
            let (m, n, depth) = (rng.usize(1..150), rng.usize(1..90), rng.usize(1..200));
            // Equal values are the worst case for overflow; tiny ones for the scales.
            let size = [1.0, 1e-12, 300.0][case % 3];
            let mut values = |count| {
                (0..count * depth).map(|_| if case < 8 { size } else { (rng.f32() - 0.5) * size }).collect::<Vec<_>>()
            };
            let (a, b) = (values(m), values(n));
            let a = if case & 1 == 0 { Vectors::rows(&a, depth) } else { Vectors::columns(&a, m) };
            let b = if case & 2 == 0 { Vectors::rows(&b, depth) } else { Vectors::columns(&b, n) };
            let at = |x: Vectors, i: usize, k: usize| {
                f64::from(x.values[i * x.steps().0 as usize + k * x.steps().1 as usize])
            };
            let dot = |x, i, y, j| (0..depth).map(|k| at(x, i, k) * at(y, j, k)).sum::<f64>();
            for (precision, tolerance) in
                [(Precision::Float, 1e-5), (Precision::Fixed16, 8e-4), (Precision::Fixed8, 8e-3)]
            {
                for (index, got) in dots(a, b, precision).into_iter().enumerate() {
                    let (i, j) = (index / n, index % n);
                    let bound = tolerance * (dot(a, i, a, i) * dot(b, j, b, j)).sqrt();
                    assert!(
                        (f64::from(got) - dot(a, i, b, j)).abs() <= bound,
                        "{precision:?}, case {case}: {m} × {n} × {depth}"
                    );
                }
            }
        }
    }
}
