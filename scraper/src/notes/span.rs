//! What a code span such as `cvt.{rn/rz}{.relu}.tf32.f32` says of a section's forms.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use ptxgen_isa_model::{Section, SectionKind, Slot, Vocabulary};
use ptxgen_syntax::SpellingRef;

use super::condition::Condition;

/// The most runs of types that one span may stand for.
const MAX_RUNS: usize = 200;

/// The names that a section's rules give meaning to. Qualifiers are without their dot.
pub(super) struct Names<'a> {
    section: &'a Section,
    pub vocabulary: &'a Vocabulary,
    opcodes: Vec<&'a str>,
    /// The qualifiers include the selectors, which only a statement can show.
    qualifiers: BTreeSet<&'a str>,
    slots: BTreeMap<&'a str, BTreeSet<&'a str>>,
    operands: BTreeSet<&'a str>,
    /// Qualifiers that were read although no rule has them, and are yet to be reported.
    pub strangers: RefCell<BTreeSet<String>>,
}

impl<'a> Names<'a> {
    pub fn new(section: &'a Section, vocabulary: &'a Vocabulary) -> Self {
        let (mut opcodes, mut qualifiers, mut operands) =
            (Vec::new(), BTreeSet::new(), BTreeSet::new());
        let mut slots: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for rule in &section.rules {
            for value in rule.grid.iter().flat_map(Slot::choices) {
                let mut parts = SpellingRef::new(value).words();
                opcodes.extend(
                    parts
                        .next()
                        .filter(|opcode| !opcode.is_empty() && !opcodes.contains(opcode)),
                );
                qualifiers.extend(parts);
            }
            for (name, value) in rule.grid.iter().skip(1).flat_map(named_values) {
                slots.entry(name).or_default().insert(value);
            }
            for operand in rule.operand_patterns() {
                operands.insert(operand.name.as_str());
                qualifiers.extend(
                    operand
                        .selector
                        .iter()
                        .map(|selector| selector.name.as_str()),
                );
            }
        }
        Self {
            section,
            vocabulary,
            opcodes,
            qualifiers,
            slots,
            operands,
            strangers: RefCell::default(),
        }
    }

    /// Whether the text names nothing but slots, as `.atype.btype` does.
    pub fn is_slots(&self, text: &str) -> bool {
        SpellingRef::new(text.trim_start_matches('.'))
            .words()
            .all(|name| self.slots.contains_key(name))
    }

    /// The forms that fill the slot of that name.
    pub fn slot(&self, name: &str) -> Option<Condition> {
        Some(one_of(self.slots.get(name)?.iter().copied()))
    }

    /// An opcode, written with no code font.
    pub fn opcode(&self, name: &str) -> Option<Condition> {
        self.opcodes
            .contains(&name)
            .then(|| match self.opcodes.len() {
                1 => Condition::ALWAYS,
                _ => Condition::Term(format!("opcode == {name}")),
            })
    }

    /// The numbers, or the special registers, from one to another.
    pub fn range(&self, first: &str, last: &str) -> Option<Condition> {
        if let (Ok(first), Ok(last)) = (first.parse::<u8>(), last.parse::<u8>()) {
            return (first < last).then(|| {
                Condition::any((first..=last).map(|value| Condition::has(&value.to_string())))
            });
        }
        let place = |name: &str| self.opcodes.iter().position(|&opcode| opcode == name);
        let names = self
            .opcodes
            .get(place(first)?..=place(last)?)
            .filter(|names| !names.is_empty())?;
        Some(Condition::Term(format!("opcode in ({})", names.join(", "))))
    }

    pub fn span(&self, text: &str) -> Result<Condition, String> {
        let text: String = text
            .trim_end_matches(['.', ','])
            .split_whitespace()
            .collect();
        let alternatives = split_outside_braces(&text)
            .into_iter()
            .map(|alternative| self.alternative(alternative));
        let conditions: Option<Vec<_>> = alternatives.collect();
        conditions
            .map(Condition::any)
            .ok_or_else(|| format!("`{text}` names nothing in the section's Syntax"))
    }

    fn alternative(&self, text: &str) -> Option<Condition> {
        if self.section.kind == SectionKind::Directive {
            return self.part_of_directive(text);
        }
        if text.starts_with("::") {
            return self.sub_qualifier(text);
        }
        let (head, rest) = text.split_at(text.find(['.', '{']).unwrap_or(text.len()));
        let head = match self.opcode(head) {
            Some(opcode) => opcode,
            None if rest.is_empty() => return self.bare(head),
            None if head.is_empty() => Condition::ALWAYS,
            None => return None,
        };
        let mut alternatives_by_place = Vec::new();
        for names in places(rest, self.vocabulary)? {
            let mut qualifiers = Vec::new();
            for name in &names {
                qualifiers.extend(self.qualifiers_named(name)?);
            }
            alternatives_by_place.push(qualifiers);
        }
        // The notes do not keep to the Syntax's order, and only that of types matters.
        let (types, others): (Vec<_>, Vec<_>) = alternatives_by_place
            .into_iter()
            .partition(|place| place.iter().all(|name| self.vocabulary.is_type(name)));
        let run_count = types
            .iter()
            .try_fold(1usize, |runs, place| runs.checked_mul(place.len()))?;
        if run_count > MAX_RUNS {
            return None;
        }
        let mut parts = vec![head];
        parts.extend(others.into_iter().map(one_of));
        if !types.is_empty() {
            let runs = types.into_iter().multi_cartesian_product();
            parts.push(one_of(runs.map(|run| run.join("."))));
        }
        Some(Condition::all(parts))
    }

