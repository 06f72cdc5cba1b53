//! The wgpu device: records dispatches, and sends them with one read-back.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::task::Poll;

use undertone_nets::{Error, Result};
use wgpu::BufferUsages;

use crate::Arithmetic;
use crate::kernels::Kernel;
use crate::pool::{Pool, Pooled, lock};

/// WebGPU's default alignment of a storage binding, in words.
const ALIGNMENT: usize = 64;
const STORAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

/// Counts since the device was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Kernels run.
    pub dispatches: usize,
    /// Command buffers sent, each with one read-back.
    pub submits: usize,
    /// Times that the host began to wait. Submits that are under way together share one.
    pub waits: usize,
    /// Buffers created.
    pub buffers: usize,
}

struct Dispatch {
    kernel: Kernel,
    grid: [u32; 2],
    /// Its part of the recording's arguments.
    arguments: Range<usize>,
    buffers: Vec<wgpu::Buffer>,
}

#[derive(Default)]
struct Recording {
    dispatches: Vec<Dispatch>,
    arguments: Vec<u32>,
    pipelines: HashMap<Kernel, (wgpu::ComputePipeline, wgpu::BindGroupLayout)>,
}

pub(crate) struct Device {
    pub info: wgpu::AdapterInfo,
    pub arithmetic: Arithmetic,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pool: Pool,
    recording: Mutex<Recording>,
    stats: Mutex<Stats>,
    /// Whether something was submitted since the last wait began.
    has_news: AtomicBool,
    /// The first thing that went wrong. A buffer may be invalid from then on, so the device is not used again.
    failure: Arc<OnceLock<String>>,
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::Device(format!("the GPU failed: {cause}"))
}

