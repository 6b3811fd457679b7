use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use ptxgen::words::printable;
use ptxgen::{builtin, target_names};
use ptxgen_isa_model::timing::Timings;
use ptxgen_isa_model::{Form, Lowering, Manual, Target, describe};
use ptxgen_lookup::Index;
use ptxgen_measure::journal::Journal;
use ptxgen_measure::lower::{Lowered, Lowerer};
use ptxgen_ptxas::{Ptxas, ToolError};
use serde_json::json;

use super::show::{self, Question, Relatives, costs};
use crate::output::{self, BOLD, TextOrJson, align, warn};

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

/// Current releases of ptxas make no code for older ones.
const OLDEST_CURRENT_CHIP: u16 = 75;

/// A target, and the lowering there or why there is none.
type Cell = (Target, Result<Lowered, String>);

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let database = &ptxgen.database();
    let (question, vocabulary) = (Question::new(&args.spelling), builtin::vocabulary()?);
    let isa = database.lookup(&[&question.spelling])?;
    let forms = question.narrow(Index::new(&isa, &vocabulary).find(&question.spelling));
    if forms.is_empty() {
        bail!(
            "{}",
            show::miss(&question.spelling, &isa, database, &vocabulary)?
        );
    }
    let asked: Vec<Target> = args
        .target
        .iter()
        .map(|text| target_names::resolve(text, &isa.manual, &database.notices))
        .try_collect()?;
    let ptxas = Ptxas::find(args.ptxas.as_deref());
    let measured = ptxas.and_then(|ptxas| {
        let lowerer = Lowerer::new(&ptxas, args.nvdisasm.as_deref(), &isa.manual)?;
        let answers: Vec<Vec<Cell>> = forms
            .iter()
            .map(|form| measure(form, &asked, &lowerer))
            .try_collect()?;
        if forms
            .iter()
            .zip(&answers)
            .any(|(form, cells)| has_obstacle(form, cells, &lowerer))
        {
            warn_of_obstacles(&ptxas);
        }
        Ok(answers)
    });
    let answers: Vec<Vec<Cell>> = match measured {
        Err(error @ ToolError::NotFound { .. }) => {
            ensure!(!args.sass, error);
            if forms.iter().all(|form| form.lowering.is_none()) {
                let relatives = Relatives::of(forms.iter().copied(), database, &vocabulary)?;
                let stored = costs::lowering(forms[0], &relatives, &isa.manual)
                    .iter()
                    .skip(1)
                    .map(|line| format!("\n{}", printable(line)))
                    .join("");
                bail!("this form has no stored lowering, and {error}{stored}");
            }
            warn(&format!("this answer is the stored one: {error}"));
            forms
                .iter()
                .map(|form| stored(form, &asked, &isa.manual))
                .collect()
        }
        measured => measured?,
    };

    let mut out = output::stdout();
    for (form, cells) in forms.iter().zip(&answers) {
        match args.format {
            TextOrJson::Text => write_text(&mut out, form, cells, args.sass)?,
            TextOrJson::Json => writeln!(out, "{}", to_json(form, cells, args.sass))?,
        }
    }
    out.flush()?;
    let has_answer = answers.iter().flatten().any(|(_, lowered)| lowered.is_ok());
    Ok(if has_answer {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn has_obstacle(form: &Form, cells: &[Cell], lowerer: &Lowerer<'_>) -> bool {
    cells
        .iter()
        .any(|(target, _)| lowerer.obstacle(form, *target).is_some())
}

fn warn_of_obstacles(ptxas: &Ptxas) {
    warn(&format!(
        "{} cannot compile this for every target; name another release with --ptxas (`pip install --upgrade nvidia-cuda-nvcc` gets the newest), or see the stored lowerings with `ptxgen show`",
        printable(&ptxas.path().to_string_lossy())
    ));
}

fn measure(form: &Form, asked: &[Target], lowerer: &Lowerer<'_>) -> Result<Vec<Cell>, ToolError> {
    let usable = form
        .floors
        .iter()
        .map(|(target, _)| target)
        .filter(|&target| lowerer.can_lower(form, target) || target.number >= OLDEST_CURRENT_CHIP);
    let mut targets = if asked.is_empty() {
        usable.collect()
    } else {
        asked.to_vec()
    };
    // A form that only old chips have still gets a line that says why there is no answer.
    if targets.is_empty() {
        targets.extend(form.floors.iter().map(|(target, _)| target).next_back());
    }
    let lowered =
        Journal::new(None, [""], &|_, _, _| {}).stage("lowering", &targets, |&target| {
            Ok::<_, ToolError>(
                match lack(form, target, lowerer.manual).or_else(|| lowerer.obstacle(form, target))
                {
                    Some(lack) => Err(lack),
                    None => lowerer.lower(&[form], target)?.remove(0),
                },
            )
        })?;
    Ok(targets.into_iter().zip(lowered).collect())
}

fn stored(form: &Form, asked: &[Target], manual: &Manual) -> Vec<Cell> {
    let known = form.lowering.as_deref().cloned().unwrap_or_default();
    let targets = if asked.is_empty() {
        known.keys().copied().collect()
    } else {
        asked.to_vec()
    };
    let cell = |target| {
        let lowered = known.get(&target).map(|lowering| Lowered {
            lowering: lowering.clone(),
            sass: Vec::new(),
        });
        (
            target,
            lowered.ok_or_else(|| lack(form, target, manual).unwrap_or("not measured".to_owned())),
        )
    };
    targets.into_iter().map(cell).collect()
}

fn lack(form: &Form, target: Target, manual: &Manual) -> Option<String> {
    let needs = || {
        format!(
            "not available: it needs {}",
            describe::floors(&form.floors, manual)
        )
    };
    form.floors.get(target).is_none().then(needs)
}

fn write_text(out: &mut impl Write, form: &Form, cells: &[Cell], sass: bool) -> Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}", printable(&form.syntax()))?;
    let row = |(target, lowered): &Cell| match lowered {
        Ok(Lowered {
            lowering: Lowering { class, count, .. },
            ..
        }) => {
            vec![target.to_string(), class.to_string(), count.to_string()]
        }
        Err(_) => vec![target.to_string()],
    };
    let rows = align(&cells.iter().map(row).collect_vec());
    let width = rows.iter().map(String::len).max().unwrap_or(0);
    for (row, (_, lowered)) in rows.iter().zip(cells) {
        match lowered {
            Ok(lowered) => {
                let slow = if lowered.lowering.slow_path {
                    " (and a slow path)"
                } else {
                    ""
                };
                writeln!(
                    out,
                    "  {row:width$}  {}{slow}",
                    lowered.lowering.opcodes.join(" ")
                )?;
                if sass {
                    for line in &lowered.sass {
                        writeln!(out, "      {line}")?;
                    }
                }
            }
            Err(why) => writeln!(out, "  {row}  {}", printable(why))?,
        }
    }
    for (chip, timing) in timings(form, cells) {
        writeln!(
            out,
            "  On {chip}: {timing} ({})",
            printable(&timing.run.device)
        )?;
    }
    Ok(())
}

fn to_json(form: &Form, cells: &[Cell], sass: bool) -> serde_json::Value {
    let mut answer = json!({
        "spelling": form.spelling,
        "shape": form.signature.shape(),
        "lowering": {},
        "unavailable": {},
        "timing": timings(form, cells),
    });
    for (target, lowered) in cells
        .iter()
        .map(|(target, lowered)| (target.to_string(), lowered))
    {
        match lowered {
            Ok(lowered) => answer["lowering"][&target] = json!(lowered.lowering),
            Err(why) => answer["unavailable"][&target] = json!(why),
        }
        if sass && let Ok(lowered) = lowered {
            answer["lowering"][&target]["sass"] = json!(lowered.sass);
        }
    }
    answer
}

/// Those of the chips that were asked about.
fn timings(form: &Form, cells: &[Cell]) -> Timings {
    let usable = cells
        .iter()
        .filter(|(target, _)| form.floors.get(*target).is_some());
    usable
        .filter_map(|&(target, _)| Some((target.chip(), form.timing_on(target)?.clone())))
        .collect()
}
