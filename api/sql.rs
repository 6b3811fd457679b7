//! Runs a user's SQL on the views.

use std::ops::ControlFlow;

use anyhow::ensure;
use ptxgen_isa_store::store::Fetched;

use crate::entry::{Answer, Error, Ptxgen};

impl Ptxgen {
    /// Runs one statement, which can only read. A result may have no end, so `take` gets it as it comes, and may stop it.
    pub fn sql(
        &self,
        statement: &str,
        mut take: impl FnMut(Fetched<'_>) -> ControlFlow<()>,
    ) -> Result<Answer<()>, Error> {
        self.answer(|database| {
            ensure!(
                !statement.trim().is_empty(),
                "the statement is empty; `ptxgen sql --help` has examples"
            );
            database.read(|source| {
                if source.file.is_none() && database.isa.is_none() && names_isa_column(statement) {
                    let version = source.version;
                    database.notices.note(format!(
                        "the built-in views hold one version at a time, now PTX ISA {version}; `--isa` picks another"
                    ));
                }
                // Rows cannot be taken back, so damage must be found before the first.
                source.store.check()?;
                Ok(source.store.sql(statement, &mut take)?)
            })
        })
    }
}

/// A statement that names this column may ask for another version, and would then find no rows.
fn names_isa_column(statement: &str) -> bool {
    let mut words = statement.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.any(|word| word.eq_ignore_ascii_case("isa"))
}
