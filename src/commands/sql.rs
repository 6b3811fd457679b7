use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use ptxgen_isa_store::store::{Answer, StoreError};
use serde_json::Value;

use crate::output::{Format, Rows, note};

const HELP: &str = "\
The views are manuals, versions, targets, target_inherits, sections, instructions, special_registers, directives, \
rules, grids, forms, operands, contracts, floors, documented_floors, form_support, special_register_support, refusals, \
lowerings, timings, layouts and gpu_results. Each has a column `isa`, and holds every ISA version of the database. Rows are printed as they come.

Examples:
  ptxgen sql \"SELECT target, min_version FROM form_support WHERE spelling = 'redux.sync.add.s32'\"
  ptxgen sql \"SELECT category, count(*) AS forms FROM forms GROUP BY 1\" --format csv
  ptxgen sql \"PRAGMA table_info(forms)\"";

#[derive(Debug, clap::Args)]
#[command(after_help = HELP)]
pub struct Args {
    /// One SELECT statement; - reads it from standard input
    statement: String,
    /// How to print the rows
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(
    Args {
        mut statement,
        format,
    }: Args,
    ptxgen: &ptxgen::Ptxgen,
) -> Result<ExitCode> {
    let database = &ptxgen.database();
    if statement == "-" {
        statement =
            std::io::read_to_string(std::io::stdin()).context("cannot read the statement")?;
    }
    ensure!(
        !statement.trim().is_empty(),
        "the statement is empty; `ptxgen sql --help` has examples"
    );
    let rows = database.read(|source| {
        if source.file.is_none() && database.isa.is_none() && names_isa_column(&statement) {
            let version = source.version;
            note(&format!(
                "the built-in views hold one version at a time, now PTX ISA {version}; `--isa` picks another"
            ));
        }
        // Rows are printed as they come, so damage must be found before the first.
        source.store.check()?;
        let mut printer = Printer { format, rows: None };
        source.store.sql(&statement, &mut printer)?;
        Ok(printer.rows)
    });
    if rows.as_ref().is_err_and(|error| error.is::<ReaderLeft>()) {
        return Ok(ExitCode::SUCCESS);
    }
    let rows = rows.map_err(|error| match error.downcast_ref() {
        Some(StoreError::Sql(message)) if message.starts_with("no such") => {
            anyhow::anyhow!("{message}; `ptxgen sql --help` lists the views, and `PRAGMA table_info(VIEW)` the columns")
        }
        _ => error,
    })?;
    rows.map(Rows::finish).transpose()?;
    Ok(ExitCode::SUCCESS)
}

/// Such a statement may ask for another version, and would then find no rows.
fn names_isa_column(statement: &str) -> bool {
    let mut words = statement.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.any(|word| word.eq_ignore_ascii_case("isa"))
}

struct Printer {
    format: Format,
    rows: Option<Rows>,
}

impl Answer for Printer {
    type Error = anyhow::Error;

    fn columns(&mut self, names: &[&str]) -> Result<()> {
        self.rows = Some(Rows::new(self.format, names));
        Ok(())
    }

    fn row(&mut self, values: Vec<Value>) -> Result<()> {
        if let Some(rows) = &mut self.rows {
            rows.push(values)?;
            ensure!(!rows.is_closed(), ReaderLeft);
        }
        Ok(())
    }
}

/// Stops a query whose rows nobody reads. It may have no end.
#[derive(Debug, thiserror::Error)]
#[error("the output was closed")]
struct ReaderLeft;
