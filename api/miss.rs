//! Why a spelling has no form.

use std::fmt;

use anyhow::Result;
use ptxgen_isa_model::{Isa, Version, Vocabulary};
use ptxgen_lookup::diagnose;
use ptxgen_syntax::Spelling;
use serde::Serialize;

use crate::builtin;
use crate::database::Database;
use crate::entry::{Answer, Error, Ptxgen};
use crate::question::Question;
use crate::words::printable;

#[derive(Debug, Clone, Serialize, thiserror::Error)]
pub struct Miss {
    pub spelling: String,
    pub isa: Version,
    /// What is wrong with the spelling.
    pub fault: String,
    pub refusal: Option<Refusal>,
    /// Real spellings, the most alike first.
    pub nearest: Vec<Spelling>,
}

/// ptxas's refusal of a spelling that a manual gives.
#[derive(Debug, Clone, Serialize)]
pub struct Refusal {
    /// False if only an earlier manual gives the spelling.
    pub documented: bool,
    pub message: String,
}

impl Ptxgen {
    /// Explains a question for which [`Self::show`] found nothing. This takes far longer than that did.
    pub fn explain_miss(&self, question: &str) -> Result<Answer<Miss>, Error> {
        self.answer(|database| {
            let spelling = Question::new(question).spelling;
            let isa = database.lookup(&[&spelling])?;
            Miss::of(&spelling, &isa, database, &builtin::vocabulary()?)
        })
    }
}

impl Miss {
    /// `isa` must hold the candidates of the spelling.
    pub(crate) fn of(
        spelling: &str,
        isa: &Isa,
        database: &Database,
        vocabulary: &Vocabulary,
    ) -> Result<Self> {
        let near = database.lookup_near(&[spelling], &[spelling], &isa.manual, vocabulary)?;
        let isa = near.as_ref().unwrap_or(isa);
        let diagnosis = diagnose(spelling, isa, vocabulary);
        let key = vocabulary.order_key(spelling);
        let mut refused = isa.refused.iter();
        let refused = refused.find(|form| vocabulary.order_key(form.spelling.as_str()) == key);
        let refusal = refused.and_then(|form| {
            Some(Refusal {
                documented: isa.manual.rule(form.rule).is_documented(),
                message: form.verdict.as_ref()?.message.as_ref()?.to_string(),
            })
        });
        Ok(Self {
            spelling: spelling.to_owned(),
            isa: isa.manual.version,
            fault: diagnosis.fault.to_string(),
            refusal,
            nearest: diagnosis.nearest,
        })
    }
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (spelling, fault) = (printable(&self.spelling), printable(&self.fault));
        write!(
            f,
            "`{spelling}` is no form of PTX ISA {}: {fault}",
            self.isa
        )?;
        if let Some(refusal) = &self.refusal {
            let manual = if refusal.documented {
                "The manual"
            } else {
                "An earlier manual"
            };
            let message = printable(&refusal.message);
            write!(f, "\n{manual}'s Syntax gives it, but ptxas says: {message}")?;
        }
        if !self.nearest.is_empty() {
            write!(f, "\nThe nearest forms:")?;
        }
        for spelling in &self.nearest {
            write!(f, "\n  {}", printable(spelling.as_str()))?;
        }
        Ok(())
    }
}
