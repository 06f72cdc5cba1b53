//! Opens the device, compiles the kernels on first use, and launches them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::{Arc, Mutex, PoisonError};

use candle_core::cuda::WrapErr;
use candle_core::cuda::cudarc::driver::{DevicePtr, LaunchConfig, PushKernelArg, result, sys};
use candle_core::cuda::cudarc::nvrtc;
use candle_core::{DType, Device, Result, Shape, Storage, Tensor, bail};

/// The first device, with matrix products in TensorFloat-32.
pub(crate) fn open() -> Result<Device> {
    let device = Device::new_cuda_with_stream(0)?;
    let cuda = device.as_cuda_device()?;
    // SAFETY: all work goes to the device's one stream, so no event has to order it. The attribute is a `u64`.
    unsafe {
        cuda.disable_event_tracking();
        // By default the pool returns its memory to the system at each read-back, and asks for it again.
        let pool = result::device::get_default_mem_pool(cuda.cuda_stream().context().cu_device()).w()?;
        let (attribute, mut keep) = (sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, u64::MAX);
        result::mem_pool::set_attribute(pool, attribute, (&raw mut keep).cast()).w()?;
    }
    candle_core::cuda::set_gemm_reduced_precision_f32(true);
    Ok(device)
}

/// What a kernel takes. Each fits 64 bits, of which the driver reads as many as the parameter has.
pub(super) trait Argument {
    fn bits(&self) -> Result<u64>;
}

impl Argument for usize {
    fn bits(&self) -> Result<u64> {
        Ok(u32::try_from(*self).map_err(candle_core::Error::wrap)?.into())
    }
}

impl Argument for u32 {
    fn bits(&self) -> Result<u64> {
        Ok((*self).into())
    }
}

impl Argument for f32 {
    fn bits(&self) -> Result<u64> {
        self.to_bits().bits()
    }
}

impl Argument for Tensor {
    fn bits(&self) -> Result<u64> {
        let (storage, layout) = self.storage_and_layout();
        let (Storage::Cuda(storage), true) = (&*storage, layout.is_contiguous()) else {
            bail!("a kernel needs contiguous CUDA tensors")
        };
        let stream = storage.device.cuda_stream();
        let address = match self.dtype() {
            DType::U32 => storage.as_cuda_slice::<u32>()?.device_ptr(&stream).0,
            _ => storage.as_cuda_slice::<f32>()?.device_ptr(&stream).0,
        };
        Ok(address + 4 * layout.start_offset() as u64)
    }
}

/// `None` is a null pointer.
impl Argument for Option<Tensor> {
    fn bits(&self) -> Result<u64> {
        self.as_ref().map_or(Ok(0), Argument::bits)
    }
}

/// A tensor for a kernel to fill.
pub(super) fn output(shape: impl Into<Shape>, device: &Device) -> Result<Tensor> {
    // SAFETY: it is device memory, in which any bits are a float.
    unsafe { Tensor::empty(shape, DType::F32, device) }
}

/// A kernel's source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Rows,
    /// For heads of this size.
    Attention(usize),
}

impl Source {
    fn ptx(self) -> Result<Arc<str>> {
        static COMPILED: Mutex<BTreeMap<Source, Arc<str>>> = Mutex::new(BTreeMap::new());
        match COMPILED.lock().unwrap_or_else(PoisonError::into_inner).entry(self) {
            Entry::Occupied(entry) => Ok(entry.get().clone()),
            Entry::Vacant(entry) => {
                let text = match self {
                    Self::Rows => include_str!("rows.cu").into(),
                    Self::Attention(size) => format!("#define HEAD {size}\n{}", include_str!("attention.cu")),
                };
                Ok(entry.insert(nvrtc::compile_ptx(text).w()?.to_src().into()).clone())
            }
        }
    }

    /// Queues a kernel on a grid of blocks of 256 threads.
    ///
    /// # Safety
    ///
    /// The arguments must have the kernel's types, and the tensors the sizes that it assumes.
    pub unsafe fn launch(
        self,
        name: &str,
        device: &Device,
        grid: [usize; 2],
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        let kernel = device.as_cuda_device()?.get_or_load_custom_func(name, &format!("{self:?}"), &self.ptx()?)?;
        let arguments = arguments.iter().map(|argument| argument.bits()).collect::<Result<Vec<_>>>()?;
        let mut call = kernel.builder();
        arguments.iter().for_each(|argument| _ = call.arg(argument));
        let grid_dim = (grid[0].max(1) as u32, grid[1].max(1) as u32, 1);
        // SAFETY: passed on to the caller.
        unsafe { call.launch(LaunchConfig { grid_dim, block_dim: (256, 1, 1), shared_mem_bytes: 0 }) }.w().map(drop)
    }
}
