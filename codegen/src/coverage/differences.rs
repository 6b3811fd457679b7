//! Every difference between the manual and ptxas, by cause.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use ptxgen_isa_model::expr::Candidate;
use ptxgen_isa_model::{Form, Manual, describe};
use ptxgen_isa_rules::Curated;
use serde::Serialize;

use super::Heading;
use super::floors::{Cause, compare};
use super::share::Share;
use crate::instruction::{Instruction, Table, group};

/// The first target that current releases of ptxas make machine code for.
const FIRST_CURRENT_TARGET: u16 = 75;

#[derive(Serialize)]
pub(super) struct Page<'a> {
    first_current_target: String,
    on_current_targets: Share,
    on_all_targets: Share,
    unjudged: usize,
    floors: Vec<CauseGroup<Cause, FloorRow<'a>>>,
    refused: Vec<CauseGroup<String, MessageRow<'a>>>,
    uncompiled: Vec<CauseGroup<String, MessageRow<'a>>>,
    refused_count: usize,
    uncompiled_count: usize,
    traps: Vec<TrapRow<'a>>,
    errata: Vec<Erratum<'a>>,
}

#[derive(Serialize)]
struct TrapRow<'a> {
    heading: Heading<'a>,
    forms: usize,
    targets: String,
    spellings: Vec<String>,
}

/// The rows that have one cause.
#[derive(Serialize)]
struct CauseGroup<C, R> {
    cause: C,
    forms: usize,
    rows: Vec<R>,
}

#[derive(Serialize)]
struct FloorRow<'a> {
    heading: Heading<'a>,
    forms: usize,
    targets: String,
    manual: String,
    ptxas: String,
    spellings: Vec<String>,
}

#[derive(Serialize)]
struct MessageRow<'a> {
    heading: Heading<'a>,
    forms: usize,
    message: &'a str,
    /// The curated reasons for a refusal.
    reasons: Vec<&'a str>,
    spellings: Vec<String>,
}

#[derive(Serialize)]
struct Erratum<'a> {
    headings: Vec<Heading<'a>>,
    find: Option<&'a str>,
    replace: &'a str,
    why: &'a str,
}

pub(super) fn page<'a>(
    all: &[Instruction<'a>],
    manual: &'a Manual,
    curated: &'a Curated,
) -> Page<'a> {
    let (mut floors, mut refused, mut uncompiled) = (Vec::new(), Vec::new(), Vec::new());
    let (mut on_current, mut on_all, mut table) = (Vec::new(), Vec::new(), Table::default());
    for instruction in all {
        let (heading, spell) = (
            Heading::of(instruction.section, manual),
            instruction.speller(),
        );
        let judged = instruction
            .forms
            .iter()
            .copied()
            .filter(|form| form.verdict.is_some())
            .collect_vec();
        let (mut equal_on_current, mut equal_on_all) = (0, 0);
        for (_, forms) in group(judged.clone(), |form| {
            (table.index(&*form.documented), table.index(&*form.floors))
        }) {
            let Form {
                documented,
                floors: measured,
                ..
            } = forms[0];
            let (targets, causes): (Vec<_>, Vec<_>) =
                compare(documented, measured, &manual.targets)
                    .into_iter()
                    .unzip();
            if targets
                .iter()
                .all(|target| target.number < FIRST_CURRENT_TARGET)
            {
                equal_on_current += forms.len();
            }
            let Some(&cause) = causes.iter().min() else {
                equal_on_all += forms.len();
                continue;
            };
            let row = FloorRow {
                heading: heading.clone(),
                forms: forms.len(),
                targets: describe::targets(targets, manual),
                manual: describe::floors(documented, manual),
                ptxas: describe::floors(measured, manual),
                spellings: spell(&forms),
            };
            floors.push((cause, forms.len(), row));
        }
        if !instruction.is_register() {
            on_current.push((equal_on_current, judged.len()));
            on_all.push((equal_on_all, judged.len()));
        }

        let rules = curated
            .of(&instruction.section.anchor, manual.version)
            .all(|block| &block.refused);
        let message_row = |(message, forms): (&'a str, Vec<&'a Form>)| {
            let explains = |when: &ptxgen_isa_model::expr::Expr, form: &Form| {
                form.is_refused()
                    && when
                        .holds(&Candidate::of(form), &curated.vocabulary)
                        .unwrap_or(false)
            };
            let reasons = rules
                .iter()
                .copied()
                .filter(|rule| forms.iter().any(|form| explains(&rule.when, form)));
            let reasons = reasons.map(|rule| rule.why.as_str()).unique().collect();
            let (heading, spellings) = (heading.clone(), spell(&forms));
            (
                without_names(message),
                forms.len(),
                MessageRow {
                    heading,
                    forms: forms.len(),
                    message,
                    reasons,
                    spellings,
                },
            )
        };
        let message = |form: &&'a Form| {
            form.verdict
                .as_ref()
                .and_then(|verdict| verdict.message.as_deref())
                .unwrap_or_default()
        };
        let failed = judged.into_iter().filter(|form| !message(form).is_empty());
        refused.extend(
            group(instruction.refused.iter().copied(), message)
                .into_iter()
                .map(message_row),
        );
        uncompiled.extend(group(failed, message).into_iter().map(message_row));
    }
    let commonest_first = |rows| {
        by_cause(rows)
            .into_iter()
            .sorted_by_key(|kind| Reverse(kind.forms))
            .collect()
    };
    Page {
        first_current_target: format!("sm_{FIRST_CURRENT_TARGET}"),
        on_current_targets: Share::of(&on_current),
        on_all_targets: Share::of(&on_all),
        unjudged: all
            .iter()
            .flat_map(|instruction| &instruction.forms)
            .filter(|form| form.verdict.is_none())
            .count(),
        floors: by_cause(floors),
        refused_count: refused.iter().map(|(_, forms, _)| forms).sum(),
        uncompiled_count: uncompiled.iter().map(|(_, forms, _)| forms).sum(),
        refused: commonest_first(refused),
        uncompiled: commonest_first(uncompiled),
        traps: all
            .iter()
            .flat_map(|instruction| traps(instruction, manual))
            .collect(),
        errata: errata(all, manual, curated),
    }
}

