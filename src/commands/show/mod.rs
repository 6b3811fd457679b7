pub mod costs;
mod directive;
mod everyday;
mod json;
mod question;
mod relatives;
mod text;

use std::io::{BufRead, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use itertools::Itertools;
use ptxgen::builtin;
use ptxgen_isa_model::{Isa, Manual, Vocabulary};
use ptxgen_lookup::{Index, diagnose};

pub use question::Question;
pub use relatives::Relatives;

use directive::Directive;
use ptxgen::database::Database;
use ptxgen::words::printable;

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
    /// How to print the answers; json takes spellings, and gives one object a line
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let database = &ptxgen.database();
    let mut questions = Vec::new();
    for text in &args.questions {
        if text != "-" {
            questions.push(Question::new(text));
            continue;
        }
        for line in std::io::stdin().lock().split(b'\n') {
            let line = line.context("cannot read standard input")?;
            let line = ptxgen_files::decode(&line).text;
            let line = line.trim();
            if !line.is_empty() {
                questions.push(Question::new(line));
            }
        }
    }
    let vocabulary = builtin::vocabulary()?;
    let isa = database.lookup(
        &questions
            .iter()
            .map(|question| question.spelling.as_str())
            .collect_vec(),
    )?;
    let index = Index::new(&isa, &vocabulary);

    let asked = questions
        .iter()
        .flat_map(|question| question.narrow(index.find(&question.spelling)));
    let relatives = Relatives::of(asked, database, &vocabulary)?;

    let (mut out, mut all_known) = (output::stdout(), true);
    for (number, question) in questions.iter().enumerate() {
        let forms = question.narrow(index.find(&question.spelling));
        all_known &= match args.format {
            TextOrJson::Json => {
                let mut answer =
                    json::answer(&question.text, &forms, &isa, &relatives, &vocabulary);
                let directive = forms
                    .is_empty()
                    .then(|| Directive::find(&question.text, &isa.manual, &vocabulary))
                    .flatten();
                if let Some(directive) = &directive {
                    answer["directive"] = directive.json();
                }
                writeln!(out, "{answer}")?;
                !forms.is_empty() || directive.is_some()
            }
            TextOrJson::Text => {
                write!(out, "{}", if number > 0 { "\n" } else { "" })?;
                if !forms.is_empty() {
                    text::forms(&mut out, &forms, &isa.manual, &relatives, &vocabulary)?;
                    true
                } else if let Some(directive) =
                    Directive::find(&question.text, &isa.manual, &vocabulary)
                {
                    directive.write(&mut out, &isa.manual)?;
                    true
                } else {
                    explain(&mut out, question, &isa, database, &vocabulary)?
                }
            }
        };
    }
    out.flush()?;
    Ok(if all_known {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// Answers a question that names no form, and returns whether it names anything.
fn explain(
    out: &mut impl Write,
    question: &Question,
    isa: &Isa,
    database: &Database,
    vocabulary: &Vocabulary,
) -> Result<bool> {
    let sections = sections_named(&question.spelling, &isa.manual);
    // `mma int4` reads as a statement too, but a pasted one has a comma or a semicolon.
    let is_words = question.text.trim().contains(' ') && !question.text.contains([',', ';']);
    if (sections.is_empty() || is_words)
        && let Some(has_found) = everyday::answer(out, &question.text, database)?
    {
        return Ok(has_found);
    }
    if sections.is_empty() {
        return explain_function(out, question, isa, database, vocabulary);
    }
    let rules = sections
        .iter()
        .flat_map(|&section| &isa.manual.sections[section].rules);
    let opcodes = rules
        .flat_map(|rule| rule.opcodes())
        .filter_map(|name| name.split('.').next())
        .collect_vec();
    text::sections(
        out,
        &sections,
        &database.load_opcodes(&opcodes)?,
        vocabulary,
    )?;
    Ok(true)
}

/// Shows the forms whose function the question names, or else says why it names nothing.
fn explain_function(
    out: &mut impl Write,
    question: &Question,
    isa: &Isa,
    database: &Database,
    vocabulary: &Vocabulary,
) -> Result<bool> {
    let Some(spelling) = everyday::spelling_of_function(&question.text, &isa.manual, database)?
    else {
        out.flush()?;
        output::error(&miss(&question.spelling, isa, database, vocabulary)?);
        return Ok(false);
    };
    let isa = database.lookup(&[&spelling])?;
    let forms = Question::new(&spelling).narrow(Index::new(&isa, vocabulary).find(&spelling));
    let relatives = Relatives::of(forms.iter().copied(), database, vocabulary)?;
    text::forms(out, &forms, &isa.manual, &relatives, vocabulary)?;
    Ok(true)
}

/// The sections with this anchor or title; else those with this opcode, or whose titles go on from
/// it.
fn sections_named(name: &str, manual: &Manual) -> Vec<usize> {
    let continues = |longer: &str| {
        longer
            .strip_prefix(name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let sections = || manual.sections.iter();
    let register = format!("%{name}");
    let named = sections()
        .positions(|section| {
            section.anchor == name || section.names.iter().any(|title| title == name)
        })
        .collect_vec();
    let related = sections().positions(|section| {
        let mut titles = section.names.iter();
        let mut opcodes = section.rules.iter().flat_map(|rule| rule.opcodes());
        titles.any(|title| continues(title) || *title == register) || opcodes.any(continues)
    });
    if named.is_empty() || !name.contains(['.', '-']) {
        named
            .iter()
            .copied()
            .chain(related)
            .sorted()
            .dedup()
            .collect()
    } else {
        named
    }
}

/// Why a spelling has no form, and the nearest that do.
pub fn miss(
    spelling: &str,
    isa: &Isa,
    database: &Database,
    vocabulary: &Vocabulary,
) -> Result<String> {
    let near = database.lookup_near(&[spelling], &[spelling], &isa.manual, vocabulary)?;
    let isa = near.as_ref().unwrap_or(isa);
    let miss = diagnose(spelling, isa, vocabulary);
    let mut lines = vec![format!(
        "`{spelling}` is no form of PTX ISA {}: {}",
        isa.manual.version, miss.fault
    )];
    let key = vocabulary.order_key(spelling);
    let refused = isa
        .refused
        .iter()
        .find(|form| vocabulary.order_key(form.spelling.as_str()) == key);
    if let Some(form) = refused
        && let Some(message) = form.verdict.as_ref().and_then(|it| it.message.as_ref())
    {
        let is_documented = isa.manual.rule(form.rule).is_documented();
        let manual = if is_documented {
            "The manual"
        } else {
            "An earlier manual"
        };
        lines.push(format!(
            "{manual}'s Syntax gives it, but ptxas says: {message}"
        ));
    }
    if !miss.nearest.is_empty() {
        lines.push("The nearest forms:".to_owned());
    }
    lines.extend(miss.nearest.iter().map(|spelling| format!("  {spelling}")));
    Ok(lines.iter().map(|line| printable(line)).join("\n"))
}
