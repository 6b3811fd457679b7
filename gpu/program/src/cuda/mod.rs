//! A real GPU, through the driver that is loaded at run time.

mod images;

use std::collections::hash_map::{Entry, HashMap};
use std::ffi::{CString, c_void};
use std::mem::zeroed;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use cudarc::driver::result::launch_kernel;
use cudarc::driver::{CudaContext, sys};

use crate::worker::Identity;
use ptxgen_gpu_bundle::{Case, KernelPath, read_compressed};
use ptxgen_gpu_judge::device::{Device, Image, Launch, Number, Tensor, Unsupported, constants};
use ptxgen_gpu_kernels::control::{Addresses, Control, GLOBAL};

const BUFFER_BYTES: usize = 4 << 20;
/// The kernels of ordinary Rust need this much stack, since they recurse and format floats.
const STACK_BYTES: usize = 16 << 10;

pub struct Gpu {
    context: Arc<CudaContext>,
    folder: PathBuf,
    target: String,
    buffer: sys::CUdeviceptr,
    parameter: Vec<u8>,
    modules: HashMap<String, sys::CUmodule>,
    kernels: HashMap<KernelPath, sys::CUfunction>,
    addresses: HashMap<KernelPath, Addresses>,
    images: HashMap<Image, images::ImageObject>,
}

impl Gpu {
    pub fn open(folder: &Path, target: &str) -> Result<Self> {
        // SAFETY: it loads the driver's library, as every CUDA program does.
        ensure!(
            unsafe { sys::is_culib_present() },
            "there is no NVIDIA driver here; run the bundle on a machine with a GPU"
        );
        let context = CudaContext::new(0).context("cannot use the first GPU")?;
        let (major, minor) = context.compute_capability()?;
        let chip = format!("sm_{major}{minor}");
        ensure!(
            target.trim_end_matches(['a', 'f']) == chip,
            "the bundle is for {target}; build one with `--target {chip}a`"
        );
        let mut buffer = 0;
        // SAFETY: the pointer is to a local.
        unsafe { sys::cuMemAlloc_v2(&mut buffer, BUFFER_BYTES).result()? };
        let (modules, kernels, addresses, images) = Default::default();
        Ok(Self {
            context,
            folder: folder.to_owned(),
            target: target.to_owned(),
            buffer,
            parameter: constants(),
            modules,
            kernels,
            addresses,
            images,
        })
    }

    pub fn identity(&self) -> Result<Identity> {
        let mut version = 0;
        // SAFETY: the pointer is to a local.
        unsafe { sys::cuDriverGetVersion(&mut version).result()? };
        let text = std::fs::read_to_string("/proc/driver/nvidia/version").unwrap_or_default();
        let is_release = |word: &&str| {
            word.contains('.')
                && word
                    .bytes()
                    .all(|byte| byte.is_ascii_digit() || byte == b'.')
        };
        let release = text
            .split_whitespace()
            .find(is_release)
            .map(|release| format!("{release}, "))
            .unwrap_or_default();
        Ok(Identity {
            device: self.context.name()?,
            driver: format!("{release}CUDA {}.{}", version / 1000, version % 1000 / 10),
        })
    }

    /// Loads a cubin, once. One that has the harness gets its constant memory filled.
    fn module(&mut self, name: &str, has_harness: bool) -> Result<sys::CUmodule> {
        if let Some(&module) = self.modules.get(name) {
            return Ok(module);
        }
        let cubin = read_compressed(&self.folder.join(name))?;
        let (mut module, mut address, mut size) = (null_mut(), 0, 0);
        // SAFETY: the image is a whole cubin, and the copy is no longer than either side.
        unsafe {
            let loaded = sys::cuModuleLoadData(&mut module, cubin.as_ptr().cast());
            ensure!(
                loaded != sys::CUresult::CUDA_ERROR_NOT_SUPPORTED,
                Unsupported::by_driver()
            );
            loaded.result().context("cannot load the module")?;
            if has_harness {
                sys::cuModuleGetGlobal_v2(&mut address, &mut size, module, c"constants".as_ptr())
                    .result()?;
                let size = size.min(self.parameter.len());
                sys::cuMemcpyHtoD_v2(address, self.parameter.as_ptr().cast(), size).result()?;
            }
        }
        self.modules.insert(name.to_owned(), module);
        Ok(module)
    }

