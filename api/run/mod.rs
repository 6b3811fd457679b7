//! `run`: one launch of a kernel on the CPU.
//!
//! ```
//! use ptxgen::inputs::Input;
//! use ptxgen::run::{Argument, Array, RunRequest};
//! use ptxgen::{Options, Ptxgen};
//!
//! let module = ".version 8.0\n.target sm_90\n.address_size 64
//!     .entry add(.param .u64 total, .param .u32 step) {
//!         .reg .u64 %address; .reg .u32 %step;
//!         ld.param.u64 %address, [total];
//!         ld.param.u32 %step, [step];
//!         red.global.add.u32 [%address], %step;
//!     }";
//! let total = Array::flat("u32".parse()?, 4u32.to_le_bytes().into());
//! let request = RunRequest {
//!     arguments: vec![Argument::array("total", total), 3.into()],
//!     ..RunRequest::new(Input::in_memory("add.ptx", module), [1, 1, 1], [32, 1, 1])
//! };
//! let result = Ptxgen::new(Options::default()).run(&request)?.value;
//! assert!(result.diagnostics.is_empty());
//! assert_eq!(result.buffers[0].array.bytes, 100u32.to_le_bytes());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod argument;
mod buffers;
mod diagnostic;
mod encode;
mod files;
mod findings;
mod folder;
mod hazard;
mod limits;
mod map_options;
pub(crate) mod names;
mod notation;
pub(crate) mod number;
mod parameters;
mod place;
mod policy;
mod profile;
mod request;
mod result;
mod session;
pub(crate) mod tensor_map;
mod variables;

use anyhow::{Context, Result};
use ptxgen_interface::{DynamicShared, Interface};
use ptxgen_runner::{Launch, Machine};

pub use crate::npy::{Array, Dtype};
pub use argument::{Argument, Buffer, Contents, Pointer, TensorMapArgument};
pub use diagnostic::{Diagnostic, Fault, Mbarrier, Wait};
pub use hazard::{Access, Hazard};
pub use limits::LimitNames;
pub use map_options::MapOptions;
pub use place::Place;
pub use profile::{Counts, Profile, ProfileLine, Traffic, Transactions};
pub use request::{Assignment, Reading, RunRequest};
pub use result::{BufferResult, RunResult, Value};
pub use session::{ModuleErrors, ModuleId, Outcome, Session};

use crate::check::Policy;
use crate::inputs::{Entry, Input};
use crate::notices::Notices;
use crate::words::printable;
use crate::{Answer, Error, Ptxgen, check};
use buffers::Buffers;
use folder::Folder;
use limits::explained;

impl Ptxgen {
    /// Checks a module, and runs one of its kernels. An error in the module, and the kernel's faults and hazards, are
    /// diagnostics of the result. A launch that is refused is an `Error`.
    pub fn run(&self, request: &RunRequest) -> Result<Answer<RunResult>, Error> {
        self.answer(|database| {
            let policy = policy::of_codes(&request.allow, &request.deny)?;
            let entry = Entry::of_module(&request.module);
            let cannot_run = || format!("cannot run {}", printable(&entry.name()));
            let (report, text) = check::module(&entry, database).with_context(cannot_run)?;
            let mut result = RunResult {
                file: report.file,
                diagnostics: policy::of_module(report.diagnostics, &policy),
                ..RunResult::default()
            };
            if !result.has_errors() {
                launch(request, &policy, &text, &mut result, &database.notices)
                    .with_context(cannot_run)?;
            }
            Ok(result)
        })
    }
}

fn launch(
    request: &RunRequest,
    policy: &Policy,
    text: &str,
    result: &mut RunResult,
    notices: &Notices,
) -> Result<()> {
    let mut machine = Machine::new(request.limits);
    let module = machine.load(text).map_err(explained)?;
    let name = names::kernel(&module, request.kernel.as_deref())?;
    let kernel = module.kernel(name).map_err(explained)?;

    let mut buffers = Buffers::new(machine, request.limits.memory_bytes);
    let arguments = parameters::fill(&kernel, &request.arguments, &mut buffers, notices)?;
    variables::prepare(&module, request, &mut buffers)?;
    if let Input::Path(path) = &request.module {
        buffers.inputs.push(path.clone());
    }
    let out = request.out.as_deref();
    let folder = out.map(|it| Folder::new(it, &buffers)).transpose()?;

    let launch = Launch {
        cluster: request.cluster,
        shared_bytes: shared_bytes(request, text, name),
        seed: request.seed,
        finds_hazards: request.finds_hazards,
        profiles: request.profiles,
        ..Launch::new(request.grid, request.block, arguments)
    };
    let launched = buffers.machine.launch(&kernel, &launch);
    let mut report = launched.map_err(explained)?;

    let found = findings::take(&mut report, &kernel, text, policy, limits::FLAGS);
    result.diagnostics.extend(found);
    let order = |it: &Diagnostic| (it.fault.is_none(), it.common.severity);
    result.diagnostics.sort_by_key(order);
    if let Some(fault) = result.diagnostics.iter().find(|it| it.fault.is_some()) {
        if request.allow.contains(&fault.common.code) {
            let code = fault.common.code.name();
            notices.note(format!(
                "--allow {code} does not apply to a fault that stops the launch"
            ));
        }
    } else if request.profiles {
        result.profile = Some(report.profile.into());
    }
    result.kernel = Some(name.to_owned());
    (result.output, result.steps) = (report.output, report.steps);
    result.buffers = buffers.into_results();
    if let Some(folder) = folder
        && result.has_finished()
    {
        folder.write(&mut result.buffers)?;
    }
    Ok(())
}

/// The request's size, or else the one that the kernel's record states.
fn shared_bytes(request: &RunRequest, text: &str, kernel: &str) -> u32 {
    if request.shared_bytes == 0
        && let Ok(Some(interface)) = Interface::read(text)
        && let Some(kernel) = interface.kernel(kernel)
        && let DynamicShared::Bytes(stated) = kernel.dynamic_shared
    {
        return stated;
    }
    request.shared_bytes
}
