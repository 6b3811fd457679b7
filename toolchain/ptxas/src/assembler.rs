//! A ptxas that is known to run, and the architectures that it has.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::time::Duration;

use ptxgen_isa_model::{Flavor, Manual, Target, Targets, Version};
use ptxgen_probe::{Header, checking_module};

use super::report::MODULE;
use super::{Output, Report, Tool, ToolError};

/// What ptxas is to make of a module.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arch {
    /// ptxas only checks the module, as `compute_XX`.
    Virtual(Target),
    /// ptxas makes machine code.
    Real(Target),
}

#[derive(Debug, Clone)]
pub struct Ptxas {
    tool: Tool,
    release: String,
    architectures: BTreeSet<Target>,
}

const LEAST_PATIENCE: Duration = Duration::from_secs(120);
const PATIENCE_PER_KILOBYTE: Duration = Duration::from_millis(200);

impl Ptxas {
    /// The ptxas at `path` if one is given, else the first on PATH, under CUDA_HOME or where pip
    /// put it.
    pub fn find(path: Option<&Path>) -> Result<Self, ToolError> {
        let tool = Tool::ptxas(path)?;
        let ask = |option: &str| {
            tool.run(&[OsStr::new(option)], LEAST_PATIENCE)
                .map(|output| output.stdout)
        };
        let version = ask("--version")?;
        let release = version
            .split_once(", V")
            .and_then(|(_, rest)| rest.split_whitespace().next());
        let release = release
            .ok_or_else(|| tool.broken("its --version names no CUDA release"))?
            .to_owned();
        let help = ask("--help")?;
        let names = help.split('\'').filter(|word| word.starts_with("sm_"));
        let architectures: BTreeSet<Target> = names.filter_map(|name| name.parse().ok()).collect();
        if architectures.is_empty() {
            return Err(tool.broken("its --help lists no architecture"));
        }
        Ok(Self {
            tool,
            release,
            architectures,
        })
    }

    pub fn tool(&self) -> &Tool {
        &self.tool
    }

    pub fn path(&self) -> &Path {
        self.tool.path()
    }

    /// The release, such as `13.4.92`.
    pub fn release(&self) -> &str {
        &self.release
    }

    /// The architecture that is the chip of `target`, under whichever name this ptxas has for it.
    pub fn exact_architecture(&self, target: Target, targets: &Targets) -> Option<Target> {
        let renamed = |&other: &Target| targets.current_name(other) == targets.current_name(target);
        self.architectures
            .get(&target)
            .copied()
            .or_else(|| self.architectures.iter().copied().find(renamed))
    }

    /// The architecture to give ptxas for a module of `target`: the exact one, or else the next
    /// later one.
    pub fn architecture(&self, target: Target, targets: &Targets) -> Option<Target> {
        let exact = self.exact_architecture(target, targets);
        if exact.is_none() && target.flavor == Flavor::Plain {
            return self.architectures.range(target..).next().copied();
        }
        exact
    }

    /// Whether this ptxas accepts a module with this header and nothing else.
    pub fn takes(&self, header: Header, targets: &Targets) -> Result<bool, ToolError> {
        let Some(arch) = self.architecture(header.target, targets) else {
            return Ok(false);
        };
        let report = self.judge(&checking_module(header, &[]).text, Arch::Virtual(arch), &[])?;
        if report.ending.is_crash() {
            return Err(self.tool.no_verdict(format!("it {}", report.ending)));
        }
        Ok(report.is_success())
    }

    /// The newest of a manual's versions that this ptxas accepts.
    pub fn newest_version(&self, manual: &Manual) -> Result<Version, ToolError> {
        if let Some(oldest) = manual.targets.iter().next() {
            let target = oldest.target;
            for version in manual.versions().rev() {
                if self.takes(Header { target, version }, &manual.targets)? {
                    return Ok(version);
                }
            }
        }
        Err(self.tool.broken("it takes no empty module"))
    }

    /// Runs ptxas as [`Self::run`] does, but a run that says nothing of the module is an error.
    pub fn judge(&self, module: &str, arch: Arch, options: &[&str]) -> Result<Report, ToolError> {
        let report = self.run(module, arch, options)?;
        match report.why_void() {
            Some(why) => Err(self.tool.no_verdict(why)),
            None => Ok(report),
        }
    }

    /// Runs ptxas on the text of a module. A refusal or a crash is a [`Report`], and no error.
    pub fn run(&self, module: &str, arch: Arch, options: &[&str]) -> Result<Report, ToolError> {
        let folder = ptxgen_files::Folder::new()?;
        let (input, output) = (
            folder.path().join(MODULE),
            folder.path().join("module.cubin"),
        );
        fs::write(&input, module)?;
        let name = match arch {
            Arch::Virtual(target) => format!("-arch=compute_{}", target.short()),
            Arch::Real(target) => format!("-arch={target}"),
        };
        let mut arguments: Vec<&OsStr> = options.iter().map(OsStr::new).collect();
        arguments.extend([
            name.as_ref(),
            "-o".as_ref(),
            output.as_os_str(),
            input.as_os_str(),
        ]);
        let limit = LEAST_PATIENCE
            + PATIENCE_PER_KILOBYTE * u32::try_from(module.len() / 1024).unwrap_or(u32::MAX);
        let Output {
            ending,
            stdout,
            stderr,
        } = self.tool.run(&arguments, limit)?;
        let cubin = match arch {
            Arch::Real(_) if ending.is_success() => Some(
                fs::read(&output)
                    .map_err(|_| self.tool.broken("it reported success and wrote no cubin"))?,
            ),
            _ => None,
        };
        Ok(Report {
            ending,
            log: stderr + &stdout,
            cubin,
        })
    }
}
