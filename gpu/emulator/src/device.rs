//! The runner as a device of the judge.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use ptxgen_gpu_bundle::{Case, KernelPath};
use ptxgen_gpu_judge::device::{Device, Image, Launch, Number, Tensor, Unsupported, constants};
use ptxgen_gpu_kernels::control::{Addresses, Control, GLOBAL};
use ptxgen_launch::tensor::{Swizzle, TensorBox, TensorElement, TensorFill, TensorMap};
use ptxgen_runner::{self as runner, Fault, FaultKind, Kernel, Machine, Module};

/// The size of the harness's first parameter.
const PARAMETER_BYTES: usize = 128;
const CLUSTER: [u32; 3] = [2, 1, 1];

pub struct Emulator<'a> {
    folder: &'a Path,
    target: &'a str,
    seed: u64,
    machine: Machine,
    constants: Vec<u8>,
    modules: HashMap<String, Module>,
    kernels: HashMap<KernelPath, Rc<Kernel>>,
    addresses: HashMap<KernelPath, Addresses>,
    has_faulted: bool,
}

impl<'a> Emulator<'a> {
    pub fn new(folder: &'a Path, target: &'a str, seed: u64) -> Self {
        Self {
            folder,
            target,
            seed,
            machine: Machine::default(),
            constants: constants(),
            modules: HashMap::new(),
            kernels: HashMap::new(),
            addresses: HashMap::new(),
            has_faulted: false,
        }
    }

    /// Unlike a GPU, the runner can go on after a fault.
    pub fn forget_fault(&mut self) {
        self.has_faulted = false;
    }

    /// Loads a module. One that has the harness gets its constant memory filled.
    fn load(&mut self, file: &str) -> Result<Module> {
        let path = self.folder.join(file);
        let text =
            fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let module = self.machine.load(&text)?;
        if let Some(address) = module.variable("constants")
            && let Some(bytes) = self.machine.buffer_mut(address)
            && bytes.len() == self.constants.len()
        {
            bytes.copy_from_slice(&self.constants);
        }
        Ok(module)
    }

    fn kernel(&mut self, path: &KernelPath) -> Result<Rc<Kernel>> {
        if let Some(kernel) = self.kernels.get(path) {
            return Ok(Rc::clone(kernel));
        }
        let file = path.ptx();
        if !self.modules.contains_key(&file) {
            let module = self.load(&file)?;
            self.modules.insert(file.clone(), module);
        }
        let kernel = Rc::new(self.modules[&file].kernel(&path.name)?);
        self.kernels.insert(path.clone(), Rc::clone(&kernel));
        Ok(kernel)
    }

    /// Runs a kernel on a copy of `buffer`, and reads that back. `launch_at` is told the copy's address, which is
    /// always the same, since the machine has no other buffer.
    fn run(
        &mut self,
        path: &KernelPath,
        buffer: &mut [u8],
        launch_at: impl FnOnce(Vec<u8>) -> runner::Launch,
    ) -> Result<()> {
        let kernel = self.kernel(path)?;
        self.machine.reuse_addresses();
        let address = self.machine.allocate("buffer", buffer.to_vec())?;
        let launch = runner::Launch {
            seed: self.seed,
            // The suite compares values, as it does on a GPU.
            finds_hazards: false,
            ..launch_at(address.to_le_bytes().into())
        };
        let report = self.machine.launch(&kernel, &launch);
        let contents = self.machine.free(address);
        buffer.copy_from_slice(&contents.context("the buffer is gone")?);
        match report?.fault {
            None => Ok(()),
            Some(fault) if fault.kind == FaultKind::Unsupported => {
                bail!(Unsupported(format!("{}.", fault.message)))
            }
            Some(fault) => {
                self.has_faulted = true;
                bail!(describe(&fault))
            }
        }
    }
}

impl Device for Emulator<'_> {
    fn target(&self) -> &str {
        self.target
    }

    fn launch(
        &mut self,
        case: &Case,
        threads: usize,
        shared_bytes: usize,
        buffer: &mut [u8],
    ) -> Result<()> {
        let parameter = self.constants[..PARAMETER_BYTES].to_vec();
        self.run(&case.kernel, buffer, |address| runner::Launch {
            cluster: Some(CLUSTER),
            shared_bytes: shared_bytes as u32,
            ..runner::Launch::new(CLUSTER, [threads as u32, 1, 1], vec![parameter, address])
        })
    }

    fn launch_plain(
        &mut self,
        kernel: &KernelPath,
        launch: &Launch<'_>,
        buffer: &mut [u8],
    ) -> Result<()> {
        let (grid, block) = ([launch.blocks as u32, 1, 1], [launch.threads as u32, 1, 1]);
        self.run(kernel, buffer, |address| {
            let mut arguments = vec![address; if launch.repeats_buffer { 2 } else { 1 }];
            arguments.extend(launch.arguments.iter().map(|it| it.bytes.clone()));
            runner::Launch {
                shared_bytes: launch.shared_bytes as u32,
                ..runner::Launch::new(grid, block, arguments)
            }
        })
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
        let element = match tensor.element {
            Number::Unsigned => TensorElement::U32,
            Number::Signed => TensorElement::S32,
            Number::Float => TensorElement::F32,
        };
        let tensor_box = match tensor.im2col_margin {
            None => TensorBox::Tiled(tensor.box_sizes.clone()),
            Some(margin) => TensorBox::Im2col {
                lower_corner: vec![0; tensor.sizes.len() - 2],
                upper_corner: vec![-margin; tensor.sizes.len() - 2],
                channels: tensor.box_sizes[0],
                pixels: tensor.box_sizes[1],
            },
        };
        let mut map = TensorMap::dense(element, tensor.address, &tensor.sizes, tensor_box);
        map.strides.clone_from(&tensor.strides);
        map.element_strides.clone_from(&tensor.steps);
        if tensor.swizzled {
            map.swizzle = Swizzle::Bytes32;
        }
        if tensor.fills_with_nan {
            map.fill = TensorFill::Nan;
        }
        Ok(map.encode()?)
    }

    fn image(&mut self, image: Image, _: &[Vec<u8>]) -> Result<u64> {
        bail!(no_such(image))
    }

    fn read_surface(&mut self, image: Image) -> Result<Vec<u8>> {
        bail!(no_such(image))
    }

    fn is_broken(&self) -> bool {
        self.has_faulted
    }
}

fn no_such(image: Image) -> Unsupported {
    let kind = if image.surface {
        "surfaces"
    } else {
        "textures"
    };
    Unsupported(format!("The runner has no {kind}."))
}

fn describe(fault: &Fault) -> String {
    let Fault {
        message,
        block: [block, ..],
        thread: [thread, ..],
        place,
        ..
    } = fault;
    let (spelling, line) = (&place.spelling, place.line);
    format!("{message} (`{spelling}` at line {line}, in thread {thread} of block {block})")
}
