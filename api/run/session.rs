//! Many launches on one machine, whose buffers and variables last from each to the next.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use ptxgen_check::check::{Code, Severity};
use ptxgen_launch::Limits;
use ptxgen_runner::{Kernel, Launch, Machine, Module};

use super::diagnostic::Diagnostic;
use super::limits::LimitNames;
use super::{findings, names, policy};
use crate::inputs::{Entry, Input};
use crate::words::printable;
use crate::{Error, Ptxgen, check};

/// A message lists at most so many of a module's errors.
const MOST_ERRORS: usize = 10;

/// The runner, with the checks and the diagnostics of `run`.
pub struct Session {
    /// Makes, reads and frees the buffers.
    pub machine: Machine,
    ptxgen: Ptxgen,
    limit_names: LimitNames,
    modules: Vec<Loaded>,
}

/// A module of one session. They are numbered from 0 in the order of their loading.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ModuleId(pub usize);

struct Loaded {
    name: String,
    text: String,
    module: Module,
    /// Each kernel is decoded at its first launch.
    kernels: HashMap<String, Kernel>,
}

/// A launch that started.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// Any fault comes first, and then the other errors, the warnings and the notes.
    pub diagnostics: Vec<Diagnostic>,
    /// What the kernel printed.
    pub output: String,
    pub steps: u64,
}

impl Outcome {
    pub fn has_errors(&self) -> bool {
        let mut diagnostics = self.diagnostics.iter();
        diagnostics.any(|it| it.common.severity == Severity::Error)
    }
}

impl Ptxgen {
    /// Starts an empty machine. When a limit is reached, the message calls its setting as `limit_names` does.
    pub fn session(&self, limits: Limits, limit_names: LimitNames) -> Session {
        Session {
            machine: Machine::new(limits),
            ptxgen: self.clone(),
            limit_names,
            modules: Vec::new(),
        }
    }
}

impl Session {
    /// Checks a module, and loads it if it has no error.
    pub fn load(&mut self, name: &str, text: &str) -> Result<ModuleId, Error> {
        self.load_input(&Input::in_memory(name, text))
    }

    /// Does the same with a file, or with bytes in any encoding.
    pub fn load_input(&mut self, input: &Input) -> Result<ModuleId, Error> {
        let loaded = self.ptxgen.answer(|database| {
            let (report, text) = check::module(&Entry::of_module(input), database)?;
            refuse_errors(&report.file, report.diagnostics)?;
            let module = self.machine.load(&text);
            Ok(Loaded {
                name: report.file,
                module: module.map_err(|error| self.limit_names.explain(error))?,
                text,
                kernels: HashMap::new(),
            })
        })?;
        self.modules.push(loaded.value);
        Ok(ModuleId(self.modules.len() - 1))
    }

    /// The name that a module was loaded under.
    pub fn name(&self, module: ModuleId) -> Option<&str> {
        Some(&self.modules.get(module.0)?.name)
    }

    pub(crate) fn module(&self, module: ModuleId) -> Result<&Module> {
        Ok(&self.modules.get(module.0).context(NO_MODULE)?.module)
    }

    pub(crate) fn text(&self, module: ModuleId) -> Result<&str> {
        Ok(&self.modules.get(module.0).context(NO_MODULE)?.text)
    }

    /// Finds a kernel, and decodes it unless that has been done.
    pub(crate) fn decode(&mut self, module: ModuleId, kernel: &str) -> Result<&Kernel> {
        let loaded = self.modules.get_mut(module.0).context(NO_MODULE)?;
        if !loaded.kernels.contains_key(kernel) {
            let name = names::kernel(&loaded.module, Some(kernel))?;
            let decoded = loaded.module.kernel(name);
            let decoded = decoded.map_err(|error| self.limit_names.explain(error))?;
            loaded.kernels.insert(kernel.to_owned(), decoded);
        }
        Ok(&loaded.kernels[kernel])
    }

    /// Makes a buffer of zeros, and returns its address.
    pub fn allocate_zeros(&mut self, name: &str, bytes: u64) -> Result<u64, Error> {
        let made = self.machine.allocate_zeros(name, bytes);
        Ok(made.map_err(|error| self.limit_names.explain(error))?)
    }

    /// Does the same for a view that starts `offset` bytes into an allocation.
    pub(crate) fn allocate_view(&mut self, name: &str, bytes: u64, offset: u64) -> Result<u64> {
        let made = self.machine.allocate_view(name, bytes, offset);
        made.map_err(|error| self.limit_names.explain(error))
    }

    /// The address of a `.global` or `.const` variable, which the machine treats as a buffer.
    pub fn variable(&self, module: ModuleId, name: &str) -> Result<u64, Error> {
        let loaded = self.modules.get(module.0).context(NO_MODULE)?;
        let variables = loaded.module.variables();
        let all = variables.iter().map(|it| it.name).collect_vec();
        Ok(variables[names::find(name, &all, ".global or .const variable")?].address)
    }

    /// Runs a kernel. Its faults and hazards are diagnostics, and a launch that is refused is an `Error`.
    pub fn launch(
        &mut self,
        module: ModuleId,
        kernel: &str,
        launch: &Launch,
        allow: &[Code],
        deny: &[Code],
    ) -> Result<Outcome, Error> {
        let policy = policy::of_codes(allow, deny)?;
        self.decode(module, kernel)?;
        let explained = |error| self.limit_names.explain(error);
        let loaded = &self.modules[module.0];
        let kernel = &loaded.kernels[kernel];
        let mut report = self.machine.launch(kernel, launch).map_err(explained)?;
        let diagnostics =
            findings::take(&mut report, kernel, &loaded.text, &policy, self.limit_names);
        Ok(Outcome {
            diagnostics,
            output: report.output,
            steps: report.steps,
        })
    }
}

const NO_MODULE: &str = "this session has loaded no such module";

/// The cause of an error, when a module is not loaded because its check failed.
#[derive(Debug, thiserror::Error)]
#[error("the module has errors:\n{listed}")]
pub struct ModuleErrors {
    pub diagnostics: Vec<check::Diagnostic>,
    listed: String,
}

fn refuse_errors(name: &str, mut diagnostics: Vec<check::Diagnostic>) -> Result<()> {
    diagnostics.retain(|it| it.severity == Severity::Error);
    if diagnostics.is_empty() {
        return Ok(());
    }
    let described = diagnostics.iter().map(|error| {
        let (line, code) = (error.position.line, error.code.name());
        printable(&format!("{name}:{line}: {} [{code}]", error.message))
    });
    let listed = described.take(MOST_ERRORS).join("\n");
    bail!(ModuleErrors {
        diagnostics,
        listed
    })
}
