//! The integer linear layer: 8-bit activations against packed weight codes, with scale, bias and activation fused.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i8x16, i16x16, i32x16};
use undertone_nets::{Activation, Quantized};

use crate::Rows;
use crate::dot::{Dot, Kernel, Lanes, with_dot};
use crate::math::{self, ROUNDER};
use crate::pool::{Buffer, Line, lines};

/// Rows whose activations are interleaved, and vectors of columns whose codes are.
pub(crate) const ROWS: usize = if cfg!(target_arch = "wasm32") { 8 } else { 5 };
const VECTORS: usize = 2;
/// A tile keeps `HEIGHT × VECTORS` sums in registers, which leaves room for its operands among x86's sixteen. Browsers
/// reserve some of those.
const HEIGHT: usize = if cfg!(target_arch = "wasm32") { 4 } else { 5 };
/// Groups that the inner loop takes at a time. In WebAssembly, more than one are reordered until their sums spill.
const UNROLL: usize = if cfg!(target_arch = "wasm32") { 1 } else { 4 };

/// One 32-bit item for each row of a tile. A tile's activations are a list of these, in the order that it reads them:
/// for each run, the values that start its sums and then its groups; last, the rows' scales.
type Items = [i32; ROWS];

/// Output columns that a tile computes.
const fn panel_width<D: Dot>() -> usize {
    VECTORS * Lanes::<D>::LEN
}

/// A weight matrix, laid out for one kernel.
pub struct Linear {
    kernel: Kernel,
    inputs: usize,
    outputs: usize,
    /// A row's groups come in `runs` of `run`, padded with zero activations.
    runs: usize,
    run: usize,
    offset: u8,
    /// One code a byte, as `[panel][group][column][operand]`: the order in which a tile reads them.
    codes: Vec<Line>,
    /// Padded to whole panels.
    scales: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    pub(crate) fn new(kernel: Kernel, weight: &Quantized, bias: &[f32]) -> Self {
        with_dot!(kernel, dot => Self::pack(dot, kernel, weight, bias))
    }

    fn pack<D: Dot>(_: D, kernel: Kernel, weight: &Quantized, bias: &[f32]) -> Self {
        let (outputs, inputs, width) = (weight.rows(), weight.columns(), panel_width::<D>());
        let run = if D::NARROW { weight.run() } else { inputs / D::GROUP };
        let runs = (inputs / D::GROUP).div_ceil(run);
        let (columns, panel_bytes) = (outputs.next_multiple_of(width), runs * run * D::GROUP * width);
        let mut codes = lines(columns / width * panel_bytes);
        for output in 0..outputs {
            let panel = &mut bytemuck::cast_slice_mut(&mut codes)[output / width * panel_bytes..][..panel_bytes];
            pack_column::<D>(panel, output % width, weight.row_codes(output));
        }
        let pad = |values: &[f32]| values.iter().copied().chain(std::iter::repeat(0.0)).take(columns).collect();
        let (scales, bias) = (pad(weight.scales()), pad(bias));
        Self { kernel, inputs, outputs, runs, run, offset: weight.offset(), codes, scales, bias }
    }

    pub(crate) fn apply(&self, x: &Rows, activation: Activation) -> Rows {
        assert_eq!(x.width, self.inputs, "linear: the input's width is not the layer's");
        with_dot!(self.kernel, dot => self.multiply(dot, x, activation))
    }

    /// How many [`Items`] a tile's activations take.
    fn tile_length(&self) -> usize {
        self.runs * (self.run + 1) + 1
    }

    /// A function of its own for each kernel: `known_answer` then checks the very code that layers run, and a browser
    /// compiles only the kernel that is used. `scripts/lib/wasm.js` names it, so that `wasm-opt` leaves it so.
    #[inline(never)]
    fn multiply<D: Dot>(&self, dot: D, x: &Rows, activation: Activation) -> Rows {
        let (count, length, columns) = (x.count(), self.tile_length(), self.scales.len());
        let (mut tiles, mut groups) =
            (Buffer::take(count.div_ceil(ROWS) * length * ROWS), Buffer::take(self.runs * self.run));
        let tiles: &mut [Items] = bytemuck::cast_slice_mut(&mut tiles);
        for row in 0..count {
            self.quantize(
                dot,
                x.row(row),
                bytemuck::cast_slice_mut(&mut groups),
                &mut tiles[row / ROWS * length..][..length],
                row % ROWS,
            );
        }
        let mut out = Rows::unset(count, columns);
        for column in (0..columns).step_by(panel_width::<D>()) {
            self.panel(dot, tiles, column, &mut out.values);
        }
        if activation == Activation::Gelu {
            out.rows_mut().for_each(|row| gelu(dot.simd(), row));
        }
        if columns == self.outputs {
            return out;
        }
        let mut exact = Rows::unset(count, self.outputs);
        exact.rows_mut().enumerate().for_each(|(index, row)| row.copy_from_slice(&out.row(index)[..self.outputs]));
        exact
    }

