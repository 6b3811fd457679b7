//! An overview of an instruction, or of a family of special registers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use ptxgen_codegen::rust;
use ptxgen_isa_model::expr::Candidate;
use ptxgen_isa_model::{
    Disposition, Evidence, Floors, Form, Isa, Manual, Rule, Standing, Vocabulary,
};
use ptxgen_isa_rules::expand::documented_floors;
use ptxgen_syntax::{Spelling, SpellingRef};
use serde::Serialize;

use crate::database::Database;
use crate::named::{NamedForm, NamedSection};

#[derive(Debug, Serialize)]
pub struct Instruction {
    #[serde(flatten)]
    pub section: NamedSection,
    /// The shortest of the forms that are easiest to call, if the section has any form.
    pub example: Option<NamedForm>,
    /// The number of forms of each disposition.
    pub dispositions: BTreeMap<Disposition, usize>,
    /// The number of forms with each level of evidence.
    pub evidence: BTreeMap<Evidence, usize>,
    pub link: String,
    /// The forms by their floors, the largest group first.
    #[serde(skip)]
    pub by_floors: Vec<(Floors, Vec<Spelling>)>,
    /// The forms that have a caveat, by its words.
    #[serde(skip)]
    pub by_caveat: BTreeMap<String, Vec<Spelling>>,
    /// The floors that the manual gives to the whole section.
    #[serde(skip)]
    pub documented_floors: Floors,
}

impl Instruction {
    /// The overviews of the sections at these places in the manual.
    pub(super) fn load(
        places: &[usize],
        manual: &Manual,
        database: &Database,
        vocabulary: &Vocabulary,
    ) -> Result<Vec<Self>> {
        let rules = places.iter().flat_map(|&it| &manual.sections[it].rules);
        let names = rules.flat_map(Rule::opcodes);
        let opcodes = names.map(|name| SpellingRef::new(name).opcode());
        let isa = database.load_opcodes(&opcodes.collect_vec())?;
        let overviews = places.iter().map(|&it| Self::at(it, &isa, vocabulary));
        Ok(overviews.collect())
    }

    fn at(place: usize, isa: &Isa, vocabulary: &Vocabulary) -> Self {
        let (manual, section) = (&isa.manual, &isa.manual.sections[place]);
        let forms = isa.forms.iter().chain(&isa.registers);
        let forms = forms.filter(|it| it.rule.section == place).collect_vec();
        let mut overview = Self {
            section: NamedSection::of(section),
            example: plainest(&forms).map(NamedForm::of),
            dispositions: BTreeMap::new(),
            evidence: BTreeMap::new(),
            link: manual.link(section),
            by_floors: by_floors(&forms),
            by_caveat: BTreeMap::new(),
            documented_floors: documented_floors(
                &section.clauses,
                &Candidate::default(),
                manual,
                vocabulary,
            ),
        };
        for form in forms {
            *overview.dispositions.entry(form.disposition).or_default() += 1;
            *overview.evidence.entry(form.evidence()).or_default() += 1;
            if let Some(caveat) = Standing::of(form, manual, vocabulary).caveat() {
                let spellings = overview.by_caveat.entry(caveat).or_default();
                spellings.push(form.spelling.clone());
            }
        }
        overview
    }

    /// A line of Rust that uses the example.
    pub fn rust_call(&self) -> Option<String> {
        rust::call(&self.example.as_ref()?.0)
    }
}

/// The shortest of the forms that are easiest to call.
pub(super) fn plainest<'a>(forms: &[&'a Form]) -> Option<&'a Form> {
    let forms = forms.iter().copied();
    forms.min_by_key(|form| (form.disposition, form.spelling.as_str().len()))
}

fn by_floors(forms: &[&Form]) -> Vec<(Floors, Vec<Spelling>)> {
    let mut groups: Vec<(Floors, Vec<Spelling>)> = Vec::new();
    // Thousands of forms share their floors, so each shared value is compared only once.
    let mut places: HashMap<*const Floors, usize> = HashMap::new();
    for form in forms {
        let place = *places.entry(Arc::as_ptr(&form.floors)).or_insert_with(|| {
            let known = groups.iter().position(|(it, _)| *it == *form.floors);
            known.unwrap_or_else(|| {
                groups.push(((*form.floors).clone(), Vec::new()));
                groups.len() - 1
            })
        });
        groups[place].1.push(form.spelling.clone());
    }
    groups.sort_by_cached_key(|(floors, spellings)| (Reverse(spellings.len()), floors.clone()));
    groups
}

/// The places of the sections with this anchor or title. A plain name also gives the sections that have it as an
/// opcode, and those whose titles go on from it.
pub(super) fn sections_named(name: &str, manual: &Manual) -> Vec<usize> {
    let named = manual
        .sections
        .iter()
        .positions(|it| it.anchor == name || it.names.iter().any(|title| title == name))
        .collect_vec();
    if !named.is_empty() && name.contains(['.', '-']) {
        return named;
    }
    let continues = |longer: &str| {
        let rest = longer.strip_prefix(name);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let register = format!("%{name}");
    let related = manual.sections.iter().positions(|section| {
        let mut titles = section.names.iter();
        let mut opcodes = section.rules.iter().flat_map(Rule::opcodes);
        titles.any(|title| continues(title) || *title == register) || opcodes.any(continues)
    });
    named.into_iter().chain(related).sorted().dedup().collect()
}
