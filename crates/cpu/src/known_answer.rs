//! Checks a kernel against known answers before it is used, since a WebAssembly engine may compile it wrongly.

use undertone_nets::{Activation, Quantized};

use crate::linear::ROWS;
use crate::{Kernel, Linear, Rows};

const INPUTS: usize = 32;
const OUTPUTS: usize = 8;
/// Any codes of this width keep the bound on 16-bit sums.
const BITS: usize = 4;

/// Whether the code that real layers run gives exact sums with this kernel.
pub(crate) fn is_exact(kernel: Kernel) -> bool {
    let codes: [u8; OUTPUTS * INPUTS * BITS / 8] = std::array::from_fn(|index| (index * 167 + 13) as u8);
    let weight = Quantized::new(INPUTS, BITS, &codes, vec![1.0; OUTPUTS]).expect("the sizes agree");
    let layer = Linear::new(kernel, &weight, &[0.0; OUTPUTS]);
    gives_products(&weight.to_floats(), |x| layer.apply(x, Activation::None))
}

/// Tries each count of rows up to a whole tile, since each has machine code of its own.
fn gives_products(weights: &[f32], apply: impl Fn(&Rows) -> Rows) -> bool {
    // Whole numbers, with 127 in each row, come through the rounding of activations unchanged.
    let activation =
        |index: usize| if index.is_multiple_of(INPUTS) { 127.0 } else { (index * 89 % 255) as f32 - 127.0 };
    let activations: [f32; ROWS * INPUTS] = std::array::from_fn(activation);
    let products: [f32; ROWS * OUTPUTS] = std::array::from_fn(|index| {
        let (row, column) = (&activations[index / OUTPUTS * INPUTS..], &weights[index % OUTPUTS * INPUTS..]);
        row.iter().zip(column).take(INPUTS).map(|(activation, weight)| activation * weight).sum()
    });
    (1..=ROWS).all(|count| {
        let mut x = Rows::unset(count, INPUTS);
        x.values.copy_from_slice(&activations[..count * INPUTS]);
        apply(&x).values[..] == products[..count * OUTPUTS]
    })
}

#[cfg(test)]
mod tests {
    #[cfg(target_arch = "wasm32")]
    use wasm_bindgen_test::wasm_bindgen_test as test;

    use super::*;

    #[test]
    fn no_sound_kernel_is_passed_over() {
        for kernel in Kernel::available() {
            assert!(is_exact(kernel), "{kernel:?}");
        }
    }

    #[test]
    fn a_fault_in_one_shape_of_tile_is_noticed() {
        let weight = Quantized::new(INPUTS, BITS, &[0x3c; OUTPUTS * INPUTS * BITS / 8], vec![1.0; OUTPUTS]).unwrap();
        let layer = Linear::new(Kernel::available()[0], &weight, &[0.0; OUTPUTS]);
        for faulty_count in 0..=ROWS {
            let apply = |x: &Rows| {
                let mut out = layer.apply(x, Activation::None);
                *out.values.last_mut().unwrap() += f32::from(x.count() == faulty_count);
                out
            };
            assert_eq!(gives_products(&weight.to_floats(), apply), faulty_count == 0, "{faulty_count} rows");
        }
    }
}
