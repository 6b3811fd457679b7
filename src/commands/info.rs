use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use ptxgen::words::printable;
use serde_json::Value;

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
    let facts = serde_json::to_value(ptxgen.info()?.value)?;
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
