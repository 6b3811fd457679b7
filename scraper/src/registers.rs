//! The `.sreg` declarations of a special register's section, as a rule for each name.

use std::sync::LazyLock;

use ptxgen_isa_model::{OperandPattern, Pattern, Rule, Slot};
use regex::Regex;

use crate::syntax::{Unread, tidy_dots, without_comment};

static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\.sreg\s*(?:\.v([248])\s*)?\.([a-z0-9]+)\s+([^;]+);*$").unwrap()
});
static NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(%[A-Za-z0-9_]+(?:\.[a-z])?)(?:<([0-9]{1,3})>)?$").unwrap());

pub(crate) fn parse(text: &str) -> (Vec<Rule>, Vec<Unread>) {
    let (mut rules, mut unread) = (Vec::new(), Vec::new());
    for (line, text) in (1..).zip(text.lines().map(|line| without_comment(line).trim())) {
        match declaration(line, &tidy_dots(text)) {
            Some(declared) => rules.extend(declared),
            None if text.is_empty() => {}
            None => unread.push(Unread::new(line, text, "it is no `.sreg` declaration")),
        }
    }
    (rules, unread)
}

fn declaration(line: usize, text: &str) -> Option<Vec<Rule>> {
    let parts = DECLARATION.captures(text)?;
    let result = OperandPattern {
        name: "d".to_owned(),
        value_type: Some(parts[2].to_owned()),
        count: parts.get(1).and_then(|count| count.as_str().parse().ok()),
        ..OperandPattern::default()
    };
    let rule = |name: &str| {
        let name = NAME.captures(name.trim())?;
        let values = match name.get(2) {
            Some(count) => (0..count.as_str().parse::<u16>().ok()?)
                .map(|index| format!("{}{index}", &name[1]))
                .collect(),
            None => vec![name[1].to_owned()],
        };
        Some(Rule {
            line,
            grid: vec![Slot {
                name: String::new(),
                values,
            }],
            operands: vec![Pattern::Operand(result.clone())],
        })
    };
    parts[3].split(',').map(rule).collect()
}
