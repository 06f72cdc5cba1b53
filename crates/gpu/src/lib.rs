//! The GPU [`Backend`], on wgpu: WebGPU in a browser; Vulkan, Metal or Direct3D 12 natively.
//!
//! All arithmetic is 32-bit float, on weights that stay packed and are unpacked in the shader. Operations are recorded,
//! and [`Backend::read`] sends them in one submit. Everything fits WebGPU's default limits.

mod device;
mod kernels;
mod pool;

use std::ops::Range;
use std::sync::Arc;

use undertone_nets::{Activation, Backend, Block, Combine, Quantized, Result, Upload};

use device::Device;
pub use device::Stats;
use kernels::Kernel;
use pool::Pooled;

/// A GPU. Clones share it, and the last one to go frees its memory.
#[derive(Clone)]
pub struct Gpu(Arc<Device>);

/// A matrix of activations.
pub struct Rows {
    buffer: Pooled,
    count: usize,
    width: usize,
}

/// A packed matrix: its rows' scales, their biases if it is a layer, then its codes.
pub struct Matrix {
    buffer: wgpu::Buffer,
    rows: usize,
    columns: usize,
    bits: usize,
}

/// A layer norm's gain and bias in one buffer, and its epsilon.
pub struct Norm(wgpu::Buffer, f32);

impl Gpu {
    /// Opens the adapter that the system prefers for heavy work. That may be a software one.
    #[cfg_attr(
        target_arch = "wasm32",
        expect(clippy::arc_with_non_send_sync, reason = "it is shared between threads natively")
    )]
    pub async fn new() -> Result<Self> {
        Ok(Self(Arc::new(Device::open().await?)))
    }

    /// The adapter's name, and whether it only emulates a GPU.
    pub fn adapter(&self) -> (&str, bool) {
        (&self.0.info.name, self.0.info.device_type == wgpu::DeviceType::Cpu)
    }

    /// What the device has been asked to do so far.
    pub fn stats(&self) -> Stats {
        self.0.stats()
    }

    /// Gives up the device and its memory now. Later reads fail, as they do when the system takes it away.
    pub fn destroy(&self) {
        self.0.destroy();
    }

    /// Records a kernel that fills a new matrix. Its arguments start with that matrix's shape.
    fn run(
        &self,
        kernel: Kernel,
        [count, width]: [usize; 2],
        arguments: &[&[u32]],
        inputs: &[&wgpu::Buffer],
    ) -> Result<Rows> {
        let buffer = self.0.take(count * width * 4)?;
        let shape = [count as u32, width as u32];
        self.0.record(
            kernel,
            kernel.grid(count, width),
            [&shape[..]].iter().chain(arguments).copied(),
            &buffer,
            inputs,
        );
        Ok(Rows { buffer, count, width })
    }

    fn matrix(&self, matrix: &Quantized, bias: &[f32]) -> Result<Matrix> {
        // Shaders read two words for each group of codes, so one more follows the last.
        let mut bytes = [bytemuck::cast_slice(matrix.scales()), bytemuck::cast_slice(bias), matrix.codes()].concat();
        bytes.resize(bytes.len().next_multiple_of(4) + 4, 0);
        Ok(Matrix {
            buffer: self.0.upload(&bytes)?,
            rows: matrix.rows(),
            columns: matrix.columns(),
            bits: matrix.bits(),
        })
    }
}

impl Backend for Gpu {
    type Rows = Rows;
    type Linear = Matrix;
    type Table = Matrix;
    type Norm = Norm;

    /// About 45 GFLOP of the shipped model: under a second on a phone, whose watchdog ends longer submits.
    fn batch_rows(&self) -> usize {
        1024
    }

    /// The values travel with the pass's arguments, so they need no buffer of their own.
    fn input(&self, values: &[f32], width: usize) -> Result<Rows> {
        self.run(Kernel::Input, [values.len() / width, width], &[bytemuck::cast_slice(values)], &[])
    }

    fn embed(&self, lookups: &[(&Matrix, &[u32])]) -> Result<Rows> {
        let lookup = |(table, ids): &(&Matrix, &[u32])| {
            self.run(
                Kernel::Embed,
                [ids.len(), table.columns],
                &[&[table.rows as u32, table.bits as u32], ids],
                &[&table.buffer],
            )
        };
        lookups[1..].iter().try_fold(lookup(&lookups[0])?, |sum, next| self.add(&sum, &lookup(next)?))
    }

    fn linear(&self, x: &Rows, layer: &Matrix, activation: Activation) -> Result<Rows> {
        let arguments = [x.width as u32, layer.bits as u32, u32::from(activation == Activation::Gelu)];
        self.run(Kernel::Linear, [x.count, layer.rows], &[&arguments], &[&x.buffer, &layer.buffer])
    }

    fn norm(&self, x: &Rows, residual: Option<&Rows>, Norm(affine, epsilon): &Norm) -> Result<Rows> {
        let arguments = [u32::from(residual.is_some()), epsilon.to_bits()];
        self.run(Kernel::Norm, [x.count, x.width], &[&arguments], &[&x.buffer, &residual.unwrap_or(x).buffer, affine])
    }

    fn attention(&self, query: &Rows, key: &Rows, value: &Rows, heads: usize, blocks: &[Block]) -> Result<Rows> {
        let keys = |block: &Block| {
            [block.shared.start, block.shared.end, block.own.start, block.own.end].map(|row| row as u32)
        };
        let ranges: Vec<u32> =
            blocks.iter().flat_map(|block| block.queries.clone().flat_map(|_| keys(block))).collect();
        let kernel = Kernel::Attention { head_size: query.width / heads };
        self.run(kernel, [query.count, query.width], &[&ranges], &[&query.buffer, &key.buffer, &value.buffer])
    }

    fn gather(&self, x: &Rows, rows: &[u32]) -> Result<Rows> {
        self.run(Kernel::Gather, [rows.len(), x.width], &[rows], &[&x.buffer])
    }

    fn stack(&self, a: &Rows, b: &Rows) -> Result<Rows> {
        self.run(Kernel::Stack, [a.count + b.count, a.width], &[&[a.count as u32]], &[&a.buffer, &b.buffer])
    }

    fn combine(&self, a: &Rows, b: &Rows, how: Combine) -> Result<Rows> {
        self.run(Kernel::Combine, [a.count, a.width], &[&[how as u32]], &[&a.buffer, &b.buffer])
    }

    fn pool(&self, x: &Rows, ranges: &[Range<usize>]) -> Result<Rows> {
        let bounds: Vec<u32> = ranges.iter().flat_map(|rows| [rows.start as u32, rows.end as u32]).collect();
        self.run(Kernel::Pool, [ranges.len(), x.width], &[&bounds], &[&x.buffer])
    }

    async fn read(&self, outputs: &[&Rows]) -> Result<Vec<Vec<f32>>> {
        self.0.finish(&outputs.iter().map(|rows| (&*rows.buffer, rows.count * rows.width)).collect::<Vec<_>>()).await
    }
}

impl Upload for Gpu {
    fn upload_linear(&self, weight: &Quantized, bias: &[f32]) -> Result<Matrix> {
        self.matrix(weight, bias)
    }

    fn upload_table(&self, table: &Quantized) -> Result<Matrix> {
        self.matrix(table, &[])
    }

    fn upload_norm(&self, weight: &[f32], bias: &[f32], epsilon: f32) -> Result<Norm> {
        Ok(Norm(self.0.upload(bytemuck::cast_slice(&[weight, bias].concat()))?, epsilon))
    }
}
