//! Compiles the crates that define kernels as far as IR with full debug information.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::BuildError;
use crate::cargo::Cargo;
use crate::messages::Crate;

/// These flags give the IR as rustc first makes it, with every variable and type.
const FLAGS: [&str; 4] = [
    "-Cdebuginfo=2",
    "-Zmir-opt-level=0",
    "-Cno-prepopulate-passes",
    "--cap-lints=allow",
];

/// A finished build. Dropping it deletes its files, so that cargo runs rustc, which writes the IR, the next time too.
pub(super) struct DebugBuild {
    /// The kernel crate is the last.
    pub crates: Vec<Crate>,
    /// The packages that were compiled with [`FLAGS`], besides the kernel crate.
    packages: Vec<String>,
    /// The IR of the kernel crate, and then that of each of those packages.
    ir_files: Vec<PathBuf>,
}

impl DebugBuild {
    /// Builds the kernel crate, and those of its dependencies that have these names.
    ///
    /// The other dependencies come from the module's build. Under LTO an rlib needs no back end.
    pub fn of(cargo: &Cargo<'_>, names: &BTreeSet<String>) -> Result<Self, BuildError> {
        let mut build = Self::run(cargo, Vec::new())?;
        // Only cargo's messages tell the package of a crate.
        let dependencies = build.crates.iter().rev().skip(1);
        let chosen =
            dependencies.filter(|it| names.contains(&it.name) && it.metadata_for_gpu().is_some());
        let packages = Vec::from_iter(chosen.map(|it| it.package_id.clone()));
        if !packages.is_empty() {
            drop(build);
            build = Self::run(cargo, packages.clone())?;
        }
        // Cargo has reused the files of a build that was killed.
        if !build.ir_files.iter().all(|file| file.exists()) {
            drop(build);
            build = Self::run(cargo, packages)?;
        }
        Ok(build)
    }

    fn run(cargo: &Cargo<'_>, packages: Vec<String>) -> Result<Self, BuildError> {
        let file = |index| cargo.work_dir.join(format!("types-{index}.ll"));
        let flags = |index| {
            let emit = format!("--emit=llvm-ir={}", file(index).display());
            Vec::from_iter(FLAGS.map(String::from).into_iter().chain([emit]))
        };
        let ir_files = Vec::from_iter((0..=packages.len()).map(file));
        remove_all(&ir_files);
        let mut settings = Vec::new();
        for (package, index) in packages.iter().zip(1..) {
            // A JSON string is a TOML string too.
            let (package, flags) = (json!(package), json!(flags(index)));
            settings.push(format!("package.{package}.rustflags={flags}"));
        }
        let mut command = cargo.rustc_command("rlib", &settings, cargo.remembered());
        command.args(flags(0));
        let run = cargo.run(command, &|_| ())?;
        if !run.succeeded {
            let diagnostics = run.diagnostics();
            return Err(BuildError::Cargo { diagnostics });
        }
        Ok(Self {
            crates: run.crates,
            packages,
            ir_files,
        })
    }

    pub fn ir_texts(&self) -> Result<Vec<String>, BuildError> {
        let read = |file: &PathBuf| fs::read_to_string(file).map_err(BuildError::file(file));
        self.ir_files.iter().map(read).collect()
    }
}

impl Drop for DebugBuild {
    fn drop(&mut self) {
        let is_chosen =
            |it: &&Crate| self.packages.contains(&it.package_id) && it.metadata_for_gpu().is_some();
        for compiled in self
            .crates
            .iter()
            .filter(is_chosen)
            .chain(self.crates.last())
        {
            remove_all(&compiled.files);
        }
        remove_all(&self.ir_files);
    }
}

fn remove_all(files: &[PathBuf]) {
    for file in files {
        // It may be absent already.
        let _ = fs::remove_file(file);
    }
}