    /// Rounds a row to `−127..=127`. Each run's sum starts at minus the offset times the run's activations, which
    /// cancels the offset in the codes; in 16 bits that holds modulo 2¹⁶, and the true sum is known to fit.
    #[inline(never)]
    fn quantize<D: Dot>(&self, dot: D, row: &[f32], groups: &mut [i32], tile: &mut [Items], slot: usize) {
        let simd = dot.simd();
        simd.vectorize(
            #[inline(always)]
            || {
                // The bits of magnitudes order as integers do, and integer maxima are quick everywhere.
                let mut top = i32x16::splat(simd, 0);
                for chunk in row.chunks_exact(16) {
                    top = top.max(f32x16::from_slice(simd, chunk).bitcast::<i32x16<_>>() & i32::MAX);
                }
                let top = f32::from_bits(top.reduce_max() as u32).max(1e-20);
                let factor = 127.0 / top;
                for (chunk, out) in row.chunks_exact(16).zip(groups.chunks_exact_mut(16 / D::GROUP)) {
                    let rounded: i32x16<_> = (f32x16::from_slice(simd, chunk) * factor + ROUNDER).bitcast();
                    let (low, high) = (rounded - ROUNDER.to_bits() as i32).split();
                    let halves: i16x16<_> = low.saturating_narrow(high);
                    if D::GROUP == 2 {
                        halves.store_slice(bytemuck::cast_slice_mut(out));
                    } else {
                        let (low, high) = halves.split();
                        let bytes: i8x16<_> = low.saturating_narrow(high);
                        bytes.store_slice(bytemuck::cast_slice_mut(out));
                    }
                }
                groups[row.len() / D::GROUP..].fill(0);
                for (items, run) in tile.chunks_exact_mut(self.run + 1).zip(groups.chunks_exact(self.run)) {
                    items[0][slot] = run_start::<D>(simd, run, self.offset);
                    for (items, groups) in items[1..].as_chunks_mut::<4>().0.iter_mut().zip(run.as_chunks::<4>().0) {
                        items.iter_mut().zip(groups).for_each(|(items, group)| items[slot] = *group);
                    }
                }
                tile[tile.len() - 1][slot] = (top / 127.0).to_bits() as i32;
            },
        );
    }

    /// Computes one panel's columns for all rows. Browsers optimise a function only between its calls, so this one is
    /// kept short-lived.
    #[inline(never)]
    fn panel<D: Dot>(&self, dot: D, tiles: &[Items], column: usize, out: &mut [f32]) {
        dot.simd().vectorize(
            #[inline(always)]
            || {
                let columns = self.scales.len();
                for (tile, out) in tiles.chunks_exact(self.tile_length()).zip(out.chunks_mut(ROWS * columns)) {
                    if D::TALL && out.len() == ROWS * columns {
                        for vector in 0..VECTORS {
                            self.tile::<D, ROWS, 1>(dot, tile, column, [0, vector], out);
                        }
                        continue;
                    }
                    for (index, out) in out.chunks_mut(HEIGHT * columns).enumerate() {
                        let corner = [index * HEIGHT, 0];
                        match out.len() {
                            n if n == HEIGHT * columns => {
                                self.tile::<D, HEIGHT, VECTORS>(dot, tile, column, corner, out)
                            }
                            n if n == 4 * columns => self.tile::<D, 4, VECTORS>(dot, tile, column, corner, out),
                            n if n == 3 * columns => self.tile::<D, 3, VECTORS>(dot, tile, column, corner, out),
                            n if n == 2 * columns => self.tile::<D, 2, VECTORS>(dot, tile, column, corner, out),
                            _ => self.tile::<D, 1, VECTORS>(dot, tile, column, corner, out),
                        }
                    }
                }
            },
        );
    }

