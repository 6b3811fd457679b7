//! Gathers the arguments of one launch.

use std::sync::Arc;

use cudarc::driver::CudaStream;

use crate::bytes;
use crate::error::{Result, refused_launch};
use crate::launch::Launch;
use crate::memory::{Memory, Region};
use crate::module::Kernel;
use crate::tensor_map::TensorMap;

/// A launch that is being given its arguments, in order. The first that is wrong becomes the error of `launch`.
#[must_use]
pub struct Call<'a> {
    kernel: &'a Kernel,
    arguments: Arguments,
    problem: Option<String>,
}

#[derive(Default)]
pub(crate) struct Arguments {
    /// The bytes of each parameter.
    pub values: Vec<Vec<u8>>,
    /// The address of each piece of memory, with the name of its parameter.
    pub buffer_names: Vec<(u64, &'static str)>,
    /// The streams that some of the memory was allocated on, other than that of the launch.
    pub other_streams: Vec<Arc<CudaStream>>,
}

impl<'a> Call<'a> {
    pub(crate) fn new(kernel: &'a Kernel) -> Self {
        Self {
            kernel,
            arguments: Arguments::default(),
            problem: None,
        }
    }

    /// Passes a value as its bytes. A kernel has no parameter for one of no size.
    pub fn value<T>(mut self, value: &T) -> Self {
        if size_of::<T>() > 0 {
            self.arguments.values.push(bytes::of_one(value).into());
        }
        self
    }

    /// Passes an address, which may be null.
    pub fn pointer<T>(self, name: &'static str, memory: &'a dyn Memory<T>) -> Self {
        let region = memory.region();
        self.using(name, &region).value(&region.address)
    }

    pub fn pointer_mut<T>(self, name: &'static str, memory: &'a mut dyn Memory<T>) -> Self {
        self.pointer(name, memory)
    }

    /// Passes the address of at least one element.
    pub fn reference<T>(mut self, name: &'static str, memory: &'a dyn Memory<T>) -> Self {
        if memory.region().length == 0 {
            self.refuse(format!("`{name}` is a reference, so it needs an element"));
        }
        self.pointer(name, memory)
    }

    pub fn reference_mut<T>(self, name: &'static str, memory: &'a mut dyn Memory<T>) -> Self {
        self.reference(name, memory)
    }

    /// Passes an address and a length.
    pub fn slice<T>(self, name: &'static str, memory: &'a dyn Memory<T>) -> Self {
        let region = memory.region();
        // An empty slice is not null in Rust.
        let address = region.address.max(align_of::<T>() as u64);
        self.using(name, &region)
            .value(&[address, region.length as u64])
    }

    pub fn slice_mut<T>(self, name: &'static str, memory: &'a mut dyn Memory<T>) -> Self {
        self.slice(name, memory)
    }

    pub fn tensor_map(self, name: &'static str, map: &'a TensorMap<'_>) -> Self {
        self.using(name, &map.region).value(&map.bytes)
    }

    /// # Safety
    ///
    /// The arguments must be those of the kernel, and must meet its conditions.
    pub unsafe fn launch(self, launch: Launch) -> Result<()> {
        if let Some(problem) = self.problem {
            return Err(refused_launch(self.kernel.description.name, problem));
        }
        // SAFETY: the caller vouches for the arguments.
        unsafe { self.kernel.launch(launch, self.arguments) }
    }

    fn using(mut self, name: &'static str, region: &Region) -> Self {
        let (Some(home), device) = (&region.home, &self.kernel.device) else {
            return self;
        };
        if !device.shares_memory_with(home) {
            self.refuse(format!(
                "`{name}` is on another device ({home}); make it on the `Device` that loaded the kernels"
            ));
        } else if let Some(stream) = home.stream()
            && device.stream().map(|it| it.cu_stream()) != Some(stream.cu_stream())
            && !self.arguments.other_streams.contains(stream)
        {
            self.arguments.other_streams.push(stream.clone());
        }
        self.arguments.buffer_names.push((region.address, name));
        self
    }

    fn refuse(&mut self, problem: String) {
        self.problem.get_or_insert(problem);
    }
}
