//! Which spellings to expand, and the part of a grid that can give them.

use std::borrow::Cow;

use itertools::Itertools;
use ptxgen_isa_model::expr::glob;
use ptxgen_isa_model::{Rule, Slot};
use ptxgen_syntax::SpellingRef;
use rustc_hash::{FxHashMap, FxHashSet};

/// Conditions on a spelling, which must all hold. The default has none.
#[derive(Debug, Default)]
pub struct Wanted<'a> {
    /// The spellings asked for, by opcode.
    spellings: Option<FxHashMap<&'a str, Spellings<'a>>>,
    prefixes: &'a [String],
    globs: &'a [String],
}

/// Some spellings of one opcode, whose qualifiers may come in any order.
#[derive(Debug, Default)]
struct Spellings<'a> {
    hashes: FxHashSet<u64>,
    words: FxHashSet<&'a str>,
}

impl<'a> Wanted<'a> {
    /// A prefix ends before a dot, and in a glob `*` is any text. An empty list of either allows every spelling.
    pub fn new(
        spellings: Option<&'a [String]>,
        prefixes: &'a [String],
        globs: &'a [String],
    ) -> Self {
        let by_opcode = |spellings: &'a [String]| {
            let mut by_opcode = FxHashMap::<_, Spellings<'_>>::default();
            for text in spellings {
                let spelling = SpellingRef::new(text);
                let of_opcode = by_opcode.entry(spelling.opcode()).or_default();
                of_opcode.hashes.insert(parts_hash(text));
                of_opcode.words.extend(spelling.words());
            }
            by_opcode
        };
        Self {
            spellings: spellings.map(by_opcode),
            prefixes,
            globs,
        }
    }

    pub(super) fn has(&self, spelling: &str) -> bool {
        let is_listed = self.spellings.as_ref().is_none_or(|by_opcode| {
            let of_opcode = by_opcode.get(SpellingRef::new(spelling).opcode());
            of_opcode.is_some_and(|it| it.hashes.contains(&parts_hash(spelling)))
        });
        let starts_with = |prefix: &String| {
            let rest = spelling.strip_prefix(prefix);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        is_listed
            && (self.prefixes.is_empty() || self.prefixes.iter().any(starts_with))
            && (self.globs.is_empty() || self.globs.iter().any(|it| glob(it, spelling)))
    }

    /// `rule` without values that no wanted spelling has, or `None` if it gives no such spelling.
    /// No word of a spelling spans two slots, since the scraper joins such slots.
    pub(super) fn narrow<'r>(&self, rule: &'r Rule) -> Option<Cow<'r, Rule>> {
        let opcodes = || rule.opcodes().map(|name| SpellingRef::new(name).opcode());
        let mut prefixes = self.prefixes.iter().map(|it| SpellingRef::new(it).opcode());
        if !self.prefixes.is_empty() && !prefixes.any(|it| opcodes().contains(&it)) {
            return None;
        }
        let mut rule = Cow::Borrowed(rule);
        if let Some(by_opcode) = &self.spellings {
            let asked = opcodes().filter_map(|it| by_opcode.get(it)).collect_vec();
            if asked.is_empty() {
                return None;
            }
            let is_asked =
                |word: &str| word.is_empty() || asked.iter().any(|it| it.words.contains(word));
            rule = with_values(&rule, |_, value| {
                SpellingRef::new(value).words().all(is_asked)
            })?;
        }
        for patterns in [self.prefixes, self.globs] {
            if !patterns.is_empty() {
                let needs = patterns
                    .iter()
                    .filter_map(|it| needs_of(it, &rule))
                    .collect_vec();
                rule = with_values(&rule, |slot, value| {
                    let mut needs = needs.iter();
                    needs.any(|it| {
                        it.iter()
                            .all(|&(at, piece)| at != slot || value.contains(piece))
                    })
                })?;
            }
        }
        Some(rule)
    }
}

/// The pieces of `pattern` that only one slot of `rule` can give, each after the index of that slot. The result is
/// `None` if no slot gives some piece.
fn needs_of<'p>(pattern: &'p str, rule: &Rule) -> Option<Vec<(usize, &'p str)>> {
    let mut needs = Vec::new();
    for piece in pattern.split(['*', '.']).filter(|it| !it.is_empty()) {
        let gives = |slot: &Slot| slot.choices().any(|value| value.contains(piece));
        let mut slots = rule.grid.iter().positions(gives);
        let first = slots.next()?;
        if slots.next().is_none() {
            needs.push((first, piece));
        }
    }
    Some(needs)
}

/// A copy of `rule` with the values that pass `keeps`, which is also given the slot's index. The result is `None` if a
/// slot has no value left.
fn with_values<'r>(rule: &Rule, keeps: impl Fn(usize, &str) -> bool) -> Option<Cow<'r, Rule>> {
    let mut grid = Vec::new();
    for (index, slot) in rule.grid.iter().enumerate() {
        let values = slot.values.iter().filter(|value| keeps(index, value));
        let values = values.cloned().collect_vec();
        if values.is_empty() {
            return None;
        }
        let name = slot.name.clone();
        grid.push(Slot { name, values });
    }
    Some(Cow::Owned(Rule {
        line: rule.line,
        grid,
        operands: rule.operands.clone(),
    }))
}

/// A hash of a spelling's parts that does not depend on their order. Databases store it, so it can never change.
pub fn parts_hash(spelling: &str) -> u64 {
    let mut sum: u32 = 0;
    for part in spelling.as_bytes().split(|&byte| byte == b'.') {
        // FNV-1a, and then a mix, so that sums of different parts differ.
        let mut hash: u32 = 0x811c_9dc5;
        for &byte in part {
            hash = (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        }
        sum = sum.wrapping_add((hash ^ hash >> 15).wrapping_mul(0x2c1b_3c6d));
    }
    sum.into()
}
