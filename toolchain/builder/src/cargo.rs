//! Runs cargo on a kernel crate. A static library under fat LTO is one whole module, so no linker is needed.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::builder::sets_debug_level;
use super::compiler::{Compiler, TRIPLE, cannot_start, output_of};
use super::inputs::{self, Inputs};
use super::ir::{Ir, Metadata};
use super::messages::{Library, Run};
use super::outputs::Outputs;
use super::settings::{Settings, whole_flags};
use super::sources::Sources;
use super::supplied::SuppliedByCrate;
use super::sysroot::Sysroot;
use super::{BuildError, Builder, failure};

/// Jump threading copies collectives into the arms of a branch, which splits the warp that was to run them together.
const NO_JUMP_THREADING: &str = "-Zmir-enable-passes=-JumpThreading";

/// rustc promises that nothing else reaches the memory behind a reference, not even `asm!`. On a GPU the other threads
/// do, so a store before a barrier or an `exit` would be dropped, and a load after a barrier would be reused.
const NO_ALIASING_FLAGS: [&str; 3] = [
    "-Zmutable-noalias=no",
    "-Zbox-noalias=no",
    // No flag takes the promise off `&`. This one keeps LLVM from using it in inlined code.
    "-Cllvm-args=-enable-noalias-to-md-conversion=false",
];

const RUSTC_FLAGS: [&str; 6] = [
    // LLVM would copy a call of a helper that holds a collective. It takes the mark off the functions that hold none.
    "-Cllvm-args=-force-attribute=convergent",
    // A loop over an accumulator must be unrolled for it to stay in registers.
    "-Cllvm-args=-unroll-threshold=5000",
    // Otherwise turning a 128-bit integer into a float calls a library that LLVM does not have.
    "-Cllvm-args=-expand-fp-convert-bits=64",
    // For `--lineinfo`, and for the lines that warnings name. Only the comments say what a function was inlined into.
    "-Cdebuginfo=line-directives-only",
    "-Zverbose-asm",
    // These names are all identifiers in PTX.
    "-Csymbol-mangling-version=v0",
];

const PROFILE: [&str; 4] = [
    "lto='fat'",
    "codegen-units=1",
    "panic='abort'",
    "build-override.rustflags=[]",
];

/// The lines of cargo's log that are shown as they come. The others are shown only if the build fails.
const PROGRESS: [&str; 5] = [
    "Compiling",
    "Downloading",
    "Downloaded",
    "Updating",
    "Blocking",
];

pub(super) struct Cargo<'a> {
    pub builder: &'a Builder,
    pub compiler: &'a Compiler,
    pub sysroot: &'a Sysroot,
    pub settings: &'a Settings,
    pub folder: PathBuf,
    pub target_dir: PathBuf,
    /// The folder for this crate's files that are not cargo's.
    pub work_dir: PathBuf,
    /// Whether rustc may thread jumps, which is safe only in a crate that has no collectives.
    pub threads_jumps: bool,
}

/// A module as LLVM wrote it.
pub(super) struct Compiled {
    pub ptx: String,
    pub ir: Ir,
    pub warnings: Vec<String>,
    pub inputs: Inputs,
    pub sources: Sources,
    /// Whether the user asked for line information.
    pub keeps_lines: bool,
}

