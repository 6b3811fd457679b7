//! What ptxas makes of a module: its cubin, and what each kernel costs.

use std::sync::LazyLock;

use ptxgen_isa_db::Target;
use regex::Regex;

use super::{BuildError, Module};
use crate::ptxas::{Arch, Ptxas, Report};

/// A module as machine code.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Assembly {
    pub cubin: Vec<u8>,
    /// In the module's order.
    pub kernels: Vec<Resources>,
    /// Warnings, and notes of lost performance.
    pub warnings: Vec<String>,
}

/// What one kernel uses. Sizes are in bytes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    pub name: String,
    pub registers: u32,
    /// Static shared memory for each block.
    pub shared: u32,
    /// For each thread, with that of the functions it calls.
    pub stack: u32,
    pub spill_stores: u32,
    pub spill_loads: u32,
}

static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\d+) (registers|bytes (?:smem|stack frame|cumulative stack size|spill stores|spill loads))")
        .expect("the pattern is valid")
});

impl Module {
    /// Runs ptxas for the chip `architecture`, which is the module's own target or a later one.
    pub fn assemble(&self, ptxas: &Ptxas, architecture: Target) -> Result<Assembly, BuildError> {
        self.assemble_some(ptxas, architecture, &self.kernels)
    }

    /// The same, with only these kernels in the cubin.
    pub fn assemble_some(
        &self,
        ptxas: &Ptxas,
        architecture: Target,
        kernels: &[String],
    ) -> Result<Assembly, BuildError> {
        let entries = format!("--entry={}", kernels.join(","));
        let options = ["--verbose", &entries];
        let options = if kernels == self.kernels { &options[..1] } else { &options };
        let mut report = ptxas.run(&self.ptx, Arch::Real(architecture), options)?;
        let Some(cubin) = report.cubin.take() else { return Err(self.refusal(&report)) };
        let kernels = kernels.iter().map(|name| resources(name, &report.log)).collect();
        Ok(Assembly { cubin, kernels, warnings: report.log.lines().filter_map(warning).collect() })
    }

    fn refusal(&self, report: &Report) -> BuildError {
        let lines: Vec<&str> = self.ptx.lines().collect();
        let described = report.errors().take(20).map(|error| {
            match error.line.and_then(|number| Some((number, lines.get(number.checked_sub(1)?)?))) {
                Some((number, text)) => format!("line {number}: {}\n    {}", error.message, text.trim()),
                None => error.message.to_owned(),
            }
        });
        let described: Vec<String> = described.collect();
        BuildError::Refused(if described.is_empty() { report.failure() } else { described.join("\n") })
    }
}

fn resources(name: &str, log: &str) -> Resources {
    let mut resources = Resources { name: name.to_owned(), ..Resources::default() };
    let heading = format!("Function properties for {name}");
    let section = log.lines().skip_while(|line| !line.ends_with(&heading)).skip(1);
    let section = section.take_while(|line| !line.contains("Function properties") && !line.contains("Compiling"));
    for figure in section.flat_map(|line| FIGURE.captures_iter(line)) {
        let field = match &figure[2] {
            "registers" => &mut resources.registers,
            "bytes smem" => &mut resources.shared,
            "bytes spill stores" => &mut resources.spill_stores,
            "bytes spill loads" => &mut resources.spill_loads,
            _ => &mut resources.stack,
        };
        *field = figure[1].parse().unwrap_or(u32::MAX).max(*field);
    }
    resources
}

/// ptxas files lost performance under `info`, with a code such as `(C7510)`.
fn warning(line: &str) -> Option<String> {
    let (head, message) = line.split_once(" : ")?;
    let message = message.trim();
    (head.contains("warning") || message.starts_with("(C7") || message.contains("Performance Loss"))
        .then(|| message.to_owned())
}
