//! What is wrong with a spelling that no form has.

use std::fmt;

use crate::likeness::distance;
use crate::spelling::{opcode, qualifier_names};

const NEAREST_FORMS: usize = 5;
const MOST_CHOICES: usize = 12;
/// Far more than any spelling has.
pub const MOST_QUALIFIERS: usize = 64;

/// Qualifiers have their dots. `instead` is what could stand in the wrong one's place, the most
/// alike first.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fault {
    /// No instruction or special register has this name.
    Opcode {
        opcode: String,
        nearest: Vec<String>,
    },
    /// No form of the opcode has this qualifier.
    Qualifier {
        opcode: String,
        qualifier: String,
        instead: Vec<String>,
    },
    /// Other forms have this qualifier, but none with the rest.
    Conflict {
        qualifier: String,
        instead: Vec<String>,
    },
    /// The spelling would be a form with one more of these qualifiers.
    Missing { one_of: Vec<String> },
    /// A form has just these qualifiers, in another order that matters.
    Order,
    /// No one change makes it a form.
    Combination,
}

/// What is known of the qualifiers of one opcode. They are given without their dots.
pub trait Qualifiers {
    /// Whether any form of the opcode has it.
    fn exists(&self, qualifier: &str) -> bool;

    fn is_type(&self, qualifier: &str) -> bool;
}

/// The fault of `asked`, and the spellings most like it, best first.
///
/// `real` has spellings of the same opcode, among them all with the least [`edits`] and, if that is
/// 0, with 1. The result is `None` if it is empty.
pub fn explain<'a>(
    asked: &str,
    real: impl IntoIterator<Item = &'a str>,
    known: &impl Qualifiers,
) -> Option<(Fault, Vec<&'a str>)> {
    let opcode = opcode(asked).to_owned();
    let asked = qualifiers(asked);
    let mut closest: Vec<_> = real
        .into_iter()
        .map(|real| Difference::new(&asked, real))
        .collect();
    let fewest = closest.iter().map(Difference::edits).min()?;
    closest.retain(|difference| difference.edits() <= fewest + 1);
    // A new order that leaves the types in their places is the whole cure.
    if closest
        .iter()
        .any(|difference| difference.edits() == 0 && !difference.moves_types(&asked, known))
    {
        closest.retain(|difference| difference.edits() == 0);
    }
    // Moving a type changes the meaning, so it costs as much as one more edit.
    let cost = |difference: &Difference<'_>| {
        difference.edits() + usize::from(difference.reorders(&asked, known))
    };
    let cheapest = closest.iter().map(cost).min()?;
    closest.retain(|difference| cost(difference) == cheapest);
    closest.sort_by_cached_key(|difference| difference.unlikeness(&asked, known));
    let (least, reorders) = (closest[0].edits(), closest[0].reorders(&asked, known));
    closest.retain(|difference| difference.reorders(&asked, known) == reorders);

    let unknown = asked.iter().position(|qualifier| !known.exists(qualifier));
    let fault = match (unknown, &closest[0].dropped[..], least) {
        (Some(place), ..) => Fault::Qualifier {
            opcode,
            qualifier: dotted(asked[place]),
            instead: replacements(&closest, &asked, place),
        },
        (None, _, 0) => Fault::Order,
        (None, [], 1) => {
            let completing = closest
                .iter()
                .filter(|difference| difference.dropped.is_empty());
            Fault::Missing {
                one_of: distinct(completing.map(|difference| dotted(difference.added[0]))),
            }
        }
        // Where the best cure is to leave it out, nothing is offered in its place.
        (None, &[place], _) if closest[0].added.is_empty() => Fault::Conflict {
            qualifier: dotted(asked[place]),
            instead: Vec::new(),
        },
        (None, &[place], _) => Fault::Conflict {
            qualifier: dotted(asked[place]),
            instead: replacements(&closest, &asked, place),
        },
        _ => Fault::Combination,
    };
    let mut nearest: Vec<&str> = closest
        .iter()
        .map(|difference| difference.spelling)
        .collect();
    nearest.dedup();
    nearest.truncate(NEAREST_FORMS);
    Some((fault, nearest))
}

/// The number of qualifiers to add, drop or replace, to get from one spelling to the other.
pub fn edits(asked: &str, real: &str) -> usize {
    Difference::new(&qualifiers(asked), real).edits()
}

fn qualifiers(spelling: &str) -> Vec<&str> {
    qualifier_names(spelling).take(MOST_QUALIFIERS).collect()
}

fn dotted(qualifier: &str) -> String {
    format!(".{qualifier}")
}

