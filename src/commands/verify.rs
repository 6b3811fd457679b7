//! The arguments and the printers of `verify`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use ptxgen::Ptxgen;
use ptxgen::verify::{FixtureRun, FloorsRun, LoweringsRun, VerifyRequest};
use ptxgen::words::{counted, printable};

use crate::output;

const EXAMPLES: &str = "\
An interrupted run leaves the database as it was, and the same command resumes it.

Examples:
  ptxgen verify
  ptxgen verify --force --opcode cvt --ptxas /usr/local/cuda/bin/ptxas
  ptxgen verify --lowerings --opcode mma
  ptxgen verify --fixtures generated/fixtures";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The ptxas to ask [default: on PATH, under CUDA_HOME or where pip put it]
    #[arg(long, value_name = "PATH")]
    ptxas: Option<PathBuf>,
    /// Also measure what this ptxas, or a newer one, has measured already
    #[arg(long)]
    force: bool,
    /// Measure lowerings, in place of floors: every strict or matrix form, and each operation and
    /// type of the rest
    #[arg(long)]
    lowerings: bool,
    /// The nvdisasm for --lowerings [default: beside ptxas, or found like it]
    #[arg(long, value_name = "PATH", requires = "lowerings")]
    nvdisasm: Option<PathBuf>,
    /// Run a set that `emit fixtures` wrote, and leave the database alone
    #[arg(long, value_name = "DIR", conflicts_with_all = ["lowerings", "force"])]
    fixtures: Option<PathBuf>,
    #[command(flatten)]
    filters: crate::filters::FilterFlags,
}

pub fn run(args: Args, ptxgen: &Ptxgen) -> Result<ExitCode> {
    let request = VerifyRequest {
        filters: args.filters.filters(),
        ptxas: args.ptxas,
        force: args.force,
    };
    let mut status = ExitCode::SUCCESS;
    let text = if let Some(folder) = &args.fixtures {
        ensure!(
            request.filters.is_empty(),
            "--fixtures runs a whole set; give the filters to `emit fixtures`"
        );
        let run = ptxgen
            .verify_fixtures(folder, request.ptxas.as_deref())?
            .value;
        if run.failed > 0 {
            status = ExitCode::FAILURE;
        }
        describe_fixtures(&run)
    } else if args.lowerings {
        describe_lowerings(
            &ptxgen
                .verify_lowerings(&request, args.nvdisasm.as_deref())?
                .value,
        )
    } else {
        describe_floors(&ptxgen.verify_floors(&request)?.value)
    };
    output::print_line(&text)?;
    Ok(status)
}

fn describe_floors(run: &FloorsRun) -> String {
    let mut lines = vec![format!("ptxas {} at {}", run.release, run.ptxas.display())];
    if let Some(newest) = run.stops_at {
        let left = counted(run.too_new, "form");
        lines.push(format!(
            "It knows PTX up to {newest}, so it leaves later versions and {left} unjudged."
        ));
    }
    if run.already_measured > 0 {
        let done = counted(run.already_measured, "candidate");
        lines.push(format!(
            "{done} had been measured by this ptxas or a newer one; --force measures them again."
        ));
    }
    if run.without_operands > 0 {
        lines.push(format!(
            "It takes {} with none of the operand types that were tried, which is no verdict on them.",
            counted(run.without_operands, "unreviewed candidate")
        ));
    }
    if let Some(stored) = &run.stored {
        if stored.resumed_steps > 0 {
            let steps = counted(stored.resumed_steps, "finished step");
            lines.push(format!("Resumed after {steps}."));
        }
        lines.push(format!(
            "Measured {}: {} assemble, {} do not compile, {} are refused everywhere. The floors of {} changed.",
            counted(stored.measured, "candidate"),
            stored.assemble,
            stored.do_not_compile,
            stored.refused,
            stored.changed,
        ));
        lines.push(format!("Wrote {}.", stored.database.display()));
    }
    lines.join("\n")
}

fn describe_lowerings(run: &LoweringsRun) -> String {
    let (measured, forms) = (
        counted(run.measured, "lowering"),
        counted(run.forms, "form"),
    );
    format!(
        "ptxas {}: measured {measured} of {forms}; {} could not be compiled or read.",
        run.release, run.failed
    )
}

fn describe_fixtures(run: &FixtureRun) -> String {
    let mut text = String::new();
    for fault in &run.faults {
        text += &printable(&format!("{}: {}", fault.file, fault.message));
        text.push('\n');
    }
    let FixtureRun {
        release,
        passed,
        failed,
        too_new,
        ..
    } = run;
    let (files, cases) = (
        counted(passed + failed + too_new, "file"),
        counted(run.cases, "case"),
    );
    text + &format!(
        "ptxas {release}, {files} with {cases}: {passed} passed, {failed} failed, {too_new} too new for it."
    )
}