    fn function(&mut self, kernel: &KernelPath, has_harness: bool) -> Result<sys::CUfunction> {
        if let Some(&function) = self.kernels.get(kernel) {
            return Ok(function);
        }
        let module = self.module(&kernel.cubin, has_harness)?;
        let (mut function, name) = (null_mut(), CString::new(&*kernel.name)?);
        // SAFETY: the module is loaded, and the name ends in a NUL.
        let found = unsafe { sys::cuModuleGetFunction(&mut function, module, name.as_ptr()) };
        // The driver answers so for a kernel that needs a symbol of the driver's, which it lacks.
        ensure!(
            found != sys::CUresult::CUDA_ERROR_NOT_FOUND,
            Unsupported::by_driver()
        );
        found.result()?;
        self.kernels.insert(kernel.clone(), function);
        Ok(function)
    }
}

impl Device for Gpu {
    fn target(&self) -> &str {
        &self.target
    }

    fn launch(
        &mut self,
        case: &Case,
        threads: usize,
        shared_bytes: usize,
        buffer: &mut [u8],
    ) -> Result<()> {
        ensure!(buffer.len() <= BUFFER_BYTES, "the trial is too large");
        let kernel = self.function(&case.kernel, true)?;
        let mut arguments = [
            self.parameter.as_mut_ptr().cast::<c_void>(),
            (&raw mut self.buffer).cast(),
        ];
        // SAFETY: zeros are valid for these plain structures, the copies fit, and the kernel takes
        // these two arguments.
        unsafe {
            let mut cluster: sys::CUlaunchAttribute = zeroed();
            cluster.id = sys::CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
            (
                cluster.value.clusterDim.x,
                cluster.value.clusterDim.y,
                cluster.value.clusterDim.z,
            ) = (2, 1, 1);
            let config = sys::CUlaunchConfig {
                gridDimX: 2,
                gridDimY: 1,
                gridDimZ: 1,
                blockDimX: threads as u32,
                blockDimY: 1,
                blockDimZ: 1,
                sharedMemBytes: shared_bytes as u32,
                hStream: null_mut(),
                attrs: &mut cluster,
                numAttrs: 1,
            };
            sys::cuMemcpyHtoD_v2(self.buffer, buffer.as_ptr().cast(), buffer.len()).result()?;
            sys::cuLaunchKernelEx(&config, kernel, arguments.as_mut_ptr(), null_mut()).result()?;
            Ok(
                sys::cuMemcpyDtoH_v2(buffer.as_mut_ptr().cast(), self.buffer, buffer.len())
                    .result()?,
            )
        }
    }

    fn launch_plain(
        &mut self,
        kernel: &KernelPath,
        launch: &Launch<'_>,
        buffer: &mut [u8],
    ) -> Result<()> {
        ensure!(buffer.len() <= BUFFER_BYTES, "the trial is too large");
        let kernel = self.function(kernel, false)?;
        let buffers = if launch.repeats_buffer { 2 } else { 1 };
        let mut arguments = vec![(&raw mut self.buffer).cast::<c_void>(); buffers];
        arguments.extend(
            launch
                .arguments
                .iter()
                .map(|argument| argument.bytes.as_ptr().cast_mut().cast()),
        );
        let (grid, block) = ((launch.blocks as u32, 1, 1), (launch.threads as u32, 1, 1));
        // SAFETY: the copies fit, and the judge passes the arguments that the kernel takes.
        unsafe {
            sys::cuCtxSetLimit(sys::CUlimit::CU_LIMIT_STACK_SIZE, STACK_BYTES).result()?;
            sys::cuMemcpyHtoD_v2(self.buffer, buffer.as_ptr().cast(), buffer.len()).result()?;
            launch_kernel(
                kernel,
                grid,
                block,
                launch.shared_bytes as u32,
                null_mut(),
                &mut arguments,
            )?;
            Ok(
                sys::cuMemcpyDtoH_v2(buffer.as_mut_ptr().cast(), self.buffer, buffer.len())
                    .result()?,
            )
        }
    }

