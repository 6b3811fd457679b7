//! The Rust toolchain that serves one crate.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ptxgen_isa_db::{Flavor, Target, Version};

use super::BuildError;

pub(super) const TRIPLE: &str = "nvptx64-nvidia-cuda";

/// What an outer cargo tells a build script about the host crate, and which would mislead the kernels' build.
const HOST_VARIABLES: [&str; 7] = [
    "CARGO_CFG_",
    "CARGO_FEATURE_",
    "CARGO_PRIMARY_PACKAGE",
    "CLIPPY_ARGS",
    "DEP_",
    "RUSTC_LINKER",
    "RUSTC_WORKSPACE_WRAPPER",
];

pub(super) struct Compiler {
    /// The crate's folder, where rustup and cargo look for their settings.
    folder: PathBuf,
    /// All of `rustc -vV`.
    pub identity: String,
    pub sysroot: PathBuf,
    chips: Vec<Target>,
    versions: Vec<Version>,
}

impl Compiler {
    pub fn find(folder: &Path) -> Result<Self, BuildError> {
        let rustc = || command("RUSTC", "rustc", folder);
        let identity = output_of(rustc().arg("-vV"))?;
        let prints = ["sysroot", "target-cpus", "target-features"].map(|what| format!("--print={what}"));
        let facts = output_of(rustc().args(["--target", TRIPLE]).args(prints))?;
        let names = || facts.lines().filter_map(|line| line.split_whitespace().next());
        let version = |name: &str| name.strip_prefix("ptx")?.parse::<u8>().ok().map(|n| Version::new(n / 10, n % 10));
        Ok(Self {
            folder: folder.to_owned(),
            identity,
            sysroot: facts.lines().next().unwrap_or_default().into(),
            chips: names().filter(|name| name.starts_with("sm_")).filter_map(|name| name.parse().ok()).collect(),
            versions: names().filter_map(version).collect(),
        })
    }

    /// Such as `1.95.0`.
    pub fn release(&self) -> String {
        self.identity.split_whitespace().nth(1).unwrap_or_default().to_owned()
    }

    pub fn rustc(&self) -> Command {
        command("RUSTC", "rustc", &self.folder)
    }

    pub fn cargo(&self) -> Command {
        command("CARGO", "cargo", &self.folder)
    }

    /// The flags for the nearest target and version that LLVM knows. Later ones accept what it writes for those.
    pub fn target_flags(&self, target: Target, version: Version) -> Vec<String> {
        let earlier = self.chips.iter().filter(|chip| chip.flavor == Flavor::Plain && chip.number <= target.number);
        let chip = self.chips.iter().find(|&&chip| chip == target).or(earlier.max());
        let version = self.versions.iter().filter(|&&known| known <= version).max();
        let chip = chip.map(|chip| format!("-Ctarget-cpu={chip}"));
        chip.into_iter().chain(version.map(|v| format!("-Ctarget-feature=+ptx{}{}", v.major, v.minor))).collect()
    }
}

fn command(variable: &str, default: &str, folder: &Path) -> Command {
    let mut command = Command::new(env::var_os(variable).unwrap_or_else(|| OsString::from(default)));
    for (name, _) in env::vars_os() {
        if HOST_VARIABLES.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    // Inline assembly and kernels are unstable on nvptx64.
    command.current_dir(folder).stdin(Stdio::null()).env("RUSTC_BOOTSTRAP", "1");
    command
}

pub(super) fn cannot_start(command: &Command, source: std::io::Error) -> BuildError {
    BuildError::Start { program: command.get_program().to_string_lossy().into_owned(), source }
}

/// The standard output of a command that must succeed.
pub(super) fn output_of(command: &mut Command) -> Result<String, BuildError> {
    let output = command.output().map_err(|source| cannot_start(command, source))?;
    if !output.status.success() {
        let program = command.get_program().to_string_lossy().into_owned();
        return Err(BuildError::Tool { program, output: String::from_utf8_lossy(&output.stderr).trim_end().into() });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
