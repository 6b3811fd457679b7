//! The export's tables, in which each distinct signature, contract and set of floors stands once.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;
use ptxgen_isa_model::descriptor::{DESCRIPTORS, Described};
use ptxgen_isa_model::timing::Timings;
use ptxgen_isa_model::{
    Contract, Disposition, Evidence, Floors, Form, Isa, Lowerings, Manual, Operand, PerGroup,
    Release, Rename, SectionKind, Signature, Slot, Source, Target, Toolkit, Version,
};
use ptxgen_meaning::ordering::StatedOrdering;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::bindings::{self, BindingEntry};
use super::layouts::{LayoutEntry, LayoutSet};
use super::meanings::{self, Examples, GroupMeanings, MeaningTables};
use super::orderings::Orderings;
use super::slots::SlotValues;
use crate::instruction::{Instruction, Table, group};
use crate::rust;

pub const SCHEMA: u32 = 1;

#[derive(Serialize)]
pub(crate) struct Export<'a> {
    schema: u32,
    pub isa: Version,
    pub source: &'a Source,
    pub releases: &'a [Release],
    pub toolkits: Vec<ToolkitEntry<'a>>,
    pub targets: Vec<TargetEntry<'a>>,
    pub instructions: Vec<Entry<'a>>,
    pub registers: Vec<Entry<'a>>,
    pub signatures: Vec<SignatureEntry<'a>>,
    pub bindings: Vec<BindingEntry>,
    pub contracts: Vec<&'a Contract>,
    floors: Vec<FloorsEntry>,
    pub lowerings: Vec<&'a Lowerings>,
    pub timings: Vec<&'a Timings>,
    pub layout_sets: Vec<LayoutSet<'a>>,
    pub layouts: Vec<LayoutEntry<'a>>,
    descriptors: Vec<Described<'static>>,
    orderings: Vec<StatedOrdering>,
    #[serde(flatten)]
    meanings: Option<MeaningTables<'a>>,
    /// `floors`, as the model has them.
    #[serde(skip)]
    pub model_floors: Vec<&'a Floors>,
}

/// The first toolkit that takes a version.
#[derive(Serialize)]
pub(crate) struct ToolkitEntry<'a> {
    version: Version,
    #[serde(flatten)]
    toolkit: Toolkit<'a>,
}

#[derive(Serialize)]
pub(crate) struct TargetEntry<'a> {
    name: Target,
    family: &'a str,
    since: Version,
    renamed: Option<Rename>,
    inherits: Vec<Target>,
}

/// An instruction or a special register.
#[derive(Serialize)]
pub(crate) struct Entry<'a> {
    pub anchor: &'a str,
    pub number: &'a str,
    pub category: &'a str,
    pub names: &'a [String],
    opcodes: Vec<&'a str>,
    pub deprecated: bool,
    pub summary: Option<&'a str>,
    pub link: String,
    pub rules: Vec<RuleEntry<'a>>,
    pub groups: Vec<Group<'a>>,
}

#[derive(Serialize)]
pub(crate) struct RuleEntry<'a> {
    pub syntax: String,
    pub grid: Vec<SlotEntry<'a>>,
}

#[derive(Serialize)]
pub(crate) struct SlotEntry<'a> {
    pub name: &'a str,
    pub values: &'a [String],
}

/// Forms that differ in their spelling alone.
#[derive(Serialize)]
pub(crate) struct Group<'a> {
    #[serde(flatten)]
    pub shared: Shared<'a>,
    spellings: Vec<&'a str>,
    /// The named function of each spelling. Empty unless the forms are strict.
    functions: Vec<String>,
    /// An identifier for each spelling, which no other form of the export has.
    names: Vec<String>,
    slots: Vec<SlotValues<'a>>,
    /// A place in the export's `orderings` for each spelling. Empty if none has rules.
    orderings: Vec<Option<usize>>,
    #[serde(flatten)]
    meanings: Option<GroupMeanings>,
    #[serde(skip)]
    pub forms: Vec<&'a Form>,
}

