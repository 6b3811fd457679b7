//! A project's sightings, by section of the manual.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use ptxgen_isa_model::{Form, SectionKind, Target};
use serde::Serialize;

use super::sightings::{Occurrence, Resolver, occurrences};
use crate::check::Checker;
use crate::reader::Position;
use crate::source::{Build, File};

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

/// A spelling as the project writes it, and where.
#[derive(Debug, Serialize)]
pub struct Usage<'a> {
    pub spelling: String,
    /// The same in the manual's order of qualifiers; `None` if it is no form.
    pub form: Option<&'a str>,
    /// Whether the target has it at each of these places, with the operands there.
    pub available: bool,
    pub places: Vec<Place<'a>>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Place<'a> {
    pub file: &'a str,
    pub line: usize,
    pub column: usize,
}

/// Each spelling that some files use, and whether `build`'s target has it.
///
/// `names` are those of the files. `functions` gives the form of a function of the Rust crate.
pub fn usages<'a>(
    files: &[File],
    names: &'a [String],
    build: &Build,
    checker: &Checker<'a>,
    functions: &dyn Fn(&str) -> Option<&'a Form>,
) -> Vec<Usage<'a>> {
    let resolver = Resolver { checker, functions };
    let found = occurrences(files, build, resolver);
    gather(
        names.iter().map(String::as_str).zip(found),
        build.target,
        checker,
    )
}

fn gather<'a>(
    files: impl Iterator<Item = (&'a str, Vec<Occurrence>)>,
    target: Option<Target>,
    checker: &Checker<'a>,
) -> Vec<Usage<'a>> {
    let mut by_spelling = BTreeMap::<String, Vec<(&str, Occurrence)>>::new();
    for (file, occurrences) in files {
        for occurrence in occurrences {
            by_spelling
                .entry(occurrence.spelling.clone())
                .or_default()
                .push((file, occurrence));
        }
    }
    let mut usages = Vec::new();
    for (spelling, mut occurrences) in by_spelling {
        let forms = checker.forms_or_register(&spelling);
        // Any string can say "exit", or name a file "add.txt".
        if (forms.is_empty() && !checker.is_meant_as_spelling(&spelling)) || !spelling.contains('.')
        {
            let is_register = spelling.starts_with('%');
            occurrences.retain(|(_, it)| {
                if is_register {
                    !forms.is_empty()
                } else {
                    it.is_assembly
                }
            });
        }
        let has_any_form = forms
            .iter()
            .any(|form| target.is_none_or(|it| form.floors.get(it).is_some()));
        let is_there =
            |occurrence: &Occurrence| has_any_form && occurrence.is_available != Some(false);
        for available in [true, false] {
            let place = |(file, occurrence): &(&'a str, Occurrence)| {
                let Position { line, column } = occurrence.position;
                Place { file, line, column }
            };
            let alike = occurrences
                .iter()
                .filter(|(_, it)| is_there(it) == available);
            let places = alike.map(place).collect_vec();
            usages.extend((!places.is_empty()).then(|| Usage {
                spelling: spelling.clone(),
                form: forms.first().map(|form| form.spelling.as_str()),
                available,
                places,
            }));
        }
    }
    usages
}

impl<'a> Coverage<'a> {
    pub fn of(usages: &'a [Usage<'a>], target: Option<Target>, checker: &Checker<'a>) -> Self {
        let isa = checker.isa();
        let is_there = |form: &&Form| target.is_none_or(|target| form.floors.get(target).is_some());
        let mut used: BTreeMap<usize, BTreeSet<&str>> = BTreeMap::new();
        let (mut unresolved, mut unavailable) = (Vec::new(), BTreeSet::new());
        for usage in usages {
            let spelling = usage.spelling.as_str();
            match usage.form {
                None => unresolved.push(Unresolved {
                    spelling,
                    file: usage.places[0].file,
                    line: usage.places[0].line,
                    count: usage.places.len(),
                }),
                Some(form) if !usage.available => {
                    unavailable.insert(form);
                }
                Some(_) => {
                    for form in checker
                        .forms_or_register(spelling)
                        .into_iter()
                        .filter(is_there)
                    {
                        used.entry(form.rule.section)
                            .or_default()
                            .insert(form.spelling.as_str());
                    }
                }
            }
        }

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
}
