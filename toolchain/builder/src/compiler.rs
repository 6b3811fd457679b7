//! The Rust toolchain that serves one crate.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use ptxgen_isa_model::{Flavor, Target, Version};

use super::BuildError;
use super::programs::Programs;

pub(super) const TRIPLE: &str = "nvptx64-nvidia-cuda";

pub(super) struct Compiler {
    pub programs: Programs,
    /// All that `rustc -vV` prints.
    identity: String,
    pub sysroot: PathBuf,
    chips: Vec<Target>,
    versions: Vec<Version>,
}

impl Compiler {
    pub fn find(folder: &Path, chosen_rustc: Option<&Path>) -> Result<Self, BuildError> {
        let mut programs = Programs::find(folder);
        if let Some(rustc) = chosen_rustc {
            programs.rustc = rustc.into();
        }
        let identity = output_of(programs.rustc().arg("-vV"))?;
        let prints =
            ["sysroot", "target-cpus", "target-features"].map(|what| format!("--print={what}"));
        let facts = output_of(programs.rustc().args(["--target", TRIPLE]).args(prints))?;
        let names = || {
            facts
                .lines()
                .filter_map(|line| line.split_whitespace().next())
        };
        let version = |name: &str| {
            name.strip_prefix("ptx")?
                .parse::<u8>()
                .ok()
                .map(|n| Version::new(n / 10, n % 10))
        };
        Ok(Self {
            programs,
            identity,
            sysroot: facts.lines().next().unwrap_or_default().into(),
            chips: names()
                .filter(|name| name.starts_with("sm_"))
                .filter_map(|name| name.parse().ok())
                .collect(),
            versions: names().filter_map(version).collect(),
        })
    }

    /// The release, such as `1.95.0`.
    pub fn release(&self) -> String {
        self.identity
            .split_whitespace()
            .nth(1)
            .unwrap_or_default()
            .to_owned()
    }

    /// The triple of the host, such as `x86_64-unknown-linux-gnu`.
    pub fn host(&self) -> &str {
        self.identity
            .lines()
            .find_map(|line| line.strip_prefix("host: "))
            .unwrap_or_default()
    }

    /// A text that differs between two compilers that could treat one crate differently.
    pub fn fingerprint(&self) -> String {
        let Programs { rustc, wrapper, .. } = &self.programs;
        // Cargo names rustup's real rustc to a build script, and that is the same compiler as the
        // one on PATH.
        let is_default_rustc = rustc == "rustc" || Path::new(&rustc).starts_with(&self.sysroot);
        let stand_in = (!is_default_rustc).then_some(rustc);
        format!("{}{:?}{stand_in:?}{wrapper:?}", self.identity, self.sysroot)
    }

    /// The files that change when the toolchain is replaced or updated.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let rustc = self.sysroot.join(format!("bin/rustc{EXE_SUFFIX}"));
        let files = [Some(rustc), self.programs.toolchain_file.clone()];
        files.into_iter().flatten().filter(|path| path.is_file())
    }

    /// The nearest chip that LLVM knows. Later ones accept what it writes for that one.
    pub fn nearest_chip(&self, target: Target) -> Result<Target, BuildError> {
        let earlier = self
            .chips
            .iter()
            .filter(|chip| chip.flavor == Flavor::Plain && chip.number <= target.number);
        self.chips
            .iter()
            .find(|&&chip| chip == target)
            .or(earlier.max())
            .copied()
            .ok_or_else(|| BuildError::DroppedChip {
                target,
                release: self.release(),
            })
    }

    /// The flag for the nearest version that LLVM knows.
    pub fn version_flag(&self, version: Version) -> Option<String> {
        let known = self
            .versions
            .iter()
            .filter(|&&known| known <= version)
            .max()?;
        Some(format!(
            "-Ctarget-feature=+ptx{}{}",
            known.major, known.minor
        ))
    }
}

pub(super) fn cannot_start(command: &Command, source: std::io::Error) -> BuildError {
    BuildError::Start {
        program: command.get_program().to_string_lossy().into_owned(),
        source,
    }
}

/// The standard output of a command that must succeed.
pub(super) fn output_of(command: &mut Command) -> Result<String, BuildError> {
    let output = command
        .output()
        .map_err(|source| cannot_start(command, source))?;
    if !output.status.success() {
        let program = command.get_program().to_string_lossy().into_owned();
        return Err(BuildError::Tool {
            program,
            output: String::from_utf8_lossy(&output.stderr).trim_end().into(),
        });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
