//! What changed between two ISA versions.
//!
//! A section is known by its anchor and a form by its spelling and shape, so numbers and operand
//! names do not count.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use ptxgen_isa_model::{
    Floors, Form, Isa, Manual, Section, SectionKind, Standing, Target, Version, Vocabulary,
};
use serde::Serialize;

use crate::named::{NamedForm, NamedSection};

#[derive(Debug, Serialize)]
pub struct VersionDiff {
    pub from: Version,
    pub to: Version,
    pub targets: Changes<Target>,
    pub instructions: Changes<NamedSection>,
    pub special_registers: Changes<NamedSection>,
    pub directives: Changes<NamedSection>,
    /// The sections that have become deprecated.
    pub deprecated: Vec<NamedSection>,
    /// Each section whose forms differ, new and removed sections among them.
    pub changes: Vec<SectionChanges>,
    /// The forms that have become deprecated, while their section has not.
    pub deprecated_forms: Vec<NamedForm>,
    #[serde(skip)]
    pub old_manual: Manual,
    #[serde(skip)]
    pub new_manual: Manual,
}

#[derive(Debug, Serialize)]
pub struct Changes<T> {
    pub added: Vec<T>,
    pub removed: Vec<T>,
}

#[derive(Debug, Serialize)]
pub struct SectionChanges {
    #[serde(flatten)]
    pub section: NamedSection,
    pub qualifiers: Changes<String>,
    pub forms: Changes<NamedForm>,
    pub floors: Vec<FloorChange>,
}

/// Forms whose floors have changed, on the targets that both versions have.
#[derive(Debug, Serialize)]
pub struct FloorChange {
    pub before: Floors,
    pub after: Floors,
    pub forms: Vec<NamedForm>,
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

/// A form's spelling, and the shape of its operands.
type Key = (String, String);

/// One version's forms, by what they are known by.
struct FormIndex<'a> {
    by_key: HashMap<Key, &'a Form>,
    by_anchor: HashMap<&'a str, Vec<(Key, &'a Form)>>,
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

    fn forms(&self, anchor: &str) -> &[(Key, &'a Form)] {
        self.by_anchor.get(anchor).map_or(&[], Vec::as_slice)
    }

    fn qualifiers(&self, anchor: &str) -> BTreeSet<&'a str> {
        self.forms(anchor)
            .iter()
            .flat_map(|(_, form)| form.spelling.qualifiers())
            .collect()
    }
}

pub(super) fn diff<'a>(old: &'a Isa, new: &'a Isa, vocabulary: &Vocabulary) -> VersionDiff {
    let (before, after) = (&old.manual, &new.manual);
    let deprecated_forms = deprecated_forms(before.version, new, vocabulary);
    let find = |manual: &'a Manual, anchor: &str| {
        manual.section_at(anchor).filter(|it| it.is_documented())
    };
    let sections = |kind: SectionKind| {
        Changes::between(before, after, |manual, other| {
            manual
                .sections_of(kind)
                .filter(|section| section.is_documented() && find(other, &section.anchor).is_none())
                .map(NamedSection::of)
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
    VersionDiff {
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
            .map(NamedSection::of)
            .collect(),
        changes: changes
            .filter(|section| !section.forms.is_empty() || !section.floors.is_empty())
            .collect(),
        deprecated_forms,
        old_manual: before.clone(),
        new_manual: after.clone(),
    }
}

/// The forms of `new` that have become deprecated after `old`, while their section has not.
fn deprecated_forms(old: Version, new: &Isa, vocabulary: &Vocabulary) -> Vec<NamedForm> {
    let is_newly_deprecated = |form: &&Form| {
        let since = Standing::of(form, &new.manual, vocabulary).deprecated_since;
        since.is_some_and(|since| since > old)
    };
    new.forms
        .iter()
        .filter(is_newly_deprecated)
        .map(NamedForm::of)
        .collect()
}

fn section_changes<'a>(
    section: &'a Section,
    old: &FormIndex<'a>,
    new: &FormIndex<'a>,
    is_common: &dyn Fn(Target) -> bool,
) -> SectionChanges {
    let anchor = section.anchor.as_str();
    let common = |floors: &Floors| {
        floors
            .iter()
            .filter(|&(target, _)| is_common(target))
            .collect::<Floors>()
    };
    let mut floors: BTreeMap<(Floors, Floors), Vec<NamedForm>> = BTreeMap::new();
    for (key, form) in new.forms(anchor) {
        let pair = old
            .by_key
            .get(key)
            .map(|earlier| (common(&earlier.floors), common(&form.floors)));
        if let Some(pair) = pair.filter(|(before, after)| before != after) {
            floors.entry(pair).or_default().push(NamedForm::of(form));
        }
    }
    SectionChanges {
        section: NamedSection::of(section),
        qualifiers: Changes::between(old, new, |version, other| {
            version
                .qualifiers(anchor)
                .difference(&other.qualifiers(anchor))
                .map(ToString::to_string)
                .collect()
        }),
        forms: Changes::between(old, new, |version, other| {
            let only = version
                .forms(anchor)
                .iter()
                .filter(|(key, _)| !other.by_key.contains_key(key));
            only.map(|(_, form)| NamedForm::of(form)).collect()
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
