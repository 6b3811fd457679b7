//! What `--opcode` selects.

use anyhow::{Result, bail};
use itertools::Itertools;
use ptxgen_binding::likeness::nearest;
use ptxgen_isa_model::{Manual, Rule, Slot};
use ptxgen_syntax::SpellingRef;

/// The starts of the spellings that `text` stands for.
///
/// That is `text` itself, and for an instruction's name also the starts that only resemble it: `mad.lo.cc` for `mad.cc`,
/// and `tcgen05.fence::after_thread_sync` for `tcgen05.fence`.
pub fn of(text: &str, manual: &Manual) -> Result<Vec<String>> {
    let text = text.trim().trim_end_matches('.');
    let named = manual
        .sections
        .iter()
        .filter(|section| section.names.iter().any(|name| name == text));
    let mut prefixes = named
        .flat_map(|section| &section.rules)
        .flat_map(|rule| starts_with_parts(rule, text))
        .collect_vec();
    let rules = || manual.sections.iter().flat_map(|section| &section.rules);
    if rules().any(|rule| has_parts(rule, text)) {
        prefixes.push(text.to_owned());
    }
    if !prefixes.is_empty() {
        return Ok(prefixes.into_iter().unique().collect());
    }
    let instructions = manual
        .sections
        .iter()
        .filter(|section| !section.rules.is_empty());
    let titles = instructions
        .flat_map(|section| &section.names)
        .map(String::as_str);
    let names = rules()
        .flat_map(Rule::opcodes)
        .chain(titles)
        .filter(|&name| name != text);
    bail!(
        "no spelling of this ISA starts with the opcode `{text}`; nearest: {}",
        nearest(text, names).join(", ")
    )
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    SpellingRef::new(text).words()
}

fn parts_of(slot: &Slot) -> impl Iterator<Item = &str> {
    slot.choices().flat_map(words)
}

fn has_parts(rule: &Rule, text: &str) -> bool {
    let opcode = SpellingRef::new(text).opcode();
    rule.opcodes()
        .any(|name| SpellingRef::new(name).opcode() == opcode)
        && words(text).all(|part| rule.grid.iter().flat_map(parts_of).contains(&part))
}

/// The shortest starts of a rule's spellings that have every part of `name`.
fn starts_with_parts(rule: &Rule, name: &str) -> Vec<String> {
    let is_exact = has_parts(rule, name);
    let stands_for = |part: &str, wanted: &str| {
        part == wanted || (!is_exact && part.split("::").next() == Some(wanted))
    };
    let slot_of = |wanted| {
        rule.grid
            .iter()
            .position(|slot| parts_of(slot).any(|part| stands_for(part, wanted)))
    };
    let Some(slots) = words(name).map(slot_of).collect::<Option<Vec<usize>>>() else {
        return Vec::new();
    };
    let leading = rule
        .grid
        .iter()
        .take(slots.into_iter().max().unwrap_or(0) + 1);
    let starts = leading
        .map(|slot| &slot.values)
        .multi_cartesian_product()
        .map(|values| values.into_iter().join(""));
    let is_whole = |start: &String| {
        words(name).all(|wanted| words(start).any(|part| stands_for(part, wanted)))
    };
    starts.filter(is_whole).collect()
}