/// The numbers are places in the entry's `rules` and in the export's tables.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Shared<'a> {
    opcode: &'a str,
    rule: usize,
    signature: usize,
    pub binding: Option<usize>,
    contract: usize,
    floors: usize,
    documented: usize,
    lowering: Option<usize>,
    timing: Option<usize>,
    layout_set: Option<usize>,
    disposition: Disposition,
    reason: Option<&'a str>,
    evidence: Evidence,
}

#[derive(Serialize)]
pub(crate) struct SignatureEntry<'a> {
    pub names: String,
    /// The operands, with `%0`, `%1` and so on for the registers, constants and names in turn.
    numbered: String,
    pub operands: &'a [Operand],
}

#[derive(Serialize)]
struct FloorsEntry {
    text: String,
    targets: Vec<FloorEntry>,
}

#[derive(Serialize)]
struct FloorEntry {
    target: Target,
    min: Version,
    max: Option<Version>,
}

impl<'a> Export<'a> {
    /// Without `examples`, the export has no meanings, which the built-in templates do not use.
    pub fn new(isa: &'a Isa, examples: Option<Examples<'_>>) -> Self {
        let mut export = Self::without_slots(isa);
        let mut taken = FxHashSet::default();
        let entries = export.instructions.iter_mut().chain(&mut export.registers);
        let mut groups = entries.flat_map(|it| &mut it.groups).collect_vec();
        let mut orderings = Orderings::default();
        for group in &mut groups {
            group.orderings = orderings.indices(&group.forms);
            for &form in &group.forms {
                group
                    .slots
                    .push(SlotValues::of(form, isa.manual.rule(form.rule)));
                let mut name = rust::function_name(form);
                // Only a form that has no function, or one of a newer manual, can have another's name.
                while !taken.insert((name.clone(), form.spelling.is_special_register())) {
                    name.push('_');
                }
                group.names.push(name);
            }
        }
        export.orderings = orderings.stated();
        if let Some(examples) = examples {
            let groups = groups.into_iter().map(|group| {
                (
                    &group.forms[..],
                    group.meanings.insert(GroupMeanings::default()),
                )
            });
            export.meanings = Some(meanings::fill(groups.collect(), &isa.manual, examples));
        }
        export
    }

