//! An ISA's forms by section, which is how the tables, the export and the site all present them.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use ptxgen_isa_model::factor;
use ptxgen_isa_model::{Floor, Floors, Form, Isa, Section, SectionKind};
use rustc_hash::FxHashMap;

/// The section of an instruction or of a special register, with its candidates.
pub(crate) struct Instruction<'a> {
    pub section: &'a Section,
    pub forms: Vec<&'a Form>,
    pub refused: Vec<&'a Form>,
}

impl<'a> Instruction<'a> {
    /// The instructions that have candidates, in the manual's order.
    pub fn all(isa: &'a Isa) -> Vec<Self> {
        Self::with_empty(isa)
            .filter(|found| !found.forms.is_empty() || !found.refused.is_empty())
            .collect()
    }

    /// Every section but the directives', in the manual's order.
    pub fn with_empty(isa: &'a Isa) -> impl Iterator<Item = Self> {
        let empty = |section| Self {
            section,
            forms: Vec::new(),
            refused: Vec::new(),
        };
        let mut all = isa.manual.sections.iter().map(empty).collect_vec();
        isa.forms
            .iter()
            .chain(&isa.registers)
            .for_each(|form| all[form.rule.section].forms.push(form));
        isa.refused
            .iter()
            .for_each(|form| all[form.rule.section].refused.push(form));
        all.into_iter()
            .filter(|found| found.section.kind != SectionKind::Directive)
    }

    pub fn is_register(&self) -> bool {
        self.section.kind == SectionKind::SpecialRegister
    }

    /// Where at least one of its forms can be used.
    pub fn floors(&self) -> Floors {
        let mut widest = BTreeMap::new();
        let distinct = self.forms.iter().map(|form| &form.floors).dedup();
        for (target, floor) in distinct.flat_map(|floors| floors.iter()) {
            let known: &mut Floor = widest.entry(target).or_insert(floor);
            *known = known.widen(floor);
        }
        widest.into_iter().collect()
    }

    /// Writes sets of its candidates compactly. A spelling gets its operands only where it has others too.
    pub fn speller(&self) -> impl Fn(&[&'a Form]) -> Vec<String> {
        let counts = |forms: &mut dyn Iterator<Item = &&'a Form>| {
            let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
            forms.for_each(|form| *counts.entry(form.spelling.as_str()).or_default() += 1);
            counts
        };
        let in_all =
            std::cell::LazyCell::new(move || counts(&mut self.forms.iter().chain(&self.refused)));
        move |some| {
            let in_some = counts(&mut some.iter());
            let mut by_operands: BTreeMap<String, Vec<&str>> = BTreeMap::new();
            for form in some {
                let spelling = form.spelling.as_str();
                let whole = in_some.get(spelling) == in_all.get(spelling);
                let operands = if whole {
                    String::new()
                } else {
                    format!(" {}", form.signature.names())
                };
                by_operands.entry(operands).or_default().push(spelling);
            }
            let products = |(operands, spellings): (String, Vec<&str>)| {
                factor(spellings)
                    .into_iter()
                    .map(move |product| product + operands.trim_end())
            };
            by_operands.into_iter().flat_map(products).collect()
        }
    }
}

/// The releases of ptxas that judged the candidates.
pub(crate) fn assemblers(isa: &Isa) -> BTreeSet<&str> {
    isa.candidates()
        .filter_map(|form| Some(form.verdict.as_ref()?.assembler.release.as_str()))
        .dedup()
        .collect()
}

/// Items with equal keys together, in the order in which each key first comes.
pub(crate) fn group<T, K: Clone + Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
    mut key: impl FnMut(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    let (mut places, mut groups) = (FxHashMap::default(), Vec::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert_with_key(|key| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(item);
    }
    groups
}

/// Numbers values in the order in which they first come.
pub(crate) struct Table<'a, T> {
    pub values: Vec<&'a T>,
    by_value: FxHashMap<&'a T, usize>,
}

impl<T> Default for Table<'_, T> {
    fn default() -> Self {
        Self {
            values: Vec::new(),
            by_value: FxHashMap::default(),
        }
    }
}

impl<'a, T: Eq + std::hash::Hash> Table<'a, T> {
    pub fn index(&mut self, value: &'a T) -> usize {
        *self.by_value.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() - 1
        })
    }
}
