//! The GPU [`Backend`], on wgpu: WebGPU in a browser; Vulkan, Metal or Direct3D 12 natively.
//!
//! Weights stay packed, and are unpacked in the shader. Operations are recorded, and [`Backend::read`] sends them in
//! one submit. Everything fits WebGPU's default limits.

mod device;
mod kernels;
mod pool;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use undertone_nets::{Activation, Backend, Block, Combine, Quantized, Result, Upload};

use device::Device;
pub use device::Stats;
use kernels::{FEW_ROWS, Kernel, QUERIES};
use pool::Pooled;

/// A GPU. Clones share it, and the last one to go frees its memory.
#[derive(Clone)]
pub struct Gpu(Arc<Device>);

/// How linear layers multiply. All else is in 32-bit floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    /// In 32-bit floats.
    Floats,
    /// On activations that are rounded to 8 bits, as on the CPU, with `dot4I8Packed`.
    Integers,
}

/// A matrix of activations.
pub struct Rows {
    buffer: Pooled,
    /// The same in 8 bits, which the layers that read it share.
    rounded: OnceLock<Pooled>,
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
    pub async fn new() -> Result<Self> {
        Self::with(None).await
    }

    /// The same with this arithmetic. Without one, it is integers where the adapter has an instruction for them.
    #[cfg_attr(
        target_arch = "wasm32",
        expect(clippy::arc_with_non_send_sync, reason = "it is shared between threads natively")
    )]
    pub async fn with(arithmetic: Option<Arithmetic>) -> Result<Self> {
        Ok(Self(Arc::new(Device::open(arithmetic).await?)))
    }

    /// How its linear layers multiply.
    pub fn arithmetic(&self) -> Arithmetic {
        self.0.arithmetic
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

    /// A matrix that is yet to be filled.
    fn rows(&self, count: usize, width: usize) -> Result<Rows> {
        Ok(Rows { buffer: self.0.take(count * width * 4)?, rounded: OnceLock::new(), count, width })
    }

    /// Records a kernel on the grid for a matrix. Its arguments start with that matrix's shape.
    fn record(&self, kernel: Kernel, shaped: &Rows, arguments: &[&[u32]], buffers: &[&wgpu::Buffer]) {
        self.0.record(
            kernel,
            kernel.grid(shaped.count, shaped.width),
            [shaped.count, shaped.width],
            arguments,
            buffers,
        );
    }

    /// Records a kernel that fills a new matrix.
    fn run(
        &self,
        kernel: Kernel,
        [count, width]: [usize; 2],
        arguments: &[&[u32]],
        inputs: &[&wgpu::Buffer],
    ) -> Result<Rows> {
        let out = self.rows(count, width)?;
        self.record(kernel, &out, arguments, &[&[&*out.buffer], inputs].concat());
        Ok(out)
    }

    /// The buffer for a matrix in 8 bits: a byte a value, and 16 for each row's scale.
    fn room_to_round<'a>(&self, x: &'a Rows) -> Result<&'a Pooled> {
        let buffer = self.0.take(x.count * (x.width + 16))?;
        Ok(x.rounded.get_or_init(|| buffer))
    }

    /// What a linear layer reads of a matrix.
    fn operand<'a>(&self, x: &'a Rows) -> Result<&'a Pooled> {
        match (self.arithmetic(), x.rounded.get()) {
            (Arithmetic::Floats, _) => Ok(&x.buffer),
            (Arithmetic::Integers, Some(rounded)) => Ok(rounded),
            (Arithmetic::Integers, None) => {
                let rounded = self.room_to_round(x)?;
                self.record(Kernel::Round, x, &[], &[rounded, &x.buffer]);
                Ok(rounded)
            }
        }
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

fn ends(rows: &Range<usize>) -> [u32; 2] {
    [rows.start as u32, rows.end as u32]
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

    /// Each wait costs a browser up to 100 ms, while a pass that awaits follow-ups holds about 50 MB.
    fn passes_at_once(&self, with_follow_ups: bool) -> usize {
        if with_follow_ups { 4 } else { 16 }
    }

    /// The values travel with the pass's arguments, so they need no buffer of their own.
    fn input(&self, values: &[f32], width: usize) -> Result<Rows> {
        self.run(Kernel::Input, [values.len() / width, width], &[bytemuck::cast_slice(values)], &[])
    }

    fn embed(&self, lookups: &[(&Matrix, &[u32])]) -> Result<Rows> {
        let sum = self.rows(lookups[0].1.len(), lookups[0].0.columns)?;
        for (index, (table, ids)) in lookups.iter().enumerate() {
            let arguments = [table.rows as u32, table.bits as u32, u32::from(index > 0)];
            self.record(Kernel::Embed, &sum, &[&arguments, ids], &[&sum.buffer, &table.buffer]);
        }
        Ok(sum)
    }

    fn linear(&self, x: &Rows, layer: &Matrix, activation: Activation) -> Result<Rows> {
        let kernel = Kernel::Linear { arithmetic: self.arithmetic(), few_rows: x.count <= FEW_ROWS };
        let arguments = [x.width as u32, layer.bits as u32, u32::from(activation == Activation::Gelu)];
        self.run(kernel, [x.count, layer.rows], &[&arguments], &[self.operand(x)?, &layer.buffer])
    }

    fn norm(&self, x: &Rows, residual: Option<&Rows>, Norm(affine, epsilon): &Norm) -> Result<Rows> {
        let out = self.rows(x.count, x.width)?;
        let mut buffers = vec![&*out.buffer, &x.buffer, &residual.unwrap_or(x).buffer, affine];
        if self.arithmetic() == Arithmetic::Integers {
            buffers.push(self.room_to_round(&out)?);
        }
        let arguments = [u32::from(residual.is_some()), epsilon.to_bits()];
        self.record(Kernel::Norm(self.arithmetic()), &out, &[&arguments], &buffers);
        Ok(out)
    }

    fn attention(&self, query: &Rows, key: &Rows, value: &Rows, heads: usize, blocks: &[Block]) -> Result<Rows> {
        let own: Vec<_> =
            blocks.iter().flat_map(|block| block.queries.clone().flat_map(|_| ends(&block.own))).collect();
        let mut runs = Vec::new();
        for sharing in blocks.chunk_by(|a, b| a.shared == b.shared) {
            let (first, end) = (&sharing[0], sharing[sharing.len() - 1].queries.end);
            for start in (first.queries.start..end).step_by(QUERIES) {
                runs.push([ends(&(start..end.min(start + QUERIES))), ends(&first.shared)]);
            }
        }
        let (kernel, out) =
            (Kernel::Attention { head_size: query.width / heads }, self.rows(query.count, query.width)?);
        let (grid, arguments) = (kernel.grid(runs.len(), out.width), [&own[..], bytemuck::cast_slice(&runs)]);
        let buffers = [&out, query, key, value].map(|rows| &*rows.buffer);
        self.0.record(kernel, grid, [out.count, out.width], &arguments, &buffers);
        Ok(out)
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
        let bounds: Vec<u32> = ranges.iter().flat_map(ends).collect();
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