    /// `R` rows and `V` vectors of the panel at `column`, from a corner on.
    #[inline(always)]
    fn tile<D: Dot, const R: usize, const V: usize>(
        &self,
        dot: D,
        tile: &[Items],
        column: usize,
        [row, vector]: [usize; 2],
        out: &mut [f32],
    ) {
        assert!(row + R <= ROWS && vector + V <= VECTORS);
        let (simd, lanes) = (dot.simd(), Lanes::<D>::LEN);
        let (groups, vector_bytes) = (self.runs * self.run, lanes * D::GROUP);
        let codes: &[u8] =
            &bytemuck::cast_slice(&self.codes)[column * groups * D::GROUP..][..groups * VECTORS * vector_bytes];
        let row_scales = &tile[self.tile_length() - 1][row..];
        let zero = Lanes::<D>::splat(simd, 0);
        let mut totals = [[zero; V]; R];
        let (mut next_codes, mut next_items) =
            (codes[vector * vector_bytes..].as_ptr(), tile.as_flattened()[row..].as_ptr());
        for _ in 0..self.runs {
            let mut sums = [[zero; V]; R];
            // SAFETY: over all runs, the pointers cover just what `codes` and `tile` were shown above to hold. A run is
            // a whole number of steps, and at least one.
            unsafe {
                for (sums, start) in sums.iter_mut().zip(&*next_items.cast::<[i32; R]>()) {
                    *sums = [Lanes::<D>::splat(simd, *start); V];
                }
                next_items = next_items.add(ROWS);
                let end = next_items.add(self.run * ROWS);
                loop {
                    for _ in 0..UNROLL {
                        let mut weights = [zero; V];
                        for (v, weights) in weights.iter_mut().enumerate() {
                            *weights =
                                dot.load(std::slice::from_raw_parts(next_codes.add(v * vector_bytes), vector_bytes));
                        }
                        for (sums, group) in sums.iter_mut().zip(&*next_items.cast::<[i32; R]>()) {
                            let activations = Lanes::<D>::splat(simd, *group);
                            for (sum, weights) in sums.iter_mut().zip(weights) {
                                *sum = dot.dot(*sum, activations, weights);
                            }
                        }
                        (next_codes, next_items) =
                            (next_codes.wrapping_add(VECTORS * vector_bytes), next_items.add(ROWS));
                    }
                    if next_items == end {
                        break;
                    }
                }
            }
            for r in 0..R {
                for v in 0..V {
                    totals[r][v] += if D::NARROW { dot.widen(sums[r][v]) } else { sums[r][v] };
                }
            }
        }
        for v in 0..V {
            let at = column + (vector + v) * lanes;
            let scales = <D::Simd as Simd>::f32s::from_slice(simd, &self.scales[at..at + lanes]);
            let bias = <D::Simd as Simd>::f32s::from_slice(simd, &self.bias[at..at + lanes]);
            for (r, totals) in totals.iter().enumerate() {
                let scale = f32::from_bits(row_scales[r] as u32);
                let total: <D::Simd as Simd>::f32s = totals[v].to_float();
                total.mul_add(scales * scale, bias).store_slice(&mut out[r * self.scales.len() + at..][..lanes]);
            }
        }
    }
}

#[inline(never)]
fn pack_column<D: Dot>(panel: &mut [u8], column: usize, codes: impl Iterator<Item = [u8; 8]>) {
    let width = panel_width::<D>();
    for (groups, codes) in panel.chunks_exact_mut(8 * width).zip(codes) {
        for (index, group) in codes.chunks_exact(D::GROUP).enumerate() {
            groups[(index * width + column) * D::GROUP..][..D::GROUP].copy_from_slice(group);
        }
    }
}

/// `−offset` times the sum of a run's activations, in the form of one lane of sums.
#[inline(always)]
fn run_start<D: Dot>(simd: D::Simd, run: &[i32], offset: u8) -> i32 {
    use fearless_simd::{i16x8, i32x4};
    let (mut narrow, mut wide) = (i16x8::splat(simd, 0), i32x4::splat(simd, 0));
    for groups in run.chunks_exact(4) {
        let halves: i16x8<_> = i32x4::from_slice(simd, groups).bitcast();
        let pairs = if D::GROUP == 2 { halves } else { ((halves << 8) >> 8) + (halves >> 8) };
        if D::NARROW {
            narrow += pairs;
        } else {
            let pairs: i32x4<_> = pairs.bitcast();
            wide += ((pairs << 16) >> 16) + (pairs >> 16);
        }
    }
    if !D::NARROW {
        return wide.reduce_sum() * -i32::from(offset);
    }
    narrow += narrow.slide::<4>(narrow);
    narrow += narrow.slide::<2>(narrow);
    (narrow * -i16::from(offset)).bitcast::<i32x4<_>>()[0]
}

#[inline(never)]
fn gelu<S: Simd>(simd: S, row: &mut [f32]) {
    simd.vectorize(
        #[inline(always)]
        || math::gelu(simd, row),
    );
}
