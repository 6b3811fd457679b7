mod fields;
mod form;
mod topics;

use std::io::{BufRead, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use ptxgen::Ptxgen;
use ptxgen::show::Shown;

use crate::output::{self, TextOrJson};

const EXAMPLES: &str = "\
Examples:
  ptxgen show cvt.rn.satfinite.e4m3x2.f32
  ptxgen show '@p shfl.sync.up.b32 %r1|%p2, %r2, 1, 0, -1;'
  ptxgen show cp.async.bulk %laneid .maxntid
  ptxgen show 'int4 mma' tma ptx::add_s32
  ptxgen query --opcode redux --format plain | ptxgen show --format json -";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A spelling, a statement, an instruction, a special register, a directive, a function or everyday words; - reads one a line
    #[arg(required = true, value_name = "X")]
    questions: Vec<String>,
    /// How to print the answers; json gives one object a line
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

pub fn run(args: Args, ptxgen: &Ptxgen) -> Result<ExitCode> {
    let mut questions = Vec::new();
    for text in args.questions {
        if text != "-" {
            questions.push(text);
            continue;
        }
        for line in std::io::stdin().lock().split(b'\n') {
            let line = line.context("cannot read standard input")?;
            let line = ptxgen_files::decode(&line).text;
            let line = line.trim();
            if !line.is_empty() {
                questions.push(line.to_owned());
            }
        }
    }
    let answers = ptxgen.show(&questions)?.value;
    match args.format {
        TextOrJson::Json => output::json_lines(&answers)?,
        TextOrJson::Text => print_text(&answers, ptxgen)?,
    }
    Ok(output::status(answers.iter().all(Shown::is_known)))
}

fn print_text(answers: &[Shown], ptxgen: &Ptxgen) -> Result<()> {
    let mut out = output::stdout();
    for (number, shown) in answers.iter().enumerate() {
        if number > 0 {
            writeln!(out)?;
        }
        for (number, form) in shown.forms.iter().enumerate() {
            if number > 0 {
                writeln!(out)?;
            }
            form::write(&mut out, form, &shown.manual)?;
        }
        if let Some(topic) = &shown.topic {
            topics::write(&mut out, topic, &shown.manual)?;
        } else if shown.forms.is_empty() {
            out.flush()?;
            output::error(&ptxgen.explain_miss(&shown.query)?.value.to_string());
        }
    }
    Ok(out.flush()?)
}
