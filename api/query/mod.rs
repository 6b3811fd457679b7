//! The forms that pass some filters.

mod ranking;
mod rows;

use anyhow::Result;
use itertools::Itertools;
use ptxgen_isa_model::{Manual, SectionKind, Target};
use ptxgen_isa_store::store::{CandidateKind, Selection, Unit};
use serde::Serialize;

pub use ranking::Ranking;
pub use rows::{Forms, Row};

use crate::builtin;
use crate::diff::{Baseline, Gain};
use crate::entry::{Answer, Error, Ptxgen};
use crate::filters::Filters;
use crate::notices::Notices;

#[derive(Debug, Clone, Default)]
pub struct Query {
    pub filters: Filters,
    /// Asks for the candidates that ptxas refuses on every target, in place of forms.
    pub refused: bool,
}

/// What is new in each instruction, among forms that some targets have and others lack.
#[derive(Debug, Serialize)]
pub struct Comparison {
    pub needs: Option<Target>,
    pub target: Option<Target>,
    pub not_targets: Vec<Target>,
    pub gains: Vec<Gain>,
}

impl Ptxgen {
    /// Lists the forms in the manual's order, or with a `ranking` those that have its timing, fastest first.
    pub fn query(&self, query: &Query, ranking: Option<Ranking>) -> Result<Answer<Forms>, Error> {
        self.answer(|database| {
            let notices = &database.notices;
            let isa = database.select(|manual| query.selection(manual, notices))?;
            let selection = query.selection(&isa.manual, notices)?;
            let mut forms = Forms::new(isa, selection, builtin::vocabulary()?);
            if let Some(ranking) = ranking {
                ranking.apply(&mut forms, notices)?;
            }
            Ok(forms)
        })
    }

    /// Counts the forms, or their distinct spellings.
    pub fn count(&self, query: &Query, unit: Unit) -> Result<Answer<u64>, Error> {
        self.answer(|database| {
            database.count(unit, |manual| query.selection(manual, &database.notices))
        })
    }

    /// Says what is new in the answer of [`Self::query`]. The result is `None` if no form was found, or if the filters
    /// compared no targets.
    pub fn compare(&self, answer: &Forms) -> Result<Answer<Option<Comparison>>, Error> {
        self.answer(|database| {
            let selection = &answer.selection;
            let forms = answer.forms.iter().filter(|form| !form.is_refused());
            let forms = forms.collect_vec();
            let baseline = baseline(selection, &answer.manual);
            if forms.is_empty() || baseline.targets.is_empty() {
                return Ok(None);
            }
            let opcodes = forms.iter().map(|form| form.spelling.opcode()).dedup();
            let whole = database.load_opcodes(&opcodes.collect_vec())?;
            Ok(Some(Comparison {
                needs: selection.needs,
                target: selection.target,
                not_targets: selection.not_targets.clone(),
                gains: baseline.gains(&forms, &whole),
            }))
        })
    }
}

impl Query {
    /// Special registers are listed only when a filter names them.
    fn selection(&self, manual: &Manual, notices: &Notices) -> Result<Selection> {
        let selection = self.filters.selection(manual, notices)?;
        let mut patterns = selection.prefixes.iter().chain(&selection.globs);
        let mut registers = manual.sections_of(SectionKind::SpecialRegister);
        let names_registers = patterns.any(|text| text.starts_with('%'))
            || registers.any(|section| selection.categories.contains(&section.category));
        let kinds = if self.refused {
            vec![CandidateKind::Refusal]
        } else if names_registers {
            vec![CandidateKind::Form, CandidateKind::SpecialRegister]
        } else {
            vec![CandidateKind::Form]
        };
        Ok(Selection { kinds, ..selection })
    }
}

/// The targets that must lack what is selected.
fn baseline(selection: &Selection, manual: &Manual) -> Baseline {
    let mut baseline = Baseline {
        targets: selection.not_targets.clone(),
        version: selection.version,
    };
    if let Some(target) = selection.needs {
        baseline.targets.extend(manual.targets.bases(target));
        baseline.version = None;
    }
    baseline
}
