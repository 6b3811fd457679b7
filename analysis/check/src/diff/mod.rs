//! What changed between two ISA versions, and in [`Baseline::gains`] between targets.
//!
//! A section is known by its anchor and a form by its spelling and shape, so numbers and operand
//! names do not count.

mod gains;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use ptxgen_isa_model::{
    Floors, Form, Isa, Manual, Section, SectionKind, Standing, Target, Version, Vocabulary,
};
use rustc_hash::FxHashMap;
use serde::Serialize;

pub use gains::{Baseline, Gain};

#[derive(Debug, Serialize)]
pub struct Diff<'a> {
    pub from: Version,
    pub to: Version,
    pub targets: Changes<Target>,
    pub instructions: Changes<Name<'a>>,
    pub special_registers: Changes<Name<'a>>,
    pub directives: Changes<Name<'a>>,
    /// The sections that have become deprecated.
    pub deprecated: Vec<Name<'a>>,
    /// Each section whose forms differ, new and removed sections among them.
    pub changes: Vec<SectionChanges<'a>>,
}

#[derive(Debug, Serialize)]
pub struct Changes<T> {
    pub added: Vec<T>,
    pub removed: Vec<T>,
}

#[derive(Debug, Serialize)]
pub struct Name<'a> {
    pub anchor: &'a str,
    pub names: &'a [String],
    #[serde(skip)]
    pub section: &'a Section,
}

#[derive(Debug, Serialize)]
pub struct SectionChanges<'a> {
    #[serde(flatten)]
    pub name: Name<'a>,
    pub qualifiers: Changes<&'a str>,
    pub forms: Changes<FormName<'a>>,
    pub floors: Vec<FloorChange<'a>>,
}

#[derive(Debug, Serialize)]
pub struct FormName<'a> {
    pub spelling: &'a str,
    pub shape: String,
    #[serde(skip)]
    pub form: &'a Form,
}

/// On the targets that both versions have.
#[derive(Debug, Serialize)]
pub struct FloorChange<'a> {
    pub before: Floors,
    pub after: Floors,
    pub forms: Vec<FormName<'a>>,
}

impl<T> Changes<T> {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }

    /// `only` gives what the first of its arguments has and the second lacks.
    fn between<S: Copy>(old: S, new: S, only: impl Fn(S, S) -> Vec<T>) -> Self {
        Self {
            added: only(new, old),
            removed: only(old, new),
        }
    }
}

impl<'a> Name<'a> {
    fn of(section: &'a Section) -> Self {
        Self {
            anchor: &section.anchor,
            names: &section.names,
            section,
        }
    }
}

impl<'a> FormName<'a> {
    fn of(form: &'a Form) -> Self {
        Self {
            spelling: form.spelling.as_str(),
            shape: form.signature.shape(),
            form,
        }
    }
}

/// A form's spelling, and the shape of its operands.
type Key = (String, String);

/// One version's forms, by what they are known by.
struct FormIndex<'a> {
    by_key: FxHashMap<Key, &'a Form>,
    by_anchor: FxHashMap<&'a str, Vec<(Key, &'a Form)>>,
}

impl<'a> FormIndex<'a> {
    fn new(isa: &'a Isa, vocabulary: &Vocabulary) -> Self {
        let key = |form: &Form| {
            (
                vocabulary.order_key(form.spelling.as_str()),
                form.signature.shape(),
            )
        };
        let keyed = isa
            .forms
            .iter()
            .chain(&isa.registers)
            .filter(|form| isa.manual.rule(form.rule).is_documented())
            .map(|form| (key(form), form))
            .collect_vec();
        let by_key = keyed.iter().cloned().collect();
        let by_anchor = keyed
            .into_iter()
            .into_group_map_by(|(_, form)| isa.section(form).anchor.as_str());
        Self {
            by_key,
            by_anchor: by_anchor.into_iter().collect(),
        }
    }

    fn forms(&self, anchor: &str) -> &[((String, String), &'a Form)] {
        self.by_anchor.get(anchor).map_or(&[], Vec::as_slice)
    }

    fn qualifiers(&self, anchor: &str) -> BTreeSet<&'a str> {
        self.forms(anchor)
            .iter()
            .flat_map(|(_, form)| form.spelling.qualifiers())
            .collect()
    }
}