    /// A directive has no grid to check names against.
    fn part_of_directive(&self, text: &str) -> Option<Condition> {
        let name = text.strip_prefix('.');
        let plain = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        if self.section.names.iter().any(|name| name == text) {
            return Some(Condition::ALWAYS);
        }
        plain(name.unwrap_or(text))
            .then(|| name.map_or_else(|| Condition::has(text), |name| one_of([name])))
    }

    /// `::cta` is a state space's, where the section has such a space.
    fn sub_qualifier(&self, suffix: &str) -> Option<Condition> {
        let owners = self
            .qualifiers
            .iter()
            .copied()
            .filter(|qualifier| qualifier.ends_with(suffix));
        let (spaces, others): (Vec<_>, Vec<_>) =
            owners.partition(|owner| self.vocabulary.space(owner).is_some());
        [spaces, others]
            .into_iter()
            .find(|owners| !owners.is_empty())
            .map(one_of)
    }

    /// An operand, a constant operand's value, or the slot that a type before it stands in.
    fn bare(&self, text: &str) -> Option<Condition> {
        let operand = text.replace('-', "_");
        if self.operands.contains(operand.as_str()) || text.parse::<u32>().is_ok() {
            return Some(Condition::has(&operand));
        }
        self.slots
            .get(text)
            .is_some_and(|values| self.are_types(values))
            .then_some(Condition::ALWAYS)
    }

    fn are_types(&self, names: &BTreeSet<&str>) -> bool {
        names.iter().all(|name| self.vocabulary.is_type(name))
    }

    /// The qualifiers that one name stands for: itself, a slot's values, or those that it is the
    /// stem of.
    fn qualifiers_named(&self, name: &str) -> Option<Vec<String>> {
        let stem = format!("{}::", name.trim_end_matches("::*"));
        let extensions = self
            .qualifiers
            .iter()
            .filter(|qualifier| qualifier.starts_with(&stem))
            .map(|&qualifier| qualifier.to_owned());
        let found: Vec<_> = if self.vocabulary.space(name).is_some() {
            [name.to_owned()].into_iter().chain(extensions).collect()
        } else if self.qualifiers.contains(name) || self.vocabulary.is_type(name) {
            vec![name.to_owned()]
        } else if let Some(values) = self.slots.get(name) {
            values.iter().map(|&value| value.to_owned()).collect()
        } else if extensions.count() > 0 {
            vec![format!("{stem}*")]
        } else if !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_:".contains(c))
        {
            // The sentence still holds for the other qualifiers that it lists.
            self.strangers.borrow_mut().insert(name.to_owned());
            vec![name.to_owned()]
        } else {
            return None;
        };
        Some(found)
    }
}

fn one_of(qualifiers: impl IntoIterator<Item = impl Into<String>>) -> Condition {
    Condition::any(
        qualifiers
            .into_iter()
            .map(|qualifier| Condition::Qualifiers(qualifier.into())),
    )
}

/// Each value of a slot under its name. A slot such as `.sem.scope` has a name for each part.
fn named_values(slot: &Slot) -> Vec<(&str, &str)> {
    let mut named = Vec::new();
    if slot.name.is_empty() {
        return named;
    }
    let names = SpellingRef::new(&slot.name).words();
    for value in slot.choices().map(|value| value.trim_start_matches('.')) {
        let parts = SpellingRef::new(value).words();
        if parts.clone().count() == names.clone().count() {
            named.extend(names.clone().zip(parts));
        } else {
            named.push((&slot.name, value));
        }
    }
    named
}

fn split_outside_braces(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let ends = |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0 && matches!(c, '/' | ',')
    };
    text.split(ends).collect()
}

/// For each place that must be filled, the names that may stand there.
///
/// Braces hold a choice. Around a single name they make it optional, unless it is a type, which
/// never is.
fn places(mut rest: &str, vocabulary: &Vocabulary) -> Option<Vec<Vec<String>>> {
    let mut places: Vec<Vec<String>> = Vec::new();
    while !rest.is_empty() {
        rest = rest.strip_prefix('.').unwrap_or(rest);
        let Some(group) = rest.strip_prefix('{') else {
            let (name, after) = rest.split_at(rest.find(['.', '{']).unwrap_or(rest.len()));
            places.push(vec![name.to_owned()]);
            rest = after;
            continue;
        };
        let (group, after) = group.split_once('}')?;
        rest = after;
        let names = group
            .split(['/', ','])
            .map(|name| name.trim_start_matches('.').to_owned())
            .collect_vec();
        if group.starts_with("::") {
            let stems = places.last_mut()?;
            let stem = stems.first()?.clone();
            stems.extend(names.iter().map(|suffix| format!("{stem}{suffix}")));
        } else if names.len() > 1 || names.iter().all(|name| vocabulary.is_type(name)) {
            places.push(names);
        }
    }
    Some(places)
}
