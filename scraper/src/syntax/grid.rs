//! A template's opcode and qualifiers, as slots.

use itertools::Itertools;
use ptxgen_isa_model::Slot;
use ptxgen_syntax::SpellingRef;

use super::braces::{braced, items};
use super::definitions::Scope;

const MAX_VALUES: usize = 4096;
const MAX_DEPTH: usize = 8;
/// Bounds the work on one template, however its definitions refer to each other.
const MAX_STEPS: usize = 100_000;

pub(super) fn slots(head: &str, scope: Scope<'_>) -> Result<Vec<Slot>, String> {
    let (opcode, qualifiers) = head.split_at(head.find(['.', '{']).unwrap_or(head.len()));
    let first = match scope.get(opcode) {
        Some(values) => Slot {
            name: opcode.to_owned(),
            values: values.to_vec(),
        },
        None => literal(opcode),
    };
    let is_opcode = |text: &String| {
        text.starts_with(|c: char| c.is_ascii_lowercase()) && text.chars().all(is_word)
    };
    if !first.values.iter().all(is_opcode) {
        return Err("it does not start with an opcode".to_owned());
    }
    let mut expander = Expander {
        scope,
        expanding: Vec::new(),
        steps: 0,
    };
    let mut slots = vec![first];
    slots.extend(expander.sequence(qualifiers, 0)?);
    if let Some(value) = slots
        .iter()
        .skip(1)
        .flat_map(Slot::choices)
        .find(|value| !is_qualifiers(value))
    {
        return Err(format!("`{value}` is no qualifier"));
    }
    Ok(slots)
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn is_qualifiers(text: &str) -> bool {
    let is_name = |name: &str| name.starts_with(is_word) && name.ends_with(is_word);
    text.strip_prefix('.')
        .is_some_and(|names| SpellingRef::new(names).words().all(is_name))
}

fn literal(text: &str) -> Slot {
    Slot {
        name: String::new(),
        values: vec![text.to_owned()],
    }
}

/// Every way to fill `slots` in a row.
fn product(slots: &[Slot]) -> Result<Vec<String>, String> {
    let mut heads = vec![String::new()];
    for slot in slots {
        if heads.len() * slot.values.len() > MAX_VALUES {
            return Err(format!("a slot has over {MAX_VALUES} values"));
        }
        heads = heads
            .iter()
            .cartesian_product(&slot.values)
            .map(|(head, tail)| format!("{head}{tail}"))
            .collect();
    }
    Ok(heads)
}

struct Expander<'a> {
    scope: Scope<'a>,
    /// The names being expanded. Within `.clamp = { .trap, .clamp }` the name is a value.
    expanding: Vec<String>,
    steps: usize,
}

impl<'a> Expander<'a> {
    fn sequence(&mut self, mut text: &str, depth: usize) -> Result<Vec<Slot>, String> {
        let mut slots: Vec<Slot> = Vec::new();
        while !text.is_empty() {
            let (next, rest) = self.element(text, depth)?;
            self.steps += 1 + next.iter().map(|slot| slot.values.len()).sum::<usize>();
            if depth > MAX_DEPTH || self.steps > MAX_STEPS {
                return Err("its options or definitions are too many or nest too deep".to_owned());
            }
            for slot in next {
                // `.shared{::cta}` and `.shared::{cta, cluster}` are one qualifier each.
                let is_suffix = slot.choices().any(|value| !value.starts_with('.'));
                match slots.last_mut() {
                    Some(last) if is_suffix => last.values = product(&[last.clone(), slot])?,
                    _ => slots.push(slot),
                }
            }
            text = rest;
        }
        Ok(slots)
    }

    /// The slots of the first element of `text`, and the text after it.
    fn element<'t>(&mut self, text: &'t str, depth: usize) -> Result<(Vec<Slot>, &'t str), String> {
        for (opening, optional) in [("", true), (".", false), ("::", false)] {
            if let Some(braces) = text
                .strip_prefix(opening)
                .filter(|rest| rest.starts_with('{') && depth <= MAX_DEPTH)
            {
                let (inside, rest) = braced(braces)?;
                let alternatives: Vec<String> = items(inside)
                    .iter()
                    .map(|item| format!("{opening}{item}"))
                    .collect();
                if !optional && alternatives.len() < 2 {
                    return Err("a dot stands outside the braces of an option".to_owned());
                }
                let mut slot = self.alternatives(&alternatives, depth + 1)?;
                if optional && !slot.is_optional() {
                    slot.values.insert(0, String::new());
                }
                return Ok((vec![slot], rest));
            }
        }
        let first = token(text);
        if first.trim_start_matches(['.', ':']).is_empty() {
            return Err(format!("`{text}` is no qualifier"));
        }
        let two = &text[..first.len() + token(&text[first.len()..]).len()];
        for name in [two, first] {
            if let Some(slots) = self.defined(name, depth)? {
                return Ok((slots, &text[name.len()..]));
            }
        }
        if self.expanding.is_empty() && (first.ends_with("type") || first.starts_with(".level::")) {
            return Err(format!("nothing defines `{first}`"));
        }
        // `.collector::buffer::op` is made of names that are defined apart.
        let mut parts = Vec::new();
        for (index, part) in first.split("::").enumerate() {
            let name = if index == 0 {
                part.to_owned()
            } else {
                format!("::{part}")
            };
            let defined = if index == 0 {
                None
            } else {
                self.defined(&name, depth)?
            };
            parts.extend(defined.unwrap_or_else(|| vec![literal(&name)]));
        }
        Ok((
            vec![Slot {
                name: String::new(),
                values: product(&parts)?,
            }],
            &text[first.len()..],
        ))
    }

    /// One slot that takes any of `alternatives`, named after the slots in it if there is just one.
    fn alternatives(&mut self, alternatives: &[String], depth: usize) -> Result<Slot, String> {
        let mut slot = Slot {
            name: String::new(),
            values: Vec::new(),
        };
        for alternative in alternatives {
            let inner = self.sequence(alternative, depth)?;
            if alternatives.len() == 1 && inner.iter().all(|slot| !slot.name.is_empty()) {
                slot.name = inner.iter().map(|slot| &slot.name).join(".");
            }
            slot.values.extend(product(&inner)?);
        }
        slot.values = slot.values.into_iter().unique().collect();
        Ok(slot)
    }

    fn defined(&mut self, name: &str, depth: usize) -> Result<Option<Vec<Slot>>, String> {
        if self.expanding.iter().any(|outer| outer == name) {
            return Ok(None);
        }
        let Some(values) = self.scope.get(name) else {
            return Ok(None);
        };
        self.expanding.push(name.to_owned());
        // A single value is spliced in, so that the names within it keep slots of their own.
        let mut slots = match values {
            [value] => self.sequence(value, depth + 1)?,
            _ => vec![self.alternatives(values, depth + 1)?],
        };
        self.expanding.pop();
        if !slots.iter().any(|slot| !slot.name.is_empty()) {
            slots = vec![Slot {
                name: String::new(),
                values: product(&slots)?,
            }];
        }
        if let Some(first) = slots.first_mut().filter(|first| first.name.is_empty()) {
            first.name = name.trim_start_matches(['.', ':']).to_owned();
        }
        Ok(Some(slots))
    }
}

/// The qualifier or `::` suffix that `text` starts with.
fn token(text: &str) -> &str {
    let start = usize::from(text.starts_with('.'));
    let end = text[start..]
        .find(|c: char| !is_word(c) && c != ':')
        .map_or(text.len(), |end| start + end);
    if text[end..].starts_with('{') {
        text[..end].trim_end_matches(':')
    } else {
        &text[..end]
    }
}
