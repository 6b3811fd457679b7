//! What a project uses, by section of the manual.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use ptxgen_isa_model::{Form, Isa, SectionKind, Target, Version};
use ptxgen_sources::{Build, File};
use serde::Serialize;

use super::usage::{Usage, usages};
use crate::check::Checker;

#[derive(Debug, Serialize)]
pub struct Coverage {
    pub isa: Version,
    pub target: Option<Target>,
    /// The number of files that were read.
    pub files: usize,
    /// The number of `sections` that are instructions.
    pub instructions: usize,
    /// The number of instructions that the project uses.
    pub covered: usize,
    /// The number of spellings of instructions that the project uses.
    pub spellings: usize,
    /// The sections that have forms, on the target if there is one.
    pub sections: Vec<SectionCoverage>,
    /// The anchors of the sections that the project does not use.
    pub lacks: Vec<String>,
    /// The spellings that the project uses and the target lacks.
    pub unavailable: BTreeSet<String>,
    pub unresolved: Vec<Unresolved>,
    pub uses: Vec<Usage>,
}

#[derive(Debug, Serialize)]
pub struct SectionCoverage {
    pub kind: SectionKind,
    pub anchor: String,
    pub number: String,
    pub category: String,
    pub name: String,
    pub link: String,
    /// The spellings that the project uses, in the manual's order of qualifiers.
    pub used: BTreeSet<String>,
    /// The number of spellings that the section has.
    pub spellings: usize,
}

/// Something that looks like PTX and is no form, with the first place where it stands.
#[derive(Debug, Serialize)]
pub struct Unresolved {
    pub spelling: String,
    pub file: String,
    pub line: usize,
    pub count: usize,
}

impl Coverage {
    /// Takes the census of `files`. `functions` gives the form of a function of the Rust crate, by its name.
    pub fn of<'a>(
        files: &[File],
        build: &Build,
        checker: &Checker<'a>,
        functions: &dyn Fn(&str) -> Option<&'a Form>,
    ) -> Self {
        let uses = usages(files, build, checker, functions);
        let (mut used, mut unresolved, mut unavailable) = (Vec::new(), Vec::new(), BTreeSet::new());
        for usage in &uses {
            match &usage.form {
                None => unresolved.push(Unresolved {
                    spelling: usage.spelling.clone(),
                    file: usage.places[0].file.clone(),
                    line: usage.places[0].line,
                    count: usage.places.len(),
                }),
                Some(form) if !usage.available => {
                    unavailable.insert(form.clone());
                }
                Some(_) => used.extend(checker.forms_or_register(&usage.spelling)),
            }
        }
        let sections = sections(checker.isa(), &used, build.target);
        let instructions = || {
            sections
                .iter()
                .filter(|it| it.kind == SectionKind::Instruction)
        };
        let unused = sections.iter().filter(|it| it.used.is_empty());
        Self {
            isa: checker.isa().manual.version,
            target: build.target,
            files: files.len(),
            instructions: instructions().count(),
            covered: instructions().filter(|it| !it.used.is_empty()).count(),
            spellings: instructions().flat_map(|it| &it.used).unique().count(),
            lacks: unused.map(|it| it.anchor.clone()).collect(),
            sections,
            unavailable,
            unresolved,
            uses,
        }
    }
}

fn sections(isa: &Isa, used: &[&Form], target: Option<Target>) -> Vec<SectionCoverage> {
    let is_there = |form: &&Form| target.is_none_or(|target| form.floors.get(target).is_some());
    let mut used_by_section = BTreeMap::<usize, BTreeSet<String>>::new();
    for form in used.iter().copied().filter(is_there) {
        used_by_section
            .entry(form.rule.section)
            .or_default()
            .insert(form.spelling.to_string());
    }
    let forms = isa.forms.iter().chain(&isa.registers).filter(is_there);
    let by_section = forms.into_group_map_by(|form| form.rule.section);
    let mut sections = Vec::new();
    for (place, forms) in by_section.into_iter().sorted_by_key(|&(place, _)| place) {
        let section = &isa.manual.sections[place];
        sections.push(SectionCoverage {
            kind: section.kind,
            anchor: section.anchor.clone(),
            number: section.number.clone(),
            category: section.category.clone(),
            name: section.names.join(", "),
            link: isa.manual.link(section),
            used: used_by_section.remove(&place).unwrap_or_default(),
            spellings: forms.iter().map(|form| &form.spelling).unique().count(),
        });
    }
    sections
}