    fn addresses(&mut self, case: &Case) -> Result<Addresses> {
        if let Some(&known) = self.addresses.get(&case.kernel) {
            return Ok(known);
        }
        let mut idle = [0; GLOBAL];
        self.launch(case, 32, 0, &mut idle)?;
        let control: Control = bytemuck::pod_read_unaligned(&idle[..size_of::<Control>()]);
        self.addresses
            .insert(case.kernel.clone(), control.addresses);
        Ok(control.addresses)
    }

    fn tensor_map(&mut self, tensor: &Tensor) -> Result<[u8; 128]> {
        use sys::{
            CUtensorMapDataType as Type, CUtensorMapFloatOOBfill as Fill,
            CUtensorMapSwizzle as Swizzle,
        };
        let Tensor {
            sizes,
            box_sizes,
            steps,
            ..
        } = tensor;
        let element = match tensor.element {
            Number::Unsigned => Type::CU_TENSOR_MAP_DATA_TYPE_UINT32,
            Number::Signed => Type::CU_TENSOR_MAP_DATA_TYPE_INT32,
            Number::Float => Type::CU_TENSOR_MAP_DATA_TYPE_FLOAT32,
        };
        let swizzle = if tensor.swizzled {
            Swizzle::CU_TENSOR_MAP_SWIZZLE_32B
        } else {
            Swizzle::CU_TENSOR_MAP_SWIZZLE_NONE
        };
        let fill = if tensor.fills_with_nan {
            Fill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA
        } else {
            Fill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE
        };
        let plain = sys::CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE;
        let promotion = sys::CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_NONE;
        // The driver wants a list of strides even where it reads none.
        let (rank, address, strides) = (
            sizes.len() as u32,
            tensor.address as *mut c_void,
            [&tensor.strides[..], &[0]].concat(),
        );
        let (sizes, strides, steps) = (sizes.as_ptr(), strides.as_ptr(), steps.as_ptr());
        // SAFETY: a map is plain bytes, and each list has an item for each dimension that the
        // driver reads.
        unsafe {
            let mut map: sys::CUtensorMap = zeroed();
            match tensor.im2col_margin.map(|margin| ([0; 3], [-margin; 3])) {
                None => sys::cuTensorMapEncodeTiled(
                    &mut map,
                    element,
                    rank,
                    address,
                    sizes,
                    strides,
                    box_sizes.as_ptr(),
                    steps,
                    plain,
                    swizzle,
                    promotion,
                    fill,
                ),
                Some((lower, upper)) => sys::cuTensorMapEncodeIm2col(
                    &mut map,
                    element,
                    rank,
                    address,
                    sizes,
                    strides,
                    lower.as_ptr(),
                    upper.as_ptr(),
                    box_sizes[0],
                    box_sizes[1],
                    steps,
                    plain,
                    swizzle,
                    promotion,
                    fill,
                ),
            }
            .result()
            .context("the driver refuses the tensor map")?;
            Ok(bytemuck::cast(map.opaque))
        }
    }

    fn image(&mut self, image: Image, levels: &[Vec<u8>]) -> Result<u64> {
        if let Entry::Vacant(place) = self.images.entry(image) {
            place.insert(images::ImageObject::new(image).context("the driver refuses the image")?);
        }
        self.images[&image].fill(levels)
    }

    fn read_surface(&mut self, image: Image) -> Result<Vec<u8>> {
        self.images
            .get(&image)
            .context("no such surface was made")?
            .read()
    }

    fn is_broken(&self) -> bool {
        self.context.synchronize().is_err()
    }
}
