//! Gathers the arguments of one launch.

use cudarc::driver::CudaStream;

use crate::bytes;
use crate::error::{Result, refused_launch};
use crate::launch::Launch;
use crate::memory::{Memory, Region};
use crate::module::{Arguments, Kernel};
use crate::tensor_map::TensorMap;

/// A launch that is being given its arguments, in order. The first that is wrong becomes the error of `launch`.
#[must_use]
pub struct Call<'a> {
    kernel: &'a Kernel,
    arguments: Arguments,
    uses: Vec<Use<'a>>,
    problem: Option<String>,
}

/// Tells cudarc that a stream reads or writes one piece of memory.
type Use<'a> = Box<dyn FnMut(&CudaStream) + 'a>;

impl Kernel {
    pub fn call(&self) -> Call<'_> {
        Call {
            kernel: self,
            arguments: Arguments::default(),
            uses: Vec::new(),
            problem: None,
        }
    }
}

impl<'a> Call<'a> {
    /// Passes a value as its bytes. A kernel has no parameter for one of no size.
    pub fn value<T>(mut self, value: &T) -> Self {
        if size_of::<T>() > 0 {
            self.arguments.values.push(bytes::of_one(value).into());
        }
        self
    }

    /// Passes an address, which may be null.
    pub fn pointer<T>(self, name: &'static str, memory: &'a dyn Memory<T>) -> Self {
        self.reading(memory).address(name, memory.region())
    }

    pub fn pointer_mut<T>(self, name: &'static str, memory: &'a mut dyn Memory<T>) -> Self {
        self.address(name, memory.region()).writing(memory)
    }

    /// Passes the address of at least one element.
    pub fn reference<T>(self, name: &'static str, memory: &'a dyn Memory<T>) -> Self {
        self.needing_element(name, memory).pointer(name, memory)
    }

    pub fn reference_mut<T>(self, name: &'static str, memory: &'a mut dyn Memory<T>) -> Self {
        self.needing_element(name, memory).pointer_mut(name, memory)
    }

    /// Passes an address, which may be null, and a length.
    pub fn slice_pointer<T>(self, name: &'static str, memory: &'a dyn Memory<T>) -> Self {
        self.reading(memory)
            .address_and_length(name, memory.region())
    }

    pub fn slice_pointer_mut<T>(self, name: &'static str, memory: &'a mut dyn Memory<T>) -> Self {
        self.address_and_length(name, memory.region())
            .writing(memory)
    }

    /// Passes an address and a length. A null pointer becomes an empty slice.
    pub fn slice<T>(self, name: &'static str, memory: &'a dyn Memory<T>) -> Self {
        self.reading(memory)
            .address_and_length(name, never_null(memory))
    }

    pub fn slice_mut<T>(self, name: &'static str, memory: &'a mut dyn Memory<T>) -> Self {
        self.address_and_length(name, never_null(memory))
            .writing(memory)
    }

    pub fn tensor_map(self, name: &'static str, map: &'a TensorMap<'_>) -> Self {
        self.using(name, &map.region).value(&map.bytes)
    }

    /// # Safety
    ///
    /// The arguments must be those of the kernel, and must meet its conditions.
    pub unsafe fn launch(mut self, launch: Launch) -> Result<()> {
        if let Some(problem) = self.problem {
            return Err(refused_launch(self.kernel.description.name, problem));
        }
        let stream = self.kernel.device.stream();
        let mut tell_cudarc = || {
            if let Some(stream) = stream {
                self.uses.iter_mut().for_each(|tell| tell(stream));
            }
        };
        // The first time makes the launch wait for earlier uses, and the second makes later uses wait for the launch.
        tell_cudarc();
        // SAFETY: the caller vouches for the arguments.
        unsafe { self.kernel.launch(launch, self.arguments)? };
        tell_cudarc();
        Ok(())
    }

    fn reading<T>(mut self, memory: &'a dyn Memory<T>) -> Self {
        self.uses.push(Box::new(|stream| memory.note_read(stream)));
        self
    }

    fn writing<T>(mut self, memory: &'a mut dyn Memory<T>) -> Self {
        self.uses.push(Box::new(|stream| memory.note_write(stream)));
        self
    }

    fn needing_element<T>(mut self, name: &str, memory: &dyn Memory<T>) -> Self {
        if memory.region().length == 0 {
            self.refuse(format!("`{name}` is a reference, so it needs an element"));
        }
        self
    }

    fn address(self, name: &'static str, region: Region) -> Self {
        self.using(name, &region).value(&region.address)
    }

    fn address_and_length(self, name: &'static str, region: Region) -> Self {
        self.using(name, &region)
            .value(&[region.address, region.length as u64])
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

fn never_null<T>(memory: &dyn Memory<T>) -> Region {
    let region = memory.region();
    let address = region.address.max(align_of::<T>() as u64);
    Region { address, ..region }
}
