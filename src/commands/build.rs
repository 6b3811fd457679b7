use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use ptxgen::database::Database;
use ptxgen::target_names;
use ptxgen_builder::{Assembly, BuildError, Builder, Module, default_version};
use ptxgen_isa_model::{Manual, Target, Version};
use ptxgen_isa_store::snapshot;
use ptxgen_ptxas::{Ptxas, ToolError};

use crate::output::warn;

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
  ptxgen build kernels --target sm_90a --ptx 9.4 --out kernels.ptx --cubin kernels.cubin
  ptxgen build kernels --target sm_90a --out kernels.ptx --lineinfo --panic-messages";

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> anyhow::Result<ExitCode> {
    let database = &ptxgen.database();
    let manual = manual(&args, database)?;
    let target = target_names::resolve(&args.target, &manual, &database.notices)?;
    let first = manual.targets.get(target).map(|info| info.since);
    let usual = first.into_iter().fold(default_version(target), Ord::max);
    let version = args.ptx.unwrap_or(usual);
    check_version(&manual, target, version)?;
    let assembler = assembler(&args, &manual, target)?;

    let mut module = builder(&args, target).ptx(version).build()?;
    for warning in &module.warnings {
        warn(warning);
    }
    let assembly = match assembler {
        Some((ptxas, architecture)) => assemble(&args, &module, &ptxas, architecture)?,
        None => None,
    };
    let mut outputs = vec![(args.out.as_path(), module.ptx.as_bytes())];
    if let (Some(path), Some(assembly)) = (&args.cubin, &assembly) {
        outputs.push((path.as_path(), assembly.cubin.as_slice()));
    }
    ptxgen_files::write_together(&outputs).map_err(BuildError::from)?;
    report(&args, &manual, &module, assembly.as_ref())?;
    if args.cargo_directives {
        // Another ptxgen may correct the module differently.
        module.inputs.extend(std::env::current_exe());
        crate::output::print_line(module.cargo_directives().trim_end())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The built-in manual, so that a database in the folder does not change what a build makes. The
/// database's stands in only if it alone knows the target and the version.
fn manual(args: &Args, database: &Database) -> anyhow::Result<Manual> {
    let has_target = |manual: &Manual| manual.targets.resolve(&args.target).is_ok();
    let has_version = |manual: &Manual| {
        args.ptx
            .is_none_or(|asked| manual.versions().any(|it| it == asked))
    };
    let built_in = snapshot::Snapshot::new(ptxgen::builtin::snapshot_files()).manual()?;
    if has_target(&built_in) && has_version(&built_in) {
        return Ok(built_in);
    }
    for version in database.stored_versions()?.into_iter().rev() {
        let stored = database.at(version).manual()?;
        if has_target(&stored) && (has_version(&stored) || !has_target(&built_in)) {
            return Ok(stored);
        }
    }
    Ok(built_in)
}

fn builder(args: &Args, target: Target) -> Builder {
    let mut builder = Builder::new(&args.folder, target)
        .profile(&args.profile)
        .features(&args.features)
        .lineinfo(args.lineinfo)
        .panic_messages(args.panic_messages)
        .default_features(!args.no_default_features);
    for flag in &args.rustc_flag {
        builder = builder.rustc_flag(flag);
    }
    if let Some(folder) = &args.target_dir {
        builder = builder.target_dir(folder);
    }
    builder
}

fn check_version(manual: &Manual, target: Target, version: Version) -> anyhow::Result<()> {
    let info = manual
        .targets
        .get(target)
        .with_context(|| format!("{target} is not a target"))?;
    let newest = manual.versions().max().unwrap_or(version);
    // A version after the manual's is for ptxas to judge.
    ensure!(
        version > newest || manual.versions().any(|known| known == version),
        "there is no PTX {version}"
    );
    ensure!(
        version >= info.since,
        "{target} needs PTX {0} or later: pass --ptx {0}, or leave --ptx out",
        info.since
    );
    if let Some(rename) = info.renamed.filter(|rename| version >= rename.since) {
        bail!(
            "from PTX {} on, {target} is called {1}: pass --target {1}",
            rename.since,
            rename.to
        );
    }
    Ok(())
}

/// The ptxas to run and the chip to give it, unless there is none and none was asked for.
fn assembler(
    args: &Args,
    manual: &Manual,
    target: Target,
) -> anyhow::Result<Option<(Ptxas, Target)>> {
    if args.no_ptxas {
        return Ok(None);
    }
    let lack = match Ptxas::find(args.ptxas.as_deref()) {
        Ok(ptxas) => match ptxas.architecture(target, &manual.targets) {
            Some(architecture) => return Ok(Some((ptxas, architecture))),
            None => format!("ptxas {} does not know {target}", ptxas.release()),
        },
        Err(error @ ToolError::NotFound { .. }) => error.to_string(),
        Err(error) => return Err(error.into()),
    };
    ensure!(args.cubin.is_none(), "cannot make a cubin: {lack}");
    warn(&format!("the module will not be checked: {lack}"));
    Ok(None)
}

fn assemble(
    args: &Args,
    module: &Module,
    ptxas: &Ptxas,
    architecture: Target,
) -> anyhow::Result<Option<Assembly>> {
    let assembly = match module.assemble(ptxas, architecture) {
        Ok(assembly) => assembly,
        Err(error)
            if args.cubin.is_none() && error.to_string().contains("Unsupported .version") =>
        {
            let (release, version) = (ptxas.release(), module.version);
            warn(&format!(
                "the module was not checked: ptxas {release} is too old for PTX {version} (see --ptx)"
            ));
            return Ok(None);
        }
        Err(error) => {
            let out = args.out.display();
            let context = format!(
                "the module does not assemble, so {out} was not written (--no-ptxas writes it anyway)"
            );
            return Err(error).context(context);
        }
    };
    for warning in &assembly.warnings {
        warn(&format!("ptxas: {warning}"));
    }
    Ok(Some(assembly))
}

fn report(
    args: &Args,
    manual: &Manual,
    module: &Module,
    assembly: Option<&Assembly>,
) -> io::Result<()> {
    let mut out = crate::output::unstyled();
    let cuda = manual
        .first_cuda(module.version)
        .map(|cuda| format!(" (CUDA {cuda} or later)"))
        .unwrap_or_default();
    writeln!(
        out,
        "{}: {}, PTX {}{cuda}",
        args.out.display(),
        module.target,
        module.version
    )?;
    let Some(assembly) = assembly else {
        for name in &module.kernels {
            writeln!(out, "  {name}")?;
        }
        return out.flush();
    };
    for kernel in &assembly.kernels {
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
