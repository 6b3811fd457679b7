use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use ptxgen::Ptxgen;
use ptxgen::lower::{Compiled, LowerRequest, LoweredForm};
use ptxgen::words::printable;
use ptxgen_isa_model::Target;

use crate::output::{self, BOLD, TextOrJson, align};

const EXAMPLES: &str = "\
Without ptxas and nvdisasm it answers from what is stored.

Examples:
  ptxgen lower mma.sync.aligned.m8n8k32.row.col.satfinite.s32.s4.s4.s32
  ptxgen lower div.rn.f32 --target sm_90 sm_120 --sass";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A spelling, or a whole statement
    spelling: String,
    /// The targets [default: all that have the form, from sm_75 on]
    #[arg(long, num_args = 1.., value_delimiter = ',')]
    target: Vec<String>,
    /// Also print the machine instructions that are counted
    #[arg(long)]
    sass: bool,
    /// How to print the answer; json is one object a form
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    /// The ptxas to compile with [default: on PATH, under CUDA_HOME or where pip put it]
    #[arg(long, value_name = "PATH")]
    ptxas: Option<PathBuf>,
    /// The nvdisasm to read with [default: beside ptxas, or found like it]
    #[arg(long, value_name = "PATH")]
    nvdisasm: Option<PathBuf>,
}

pub fn run(args: Args, ptxgen: &Ptxgen) -> Result<ExitCode> {
    let request = LowerRequest {
        spelling: args.spelling,
        targets: args.target,
        sass: args.sass,
        ptxas: args.ptxas,
        nvdisasm: args.nvdisasm,
    };
    let forms = ptxgen.lower(&request)?.value;
    match args.format {
        TextOrJson::Json => output::json_lines(&forms)?,
        TextOrJson::Text => {
            let mut out = output::stdout();
            for form in &forms {
                write_text(&mut out, form)?;
            }
            out.flush()?;
        }
    }
    Ok(output::status(forms.iter().any(LoweredForm::has_lowering)))
}

fn write_text(out: &mut impl Write, answer: &LoweredForm) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}", printable(&answer.form.syntax()))?;
    let row = |(target, result): &(Target, Result<Compiled, String>)| match result {
        Ok(Compiled { lowering, .. }) => vec![
            target.to_string(),
            lowering.class.to_string(),
            lowering.count.to_string(),
        ],
        Err(_) => vec![target.to_string()],
    };
    let rows = align(&answer.targets.iter().map(row).collect_vec());
    let width = rows.iter().map(String::len).max().unwrap_or(0);
    for (row, (_, result)) in rows.iter().zip(&answer.targets) {
        match result {
            Ok(Compiled { lowering, sass }) => {
                write!(out, "  {row:width$}  {}", lowering.opcodes.join(" "))?;
                if lowering.slow_path {
                    write!(out, " (and a slow path)")?;
                }
                writeln!(out)?;
                for line in sass.iter().flatten() {
                    writeln!(out, "      {line}")?;
                }
            }
            Err(reason) => writeln!(out, "  {row}  {}", printable(reason))?,
        }
    }
    for (chip, timing) in answer.timings() {
        let device = printable(&timing.run.device);
        writeln!(out, "  On {chip}: {timing} ({device})")?;
    }
    Ok(())
}
