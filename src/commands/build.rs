use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use ptxgen::build::{BuildRequest, BuildResult};
use ptxgen_isa_model::Version;

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder of a `no_std` library crate with `#[ptx::kernel]` functions
    #[arg(value_name = "CRATE_DIR")]
    folder: PathBuf,
    /// The target to compile for, such as sm_90a
    #[arg(long)]
    target: String,
    /// The PTX version [default: 8.7, or the target's first if that is later]
    #[arg(long, value_name = "VERSION")]
    ptx: Option<Version>,
    /// Where to write the module
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Also write the machine code, which loads on a driver too old for the PTX version
    #[arg(long, value_name = "FILE", conflicts_with = "no_ptxas")]
    cubin: Option<PathBuf>,
    /// Also write Rust for the host to `include!`, with the module and a typed function for each kernel
    #[arg(long, value_name = "FILE")]
    host: Option<PathBuf>,
    /// The ptxas that checks the module [default: on PATH, under CUDA_HOME or where pip put it]
    #[arg(long, value_name = "PATH", conflicts_with = "no_ptxas")]
    ptxas: Option<PathBuf>,
    /// Do not run ptxas
    #[arg(long)]
    no_ptxas: bool,
    /// Map the machine code to lines of the crate, for profilers and compute-sanitizer
    #[arg(long)]
    lineinfo: bool,
    /// Print a panic's place and text before it traps
    #[arg(long)]
    panic_messages: bool,
    /// Features of the crate to turn on
    #[arg(long, value_delimiter = ',', help_heading = "Cargo")]
    features: Vec<String>,
    /// Leave the crate's default features off
    #[arg(long, help_heading = "Cargo")]
    no_default_features: bool,
    /// The profile to build with
    #[arg(long, default_value = "release", help_heading = "Cargo")]
    profile: String,
    /// Where cargo works [default: a folder in ptxgen's cache]
    #[arg(long, value_name = "DIR", help_heading = "Cargo")]
    target_dir: Option<PathBuf>,
    /// Also print the lines that make cargo rerun a build.rs when any input of the module changes
    #[arg(long, help_heading = "Cargo")]
    cargo_directives: bool,
    /// One more flag for rustc; may be repeated
    #[arg(
        long,
        value_name = "FLAG",
        allow_hyphen_values = true,
        help_heading = "Cargo"
    )]
    rustc_flag: Vec<String>,
}

const EXAMPLES: &str = "\
Examples:
  ptxgen build kernels --target sm_90a --out kernels.ptx
  ptxgen build kernels --target sm_90a --out kernels.ptx --host kernels.rs
  ptxgen build kernels --target sm_90a --ptx 9.4 --out kernels.ptx --cubin kernels.cubin
  ptxgen build kernels --target sm_90a --out kernels.ptx --lineinfo --panic-messages";

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> anyhow::Result<ExitCode> {
    let request = BuildRequest {
        folder: args.folder,
        target: args.target,
        ptx: args.ptx,
        out: args.out,
        cubin: args.cubin,
        host: args.host,
        runs_ptxas: !args.no_ptxas,
        ptxas: args.ptxas,
        lineinfo: args.lineinfo,
        panic_messages: args.panic_messages,
        features: args.features,
        default_features: !args.no_default_features,
        profile: args.profile,
        target_dir: args.target_dir,
        rustc_flags: args.rustc_flag,
    };
    let mut built = ptxgen.build(&request)?.value;
    print(&request.out, &built)?;
    if args.cargo_directives {
        // Another ptxgen may correct the module differently.
        let program = std::env::current_exe().context("cannot find this program's path")?;
        if request.host.is_some() {
            // Cargo also sets this variable for `cargo run` and `cargo test`, where ptx-host looks for the runner.
            crate::output::print_line(&format!("cargo::rustc-env=PTXGEN={}", program.display()))?;
        }
        built.inputs.files.extend([program]);
        crate::output::print_line(built.inputs.cargo_directives().trim_end())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn print(file: &Path, built: &BuildResult) -> io::Result<()> {
    let mut out = crate::output::unstyled();
    write!(
        out,
        "{}: {}, PTX {}",
        file.display(),
        built.target,
        built.version
    )?;
    if let Some(cuda) = &built.first_cuda {
        write!(out, " (CUDA {cuda} or later)")?;
    }
    writeln!(out)?;
    let Some(resources) = &built.resources else {
        for name in &built.kernels {
            writeln!(out, "  {name}")?;
        }
        return out.flush();
    };
    for kernel in resources {
        writeln!(
            out,
            "  {}: {} registers, {} bytes shared, {} bytes stack, \
             {} bytes spill stores, {} bytes spill loads",
            kernel.name,
            kernel.registers,
            kernel.shared,
            kernel.stack,
            kernel.spill_stores,
            kernel.spill_loads
        )?;
    }
    out.flush()
}
