//! `ptxgen new`: writes a workspace in which `cargo run` builds a kernel and runs it.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use ptxgen::filters::Filters;
use ptxgen::words::printable;
use ptxgen::{builtin, target_names};
use ptxgen_codegen::output::{self, OutputError};
use ptxgen_codegen::templates::Templates;
use ptxgen_codegen::{rust, workspace};

use crate::output::progress;

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder to write into, which must be new or empty
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The target to compile the kernels for. The default runs on every GPU from Turing on
    #[arg(long, default_value = "sm_75")]
    target: String,
}

const EXAMPLES: &str = "\
Examples:
  ptxgen new first-kernel
  ptxgen new attention --target sm_90a";

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let database = &ptxgen.database();
    let folder = &args.folder;
    ensure!(
        output::workspace::is_vacant(folder)?,
        "{} is not empty, so nothing was written: name a new folder, \
         or add the wrappers alone with `ptxgen emit rust --out DIR`",
        folder.display()
    );
    let isa = database.load(&Filters::default())?;
    let target = target_names::resolve(&args.target, &isa.manual, &database.notices)?;
    let templates = Templates::new(builtin::template_files())?;
    let wrappers = rust::generate(&isa, None, &builtin::vocabulary()?, &templates)?;
    let files = workspace::generate(target, &templates)?;
    let program = env::current_exe().context("cannot find this program's path")?;
    match output::workspace::write(folder, wrappers, files, &program) {
        Err(error @ OutputError::InTheWay(_)) => {
            bail!("{error}\nMove these away, or name a new folder")
        }
        result => result?,
    }
    progress(&format!(
        "{}: a workspace for {target}, with the wrappers of PTX ISA {}\n\
         The kernel is in kernels/src/lib.rs. `cargo run` in that workspace builds it and runs it.",
        printable(&folder.to_string_lossy()),
        isa.manual.version
    ));
    Ok(ExitCode::SUCCESS)
}
