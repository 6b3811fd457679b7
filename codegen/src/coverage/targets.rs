//! What each target adds to those that it inherits from.

use itertools::Itertools;
use ptxgen_isa_model::{Floors, Form, Manual, Rename, Target, TargetInfo, Version};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Heading, lowering};
use crate::instruction::{Instruction, Table, group};

#[derive(Serialize)]
pub(super) struct Page<'a> {
    rows: Vec<Row<'a>>,
    lowering: Vec<lowering::Matrix<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    target: Target,
    family: &'a str,
    since: Version,
    cuda: Option<Version>,
    renamed: Option<Rename>,
    /// The targets that it inherits from other than through one of these.
    parents: Vec<Target>,
    /// `forms`, `added` and `dropped` count the forms of instructions, and not the special registers.
    forms: usize,
    added: usize,
    dropped: usize,
    adds: Vec<Change<'a>>,
    drops: Vec<Change<'a>>,
}

/// The forms of one instruction that a target adds or drops.
#[derive(Serialize)]
struct Change<'a> {
    heading: Heading<'a>,
    forms: usize,
    /// Whether the change covers all the instruction's forms that the target has, or would have had.
    whole: bool,
    /// Qualifiers that none of the target's other forms of it have.
    qualifiers: Vec<&'a str>,
    /// The forms that have none of those.
    spellings: Vec<String>,
}

/// The forms of an instruction that have the same floors.
struct FloorGroup<'a> {
    floors: &'a Floors,
    forms: Vec<&'a Form>,
    qualifiers: FxHashSet<&'a str>,
}

pub(super) fn page<'a>(all: &[Instruction<'a>], manual: &'a Manual) -> Page<'a> {
    let mut rows = manual
        .targets
        .iter()
        .map(|info| empty_row(info, manual))
        .collect_vec();
    let bases = rows
        .iter()
        .map(|row| manual.targets.bases(row.target))
        .collect_vec();
    let mut table = Table::default();
    for instruction in all {
        let floor_group = |(_, forms): (_, Vec<&'a Form>)| FloorGroup {
            floors: &forms[0].floors,
            qualifiers: forms
                .iter()
                .flat_map(|form| form.spelling.qualifiers())
                .collect(),
            forms,
        };
        let groups = group(instruction.forms.iter().copied(), |form| {
            table.index(&*form.floors)
        });
        let (groups, spell) = (
            groups.into_iter().map(floor_group).collect_vec(),
            instruction.speller(),
        );
        let change = |changed: &[&FloorGroup<'a>], others: &[&FloorGroup<'a>]| {
            let (qualifiers, rest) = if others.is_empty() {
                Default::default()
            } else {
                distinguish(changed, others)
            };
            let heading = Heading::of(instruction.section, manual);
            Change {
                heading,
                forms: count(changed),
                whole: others.is_empty(),
                qualifiers,
                spellings: spell(&rest),
            }
        };
        for (row, bases) in rows.iter_mut().zip(&bases) {
            let target = row.target;
            let (inherited, added): (Vec<_>, Vec<_>) = (groups
                .iter()
                .filter(|group| group.floors.get(target).is_some()))
            .partition(|group| bases.iter().any(|&base| group.floors.get(base).is_some()));
            let current =
                |group: &FloorGroup<'_>, target| group.floors.allows(target, manual.version);
            let (kept, dropped): (Vec<_>, Vec<_>) = (groups
                .iter()
                .filter(|group| row.parents.iter().any(|&parent| current(group, parent))))
            .partition(|group| current(group, target));
            if !instruction.is_register() {
                row.forms += count(&inherited) + count(&added);
                row.added += count(&added);
                row.dropped += count(&dropped);
            }
            if !added.is_empty() {
                row.adds.push(change(&added, &inherited));
            }
            if !dropped.is_empty() {
                row.drops.push(change(&dropped, &kept));
            }
        }
    }
    Page {
        rows,
        lowering: lowering::matrices(all, manual),
    }
}

fn count(groups: &[&FloorGroup<'_>]) -> usize {
    groups.iter().map(|group| group.forms.len()).sum()
}

/// The qualifiers that only `changed` has, and those of its forms that have none of them.
fn distinguish<'a>(
    changed: &[&FloorGroup<'a>],
    others: &[&FloorGroup<'a>],
) -> (Vec<&'a str>, Vec<&'a Form>) {
    let all = changed.iter().flat_map(|group| &group.qualifiers).copied();
    let new = all.filter(|qualifier| {
        !others
            .iter()
            .any(|other| other.qualifiers.contains(qualifier))
    });
    let new = new.sorted().dedup().collect_vec();
    let forms = changed.iter().flat_map(|group| &group.forms).copied();
    let rest = forms
        .filter(|form| {
            !form
                .spelling
                .qualifiers()
                .any(|qualifier| new.binary_search(&qualifier).is_ok())
        })
        .collect();
    (new, rest)
}

fn empty_row<'a>(info: &'a TargetInfo, manual: &Manual) -> Row<'a> {
    Row {
        target: info.target,
        family: &info.family,
        since: info.since,
        cuda: manual.first_cuda(info.since),
        renamed: info.renamed,
        parents: manual.targets.parents(info.target),
        forms: 0,
        added: 0,
        dropped: 0,
        adds: Vec::new(),
        drops: Vec::new(),
    }
}