impl Cargo<'_> {
    pub fn compile(&self) -> Result<Compiled, BuildError> {
        fs::create_dir_all(&self.work_dir).map_err(BuildError::file(&self.work_dir))?;
        let workspace_files = self.copy_lockfile()?;
        let outputs = self.outputs()?;
        let (mut run, mut command) = self.run_until_settled(&outputs)?;
        if run.library.is_reused && !outputs.are_from(&command, &run.library.path) {
            outputs.discard();
            self.forget(&run.library)?;
            (run, command) = self.run_until_settled(&outputs)?;
        }
        let (ptx, ir) = (outputs.ptx()?, outputs.ir()?);
        if !run.library.is_reused {
            outputs.record_origin(&command, &run.library.path)?;
        }
        let mut inputs = run.inputs;
        inputs.files.extend(workspace_files);
        inputs.files.extend(self.settings.files.clone());
        inputs.files.extend(self.compiler.files());
        inputs.variables = inputs::variables(&self.builder.profile, &run.records);
        let metadata = Metadata::read(&ir);
        Ok(Compiled {
            ptx,
            ir: Ir::read(&ir, &metadata),
            warnings: run.warnings,
            inputs,
            sources: Sources::read(&metadata, run.library_folders),
            keeps_lines: run.library.has_debug_profile || self.builder.asks_for_lines(),
        })
    }

    pub fn outputs(&self) -> Result<Outputs, BuildError> {
        Outputs::in_folder(&self.work_dir).ok_or_else(|| BuildError::Comma(self.target_dir.clone()))
    }

    /// The flags for the crate and all its dependencies.
    pub fn rustc_flags(&self) -> Vec<String> {
        let mut flags = Vec::from(RUSTC_FLAGS.map(String::from));
        flags.extend(NO_ALIASING_FLAGS.map(String::from));
        if !self.threads_jumps {
            flags.push(NO_JUMP_THREADING.to_owned());
        }
        flags.extend(self.settings.flags_of_meaning());
        flags.extend(self.sysroot.flags());
        flags.extend(self.compiler.version_flag(self.builder.version));
        flags.extend(self.builder.rustc_flags.iter().cloned());
        flags
    }

    /// The flags that set the level of debug information, and the others.
    ///
    /// The first go in the profile. Cargo puts `RUSTFLAGS` last, where no run could override them for one crate.
    fn split_flags(&self) -> (Vec<String>, Vec<String>) {
        let flags = whole_flags(&self.rustc_flags()).into_iter();
        flags.partition(|flag| sets_debug_level(flag))
    }

    fn memory(&self) -> PathBuf {
        self.work_dir.join("supplied.json")
    }

    pub fn remembered(&self) -> SuppliedByCrate {
        let text = fs::read(self.memory()).unwrap_or_default();
        serde_json::from_slice(&text).unwrap_or_default()
    }

    /// Runs cargo until it knows what the crate supplies. Gives the run that succeeded, and its command as text.
    fn run_until_settled(&self, outputs: &Outputs) -> Result<(Run, String), BuildError> {
        let mut supplied = self.remembered();
        let mut tried = Vec::new();
        loop {
            let mut command = self.build_command(supplied);
            command.args([outputs.ptx_flag(), outputs.ir_flag()]);
            let command_text = format!("{command:?}");
            let mut run = self.run(command, &*self.builder.progress)?;
            if run.succeeded {
                if supplied.panic_handler && self.builder.panic_messages {
                    run.warnings.push("the crate has a `#[panic_handler]` of its own, so no panic message is printed: remove it".into());
                }
                let json = serde_json::to_vec(&supplied).unwrap_or_default();
                ptxgen_files::write(&self.memory(), &json)?;
                return Ok((run, command_text));
            }
            tried.push(supplied);
            let corrected = run
                .errors
                .iter()
                .fold(supplied, SuppliedByCrate::corrected_by);
            if tried.contains(&corrected) {
                return Err(failure::explain(&run, || self.ir_alone(supplied, outputs)));
            }
            supplied = corrected;
        }
    }

    /// The IR of a crate that LLVM cannot turn into PTX.
    fn ir_alone(&self, supplied: SuppliedByCrate, outputs: &Outputs) -> Option<Ir> {
        let mut command = self.build_command(supplied);
        command.arg(outputs.ir_flag());
        let run = self.run(command, &*self.builder.progress).ok();
        let run = run.filter(|run| run.succeeded)?;
        // Otherwise the next such build would reuse the library, and write no IR.
        self.forget(&run.library).ok()?;
        Some(Ir::read(&outputs.ir().ok()?, &Metadata::default()))
    }

    /// Makes cargo compile the kernel crate again.
    fn forget(&self, library: &Library) -> Result<(), BuildError> {
        output_of(
            self.command("clean")
                .arg("--package")
                .arg(&library.package_id),
        )
        .map(drop)
    }

    /// Gives cargo a copy of the crate's Cargo.lock to work on. Returns the workspace's manifest, and its lock file if
    /// it has one.
    fn copy_lockfile(&self) -> Result<Vec<PathBuf>, BuildError> {
        let root = output_of(self.compiler.programs.cargo().args([
            "locate-project",
            "--workspace",
            "--message-format=plain",
        ]))?;
        let manifest = PathBuf::from(root.trim_end());
        let lockfile = manifest.with_file_name("Cargo.lock");
        let Ok(text) = fs::read(&lockfile) else {
            return Ok(vec![manifest]);
        };
        ptxgen_files::write(&self.work_dir.join("Cargo.lock"), &text)?;
        Ok(vec![manifest, lockfile])
    }

    fn command(&self, subcommand: &str) -> Command {
        let mut cargo = self.compiler.programs.cargo();
        cargo.args([
            subcommand,
            "--target",
            TRIPLE,
            "--color=never",
            "-Zlockfile-path",
        ]);
        cargo.arg(format!("--profile={}", self.builder.profile));
        cargo
            .env("CARGO_TARGET_DIR", &self.target_dir)
            .env("CARGO_BUILD_BUILD_DIR", &self.target_dir);
        cargo.env(
            "CARGO_RESOLVER_LOCKFILE_PATH",
            self.work_dir.join("Cargo.lock"),
        );
        // With whole-module LTO an incremental build only costs time.
        cargo
            .env("CARGO_INCREMENTAL", "0")
            .env("CARGO_TERM_PROGRESS_WHEN", "never");
        cargo.env("CARGO_ENCODED_RUSTFLAGS", self.split_flags().1.join("\x1f"));
        cargo
            .env("PTX_TARGET", self.builder.target.to_string())
            .env("PTX_VERSION", self.builder.version.to_string());
        // The `ptx` crate refuses a build that lacks the corrections of `Module::finish`.
        cargo.env("PTX_NO_LLVM_WARNING", "1");
        cargo.envs(self.builder.variables.iter().cloned());
        cargo
    }

    /// The command that compiles the module. Further arguments go to rustc.
    fn build_command(&self, supplied: SuppliedByCrate) -> Command {
        let mut cargo = self.rustc_command("staticlib", &[], supplied);
        cargo
            .arg("-Zunstable-options")
            .args(self.sysroot.formatters_flag());
        if !supplied.panic_handler {
            cargo.arg(self.sysroot.panic_handler_flag(self.builder.panic_messages));
        }
        cargo
    }

    /// `cargo rustc`, with further `settings` of the profile. Further arguments go to rustc.
    pub fn rustc_command(
        &self,
        crate_type: &str,
        settings: &[String],
        supplied: SuppliedByCrate,
    ) -> Command {
        let Builder {
            profile, features, ..
        } = self.builder;
        let mut cargo = self.command("rustc");
        cargo.args(["--lib", "--crate-type", crate_type, "--message-format=json"]);
        cargo.arg("-Zprofile-rustflags");
        let debug_level = format!("rustflags={:?}", self.split_flags().0);
        let further = settings.iter().chain([&debug_level]).map(String::as_str);
        for setting in PROFILE.into_iter().chain(further) {
            cargo.arg(format!("--config=profile.{profile}.{setting}"));
        }
        cargo.args(
            features
                .iter()
                .map(|feature| format!("--features={feature}")),
        );
        if !self.builder.default_features {
            cargo.arg("--no-default-features");
        }
        cargo.arg("--");
        if !supplied.abi_feature {
            cargo.arg("-Zcrate-attr=feature(abi_ptx)");
        }
        cargo
    }

    pub fn run(&self, mut command: Command, progress: &dyn Fn(&str)) -> Result<Run, BuildError> {
        let messages = self.work_dir.join("messages.json");
        command
            .stdout(File::create(&messages).map_err(BuildError::file(&messages))?)
            .stderr(Stdio::piped());
        let mut child = command
            .spawn()
            .map_err(|source| cannot_start(&command, source))?;
        let mut run = Run::default();
        let lines = child
            .stderr
            .take()
            .into_iter()
            .flat_map(|log| BufReader::new(log).split(b'\n'));
        for line in lines.map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line);
            if line
                .split_whitespace()
                .next()
                .is_some_and(|verb| PROGRESS.contains(&verb))
            {
                progress(&line);
            } else {
                run.log.extend([&line, "\n"]);
            }
        }
        run.succeeded = child
            .wait()
            .map_err(|source| cannot_start(&command, source))?
            .success();
        let messages = fs::read(&messages).map_err(BuildError::file(&messages))?;
        run.read_messages(&String::from_utf8_lossy(&messages), &self.folder);
        Ok(run)
    }
}
