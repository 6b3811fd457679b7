//! The explorer: the plain files of `templates/site/`, and the ISA as one script, which `file://`
//! can load.

use indexmap::IndexSet;
use itertools::Itertools;
use ptxgen_isa_model::gpus::{GPUS, Gpu};
use ptxgen_isa_model::timing::Timings;
use ptxgen_isa_model::{
    Floors, Form, Isa, Lowerings, Manual, Target, Vocabulary, describe, factor,
};
use ptxgen_lookup::wording::WORDING;
use ptxgen_syntax::SpellingRef;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::export::{Entry, Export, Group, SignatureEntry};
use crate::instruction::group;
use crate::output::Files;
use crate::rust::CallPattern;
use crate::templates::{Templates, escape};
use crate::{Error, cuda, rust};

/// A group is written as the place of each of these in the pool.
const GROUP_FIELDS: [&str; 15] = [
    "rule",
    "signature",
    "contract",
    "floors",
    "documented",
    "lowering",
    "timing",
    "layout_set",
    "disposition",
    "reason",
    "evidence",
    "call",
    "binding",
    "suffix",
    "products",
];

/// Values that recur, each written once. `model.js` puts them back.
#[derive(Default)]
struct Pool(IndexSet<Value>);

impl Pool {
    fn place(&mut self, value: Value) -> usize {
        self.0.insert_full(value).0
    }
}

/// The files under `site/`.
pub fn generate(isa: &Isa, vocabulary: &Vocabulary, templates: &Templates) -> Result<Files, Error> {
    let (export, manual) = (Export::without_slots(isa), &isa.manual);
    let entries = export
        .instructions
        .par_iter()
        .chain(&export.registers)
        .map(|export_entry| entry(export_entry, vocabulary));
    let contracts = export
        .contracts
        .iter()
        .map(|contract| json!({ "text": describe::contract(contract), "safety": contract.safety }));
    let (mut entries, mut pool): (Vec<Value>, _) = (entries.collect(), Pool::default());
    for group in entries
        .iter_mut()
        .filter_map(|entry| entry["groups"].as_array_mut())
        .flatten()
    {
        *group = GROUP_FIELDS
            .map(|field| pool.place(group[field].take()))
            .into();
    }
    let lowerings = export
        .lowerings
        .iter()
        .map(|by_target| lowerings(by_target, &mut pool))
        .collect_vec();
    let data = json!({
        "isa": export.isa,
        "source": export.source,
        "toolkits": export.toolkits,
        "gpus": gpus(manual),
        "everyday": WORDING.everyday,
        "targets": export.targets,
        "entries": entries,
        "groupFields": GROUP_FIELDS,
        "signatures": export.signatures.iter().map(signature).collect_vec(),
        "contracts": contracts.collect_vec(),
        "floors": export.model_floors.iter().map(|by_target| floors(by_target, manual)).collect_vec(),
        "lowerings": lowerings,
        "timings": export.timings.iter().map(|by_chip| timings(by_chip)).collect_vec(),
        "cudaCalls": cuda::call_patterns(&export, templates)?,
        "layoutSets": export.layout_sets,
        "layouts": export.layouts,
        "pool": Vec::from_iter(pool.0),
    });
    let mut files = Files::new("site");
    files.add(
        "site/data.js",
        format!("const DATA = {};\n", escape::json(&data)),
    )?;
    for (path, text) in templates.files_in("site") {
        files.add(format!("site/{path}"), text)?;
    }
    Ok(files)
}

/// Each distinct lowering after its targets.
fn lowerings(lowerings: &Lowerings, pool: &mut Pool) -> Vec<[usize; 2]> {
    let alike = group(lowerings, |&(_, lowering)| lowering).into_iter();
    alike
        .map(|(lowering, cells)| {
            [
                cells.iter().map(|(target, _)| json!(target)).collect(),
                json!(lowering),
            ]
            .map(|value| pool.place(value))
        })
        .collect()
}

/// A row for each chip: its name, the figures in words, and the device.
fn timings(timings: &Timings) -> Value {
    timings
        .iter()
        .map(|(chip, timing)| json!([chip, timing.to_string(), timing.run.device]))
        .collect()
}

fn signature(signature: &SignatureEntry<'_>) -> Value {
    let operands = signature.operands.iter().map(|operand| {
        json!([
            operand.name,
            format!("{}: {}", operand.direction, describe::operand(operand))
        ])
    });
    json!({ "names": signature.names, "operands": operands.collect_vec() })
}

fn floors(floors: &Floors, manual: &Manual) -> Value {
    json!({
        "text": describe::floors(floors, manual),
        "cuda": describe::cuda(floors, manual),
        "on": floors,
    })
}

fn entry(entry: &Entry<'_>, vocabulary: &Vocabulary) -> Value {
    json!({
        "anchor": entry.anchor,
        "number": entry.number,
        "category": entry.category,
        "names": entry.names,
        "deprecated": entry.deprecated,
        "summary": entry.summary,
        "link": entry.link,
        "syntax": entry.rules.iter().map(|rule| &rule.syntax).unique().collect_vec(),
        "qualifiers": qualifiers(entry, vocabulary),
        "places": WORDING.places_of(opcode(entry)),
        "groups": entry.groups.iter().flat_map(groups).collect_vec(),
    })
}

fn opcode<'a>(entry: &Entry<'a>) -> &'a str {
    let name = entry.names.first().map_or("", String::as_str);
    SpellingRef::new(name).opcode()
}

/// Each qualifier in the grids' order, with the row of the picker that it is in, and whether its order among that
/// row's matters, as that of the types of a `cvt` does. One that no curated rule knows is a row of its own.
fn qualifiers(entry: &Entry<'_>, vocabulary: &Vocabulary) -> Vec<(String, String, bool)> {
    let slots = entry.rules.iter().flat_map(|rule| &rule.grid);
    let values = slots.flat_map(|slot| slot.values);
    let place = |name: &str| {
        let qualifier = format!(".{name}");
        let row = WORDING
            .row_of(opcode(entry), name, vocabulary)
            .unwrap_or(&qualifier)
            .to_owned();
        (qualifier, row, vocabulary.order_class(name).is_some())
    };
    values
        .flat_map(|value| SpellingRef::new(value).qualifier_names())
        .unique()
        .map(place)
        .collect()
}

/// Each GPU's name, with its most capable target.
fn gpus(manual: &Manual) -> Vec<(&'static str, Target)> {
    let with_target = |gpu: Gpu<'static>| Some((gpu.name, manual.targets.most_capable(gpu.chip)?));
    GPUS.iter().filter_map(with_target).collect()
}

/// A group's spellings as products, split further wherever its Rust calls follow no one pattern.
fn groups(whole: &Group<'_>) -> Vec<Value> {
    let part = |((call, suffix), forms): ((Option<CallPattern>, String), Vec<&Form>)| {
        let mut part = json!(whole.shared);
        part["call"] = json!(call);
        part["suffix"] = json!(suffix);
        part["products"] = json!(factor(forms.iter().map(|form| form.spelling.as_str())));
        part
    };
    group(whole.forms.iter().copied(), |form| {
        (CallPattern::of(form), name_suffix(form))
    })
    .into_iter()
    .map(part)
    .collect()
}

/// What a function's name has after the spelling in snake case.
fn name_suffix(form: &Form) -> String {
    let (name, stem) = (
        rust::function_name(form),
        escape::identifier(form.spelling.as_str()).to_ascii_lowercase(),
    );
    name.strip_prefix(&stem).unwrap_or_default().to_owned()
}
