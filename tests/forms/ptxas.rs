//! Asks ptxas about statements, without the product's own probes.

use std::process::Command;

use ptxgen_isa_model::{Form, Usage};
use ptxgen_syntax::SpellingRef;
use regex::Regex;

use crate::support::tool;

/// Together they have every form that the newest version has.
pub const TARGETS: [&str; 4] = ["107a", "100a", "120a", "90a"];

/// A form's operand list in the registers that [`accepted`] declares, unless it needs a name or a texturing mode.
pub fn operands(form: &Form) -> Option<String> {
    let mut count = 0;
    let list = form.signature.render(|_, operand, _| {
        count += 1;
        let selector = operand
            .selector
            .iter()
            .filter(|selector| selector.required)
            .map(|selector| selector.suffixes().remove(0));
        match operand.immediate {
            Usage::Must => operand
                .range
                .as_ref()
                .map_or(0, |range| range.first())
                .to_string(),
            _ => format!("r{}_{count}{}", operand.bits, selector.collect::<String>()),
        }
    });
    let has_names = form
        .signature
        .operands
        .iter()
        .any(|operand| operand.symbol.is_some());
    (!has_names && ptxgen_probe::Setting::of(form).option.is_none()).then_some(list)
}

/// Whether ptxas accepts each statement on `sm_{target}`.
pub fn accepted(statements: &[String], target: &str) -> Vec<bool> {
    let registers = [8, 16, 32, 64, 128]
        .map(|bits| format!(".reg .b{bits} r{bits}_<600>;"))
        .join(" ");
    let head = format!(
        ".version 9.5\n.target sm_{target}\n.address_size 64\n.entry k() {{ .reg .pred r1_<600>; {registers}\n"
    );
    let error = Regex::new(r"line (\d+); (?:error|fatal)").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let mut verdicts = vec![true; statements.len()];
    // One error can hide another, so the rest go in again until none is left.
    loop {
        let open: Vec<usize> = (0..statements.len())
            .filter(|&index| verdicts[index])
            .collect();
        let body: String = open
            .iter()
            .map(|&index| format!("{}\n", statements[index]))
            .collect();
        std::fs::write(folder.path().join("k.ptx"), format!("{head}{body}}}\n")).unwrap();
        let mut ptxas = Command::new(tool("ptxas"));
        let output = ptxas
            .current_dir(&folder)
            .args([&format!("-arch=compute_{target}"), "k.ptx"])
            .output()
            .unwrap();
        if output.status.success() {
            return verdicts;
        }
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(error.is_match(&log), "{log}");
        for found in error.captures_iter(&log) {
            verdicts[open[found[1].parse::<usize>().unwrap() - 5]] = false;
        }
    }
}

pub fn accepted_anywhere(statements: &[String]) -> Vec<bool> {
    let verdicts = TARGETS.map(|target| accepted(statements, target));
    (0..statements.len())
        .map(|index| verdicts.iter().any(|on_target| on_target[index]))
        .collect()
}

/// What ptxas accepts of each spelling with each operand list of its opcode, or each of a given length.
pub fn accepted_with_any_operands(spellings: &[(&str, Option<usize>)]) -> Vec<String> {
    let mut statements = Vec::new();
    for &(spelling, count) in spellings {
        let same_opcode = crate::ISA
            .forms
            .iter()
            .filter(|form| form.spelling.opcode() == SpellingRef::new(spelling).opcode());
        let mut seen = std::collections::HashSet::new();
        let distinct = same_opcode.filter(|form| seen.insert(&form.signature));
        let lists: std::collections::BTreeSet<String> = distinct.filter_map(operands).collect();
        let fitting = lists
            .iter()
            .filter(|list| count.is_none_or(|count| count == operand_count(list)));
        statements.extend(fitting.map(|list| format!("{spelling} {list};")));
    }
    let verdicts = accepted_anywhere(&statements);
    statements
        .into_iter()
        .zip(verdicts)
        .filter_map(|(statement, accepted)| accepted.then_some(statement))
        .collect()
}

/// The number of parts between the commas that stand outside all brackets.
pub fn operand_count(list: &str) -> usize {
    let mut depth = 0;
    let commas = list.chars().filter(|&c| {
        depth += i32::from("[{(".contains(c)) - i32::from("]})".contains(c));
        depth == 0 && c == ','
    });
    commas.count() + usize::from(!list.trim().is_empty())
}