    /// The export without the names, the slots and the ordering of each spelling, which take most of the time.
    pub fn without_slots(isa: &'a Isa) -> Self {
        let (mut bindings, mut binding_of) = (IndexSet::new(), PerGroup::default());
        let manual = &isa.manual;
        let (mut signatures, mut contracts) = (Table::default(), Table::default());
        let (mut floors, mut lowerings) = (Table::default(), Table::default());
        let (mut timings, mut layout_sets) = (Table::default(), Table::default());
        let mut shared = |form: &&'a Form| Shared {
            opcode: form.spelling.opcode(),
            rule: form.rule.rule,
            binding: *binding_of.get(form, || {
                bindings::Key::of(form).map(|key| bindings.insert_full(key).0)
            }),
            signature: signatures.index(&*form.signature),
            contract: contracts.index(&*form.contract),
            floors: floors.index(&*form.floors),
            documented: floors.index(&*form.documented),
            lowering: form
                .lowering
                .as_deref()
                .map(|by_target| lowerings.index(by_target)),
            timing: form.timing.as_deref().map(|by_chip| timings.index(by_chip)),
            layout_set: form.fragments.as_deref().map(|set| layout_sets.index(set)),
            disposition: form.disposition,
            reason: form.reason.as_deref(),
            evidence: form.evidence(),
        };
        let mut entries: BTreeMap<SectionKind, Vec<Entry<'a>>> = BTreeMap::new();
        for Instruction { section, forms, .. } in Instruction::all(isa)
            .into_iter()
            .filter(|instruction| !instruction.forms.is_empty())
        {
            let slot = |slot: &'a Slot| SlotEntry {
                name: &slot.name,
                values: &slot.values,
            };
            let rules = section.rules.iter();
            entries.entry(section.kind).or_default().push(Entry {
                anchor: &section.anchor,
                number: &section.number,
                category: &section.category,
                names: &section.names,
                opcodes: forms
                    .iter()
                    .map(|form| form.spelling.opcode())
                    .unique()
                    .collect(),
                deprecated: section.deprecated,
                summary: section.summary.as_deref(),
                link: manual.link(section),
                rules: rules
                    .map(|rule| RuleEntry {
                        syntax: rule.to_string(),
                        grid: rule.grid.iter().map(slot).collect(),
                    })
                    .collect(),
                groups: group(forms, &mut shared)
                    .into_iter()
                    .map(|(shared, forms)| Group::new(shared, forms))
                    .collect(),
            });
        }
        let mut layouts = Table::default();
        let layout_sets = layout_sets
            .values
            .into_iter()
            .map(|set| LayoutSet::new(set, &mut layouts))
            .collect();
        Self {
            schema: SCHEMA,
            layout_sets,
            layouts: layouts.values.into_iter().map(LayoutEntry::new).collect(),
            descriptors: DESCRIPTORS.described(manual),
            isa: manual.version,
            source: &manual.source,
            releases: &manual.releases,
            toolkits: manual
                .versions()
                .filter_map(|version| {
                    Some(ToolkitEntry {
                        version,
                        toolkit: manual.first_toolkit(version)?,
                    })
                })
                .collect(),
            targets: targets(manual),
            instructions: entries
                .remove(&SectionKind::Instruction)
                .unwrap_or_default(),
            registers: entries
                .remove(&SectionKind::SpecialRegister)
                .unwrap_or_default(),
            signatures: signatures
                .values
                .into_iter()
                .map(SignatureEntry::new)
                .collect(),
            bindings: bindings.iter().map(BindingEntry::new).collect(),
            contracts: contracts.values,
            floors: floors
                .values
                .iter()
                .map(|floors| FloorsEntry::new(floors, manual))
                .collect(),
            lowerings: lowerings.values,
            timings: timings.values,
            orderings: Vec::new(),
            meanings: None,
            model_floors: floors.values,
        }
    }
}

fn targets(manual: &Manual) -> Vec<TargetEntry<'_>> {
    let entries = manual.targets.iter().map(|info| TargetEntry {
        name: info.target,
        family: &info.family,
        since: info.since,
        renamed: info.renamed,
        inherits: manual.targets.bases(info.target),
    });
    entries.collect()
}

impl<'a> Group<'a> {
    fn new(shared: Shared<'a>, forms: Vec<&'a Form>) -> Self {
        let functions = forms
            .iter()
            .map(|form| rust::function_path(form))
            .collect::<Option<_>>()
            .unwrap_or_default();
        Self {
            shared,
            spellings: forms.iter().map(|form| form.spelling.as_str()).collect(),
            functions,
            names: Vec::new(),
            slots: Vec::new(),
            orderings: Vec::new(),
            meanings: None,
            forms,
        }
    }
}

impl<'a> SignatureEntry<'a> {
    fn new(signature: &'a Signature) -> Self {
        let mut numbers = 0..;
        let numbered = signature.render(|_, _, _| format!("%{}", numbers.next().unwrap_or(0)));
        Self {
            names: signature.names(),
            numbered,
            operands: &signature.operands,
        }
    }
}

impl FloorsEntry {
    fn new(floors: &Floors, manual: &Manual) -> Self {
        let targets = floors.iter().map(|(target, floor)| FloorEntry {
            target,
            min: floor.min,
            max: floor.max,
        });
        Self {
            text: ptxgen_isa_model::describe::floors(floors, manual),
            targets: targets.collect(),
        }
    }
}
