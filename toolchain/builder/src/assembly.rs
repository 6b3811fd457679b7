//! What ptxas makes of a module: its cubin, and what each kernel costs.

use std::sync::LazyLock;

use ptxgen_isa_model::Target;
use regex::Regex;

use super::{BuildError, Module};
use ptxgen_ptxas::{Arch, Ptxas, Report};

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
    /// For each thread, with that of the functions it calls. A function that calls itself counts
    /// once.
    pub stack: u32,
    pub spill_stores: u32,
    pub spill_loads: u32,
}

static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(\d+) (registers|bytes ",
        "(?:smem|stack frame|cumulative stack size|spill stores|spill loads))"
    ))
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
        let mut options = vec!["--verbose"];
        options.extend((kernels != self.kernels).then_some(entries.as_str()));
        options.extend(
            self.ptx
                .contains("\n.file ")
                .then_some("--generate-line-info"),
        );
        let mut report = ptxas.run(&self.ptx, Arch::Real(architecture), &options)?;
        let Some(cubin) = report.cubin.take() else {
            return Err(self.refusal(&report));
        };
        let warnings = report.log.lines().filter_map(warning).collect();
        let mut assembly = Assembly {
            cubin,
            kernels: Vec::new(),
            warnings,
        };
        for name in kernels {
            let log = part_for_kernel(name, &report.log);
            let mut used = resources(name, log);
            if let Some(stack) = self.stacks.iter().find(|stack| stack.kernel() == name) {
                // The module's own warning tells a real danger from a cycle that cannot run, and names the cure.
                let vague = format!("'{name}' cannot be statically determined");
                assembly.warnings.retain(|it| !it.contains(&vague));
                let measured = stack.with_frames(|function| frame_bytes(function, log));
                // The module has warned already if its own, smaller figures were enough to tell.
                if stack.warning().is_none() {
                    assembly.warnings.extend(measured.warning_given(used.stack));
                }
                used.stack = used.stack.max(measured.bytes());
            }
            assembly.kernels.push(used);
        }
        Ok(assembly)
    }

    fn refusal(&self, report: &Report) -> BuildError {
        let lines: Vec<&str> = self.ptx.lines().collect();
        let described = report.errors().take(20).map(|error| {
            match error
                .line
                .and_then(|number| Some((number, lines.get(number.checked_sub(1)?)?)))
            {
                Some((number, text)) => {
                    format!("line {number}: {}\n    {}", error.message, text.trim())
                }
                None => error.message.to_owned(),
            }
        });
        let described: Vec<String> = described.collect();
        BuildError::Refused(if described.is_empty() {
            report.failure()
        } else {
            described.join("\n")
        })
    }
}

/// ptxas compiles a function again for each kernel that calls it, and reports it after that kernel.
fn part_for_kernel<'a>(name: &str, log: &'a str) -> &'a str {
    let mut parts = log.split("Compiling entry function '");
    parts
        .find(|part| {
            part.strip_prefix(name)
                .is_some_and(|rest| rest.starts_with('\''))
        })
        .unwrap_or(log)
}

/// The figures that ptxas gives for one function: each number, and what it counts.
fn figures<'a>(name: &str, log: &'a str) -> impl Iterator<Item = (u32, &'a str)> {
    let heading = format!("Function properties for {name}");
    let section = log
        .lines()
        .skip_while(move |line| !line.ends_with(&heading))
        .skip(1);
    let section = section
        .take_while(|line| !line.contains("Function properties") && !line.contains("Compiling"));
    let found = section
        .flat_map(|line| FIGURE.captures_iter(line))
        .map(|figure| figure.extract());
    found.map(|(_, [number, unit])| (number.parse().unwrap_or(u32::MAX), unit))
}

fn frame_bytes(function: &str, log: &str) -> u32 {
    figures(function, log)
        .find(|&(_, unit)| unit == "bytes stack frame")
        .map_or(0, |(bytes, _)| bytes)
}

fn resources(name: &str, log: &str) -> Resources {
    let mut resources = Resources {
        name: name.to_owned(),
        ..Resources::default()
    };
    for (number, unit) in figures(name, log) {
        let field = match unit {
            "registers" => &mut resources.registers,
            "bytes smem" => &mut resources.shared,
            "bytes spill stores" => &mut resources.spill_stores,
            "bytes spill loads" => &mut resources.spill_loads,
            _ => &mut resources.stack,
        };
        *field = number.max(*field);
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