/// Lets the futures that are joined with this one run first.
async fn yield_once() {
    let mut yielded = false;
    std::future::poll_fn(|context| {
        if std::mem::replace(&mut yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await
}

impl Device {
    pub async fn open(arithmetic: Option<Arithmetic>) -> Result<Self> {
        let unavailable = |cause: &dyn std::fmt::Display| Error::Device(format!("no GPU could be opened: {cause}"));
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = instance.request_adapter(&options).await.map_err(|cause| unavailable(&cause))?;
        let (device, queue) = adapter.request_device(&Default::default()).await.map_err(|cause| unavailable(&cause))?;
        let failure = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (Arc::clone(&failure), Arc::clone(&failure));
        device.set_device_lost_callback(move |reason, message| {
            _ = on_loss.set(format!("the device was lost ({reason:?}) {message}"))
        });
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.set(error.to_string())));
        let info = adapter.get_info();
        // Metal has no such instruction, and makes it up from slower ones.
        let has_dot =
            instance.wgsl_language_features().contains(wgpu::WgslLanguageFeatures::Packed4x8IntegerDotProduct)
                && info.backend != wgpu::Backend::Metal;
        Ok(Self {
            info,
            arithmetic: arithmetic.unwrap_or(if has_dot { Arithmetic::Integers } else { Arithmetic::Floats }),
            has_news: AtomicBool::new(false),
            device,
            queue,
            pool: Pool::default(),
            recording: Mutex::default(),
            stats: Mutex::default(),
            failure,
        })
    }

    pub fn stats(&self) -> Stats {
        *lock(&self.stats)
    }

    pub fn destroy(&self) {
        self.device.destroy();
    }

    /// Fails if the device has, or if a buffer of this size cannot be bound.
    fn check(&self, bytes: usize) -> Result<()> {
        let limit = wgpu::Limits::defaults().max_storage_buffer_binding_size;
        if bytes as u64 > limit {
            return Err(failed(format!("a buffer of {bytes} bytes is past WebGPU's limit of {limit}")));
        }
        self.failure.get().map_or(Ok(()), |cause| Err(failed(cause)))
    }

    fn create(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        lock(&self.stats).buffers += 1;
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// A buffer of its own with these bytes, which are whole words.
    pub fn upload(&self, bytes: &[u8]) -> Result<wgpu::Buffer> {
        self.check(bytes.len())?;
        let buffer = self.create(bytes.len().next_multiple_of(16) as u64, STORAGE);
        self.queue.write_buffer(&buffer, 0, bytes);
        Ok(buffer)
    }

    /// A storage buffer of at least this size, from the pool.
    pub fn take(&self, bytes: usize) -> Result<Pooled> {
        self.take_for(bytes, STORAGE)
    }

    fn take_for(&self, bytes: usize, usage: BufferUsages) -> Result<Pooled> {
        self.check(bytes)?;
        let size = bytes.max(1 << 16).next_power_of_two() as u64;
        Ok(self.pool.take(size, usage, || self.create(size, usage)))
    }

    /// The kernel's arguments are the `shape`, then the `arguments`. Its output is the first of the `buffers`.
    pub fn record(
        &self,
        kernel: Kernel,
        grid: [u32; 2],
        shape: [usize; 2],
        arguments: &[&[u32]],
        buffers: &[&wgpu::Buffer],
    ) {
        let recording = &mut *lock(&self.recording);
        let start = recording.arguments.len();
        recording.arguments.extend(shape.map(|size| size as u32));
        recording.arguments.extend(arguments.iter().copied().flatten());
        recording.arguments.resize(recording.arguments.len().next_multiple_of(ALIGNMENT), 0);
        let buffers = buffers.iter().map(|&buffer| buffer.clone()).collect();
        recording.dispatches.push(Dispatch { kernel, grid, arguments: start..recording.arguments.len(), buffers });
    }

    /// Runs all that is recorded, and reads the given number of floats from each buffer.
    pub async fn finish(&self, outputs: &[(&wgpu::Buffer, usize)]) -> Result<Vec<Vec<f32>>> {
        let bytes = outputs.iter().map(|(_, floats)| floats * 4).sum();
        let staging = self.take_for(bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?;
        // A browser reports other errors only some time later, when the results would have been taken as good.
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let submitted = self.submit(outputs, &staging);
        let invalid = scope.pop();
        let submission_index = submitted?;
        let (sender, mapped) = futures_channel::oneshot::channel();
        staging.map_async(wgpu::MapMode::Read, ..bytes as u64, move |result| _ = sender.send(result));
        self.has_news.store(true, Ordering::Relaxed);
        yield_once().await;
        lock(&self.stats).waits += usize::from(self.has_news.swap(false, Ordering::Relaxed));
        // A browser cannot be waited for, and calls back by itself.
        let waited = self.device.poll(if cfg!(target_arch = "wasm32") {
            wgpu::PollType::Poll
        } else {
            wgpu::PollType::Wait { submission_index, timeout: None }
        });
        if let Some(cause) =
            invalid.await.map(|error| error.to_string()).or(waited.err().map(|error| error.to_string()))
        {
            return Err(failed(self.failure.get_or_init(|| cause)));
        }
        let mapped = mapped.await;
        self.check(0)?;
        mapped.map_err(failed)?.map_err(failed)?;
        let view = staging.get_mapped_range(..bytes as u64).map_err(failed)?;
        let mut values = view.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes));
        let results = outputs.iter().map(|(_, floats)| values.by_ref().take(*floats).collect()).collect();
        drop(view);
        staging.unmap();
        Ok(results)
    }

    /// The lock is held until the work is in the queue, so that threads' dispatches run in the order recorded.
    fn submit(
        &self,
        outputs: &[(&wgpu::Buffer, usize)],
        staging: &wgpu::Buffer,
    ) -> Result<Option<wgpu::SubmissionIndex>> {
        let recording = &mut *lock(&self.recording);
        let (dispatches, words) = (std::mem::take(&mut recording.dispatches), std::mem::take(&mut recording.arguments));
        // Its own usage keeps it apart from the activations' buffers, which are free by now but not yet read.
        let arguments = self.take_for(words.len() * 4, BufferUsages::STORAGE | BufferUsages::COPY_DST)?;
        self.queue.write_buffer(&arguments, 0, bytemuck::cast_slice(&words));
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for dispatch in &dispatches {
            let (pipeline, layout) =
                recording.pipelines.entry(dispatch.kernel).or_insert_with(|| self.pipeline(dispatch.kernel));
            let (offset, size) =
                (dispatch.arguments.start as u64 * 4, wgpu::BufferSize::new(dispatch.arguments.len() as u64 * 4));
            let own = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &arguments, offset, size });
            let resources = [own].into_iter().chain(dispatch.buffers.iter().map(wgpu::Buffer::as_entire_binding));
            let entries: Vec<_> =
                resources.zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
            pass.set_pipeline(pipeline);
            pass.set_bind_group(
                0,
                &self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries }),
                &[],
            );
            pass.dispatch_workgroups(dispatch.grid[0], dispatch.grid[1], 1);
        }
        drop(pass);
        let mut at = 0;
        for (buffer, floats) in outputs {
            encoder.copy_buffer_to_buffer(buffer, 0, staging, at, *floats as u64 * 4);
            at += *floats as u64 * 4;
        }
        let stats = &mut *lock(&self.stats);
        (stats.dispatches, stats.submits) = (stats.dispatches + dispatches.len(), stats.submits + 1);
        Ok(self.queue.submit([encoder.finish()]))
    }

    fn pipeline(&self, kernel: Kernel) -> (wgpu::ComputePipeline, wgpu::BindGroupLayout) {
        let source = wgpu::ShaderSource::Wgsl(kernel.source().into());
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let layout = pipeline.get_bind_group_layout(0);
        (pipeline, layout)
    }
}

impl Drop for Device {
    /// A browser would otherwise keep the memory until it collects garbage.
    fn drop(&mut self) {
        self.destroy();
    }
}