fn distinct(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut distinct = Vec::new();
    for item in items {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    distinct
}

/// What the `closest` spellings have for the asked qualifier at `place`.
fn replacements(closest: &[Difference<'_>], asked: &[&str], place: usize) -> Vec<String> {
    let mut found: Vec<&str> = Vec::new();
    for Difference { dropped, added, .. } in closest {
        if dropped.contains(&place) && added.len() >= dropped.len() {
            found.extend(
                added
                    .iter()
                    .copied()
                    .min_by_key(|added| distance(asked[place], added)),
            );
        }
    }
    distinct(found.into_iter().map(dotted))
}

/// How a real spelling differs from the one asked for.
struct Difference<'a> {
    spelling: &'a str,
    /// The places of the asked qualifiers that it lacks.
    dropped: Vec<usize>,
    added: Vec<&'a str>,
}

/// Orders differences of equal size. People are surest of their types, and sooner leave a qualifier
/// out than add one too many.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Unlikeness<'a> {
    /// Changing a type is worse than moving one, and that is worse than any other change.
    harm_to_types: usize,
    drops_any: bool,
    dropped_and_not_misspelt: usize,
    added: usize,
    letters: usize,
    spelling: &'a str,
}

impl<'a> Difference<'a> {
    fn new(asked: &[&str], spelling: &'a str) -> Self {
        let mut added = qualifiers(spelling);
        let mut dropped = Vec::new();
        for (place, qualifier) in asked.iter().enumerate() {
            if let Some(found) = added.iter().position(|real| real == qualifier) {
                added.remove(found);
            } else {
                dropped.push(place);
            }
        }
        Self {
            spelling,
            dropped,
            added,
        }
    }

    fn edits(&self) -> usize {
        self.dropped.len().max(self.added.len())
    }

    /// Whether the real spelling has some of the asked qualifiers in places where they mean something else.
    fn reorders(&self, asked: &[&str], known: &impl Qualifiers) -> bool {
        self.edits() == 0 || self.moves_types(asked, known)
    }

    fn moves_types(&self, asked: &[&str], known: &impl Qualifiers) -> bool {
        let types = |qualifiers: &[&str]| -> Vec<String> {
            let types = qualifiers.iter().filter(|it| known.is_type(it));
            types.map(ToString::to_string).collect()
        };
        let (old, new) = (types(asked), types(&qualifiers(self.spelling)));
        let changed = old.iter().zip(&new).filter(|(old, new)| old != new).count();
        let dropped = self.dropped.iter().filter(|&&it| known.is_type(asked[it]));
        old.len() == new.len() && changed > dropped.count()
    }

    fn unlikeness(&self, asked: &[&str], known: &impl Qualifiers) -> Unlikeness<'a> {
        let dropped: Vec<&str> = self.dropped.iter().map(|&place| asked[place]).collect();
        let is_misspelt = |old: &str| {
            self.added
                .iter()
                .any(|new| distance(old, new) * 3 <= old.len() + 1)
        };
        let as_written = |qualifiers: &[&str]| {
            qualifiers
                .iter()
                .map(|qualifier| dotted(qualifier))
                .collect::<String>()
        };
        Unlikeness {
            harm_to_types: 2 * dropped.iter().filter(|old| known.is_type(old)).count()
                + usize::from(self.reorders(asked, known)),
            drops_any: !dropped.is_empty(),
            dropped_and_not_misspelt: dropped.iter().filter(|old| !is_misspelt(old)).count(),
            added: self.added.len(),
            letters: distance(&as_written(&dropped), &as_written(&self.added)),
            spelling: self.spelling,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Opcode { opcode, nearest } => {
                let kind = if opcode.starts_with('%') {
                    "special register"
                } else {
                    "opcode"
                };
                write!(f, "there is no {kind} `{opcode}`")?;
                offer(f, "nearest:", nearest)
            }
            Self::Qualifier {
                opcode,
                qualifier,
                instead,
            } => {
                write!(f, "`{opcode}` has no qualifier `{qualifier}`")?;
                offer(f, "there it takes", instead)
            }
            Self::Conflict { qualifier, instead } => {
                write!(f, "`{qualifier}` does not go with the other qualifiers")?;
                if instead.is_empty() {
                    return f.write_str("; drop it");
                }
                offer(f, "there they take", instead)
            }
            Self::Missing { one_of } => {
                f.write_str("a qualifier is missing")?;
                offer(f, "add one of", one_of)
            }
            Self::Order => f.write_str("its qualifiers are in an order that means something else"),
            Self::Combination => f.write_str("no form has just these qualifiers"),
        }
    }
}

fn offer(f: &mut fmt::Formatter<'_>, introduction: &str, choices: &[String]) -> fmt::Result {
    let (shown, others) = choices.split_at(choices.len().min(MOST_CHOICES));
    if !shown.is_empty() {
        write!(f, "; {introduction} {}", shown.join(", "))?;
    }
    if !others.is_empty() {
        write!(f, " or {} more", others.len())?;
    }
    Ok(())
}
