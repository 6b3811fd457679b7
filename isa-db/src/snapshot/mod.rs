//! An ISA as text: the manual's facts, and what was measured, by groups of forms.
//!
//! The forms themselves are not listed. They are expanded again from the rules, and each takes the
//! results recorded for its spelling and shape, so a change to a curated rule cannot misplace one.

mod lowerings;
mod manual;
mod proofs;
mod verdicts;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use ptxgen_isa_model::{factor, unfactor};

use ptxgen_isa_model::{Form, Isa, Lowerings, Manual, Proof, Signature, Verdict};
use ptxgen_isa_rules::Curated;
use ptxgen_isa_rules::expand::expand;

const MANUAL: &str = "manual.jsonl";
const FLOORS: &str = "floors.tsv";
const VERDICTS: &str = "verdicts.tsv";
const LOWERINGS: &str = "lowerings.tsv";
const RUNS: &str = "runs.tsv";

#[derive(Debug, thiserror::Error)]
#[error(
    "the snapshot's {file} is damaged at line {line}: {why}; write it again with `ptxgen snapshot`"
)]
pub struct SnapshotError {
    file: &'static str,
    line: usize,
    why: String,
}

/// A snapshot's files, each as its name and its text.
#[derive(Debug, Clone)]
pub struct Snapshot<'a>(Vec<(&'a str, &'a str)>);

/// The whole ISA that the files of a snapshot hold.
pub fn load<'a>(
    files: impl IntoIterator<Item = (&'a str, &'a str)>,
    curated: &Curated,
) -> Result<Isa, SnapshotError> {
    let snapshot = Snapshot::new(files);
    let (isa, results) = rayon::join(
        || snapshot.manual().map(|manual| expand(manual, curated).0),
        || snapshot.results(),
    );
    let results = results?;
    let mut isa = results.lend_to(isa?);
    crate::drop_in_background(results);
    for section in &mut isa.manual.sections {
        section.summary = curated.summary(&section.anchor).map(str::to_owned);
    }
    Ok(isa)
}

/// The name and the text of each file.
pub fn write(isa: &Isa) -> Vec<(&'static str, String)> {
    let (floors, verdicts) = verdicts::write(isa);
    vec![
        (MANUAL, manual::write(&isa.manual)),
        (FLOORS, floors),
        (VERDICTS, verdicts),
        (LOWERINGS, lowerings::write(isa)),
        (RUNS, proofs::write(isa)),
    ]
}

impl<'a> Snapshot<'a> {
    pub fn new(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        Self(files.into_iter().collect())
    }

    /// Without the summaries, which are curated.
    pub fn manual(&self) -> Result<Manual, SnapshotError> {
        manual::read(self)
    }

    pub fn results(&self) -> Result<Results, SnapshotError> {
        Ok(Results {
            verdicts: verdicts::read(self)?,
            lowerings: lowerings::read(self)?,
            proofs: proofs::read(self)?,
        })
    }

