//! The ISA for other people's generators: as JSON, and as the context of their templates.
//!
//! `docs/export.md` documents every field. Adding one keeps [`SCHEMA`]; any other change raises it.

mod layouts;

use std::collections::BTreeMap;

use itertools::Itertools;
use ptxgen_isa_model::descriptor::{DESCRIPTORS, Described, Kind};
use ptxgen_isa_model::timing::Timings;
use ptxgen_isa_model::{
    Contract, Disposition, Evidence, Floors, Form, Isa, Lowerings, Manual, Operand, Release,
    Rename, SectionKind, Signature, Slot, Source, Target, Version,
};
use serde::Serialize;

use layouts::{LayoutEntry, LayoutSet};

use crate::instruction::{Instruction, Table, group};
use crate::output::Files;
use crate::templates::{SUFFIX, Templates, escape};
use crate::{Error, rust};

pub const SCHEMA: u32 = 1;

/// The file `json/isa.json`.
pub fn json(isa: &Isa) -> Result<Files, Error> {
    let mut files = Files::new("json");
    let export = to_json(&Export::new(isa))?;
    // A line for each item of a list, so that the file can be searched and compared.
    let member = |(key, value): (&String, &serde_json::Value)| match value.as_array() {
        Some(items) => format!(
            "\"{key}\": [\n{}\n]",
            items.iter().map(escape::json).join(",\n")
        ),
        None => format!("\"{key}\": {}", escape::json(value)),
    };
    let members = export
        .as_object()
        .into_iter()
        .flatten()
        .map(member)
        .join(",\n");
    files.add("json/isa.json", format!("{{{members}}}\n"))?;
    Ok(files)
}

pub(crate) fn to_json(value: &impl Serialize) -> Result<serde_json::Value, Error> {
    serde_json::to_value(value).map_err(|error| Error::Generate(error.to_string()))
}

/// A user's folder, rendered: `NAME.tera` gives `NAME`, and any other file is copied.
///
/// Files and folders whose names start with `_` are there to be included, and give nothing.
pub fn custom(isa: &Isa, folder: &[(String, String)]) -> Result<Files, Error> {
    let templates = Templates::new(
        folder
            .iter()
            .map(|(path, text)| (path.as_str(), text.as_str())),
    )?;
    let export = Export::new(isa);
    let render = templates.renderer(&export)?;
    let mut files = Files::new("custom");
    for (path, text) in folder
        .iter()
        .filter(|(path, _)| !path.split('/').any(|part| part.starts_with('_')))
    {
        match path.strip_suffix(SUFFIX) {
            Some(name) => files.add_verbatim(name, render(path)?)?,
            None => files.add_verbatim(path, text)?,
        }
    }
    Ok(files)
}

#[derive(Serialize)]
pub(crate) struct Export<'a> {
    schema: u32,
    pub isa: Version,
    pub source: &'a Source,
    pub releases: &'a [Release],
    pub targets: Vec<TargetEntry<'a>>,
    pub instructions: Vec<Entry<'a>>,
    pub registers: Vec<Entry<'a>>,
    pub signatures: Vec<SignatureEntry<'a>>,
    pub contracts: Vec<&'a Contract>,
    floors: Vec<FloorsEntry>,
    pub lowerings: Vec<&'a Lowerings>,
    pub timings: Vec<&'a Timings>,
    pub layout_sets: Vec<LayoutSet<'a>>,
    pub layouts: Vec<LayoutEntry<'a>>,
    descriptors: Vec<Described<'static>>,
    /// `floors`, as the model has them.
    #[serde(skip)]
    pub model_floors: Vec<&'a Floors>,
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
    #[serde(skip)]
    pub forms: Vec<&'a Form>,
}

/// The numbers are places in the entry's `rules` and in the export's tables.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Shared<'a> {
    rule: usize,
    signature: usize,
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
    /// With `%0`, `%1` and so on for the registers, constants and names in turn.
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
    pub fn new(isa: &'a Isa) -> Self {
        let manual = &isa.manual;
        let (mut signatures, mut contracts) = (Table::default(), Table::default());
        let (mut floors, mut lowerings) = (Table::default(), Table::default());
        let (mut timings, mut layout_sets) = (Table::default(), Table::default());
        let mut shared = |form: &&'a Form| Shared {
            rule: form.rule.rule,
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
            descriptors: DESCRIPTORS.kinds.iter().map(Kind::described).collect(),
            isa: manual.version,
            source: &manual.source,
            releases: &manual.releases,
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
            contracts: contracts.values,
            floors: floors
                .values
                .iter()
                .map(|floors| FloorsEntry::new(floors, manual))
                .collect(),
            lowerings: lowerings.values,
            timings: timings.values,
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
