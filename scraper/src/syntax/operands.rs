//! A template's operand list, as patterns.

use ptxgen_isa_model::{OperandPattern, Pattern, Selector};

use super::braces::braced;
use super::definitions::Scope;

const MAX_LENGTH: usize = 2000;
/// Each optional part doubles the number of shapes.
const MAX_OPTIONS: usize = 12;

pub(super) fn parse(text: &str, scope: Scope<'_>) -> Result<Vec<Pattern>, String> {
    if text.len() > MAX_LENGTH || text.matches(['{', '|']).count() > MAX_OPTIONS {
        return Err("it has too many operands or options".to_owned());
    }
    let patterns = sequence(text, scope)?;
    for optional in [true, false] {
        let arrangement = arrangement(&patterns, optional);
        if !is_well_formed(&arrangement) {
            return Err("its operands lack a comma or a bracket, or have one too many".to_owned());
        }
    }
    Ok(patterns)
}

fn sequence(mut text: &str, scope: Scope<'_>) -> Result<Vec<Pattern>, String> {
    let punctuation = |text: &str| Pattern::Text(text.to_owned());
    let mut patterns = Vec::new();
    let mut negation = None;
    while let Some(first) = text.trim_start().chars().next() {
        text = text.trim_start();
        let mut rest = &text[first.len_utf8()..];
        match first {
            '{' => {
                let inside;
                (inside, rest) = braced(text)?;
                if let "!" | "-" = inside {
                    negation = inside.chars().next();
                } else if inside.starts_with('.') {
                    select(&mut patterns, inside, false, scope)?;
                } else if inside.starts_with(',') || inside.ends_with(',') {
                    patterns.push(Pattern::Optional(sequence(inside, scope)?));
                } else if !inside.contains(',')
                    && let Some(after) = rest.trim_start().strip_prefix(',')
                {
                    patterns.push(Pattern::Optional(sequence(&format!("{inside},"), scope)?));
                    rest = after;
                } else {
                    patterns.extend(
                        [
                            vec![punctuation("{")],
                            sequence(inside, scope)?,
                            vec![punctuation("}")],
                        ]
                        .concat(),
                    );
                }
            }
            '[' if rest.starts_with('|') => {
                let inside;
                (inside, rest) = rest.split_once(']').ok_or("a bracket is not closed")?;
                patterns.push(Pattern::Optional(sequence(inside, scope)?));
            }
            ',' => patterns.push(punctuation(", ")),
            '[' | ']' | '(' | ')' | '|' | '+' => patterns.push(punctuation(&text[..1])),
            _ => {
                let length = rest.find(|c: char| !is_name(c)).unwrap_or(rest.len());
                let word;
                (word, rest) = text.split_at(first.len_utf8() + length);
                if first == '.' {
                    select(&mut patterns, word, true, scope)?;
                } else {
                    patterns.push(Pattern::Operand(OperandPattern {
                        negation: negation.take(),
                        ..operand(word, scope)?
                    }));
                }
            }
        }
        text = rest;
    }
    Ok(patterns)
}

fn is_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

fn operand(word: &str, scope: Scope<'_>) -> Result<OperandPattern, String> {
    let (name, values) = match word.chars().next() {
        Some('0'..='9') => ("literal", Some(word.to_owned())),
        Some('a'..='z' | 'A'..='Z' | '_') => (word, scope.get(word).map(|values| values.join(","))),
        _ => return Err(format!("`{word}` is no operand")),
    };
    let values = values
        .map(|values| values.parse())
        .transpose()
        .map_err(|error: ptxgen_isa_model::ParseError| error.to_string())?;
    Ok(OperandPattern {
        name: name.replace('-', "_"),
        values,
        ..OperandPattern::default()
    })
}

/// Gives the last operand the selector `name`.
fn select(
    patterns: &mut [Pattern],
    name: &str,
    required: bool,
    scope: Scope<'_>,
) -> Result<(), String> {
    let values = scope
        .get(name)
        .map_or_else(|| vec![name.to_owned()], <[String]>::to_vec);
    let is_suffix = |value: &String| {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_[-]".contains(c);
        value.matches('[').count() <= 4
            && value
                .strip_prefix('.')
                .is_some_and(|rest| !rest.is_empty() && rest.chars().all(is_plain))
    };
    let last = patterns.iter_mut().rev().find_map(|pattern| {
        if let Pattern::Operand(operand) = pattern {
            Some(operand)
        } else {
            None
        }
    });
    let (Some(operand), true) = (last, values.iter().all(is_suffix)) else {
        return Err(format!("`{name}` is no selector of an operand"));
    };
    operand.selector = Some(Selector {
        name: name[1..].to_owned(),
        values,
        required,
    });
    Ok(())
}

/// The list with `#` for each operand, with all its options or with none.
fn arrangement(patterns: &[Pattern], optional: bool) -> String {
    let text = |pattern: &Pattern| match pattern {
        Pattern::Text(text) => text.trim().to_owned(),
        Pattern::Optional(inner) if optional => arrangement(inner, optional),
        Pattern::Optional(_) => String::new(),
        Pattern::Operand(_) => "#".to_owned(),
    };
    patterns.iter().map(text).collect()
}

/// Whether the list shrinks to one operand by folding pairs and brackets.
fn is_well_formed(arrangement: &str) -> bool {
    let folded = ["#,#", "#|#", "#+#", "[#]", "{#}", "(#)"]
        .iter()
        .fold(arrangement.to_owned(), |text, part| text.replace(part, "#"));
    if folded.len() < arrangement.len() {
        is_well_formed(&folded)
    } else {
        arrangement.is_empty() || arrangement == "#"
    }
}