/// Takes each row after its cause and its number of forms.
fn by_cause<C: Ord + Clone, R>(rows: Vec<(C, usize, R)>) -> Vec<CauseGroup<C, R>> {
    let mut kinds = BTreeMap::new();
    for (cause, forms, row) in rows {
        let kind = kinds.entry(cause.clone()).or_insert(CauseGroup {
            cause,
            forms: 0,
            rows: Vec::new(),
        });
        kind.forms += forms;
        kind.rows.push(row);
    }
    kinds.into_values().collect()
}

/// A message of ptxas with its quoted names left out, so that it stands for its whole kind.
fn without_names(message: &str) -> String {
    let parts = message.split('\'').collect_vec();
    let quoted = |index: usize| index % 2 == 1 && index + 1 < parts.len();
    parts
        .iter()
        .enumerate()
        .map(|(index, &part)| if quoted(index) { "…" } else { part })
        .join("'")
}

fn errata<'a>(
    all: &[Instruction<'a>],
    manual: &'a Manual,
    curated: &'a Curated,
) -> Vec<Erratum<'a>> {
    let mut corrections = Vec::new();
    for instruction in all {
        let curation = curated.of(&instruction.section.anchor, manual.version);
        for entry in curation.all(|block| &block.errata) {
            let correction = (entry.find.as_deref(), &*entry.replace, &*entry.why);
            corrections.push((instruction.section, correction));
        }
    }

    let mut errata = Vec::new();
    for ((find, replace, why), places) in group(corrections, |&(_, correction)| correction) {
        let headings = places
            .into_iter()
            .map(|(section, _)| Heading::of(section, manual))
            .collect();
        errata.push(Erratum {
            headings,
            find,
            replace,
            why,
        });
    }
    errata
}

fn traps<'a>(instruction: &Instruction<'a>, manual: &Manual) -> Vec<TrapRow<'a>> {
    let trapping = instruction
        .forms
        .iter()
        .copied()
        .filter(|form| !form.trapping_targets().is_empty());
    let row = |(targets, forms): (Vec<_>, Vec<&'a Form>)| TrapRow {
        heading: Heading::of(instruction.section, manual),
        forms: forms.len(),
        targets: describe::targets(targets, manual),
        spellings: instruction.speller()(&forms),
    };
    group(trapping, |form| form.trapping_targets())
        .into_iter()
        .map(row)
        .collect()
}
