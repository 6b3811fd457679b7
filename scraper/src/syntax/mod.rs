//! A Syntax block to rules.

mod braces;
mod definitions;
mod grid;
mod lines;
mod operands;
mod typos;

use ptxgen_isa_model::Rule;
use ptxgen_isa_rules::curated::{Entry, Erratum};
use regex::{NoExpand, Regex};

use braces::split_point;
use definitions::{Definitions, Scope};
use lines::LineKind;
pub(crate) use lines::without_comment;
pub(crate) use typos::tidy_dots;

/// A line that could not be read.
#[derive(Debug)]
pub struct Unread {
    pub line: usize,
    pub message: String,
}

impl Unread {
    pub(crate) fn new(line: usize, text: &str, why: &str) -> Self {
        let shown: String = text.chars().filter(|c| !c.is_control()).take(160).collect();
        Self {
            line,
            message: format!("cannot read `{shown}`: {why}"),
        }
    }
}

/// Applies the errata in order.
pub(crate) fn mend(mut text: String, errata: &[&Entry<Erratum>]) -> String {
    for erratum in errata {
        let Some(find) = &erratum.find else {
            text = format!("{text}\n\n{}", erratum.used().replace);
            continue;
        };
        let words: Vec<String> = find.split_whitespace().map(regex::escape).collect();
        if let Ok(pattern) = Regex::new(&words.join(r"[ \t\n]+"))
            && pattern.is_match(&text)
        {
            text = pattern
                .replace_all(&text, NoExpand(&erratum.used().replace))
                .into_owned();
        }
    }
    text
}

/// Templates come in groups, each followed by its definitions.
pub fn parse(text: &str) -> (Vec<Rule>, Vec<Unread>) {
    let mut groups: Vec<Definitions> = Vec::new();
    let mut templates = Vec::new();
    let mut unread = Vec::new();
    let mut previous = None;
    for line in lines::logical_lines(text) {
        if previous.is_none()
            || (previous, line.kind) == (Some(LineKind::Definition), LineKind::Template)
        {
            groups.push(Definitions::default());
        }
        previous = Some(line.kind);
        let group = groups.len() - 1;
        match line.kind {
            LineKind::Template => templates.push((group, line)),
            LineKind::Definition => {
                if let Err(why) = groups[group].add(&tidy_dots(&line.text)) {
                    unread.push(Unread::new(line.number, &line.text, &why));
                }
            }
        }
    }
    let mut rules = Vec::new();
    for (group, line) in templates {
        match rule(line.number, &line.text, Scope::new(&groups, group)) {
            Ok(rule) => rules.push(rule),
            Err(why) => unread.push(Unread::new(line.number, &line.text, &why)),
        }
    }
    unread.sort_by_key(|unread| unread.line);
    (rules, unread)
}

fn rule(line: usize, text: &str, scope: Scope<'_>) -> Result<Rule, String> {
    let text = text.trim_end_matches([';', ' ']);
    let unguarded = text.strip_prefix("@p ").unwrap_or(text).trim_start();
    read_template(line, &typos::tidy_template(unguarded), scope)
}

fn read_template(line: usize, text: &str, scope: Scope<'_>) -> Result<Rule, String> {
    let read = |head: &str, operands: &str| -> Result<Rule, String> {
        Ok(Rule {
            line,
            grid: grid::slots(head, scope)?,
            operands: operands::parse(operands, scope)?,
        })
    };
    let (head, rest) = split_head(text);
    let Some(undotted) = head.strip_suffix('.') else {
        return read(head, rest);
    };
    // The dot is stray, as in `add.s32. d, a`, or the space is, as in `add. s32 d, a`.
    let (next, operands) = split_head(rest.trim_start());
    match (
        read(undotted, rest),
        read(&format!("{head}{next}"), operands),
    ) {
        (Ok(_), Ok(joined)) if scope.get(&format!(".{next}")).is_some() => Ok(joined),
        (Ok(_), Ok(_)) => Err(format!("`{next}` could be a qualifier or an operand")),
        (apart, joined) => joined.or(apart),
    }
}

/// A template's opcode with its qualifiers, and its operands.
fn split_head(text: &str) -> (&str, &str) {
    text.split_at(split_point(text, |c| c == ' ').unwrap_or(text.len()))
}

#[cfg(test)]
mod tests;
