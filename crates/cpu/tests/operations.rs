//! Every operation, on every kernel that can run here, against the naive reference on random shapes.

use fastrand::Rng;
use undertone_cpu::{Cpu, Kernel, Rows};
use undertone_nets::reference::{Matrix, Reference};
use undertone_nets::{Activation, Backend, Block, Quantized, Upload};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

fn random(rng: &mut Rng, count: usize, size: f32) -> Vec<f32> {
    (0..count).map(|_| (rng.f32() * 2.0 - 1.0) * size).collect()
}

fn both(values: &[f32], width: usize) -> (Rows, Matrix) {
    (Rows::new(values, width), values.chunks(width).map(|row| row.iter().map(|&x| f64::from(x)).collect()).collect())
}

fn read(rows: &Rows) -> Vec<f32> {
    pollster::block_on(Cpu::default().read(&[rows])).unwrap().remove(0)
}

#[track_caller]
fn assert_close(got: &Rows, want: &Matrix, tolerance: f64, case: &str) {
    let (got, want) = (read(got), want.concat());
    assert_eq!(got.len(), want.len(), "{case}");
    for (got, want) in got.iter().zip(want) {
        assert!((f64::from(*got) - want).abs() <= tolerance * (1.0 + want.abs()), "{case}: {got} is not {want}");
    }
}

/// Compares one product. The inputs are 64ths with 127 as each row's largest, so that rounding them is exact.
fn check_linear(weights: &[f32], mut levels: Vec<f32>, inputs: usize, bits: usize, activation: Activation) {
    levels.chunks_mut(inputs).for_each(|row| row[inputs / 2] = 127.0);
    let (x, reference_x) = both(&levels.iter().map(|level| level / 64.0).collect::<Vec<_>>(), inputs);
    let weight = Quantized::linear(weights, inputs, bits);
    let bias = random(&mut Rng::with_seed(0), weight.rows(), 1.0);
    let want = Reference.linear(&reference_x, &Reference.upload_linear(&weight, &bias).unwrap(), activation).unwrap();
    for kernel in Kernel::available() {
        let cpu = Cpu::with_kernel(kernel);
        let got = cpu.linear(&x, &cpu.upload_linear(&weight, &bias).unwrap(), activation).unwrap();
        assert_close(&got, &want, 5e-5, &format!("{kernel:?}, {bits} bits, {inputs} to {}", weight.rows()));
    }
}

#[test]
fn linear_matches_on_random_shapes() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..120 {
        let (rows, inputs, outputs) = (rng.usize(1..14), 16 * rng.usize(1..26), rng.usize(1..70));
        let levels = (0..rows * inputs).map(|_| f32::from(rng.i8(-127..=127))).collect();
        let activation = if rng.bool() { Activation::Gelu } else { Activation::None };
        let weights = random(&mut rng, outputs * inputs, 0.2);
        check_linear(&weights, levels, inputs, rng.usize(Quantized::LINEAR_BITS), activation);
    }
}

#[test]
fn linear_does_not_overflow_at_the_extremes() {
    for bits in Quantized::LINEAR_BITS {
        let weights = [[1.0; 1536], [-1.0; 1536]].concat();
        check_linear(&weights, [[127.0; 1536], [-127.0; 1536], [0.0; 1536]].concat(), 1536, bits, Activation::None);
    }
}

#[test]
fn a_row_does_not_depend_on_its_batch() {
    let (mut rng, cpu) = (Rng::with_seed(2), Cpu::default());
    let layer = cpu.upload_linear(&Quantized::linear(&random(&mut rng, 40 * 64, 1.0), 64, 5), &[0.5; 40]).unwrap();
    let mut values = random(&mut rng, 11 * 64, 3.0);
    values[..64].fill(0.0);
    let apply = |values: &[f32]| read(&cpu.linear(&Rows::new(values, 64), &layer, Activation::Gelu).unwrap());
    assert_eq!(apply(&values), values.chunks(64).flat_map(apply).collect::<Vec<_>>());
}

#[test]
fn norm_matches() {
    let (mut rng, cpu) = (Rng::with_seed(3), Cpu::default());
    for _ in 0..30 {
        let (rows, width) = (rng.usize(1..6), 16 * rng.usize(1..30));
        let (weight, bias) = (random(&mut rng, width, 2.0), random(&mut rng, width, 1.0));
        let [x, residual] = [(); 2].map(|()| both(&random(&mut rng, rows * width, 9.0), width));
        let residual = Some(&residual).filter(|_| rng.bool());
        let got = cpu.norm(&x.0, residual.map(|r| &r.0), &cpu.upload_norm(&weight, &bias, 1e-12).unwrap());
        let want = Reference.norm(&x.1, residual.map(|r| &r.1), &Reference.upload_norm(&weight, &bias, 1e-12).unwrap());
        assert_close(&got.unwrap(), &want.unwrap(), 1e-5, &format!("{rows} × {width}"));
    }
}

#[test]
fn attention_matches_under_block_masks() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..30 {
        let (mut blocks, mut queries, mut keys) = (Vec::new(), 0, 0);
        for _ in 0..rng.usize(1..4) {
            let shared = keys..keys + rng.usize(1..40);
            keys = shared.end;
            for _ in 0..rng.usize(1..4) {
                let block = Block {
                    queries: queries..queries + rng.usize(1..22),
                    shared: shared.clone(),
                    own: keys..keys + rng.usize(0..7),
                };
                (queries, keys) = (block.queries.end, block.own.end);
                blocks.push(block);
            }
        }
        let heads = rng.usize(1..4);
        let width = heads * 16 * rng.usize(1..5);
        let [q, k, v] = [queries, keys, keys].map(|rows| both(&random(&mut rng, rows * width, 3.0), width));
        let got = Cpu::default().attention(&q.0, &k.0, &v.0, heads, &blocks).unwrap();
        assert_close(
            &got,
            &Reference.attention(&q.1, &k.1, &v.1, heads, &blocks).unwrap(),
            3e-5,
            &format!("{blocks:?}"),
        );
    }
}

#[test]
fn embed_gather_and_add_match() {
    let (mut rng, cpu) = (Rng::with_seed(5), Cpu::default());
    let tables = [4, 8].map(|bits| Quantized::table(&random(&mut rng, 9 * 48, 1.0), 48, bits));
    let floats = tables.each_ref().map(|table| Reference.upload_table(table).unwrap());
    let got = cpu.embed(&[(&tables[0], &[8, 0, 3]), (&tables[1], &[1, 1, 8])]).unwrap();
    let want = Reference.embed(&[(&floats[0], &[8, 0, 3]), (&floats[1], &[1, 1, 8])]).unwrap();
    let got = cpu.add(&got, &cpu.gather(&got, &[2, 2, 0]).unwrap()).unwrap();
    assert_close(&got, &Reference.add(&want, &Reference.gather(&want, &[2, 2, 0]).unwrap()).unwrap(), 1e-6, "sum");
}
