//! What ptxas makes of a module: its cubin, and what each kernel costs.

use itertools::Itertools;
use ptxgen_isa_model::Target;
use ptxgen_ptxas::{Arch, Cause, Ptxas, Report, Resources};

use super::{BuildError, Module};

const MOST_ERRORS: usize = 20;

/// A module as machine code.
#[derive(Debug, Clone)]
pub struct Assembly {
    pub cubin: Vec<u8>,
    /// The kernels, in the module's order. A stack counts a recursive function once.
    pub kernels: Vec<Resources>,
    /// ptxas's warnings, and its notes of lost performance.
    pub warnings: Vec<String>,
}

impl Module {
    /// Runs ptxas for the chip `architecture`, which is the module's target or a later one.
    pub fn assemble(&self, ptxas: &Ptxas, architecture: Target) -> Result<Assembly, BuildError> {
        self.assemble_some(ptxas, architecture, &self.kernels)
    }

    /// Makes a cubin that holds only these kernels.
    pub fn assemble_some(
        &self,
        ptxas: &Ptxas,
        architecture: Target,
        kernels: &[String],
    ) -> Result<Assembly, BuildError> {
        let entries = format!("--entry={}", kernels.join(","));
        let mut options = vec!["--verbose"];
        if kernels != self.kernels {
            options.push(&entries);
        }
        if self.has_lines {
            options.push("--generate-line-info");
        }
        let mut report = ptxas.run(&self.ptx, Arch::Real(architecture), &options)?;
        let Some(cubin) = report.cubin.take() else {
            return Err(self.refusal(ptxas, &report));
        };
        // The module's warning of a stack tells a real danger from a cycle that cannot run, and names the cure.
        let warnings = report.warnings().filter(|it| !it.is_of_unknown_stack);
        let mut assembly = Assembly {
            cubin,
            kernels: Vec::new(),
            warnings: warnings.map(|it| it.message.to_owned()).collect(),
        };
        for name in kernels {
            let mut used = report.resources(name);
            if let Some(stack) = self.stacks.iter().find(|stack| stack.kernel() == name) {
                let measured = stack.with_frames(|function| report.frame_bytes(name, function));
                // The module has warned already if its smaller figures were enough to tell.
                if stack.warning().is_none() {
                    assembly.warnings.extend(measured.warning_given(used.stack));
                }
                used.stack = used.stack.max(measured.bytes());
            }
            assembly.kernels.push(used);
        }
        Ok(assembly)
    }

    fn refusal(&self, ptxas: &Ptxas, report: &Report) -> BuildError {
        if report.blames(Cause::Version) {
            return BuildError::PtxasTooOld {
                release: ptxas.release().to_owned(),
                version: self.version,
            };
        }
        let lines = self.ptx.lines().collect_vec();
        let mut described = Vec::new();
        for error in report.errors().take(MOST_ERRORS) {
            let message = error.message;
            if let Some(number @ 1..) = error.line
                && let Some(text) = lines.get(number - 1)
            {
                described.push(format!("line {number}: {message}\n    {}", text.trim()));
            } else {
                described.push(message.to_owned());
            }
        }
        if described.is_empty() {
            described.push(report.failure());
        }
        BuildError::Refused(described.join("\n"))
    }
}
