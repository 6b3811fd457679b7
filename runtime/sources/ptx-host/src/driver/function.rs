//! A kernel on a GPU, and what the driver has to be told before it launches one.

use std::ffi::c_void;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{mem, ptr};

use cudarc::driver::DriverError;
use cudarc::driver::result::function::{get_function_attribute, set_function_attribute};
use cudarc::driver::sys::{
    self, CUdevice_attribute, CUfunction_attribute, CUlaunchAttribute, CUlaunchAttributeID, CUlimit,
};
use ptxgen_launch::{Bounds, Geometry, volume};

use super::module::Module;
use crate::error::{DriverContext, Result, refused_launch};

/// Every GPU with clusters allows so many blocks in one. More need an opt-in.
const PORTABLE_CLUSTER: u64 = 8;

/// Two threads that raise the stack limit at once must not lower it for each other.
static STACK_LIMIT: Mutex<()> = Mutex::new(());

pub struct Function {
    module: Module,
    function: sys::CUfunction,
    name: String,
    bounds: Bounds,
    registers: u32,
    /// The most threads in a block, for which the registers suffice.
    most_threads: u64,
    stack_bytes: u32,
    /// Whether the context's limit is known to give `stack_bytes`.
    has_stack: AtomicBool,
}

// SAFETY: the driver lets any thread use a function, once its context is current.
unsafe impl Send for Function {}
unsafe impl Sync for Function {}

/// When a launch's blocks may run.
#[derive(Debug, Clone, Copy, Default)]
pub struct Scheduling {
    /// Whether the kernel may start before the one in front of it has ended.
    pub overlaps: bool,
    /// Whether all the blocks must run at once.
    pub is_cooperative: bool,
}

impl Module {
    /// Finds a kernel, and opts it in to all of the GPU's shared memory. `bounds` needs only the kernel's directives.
    pub fn function(&self, name: &str, bounds: Bounds, stack_bytes: u32) -> Result<Function> {
        use CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN as MOST_SHARED;
        use CUfunction_attribute as Attribute;

        let (function, action) = (self.raw_function(name)?, format!("prepare `{name}`"));
        // SAFETY: the function is loaded, and its context is current.
        let get = |attribute| unsafe { get_function_attribute(function, attribute) }.to(&action);
        let most_shared_bytes = self.context().attribute(MOST_SHARED).to(&action)?;
        let static_bytes = get(Attribute::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?;
        let limit = Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        // SAFETY: the function is loaded, and its context is current.
        unsafe { set_function_attribute(function, limit, most_shared_bytes - static_bytes) }
            .to(&action)?;
        Ok(Function {
            module: self.clone(),
            function,
            name: name.to_owned(),
            bounds: Bounds {
                static_shared_bytes: static_bytes as u64,
                most_shared_bytes: most_shared_bytes as u32,
                ..bounds
            },
            registers: get(Attribute::CU_FUNC_ATTRIBUTE_NUM_REGS)? as u32,
            most_threads: get(Attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as u64,
            stack_bytes,
            has_stack: AtomicBool::new(stack_bytes == 0),
        })
    }
}

impl Function {
    /// Checks the launch, raises the limits that it needs, and puts it on a stream.
    ///
    /// # Safety
    ///
    /// The stream must be of the module's context. `parameters` must point to the bytes of each of the kernel's
    /// parameters, and those must meet the kernel's conditions.
    pub unsafe fn launch(
        &self,
        stream: sys::CUstream,
        geometry: Geometry,
        scheduling: Scheduling,
        parameters: &mut [*mut c_void],
    ) -> Result<()> {
        let admitted = self.bounds.admit(geometry);
        let admitted = admitted.map_err(|reason| refused_launch(&self.name, reason))?;
        let (threads, most) = (volume(geometry.block), self.most_threads);
        if threads > most {
            let reason = format!(
                "each thread takes {} registers, so a block can have {most} threads and not {threads}; use a \
                 smaller block, or limit the registers with `.maxntid`, which is `attributes!(max_threads = {threads})`",
                self.registers
            );
            return Err(refused_launch(&self.name, reason));
        }
        let action = format_args!("launch `{}`", self.name);
        self.module.context().bind_to_thread().to(action)?;
        self.raise_limits(admitted).to(action)?;

        let mut attributes = launch_attributes(geometry.cluster, scheduling);
        let config = sys::CUlaunchConfig {
            gridDimX: geometry.grid[0],
            gridDimY: geometry.grid[1],
            gridDimZ: geometry.grid[2],
            blockDimX: geometry.block[0],
            blockDimY: geometry.block[1],
            blockDimZ: geometry.block[2],
            sharedMemBytes: geometry.shared_bytes,
            hStream: stream,
            attrs: attributes.as_mut_ptr(),
            numAttrs: attributes.len() as u32,
        };
        let (function, parameters) = (self.function, parameters.as_mut_ptr());
        // SAFETY: the caller vouches for the stream and the parameters.
        let status =
            unsafe { sys::cuLaunchKernelEx(&config, function, parameters, ptr::null_mut()) };
        status.result().to(action)
    }

    fn raise_limits(&self, geometry: Geometry) -> std::result::Result<(), DriverError> {
        if geometry
            .cluster
            .is_some_and(|it| volume(it) > PORTABLE_CLUSTER)
        {
            let opt_in = CUfunction_attribute::CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED;
            // SAFETY: the function is loaded, and its context is current.
            unsafe { set_function_attribute(self.function, opt_in, 1)? };
        }
        if !self.has_stack.load(Ordering::Acquire) {
            let _alone = STACK_LIMIT.lock();
            let (context, needed) = (self.module.context(), self.stack_bytes as usize);
            if context.get_limit(CUlimit::CU_LIMIT_STACK_SIZE)? < needed {
                context.set_limit(CUlimit::CU_LIMIT_STACK_SIZE, needed)?;
            }
            self.has_stack.store(true, Ordering::Release);
        }
        Ok(())
    }
}

fn launch_attributes(cluster: Option<[u32; 3]>, scheduling: Scheduling) -> Vec<CUlaunchAttribute> {
    let blank = |id| CUlaunchAttribute {
        id,
        // SAFETY: zeros are valid for this plain structure.
        ..unsafe { mem::zeroed() }
    };
    let mut attributes = Vec::new();
    if let Some([x, y, z]) = cluster {
        let mut sizes = blank(CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
        sizes.value.clusterDim.x = x;
        sizes.value.clusterDim.y = y;
        sizes.value.clusterDim.z = z;
        attributes.push(sizes);
    }
    if scheduling.overlaps {
        let mut overlap =
            blank(CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
        overlap.value.programmaticStreamSerializationAllowed = 1;
        attributes.push(overlap);
    }
    if scheduling.is_cooperative {
        let mut cooperation = blank(CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_COOPERATIVE);
        cooperation.value.cooperative = 1;
        attributes.push(cooperation);
    }
    attributes
}
