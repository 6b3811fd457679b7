//! The spellings that a project uses, each with its places.

use std::collections::BTreeMap;

use ptxgen_isa_model::Form;
use ptxgen_sources::{Build, File};
use serde::Serialize;

use super::occurrences::{Occurrence, occurrences};
use crate::check::Checker;

/// A spelling as the project writes it, and where.
#[derive(Debug, Serialize)]
pub struct Usage {
    pub spelling: String,
    /// The spelling in the manual's order of qualifiers, or `None` if it is no form.
    pub form: Option<String>,
    /// Whether the target has the spelling at each of these places, with the operands there.
    pub available: bool,
    pub places: Vec<Place>,
}

#[derive(Debug, Serialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

pub(super) fn usages<'a>(
    files: &[File],
    build: &Build,
    checker: &Checker<'a>,
    functions: &dyn Fn(&str) -> Option<&'a Form>,
) -> Vec<Usage> {
    let found = occurrences(files, build, checker, functions);
    let mut by_spelling = BTreeMap::<&str, Vec<(&File, &Occurrence)>>::new();
    for (file, occurrences) in files.iter().zip(&found) {
        for occurrence in occurrences {
            by_spelling
                .entry(&occurrence.spelling)
                .or_default()
                .push((file, occurrence));
        }
    }
    let mut usages = Vec::new();
    for (spelling, mut occurrences) in by_spelling {
        let forms = checker.forms_or_register(spelling);
        // Any string can say "exit", or name a file "add.txt".
        if (forms.is_empty() && !checker.is_meant_as_spelling(spelling)) || !spelling.contains('.')
        {
            if !spelling.starts_with('%') {
                occurrences.retain(|(_, it)| it.is_assembly);
            } else if forms.is_empty() {
                continue;
            }
        }
        let has_any_form = forms
            .iter()
            .any(|form| build.target.is_none_or(|it| form.floors.get(it).is_some()));
        let (there, lacking): (Vec<_>, Vec<_>) = occurrences
            .into_iter()
            .partition(|(_, it)| has_any_form && it.is_available != Some(false));
        for (available, occurrences) in [(true, there), (false, lacking)] {
            if !occurrences.is_empty() {
                usages.push(Usage {
                    spelling: spelling.to_owned(),
                    form: forms.first().map(|form| form.spelling.to_string()),
                    available,
                    places: occurrences.into_iter().map(place).collect(),
                });
            }
        }
    }
    usages
}

fn place((file, occurrence): (&File, &Occurrence)) -> Place {
    Place {
        file: file.path.to_string_lossy().into_owned(),
        line: occurrence.position.line,
        column: occurrence.position.column,
    }
}
