use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use ptxgen::words::printable;
use ptxgen_isa_model::{Disposition, Evidence, Form, SectionKind};
use ptxgen_isa_store::store::{Selection, StoreError};
use serde_json::{Map, Value, json};

use crate::output::{self, TextOrJson, align};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  ptxgen info\n  ptxgen info --db ptxgen.db --isa 9.2 --format json"
)]
pub struct Args {
    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let database = &ptxgen.database();
    let (data, versions, isa) = database.read(|source| {
        let data = source
            .file
            .map_or("the built-in snapshot".to_owned(), |file| {
                file.display().to_string()
            });
        let isa =
            source.store.load(
                source.version,
                |_| Ok::<_, StoreError>(Selection::default()),
            )?;
        Ok((data, source.versions.to_vec(), isa))
    })?;
    let manual = &isa.manual;
    let count = |wanted: &dyn Fn(&Form) -> bool| {
        json!(isa.forms.iter().filter(|form| wanted(form)).count())
    };
    let dispositions = Disposition::ALL
        .iter()
        .map(|&word| (word.to_string(), count(&|form| form.disposition == word)));
    let evidence = Evidence::ALL
        .iter()
        .map(|&word| (word.to_string(), count(&|form| form.evidence() == word)));
    let assemblers = isa
        .candidates()
        .filter_map(|form| Some(&form.verdict.as_ref()?.assembler.release));
    let runs = isa
        .candidates()
        .filter_map(|form| Some(&form.proof.as_ref()?.run))
        .dedup()
        .sorted()
        .dedup();
    let facts = json!({
        "data": data,
        "isa": manual.version,
        "versions": versions,
        "origin": manual.source.origin,
        "ptxas": assemblers.dedup().sorted().dedup().collect_vec(),
        "instructions": manual.sections_of(SectionKind::Instruction).count(),
        "opcodes": isa.forms.iter().map(|form| form.spelling.opcode()).dedup().unique().count(),
        "spellings": isa.forms.iter().map(|form| &form.spelling).unique().count(),
        "forms": isa.forms.len(),
        "refused": isa.refused.len(),
        "special_registers": manual.sections_of(SectionKind::SpecialRegister).count(),
        "directives": manual.sections_of(SectionKind::Directive).count(),
        "targets": manual.targets.iter().len(),
        "dispositions": dispositions.collect::<Map<_, _>>(),
        "evidence": evidence.collect::<Map<_, _>>(),
        "lowerings": count(&|form| form.lowering.is_some()),
        "gpu_runs": runs.collect_vec(),
    });
    let mut out = output::stdout();
    match args.format {
        TextOrJson::Json => writeln!(out, "{facts}")?,
        TextOrJson::Text => {
            let row = |(name, value): (&String, &Value)| {
                vec![name.replace('_', " "), printable(&in_words(value))]
            };
            let rows = facts
                .as_object()
                .into_iter()
                .flatten()
                .map(row)
                .collect_vec();
            for line in align(&rows) {
                writeln!(out, "{line}")?;
            }
        }
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn in_words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) if items.is_empty() => "none".to_owned(),
        Value::Array(items) => items.iter().map(in_words).join("; "),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| format!("{name} {}", in_words(value)))
            .join(", "),
        other => other.to_string(),
    }
}