pub fn diff<'a>(old: &'a Isa, new: &'a Isa, vocabulary: &Vocabulary) -> Diff<'a> {
    let (before, after) = (&old.manual, &new.manual);
    let find = |manual: &'a Manual, anchor: &str| {
        manual.section_at(anchor).filter(|it| it.is_documented())
    };
    let sections = |kind: SectionKind| {
        Changes::between(before, after, |manual, other| {
            manual
                .sections_of(kind)
                .filter(|section| section.is_documented() && find(other, &section.anchor).is_none())
                .map(Name::of)
                .collect()
        })
    };
    let (old, new) = (
        FormIndex::new(old, vocabulary),
        FormIndex::new(new, vocabulary),
    );
    let is_common = |target| {
        before
            .targets
            .get(target)
            .and(after.targets.get(target))
            .is_some()
    };
    let all = after
        .sections
        .iter()
        .chain(&before.sections)
        .unique_by(|section| &section.anchor);
    let changes = all.map(|section| section_changes(section, &old, &new, &is_common));
    let was_current = |section: &&Section| {
        find(before, &section.anchor).is_some_and(|earlier| !earlier.deprecated)
    };
    Diff {
        from: before.version,
        to: after.version,
        targets: Changes::between(before, after, |manual, other| {
            manual
                .targets
                .iter()
                .map(|info| info.target)
                .filter(|&target| other.targets.get(target).is_none())
                .collect()
        }),
        instructions: sections(SectionKind::Instruction),
        special_registers: sections(SectionKind::SpecialRegister),
        directives: sections(SectionKind::Directive),
        deprecated: after
            .sections
            .iter()
            .filter(|section| section.deprecated)
            .filter(was_current)
            .map(Name::of)
            .collect(),
        changes: changes
            .filter(|section| !section.forms.is_empty() || !section.floors.is_empty())
            .collect(),
    }
}

/// The forms of `new` that have become deprecated after `old`, while their section has not.
pub fn deprecated_forms<'a>(
    old: Version,
    new: &'a Isa,
    vocabulary: &Vocabulary,
) -> Vec<FormName<'a>> {
    let is_newly_deprecated = |form: &&Form| {
        let since = Standing::of(form, &new.manual, vocabulary).deprecated_since;
        since.is_some_and(|since| since > old)
    };
    new.forms
        .iter()
        .filter(is_newly_deprecated)
        .map(FormName::of)
        .collect()
}

fn section_changes<'a>(
    section: &'a Section,
    old: &FormIndex<'a>,
    new: &FormIndex<'a>,
    is_common: &dyn Fn(Target) -> bool,
) -> SectionChanges<'a> {
    let anchor = section.anchor.as_str();
    let common = |floors: &Floors| {
        floors
            .iter()
            .filter(|&(target, _)| is_common(target))
            .collect::<Floors>()
    };
    let mut floors: BTreeMap<(Floors, Floors), Vec<FormName<'a>>> = BTreeMap::new();
    for (key, form) in new.forms(anchor) {
        let pair = old
            .by_key
            .get(key)
            .map(|earlier| (common(&earlier.floors), common(&form.floors)));
        if let Some(pair) = pair.filter(|(before, after)| before != after) {
            floors.entry(pair).or_default().push(FormName::of(form));
        }
    }
    SectionChanges {
        name: Name::of(section),
        qualifiers: Changes::between(old, new, |version, other| {
            version
                .qualifiers(anchor)
                .difference(&other.qualifiers(anchor))
                .copied()
                .collect()
        }),
        forms: Changes::between(old, new, |version, other| {
            let only = version
                .forms(anchor)
                .iter()
                .filter(|(key, _)| !other.by_key.contains_key(key));
            only.map(|(_, form)| FormName::of(form)).collect()
        }),
        floors: floors
            .into_iter()
            .map(|((before, after), forms)| FloorChange {
                before,
                after,
                forms,
            })
            .collect(),
    }
}
