//! Every operation, on every kernel that can run here, against the naive reference.

use undertone_cpu::{Cpu, Kernel};
use undertone_nets::conformance::Check;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

#[test]
fn every_kernel_matches_the_reference() {
    for kernel in Kernel::available() {
        println!("{kernel:?}");
        Check { backend: &Cpu::with_kernel(kernel) }.all().unwrap();
    }
}
