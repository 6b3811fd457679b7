//! A module on a device, and its kernels.

use std::sync::Arc;

use cudarc::driver::{CudaStream, result};
use ptxgen_launch::protocol::LaunchRequest;

use crate::device::{Backend, Device};
use crate::error::{DriverContext, Error, Result, refused_launch};
use crate::launch::{Description, Launch};
use crate::runner::Runner;
use crate::{bytes, driver};

pub struct Module {
    device: Device,
    loaded: Loaded,
}

enum Loaded {
    Gpu(Arc<CudaStream>, driver::Module),
    /// This has the runner's number for the module.
    Runner(Arc<Runner>, u64),
}

pub struct Kernel {
    pub(crate) device: Device,
    pub(crate) description: &'static Description,
    entry: Entry,
}

enum Entry {
    Gpu(Arc<CudaStream>, driver::Function),
    Runner(Arc<Runner>, u64),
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

impl Module {
    /// `name` stands for the module in diagnostics.
    pub fn load(device: &Device, name: &str, ptx: &str) -> Result<Self> {
        let loaded = match &device.0 {
            Backend::Gpu(stream) => {
                Loaded::Gpu(stream.clone(), driver::Module::load(stream.context(), ptx)?)
            }
            Backend::Runner(runner) => Loaded::Runner(runner.clone(), runner.load(name, ptx)?),
        };
        let device = device.clone();
        Ok(Self { device, loaded })
    }

    pub fn kernel(&self, description: &'static Description) -> Result<Kernel> {
        let entry = match &self.loaded {
            Loaded::Gpu(stream, module) => {
                let (name, bounds) = (description.name, description.bounds());
                let function = module.function(name, bounds, description.stack_bytes)?;
                Entry::Gpu(stream.clone(), function)
            }
            Loaded::Runner(runner, module) => Entry::Runner(runner.clone(), *module),
        };
        Ok(Kernel {
            device: self.device.clone(),
            description,
            entry,
        })
    }

    /// Writes a variable of the module, after the launches so far.
    pub fn set<T>(&self, variable: &str, value: &T) -> Result<()> {
        let bytes = bytes::of_one(value);
        let address_if_it_fits = |(address, size): (u64, usize)| {
            if size != bytes.len() {
                return Err(Error::Refused(format!(
                    "`{variable}` has {size} bytes, and the value has {}",
                    bytes.len()
                )));
            }
            Ok(address)
        };
        match &self.loaded {
            Loaded::Gpu(stream, module) => {
                let address = address_if_it_fits(module.variable(variable)?)?;
                // SAFETY: the variable has so many bytes, and the copy ends while they are borrowed.
                unsafe { result::memcpy_htod_async(address, bytes, stream.cu_stream()) }
                    .and_then(|()| stream.synchronize())
                    .to(format_args!("set `{variable}`"))
            }
            Loaded::Runner(runner, module) => {
                let address = address_if_it_fits(runner.variable(*module, variable)?)?;
                runner.write(address, 0, bytes)
            }
        }
    }
}

impl Kernel {
    /// # Safety
    ///
    /// The arguments must be those of the kernel, and must meet its conditions.
    pub(crate) unsafe fn launch(&self, launch: Launch, mut arguments: Arguments) -> Result<()> {
        let name = self.description.name;
        let geometry = launch.geometry(self.description);
        let geometry = geometry.map_err(|reason| refused_launch(name, reason))?;
        match &self.entry {
            Entry::Gpu(stream, function) => {
                // Memory from another stream is used in that stream's order, so that it is not freed or copied too soon.
                for other in &arguments.other_streams {
                    stream.join(other).to("wait for another stream")?;
                }
                let values = arguments.values.iter_mut();
                let mut addresses: Vec<_> = values.map(|it| it.as_mut_ptr().cast()).collect();
                let (raw_stream, scheduling) = (stream.cu_stream(), launch.scheduling);
                // SAFETY: the caller vouches for the arguments, and the stream is of the function's context.
                unsafe { function.launch(raw_stream, geometry, scheduling, &mut addresses)? };
                for other in &arguments.other_streams {
                    other.join(stream).to("make another stream wait")?;
                }
                Ok(())
            }
            Entry::Runner(runner, module) => {
                let names = arguments.buffer_names.into_iter();
                runner.launch(LaunchRequest {
                    module: *module,
                    kernel: name.to_owned(),
                    geometry,
                    arguments: arguments.values,
                    buffer_names: names.map(|(at, name)| (at, name.to_owned())).collect(),
                    is_cooperative: launch.scheduling.is_cooperative,
                    seed: launch.seed,
                    allow: launch.allowed,
                })
            }
        }
    }
}
