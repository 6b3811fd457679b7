//! Which rustc and cargo build a kernel crate.
//!
//! They are the ones that `cargo build` in the crate's folder would use. An outer cargo hands its
//! own toolchain down in the environment, and that must not hide the crate's settings.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cargo_config2::{Config, ResolveOptions};
use ptxgen_files::path_in;

/// What an outer cargo tells a build script about the host crate, and which would mislead the
/// kernels' build.
const HOST_VARIABLES: [&str; 7] = [
    "CARGO_CFG_",
    "CARGO_FEATURE_",
    "CARGO_PRIMARY_PACKAGE",
    "CLIPPY_ARGS",
    "DEP_",
    "RUSTC_LINKER",
    "RUSTC_WORKSPACE_WRAPPER",
];

/// The names of a toolchain file. rustup prefers the first.
const TOOLCHAIN_FILES: [&str; 2] = ["rust-toolchain", "rust-toolchain.toml"];

pub(super) struct Programs {
    /// The crate's folder, where rustup and cargo look for their settings.
    folder: PathBuf,
    pub rustc: OsString,
    pub wrapper: Option<OsString>,
    cargo: OsString,
    pub toolchain_file: Option<PathBuf>,
    /// Whether the crate has a toolchain file that the package of an outer cargo lacks.
    leaves_outer_toolchain: bool,
}

impl Programs {
    pub fn find(folder: &Path) -> Self {
        let toolchain_file = nearest_toolchain_file(folder);
        let outer_package = path_in("CARGO_MANIFEST_DIR");
        let leaves_outer_toolchain = toolchain_file.is_some()
            && outer_package.is_some_and(|outer| nearest_toolchain_file(&outer) != toolchain_file);
        // Cargo sets `NUM_JOBS` and `RUSTC` for build scripts alone. Elsewhere `RUSTC` is the user's choice.
        let rustc = if variable("NUM_JOBS").is_none() {
            variable("RUSTC").or_else(|| configured_rustc(folder))
        } else if leaves_outer_toolchain {
            configured_rustc(folder)
        } else {
            configured_rustc(folder).or_else(|| variable("RUSTC"))
        };
        let cargo = match variable("CARGO") {
            Some(cargo) if !leaves_outer_toolchain => cargo,
            _ => "cargo".into(),
        };
        Self {
            folder: folder.to_owned(),
            rustc: rustc.unwrap_or_else(|| "rustc".into()),
            wrapper: variable("RUSTC_WRAPPER"),
            cargo,
            toolchain_file,
            leaves_outer_toolchain,
        }
    }

    /// The command for rustc, as cargo would run it.
    pub fn rustc(&self) -> Command {
        let Some(wrapper) = &self.wrapper else {
            return self.command(&self.rustc);
        };
        let mut wrapped = self.command(wrapper);
        wrapped.arg(&self.rustc);
        wrapped
    }

    pub fn cargo(&self) -> Command {
        let mut cargo = self.command(&self.cargo);
        // Left to itself, cargo finds rustup's real rustc, which starts sooner than the one on PATH.
        if self.rustc == "rustc" {
            cargo.env_remove("RUSTC");
        } else {
            cargo.env("RUSTC", &self.rustc);
        }
        cargo
    }

    fn command(&self, program: &OsString) -> Command {
        let mut command = Command::new(program);
        for (name, _) in env::vars_os() {
            if HOST_VARIABLES
                .iter()
                .any(|prefix| name.to_string_lossy().starts_with(prefix))
            {
                command.env_remove(name);
            }
        }
        if self.leaves_outer_toolchain {
            command.env_remove("RUSTUP_TOOLCHAIN").env_remove("CARGO");
        }
        // Inline assembly and kernels are unstable on nvptx64.
        command
            .current_dir(&self.folder)
            .stdin(Stdio::null())
            .env("RUSTC_BOOTSTRAP", "1");
        command
    }
}

fn variable(name: &str) -> Option<OsString> {
    path_in(name).map(PathBuf::into_os_string)
}

fn nearest_toolchain_file(folder: &Path) -> Option<PathBuf> {
    let mut candidates = folder
        .ancestors()
        .flat_map(|folder| TOOLCHAIN_FILES.map(|name| folder.join(name)));
    candidates.find(|path| path.is_file())?.canonicalize().ok()
}

/// Cargo's `build.rustc`. Cargo reads the same files later, and reports any fault in them.
fn configured_rustc(folder: &Path) -> Option<OsString> {
    let variables = env::vars_os().filter(|(name, _)| name != "RUSTC");
    let options = ResolveOptions::default().env(variables);
    let config = Config::load_with_options(folder, options).ok()?;
    config.build.rustc.map(PathBuf::into_os_string)
}
