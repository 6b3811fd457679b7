//! A project's sightings, by section of the manual.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use ptxgen_isa_model::lookup::Index;
use ptxgen_isa_model::{Form, Isa, SectionKind, Target, Vocabulary};
use serde::Serialize;

use super::Sighting;

#[derive(Debug, Serialize)]
pub struct Coverage<'a> {
    /// Those that have forms: on the target, if one is asked for.
    pub sections: Vec<SectionCoverage<'a>>,
    pub unresolved: Vec<Unresolved<'a>>,
    /// The spellings that the project uses and the target lacks.
    pub unavailable: BTreeSet<&'a str>,
}

#[derive(Debug, Serialize)]
pub struct SectionCoverage<'a> {
    pub kind: SectionKind,
    pub anchor: &'a str,
    pub number: &'a str,
    pub category: &'a str,
    pub name: String,
    pub link: String,
    /// The spellings that the project uses, in the manual's order of qualifiers.
    pub used: BTreeSet<&'a str>,
    /// The number of spellings that there are.
    pub spellings: usize,
}

/// Something that looks like PTX and is no form, with the first place where it stands.
#[derive(Debug, Serialize)]
pub struct Unresolved<'a> {
    pub spelling: &'a str,
    pub file: &'a str,
    pub line: usize,
    pub count: usize,
}

/// Takes each file's name and sightings.
pub fn coverage<'a>(
    files: &'a [(String, Vec<Sighting>)],
    isa: &'a Isa,
    target: Option<Target>,
    vocabulary: &'a Vocabulary,
) -> Coverage<'a> {
    let index = Index::new(isa, vocabulary);
    let is_there = |form: &&Form| target.is_none_or(|target| form.floors.get(target).is_some());
    let opcodes: BTreeSet<&str> = isa
        .forms
        .iter()
        .map(|form| form.spelling.opcode())
        .dedup()
        .collect();
    let places = files.iter().flat_map(|(file, sightings)| {
        sightings
            .iter()
            .map(move |sighting| (file.as_str(), sighting))
    });

    let mut used: BTreeMap<usize, BTreeSet<&str>> = BTreeMap::new();
    let (mut unresolved, mut unavailable) = (Vec::new(), BTreeSet::new());
    for (spelling, mut places) in
        places.into_group_map_by(|(_, sighting)| sighting.spelling.as_str())
    {
        let forms = index
            .find(spelling)
            .into_iter()
            .filter(|form| !form.is_refused())
            .collect_vec();
        // Any string can say "exit", or name a file "add.txt".
        if forms.is_empty() || !spelling.contains('.') {
            let has_type = spelling.split('.').any(|part| vocabulary.is_type(part));
            let looks_like_ptx =
                has_type && opcodes.contains(spelling.split('.').next().unwrap_or_default());
            places.retain(|(_, sighting)| sighting.is_assembly || looks_like_ptx);
        }
        let Some(&(file, first)) = places.first() else {
            continue;
        };
        if forms.is_empty() && spelling.contains('.') && !spelling.starts_with('%') {
            unresolved.push(Unresolved {
                spelling,
                file,
                line: first.line,
                count: places.len(),
            });
        }
        if let Some(form) = forms.first()
            && !forms.iter().any(is_there)
        {
            unavailable.insert(form.spelling.as_str());
        }
        for form in forms.into_iter().filter(is_there) {
            used.entry(form.rule.section)
                .or_default()
                .insert(form.spelling.as_str());
        }
    }
    unresolved.sort_by_key(|unknown| unknown.spelling);

    let by_section = isa
        .forms
        .iter()
        .chain(&isa.registers)
        .filter(is_there)
        .into_group_map_by(|form| form.rule.section);
    let section = |(place, forms): (usize, Vec<&Form>)| {
        let section = &isa.manual.sections[place];
        SectionCoverage {
            kind: section.kind,
            anchor: &section.anchor,
            number: &section.number,
            category: &section.category,
            name: section.names.join(", "),
            link: isa.manual.link(section),
            used: used.remove(&place).unwrap_or_default(),
            spellings: forms.iter().map(|form| &form.spelling).unique().count(),
        }
    };
    Coverage {
        sections: by_section
            .into_iter()
            .sorted_by_key(|&(place, _)| place)
            .map(section)
            .collect(),
        unresolved,
        unavailable,
    }
}
