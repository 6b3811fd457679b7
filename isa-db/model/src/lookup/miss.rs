//! What is wrong with a spelling that no form has.

use std::fmt;

use itertools::Itertools;

use super::nearest;
use crate::Vocabulary;
use crate::{Isa, Spelling};

const NEAREST_FORMS: usize = 5;
const MOST_CHOICES: usize = 12;
/// Far more than any spelling has.
const MOST_QUALIFIERS: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Miss {
    pub fault: Fault,
    /// Real spellings, the most alike first.
    pub nearest: Vec<Spelling>,
}

/// Qualifiers have their dots. `instead` is what could stand in the wrong one's place, the most alike first.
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
    /// It would be a form with one of these.
    Missing { one_of: Vec<String> },
    /// A form has just these qualifiers, in another order that matters.
    Order,
    /// No one change makes it a form.
    Combination,
}

/// How a real spelling differs from the one asked for.
struct Difference<'a> {
    spelling: &'a Spelling,
    /// The places of the asked qualifiers that it lacks.
    dropped: Vec<usize>,
    added: Vec<&'a str>,
}

/// `isa` must hold the candidates of the spelling's opcode.
pub fn diagnose(spelling: &str, isa: &Isa, vocabulary: &Vocabulary) -> Miss {
    let spelling = Spelling::new(spelling);
    let opcode = spelling.opcode().to_owned();
    let asked = spelling.qualifiers().take(MOST_QUALIFIERS).collect_vec();
    let real = isa
        .forms
        .iter()
        .chain(&isa.registers)
        .map(|form| &form.spelling)
        .filter(|own| own.opcode() == opcode);
    let differences = real
        .dedup()
        .map(|own| Difference::new(&asked, own))
        .collect_vec();
    let Some(least) = differences.iter().map(Difference::edits).min() else {
        let rules = isa
            .manual
            .sections
            .iter()
            .flat_map(|section| &section.rules);
        let opcodes = rules
            .flat_map(|rule| rule.opcodes())
            .filter_map(|name| name.split('.').next());
        let nearest = nearest(&opcode, opcodes.filter(|name| *name != opcode));
        return Miss {
            fault: Fault::Opcode { opcode, nearest },
            nearest: Vec::new(),
        };
    };

    let closest = differences
        .iter()
        .filter(|difference| difference.edits() == least);
    let closest = closest
        .sorted_by_cached_key(|difference| difference.unlikeness(&asked, vocabulary))
        .collect_vec();
    let instead = |place: usize| {
        let replacing = closest
            .iter()
            .filter(|own| own.dropped.contains(&place) && own.added.len() >= own.dropped.len());
        let likest = |own: &&Difference<'_>| {
            let likest = own
                .added
                .iter()
                .min_by_key(|added| strsim::osa_distance(asked[place], added));
            likest.map(|added| added.to_string())
        };
        replacing.filter_map(likest).unique().collect_vec()
    };
    let unknown = (0..asked.len()).find(|place| {
        !asked[..*place].contains(&asked[*place])
            && differences.iter().all(|own| own.dropped.contains(place))
    });
    let fault = match (unknown, &closest[0].dropped[..], least) {
        (Some(place), ..) => Fault::Qualifier {
            opcode,
            qualifier: asked[place].to_owned(),
            instead: instead(place),
        },
        (None, _, 0) => Fault::Order,
        (None, [], 1) => {
            let completing = closest.iter().filter(|own| own.dropped.is_empty());
            Fault::Missing {
                one_of: completing
                    .map(|own| own.added[0].to_owned())
                    .unique()
                    .collect(),
            }
        }
        (None, &[place], _) => Fault::Conflict {
            qualifier: asked[place].to_owned(),
            instead: instead(place),
        },
        _ => Fault::Combination,
    };
    Miss {
        fault,
        nearest: closest
            .iter()
            .map(|own| own.spelling)
            .unique()
            .take(NEAREST_FORMS)
            .cloned()
            .collect(),
    }
}

impl<'a> Difference<'a> {
    fn new(asked: &[&str], spelling: &'a Spelling) -> Self {
        let mut added = spelling.qualifiers().collect_vec();
        let mut lacks = |place: &usize| {
            added
                .iter()
                .position(|own| *own == asked[*place])
                .map(|at| added.remove(at))
                .is_none()
        };
        let dropped = (0..asked.len()).filter(|place| lacks(place)).collect();
        Self {
            spelling,
            dropped,
            added,
        }
    }

    /// The qualifiers to add, drop or replace.
    fn edits(&self) -> usize {
        self.dropped.len().max(self.added.len())
    }

    /// Orders differences of equal size. People are surest of their types, and sooner leave out than add too much.
    fn unlikeness(&self, asked: &[&str], vocabulary: &Vocabulary) -> impl Ord + use<> {
        let is_type = |qualifier: &str| vocabulary.is_type(&qualifier[1..]);
        let dropped = self.dropped.iter().map(|&place| asked[place]).collect_vec();
        let misspelt = |old: &&&str| {
            self.added
                .iter()
                .any(|new| strsim::osa_distance(old, new) * 3 <= old.len())
        };
        let real_types = |qualifiers: &[&str]| {
            qualifiers
                .iter()
                .filter(|qualifier| is_type(qualifier))
                .count()
        };
        let letters = strsim::osa_distance(&dropped.concat(), &self.added.concat());
        let unexplained = dropped.len() - dropped.iter().filter(misspelt).count();
        (
            real_types(&dropped),
            !dropped.is_empty(),
            unexplained,
            self.added.len(),
            letters,
            self.spelling.clone(),
        )
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let offer = |lead: &str, choices: &[String]| match choices.len() {
            0 => String::new(),
            count => {
                let more = if count > MOST_CHOICES {
                    format!(" or {} more", count - MOST_CHOICES)
                } else {
                    String::new()
                };
                format!(
                    "{lead} {}{more}",
                    choices.iter().take(MOST_CHOICES).join(", ")
                )
            }
        };
        match self {
            Self::Opcode { opcode, nearest } => {
                let kind = if opcode.starts_with('%') {
                    "special register"
                } else {
                    "opcode"
                };
                write!(
                    f,
                    "there is no {kind} `{opcode}`{}",
                    offer("; nearest:", nearest)
                )
            }
            Self::Qualifier {
                opcode,
                qualifier,
                instead,
            } => {
                write!(
                    f,
                    "`{opcode}` has no qualifier `{qualifier}`{}",
                    offer("; there it takes", instead)
                )
            }
            Self::Conflict { qualifier, instead } => {
                write!(
                    f,
                    "`{qualifier}` does not go with the other qualifiers{}",
                    offer("; there they take", instead)
                )
            }
            Self::Missing { one_of } => {
                write!(f, "a qualifier is missing{}", offer("; add one of", one_of))
            }
            Self::Order => f.write_str("its qualifiers are in an order that means something else"),
            Self::Combination => f.write_str("no form has just these qualifiers"),
        }
    }
}
