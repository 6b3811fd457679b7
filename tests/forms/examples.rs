use std::collections::BTreeSet;

use ptxgen_scraper::page;
use ptxgen_syntax::SpellingRef;
use regex::Regex;

use crate::ptxas::{accepted_with_any_operands, operand_count};
use crate::support::manual;
use crate::{ISA, forms_of};

/// Each statement under an Examples rubric, as its spelling and the number of its operands.
fn statements(html: &str) -> BTreeSet<(String, usize)> {
    let comment = Regex::new(r"(?s)//[^\n]*|/\*.*?\*/").unwrap();
    let statement = Regex::new(
        r"(?m)(?:^|[;{])[ \t]*(?:\w+:\s+)?(?:@!?%?\w+\s+)?([a-z]\w*(?:\s*\.[\w:]+)*)([^;]*);",
    )
    .unwrap();
    let opcodes: BTreeSet<&str> = ISA
        .forms
        .iter()
        .map(|form| form.spelling.opcode())
        .collect();
    let mut statements = BTreeSet::new();
    for section in page::sections(html) {
        let code = comment
            .replace_all(&section.code_under("Example"), "")
            .replace(';', ";\n");
        for found in statement.captures_iter(&code) {
            let spelling: String = found[1].split_whitespace().collect();
            if opcodes.contains(SpellingRef::new(&spelling).opcode()) {
                statements.insert((spelling, operand_count(&found[2])));
            }
        }
    }
    statements
}

/// The examples declare few of their registers, so one that is no form is put to ptxas with every
/// operand list of that length that its opcode has.
#[test]
#[cfg_attr(not(has_manuals), ignore = "PTXGEN_MANUALS is not set")]
fn every_example_that_ptxas_accepts_is_a_form() {
    let page = manual("9.5");
    let statements = statements(&std::fs::read_to_string(page).unwrap());
    assert!(statements.len() > 800, "{}", statements.len());
    let is_form = |(spelling, count): &&(String, usize)| {
        forms_of(spelling)
            .iter()
            .any(|form| operand_count(&form.signature.arrangement) == *count)
    };
    let others = statements.iter().filter(|statement| !is_form(statement));
    let others: Vec<_> = others
        .map(|(spelling, count)| (spelling.as_str(), Some(*count)))
        .collect();
    let accepted = accepted_with_any_operands(&others);
    let accepted: Vec<&str> = accepted
        .iter()
        .filter_map(|statement| statement.split(' ').next())
        .collect();
    assert_eq!(accepted, [""; 0]);
}