    /// Calls `read` on each line of a file that is no comment.
    fn each_line(
        &self,
        file: &'static str,
        mut read: impl FnMut(&'a str) -> LineResult,
    ) -> Result<(), SnapshotError> {
        let fail = |line: usize, why: String| SnapshotError { file, line, why };
        let (_, text) = self
            .0
            .iter()
            .find(|(name, _)| *name == file)
            .ok_or_else(|| fail(0, "it is missing".to_owned()))?;
        let mut lines = (1..)
            .zip(text.lines())
            .filter(|(_, line)| !line.starts_with('#'));
        lines.try_for_each(|(number, line)| read(line).map_err(|why| fail(number, why.to_string())))
    }
}

type LineResult<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn fields<const N: usize>(line: &str) -> LineResult<[&str; N]> {
    line.split('\t')
        .collect::<Vec<_>>()
        .try_into()
        .map_err(|_| format!("it does not have {N} fields").into())
}

/// Text that keeps to its field and its line.
fn one_field(text: &str) -> String {
    text.replace(['\t', '\n', '\r'], " ")
}

/// Something for each shape and spelling.
type ByForm<T> = FxHashMap<String, FxHashMap<String, T>>;

/// What was measured of a snapshot's candidates.
#[derive(Debug)]
pub struct Results {
    verdicts: ByForm<Arc<Verdict>>,
    lowerings: ByForm<Lowerings>,
    proofs: ByForm<Arc<Proof>>,
}

impl Results {
    /// Adds the results that `isa` has, unless a ptxas that knows more versions gave the one held.
    pub fn absorb(&mut self, isa: &Isa) {
        let mut shapes = Shapes::default();
        for form in isa.candidates() {
            let shape = shapes.of(form);
            if let Some(verdict) = &form.verdict {
                let held = self
                    .verdicts
                    .entry(shape.to_owned())
                    .or_default()
                    .entry(form.spelling.to_string());
                let held = held.or_insert_with(|| verdict.clone());
                if verdict.assembler.max_version >= held.assembler.max_version {
                    *held = verdict.clone();
                }
            }
            if let Some(lowerings) = &form.lowering {
                let held = self
                    .lowerings
                    .entry(shape.to_owned())
                    .or_default()
                    .entry(form.spelling.to_string());
                held.or_default().extend(Lowerings::clone(lowerings));
            }
            if let Some(proof) = &form.proof {
                let held = self
                    .proofs
                    .entry(shape.to_owned())
                    .or_default()
                    .entry(form.spelling.to_string());
                let held = held.or_insert_with(|| proof.clone());
                if proof.run.date >= held.run.date {
                    *held = proof.clone();
                }
            }
        }
    }

    /// Gives the same candidates of `isa` these results, within its versions and targets.
    pub fn lend_to(&self, isa: Isa) -> Isa {
        let mut shapes = Shapes::default();
        let mut isa = isa.judged(|form| {
            self.verdicts
                .get(shapes.of(form))?
                .get(form.spelling.as_str())
                .cloned()
        });
        isa.change_forms(|forms| self.lend_proofs_and_lowerings(forms));
        isa
    }

    fn lend_proofs_and_lowerings(&self, forms: &mut [Form]) {
        let mut shapes = Shapes::default();
        let mut shared: FxHashMap<Lowerings, Arc<Lowerings>> = FxHashMap::default();
        for form in forms {
            form.proof = self
                .proofs
                .get(shapes.of(form))
                .and_then(|forms| forms.get(form.spelling.as_str()))
                .cloned();
            let Some(all) = self
                .lowerings
                .get(shapes.of(form))
                .and_then(|forms| forms.get(form.spelling.as_str()))
            else {
                continue;
            };
            let mut usable = all.clone();
            usable.retain(|&target, _| form.floors.get(target).is_some());
            form.lowering = (!usable.is_empty()).then(|| {
                shared
                    .entry(usable)
                    .or_insert_with_key(|usable| Arc::new(usable.clone()))
                    .clone()
            });
        }
    }
}

/// Each signature's shape, computed once. An entry holds its signature so that its address is not reused.
#[derive(Default)]
struct Shapes(FxHashMap<*const Signature, (Arc<Signature>, String)>);

impl Shapes {
    fn of(&mut self, form: &Form) -> &str {
        let entry = self.0.entry(Arc::as_ptr(&form.signature));
        &entry
            .or_insert_with(|| (form.signature.clone(), form.signature.shape()))
            .1
    }
}

/// A line for each product of spellings that share a section, a shape and the rest of a line.
fn grouped_lines<'a>(rows: impl Iterator<Item = (&'a Form, String)>) -> String {
    let mut shapes = Shapes::default();
    let mut groups: FxHashMap<(usize, String), Vec<&str>> = FxHashMap::default();
    for (form, rest) in rows {
        groups
            .entry((form.rule.section, format!("{}\t{rest}", shapes.of(form))))
            .or_default()
            .push(form.spelling.as_str());
    }
    let mut lines: Vec<(usize, String)> = Vec::new();
    for ((section, rest), spellings) in groups {
        lines.extend(
            factor(spellings)
                .into_iter()
                .map(|product| (section, format!("{product}\t{rest}\n"))),
        );
    }
    lines.sort_unstable();
    lines.into_iter().map(|(_, line)| line).collect()
}
