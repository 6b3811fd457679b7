//! Gives `core`'s read-modify-write atomics their ordering back.
//!
//! LLVM 22 writes a bare `atom`, which is relaxed, whatever the ordering was. Nothing ties one
//! `atom` to one operation of the IR, so each gets the strongest ordering that its function has for
//! that operation, width and constant.

use ptxgen_isa_model::Target;

use super::items::Function;
use super::statement::Statement;
use crate::ir::{Atomic, Ordering};

const SEMANTICS: [&str; 4] = ["relaxed", "acquire", "release", "acq_rel"];
const SCOPES: [&str; 4] = ["cta", "cluster", "gpu", "sys"];

/// Earlier chips have no `.acquire` or `.release`, and order accesses with `membar`.
const FIRST_CHIP_WITH_SEMANTICS: u16 = 70;

pub(super) fn restore_orderings(function: &mut Function, ordered: &[Atomic], target: Target) {
    if ordered.is_empty() {
        return;
    }
    let mut edits = Vec::new();
    for (index, statement) in function.compiled_statements() {
        if !matches!(statement.opcode(), "atom" | "red")
            || SEMANTICS.iter().any(|word| statement.has(word))
        {
            continue;
        }
        let sources = ordered
            .iter()
            .filter(|atomic| may_become(atomic, statement));
        let ordering = sources
            .map(|atomic| atomic.ordering)
            .fold(Ordering::default(), Ordering::with);
        if ordering != Ordering::default() {
            edits.push((
                index,
                with_ordering(&function.body[index], statement, ordering, target),
            ));
        }
    }
    for (index, text) in edits {
        function.body[index] = text;
    }
}

fn may_become(atomic: &Atomic, statement: Statement<'_>) -> bool {
    // Any operation that PTX lacks becomes a loop around `cas`.
    if statement.has("cas") {
        return true;
    }
    let operation = match atomic.operation.as_str() {
        "cmpxchg" | "nand" => return false,
        "xchg" => "exch",
        "add" | "sub" | "fadd" => "add",
        "max" | "umax" => "max",
        "min" | "umin" => "min",
        same @ ("and" | "or" | "xor") => same,
        _ => return true,
    };
    // A narrower operation works on the 32 bits around its value.
    let has_width = statement.spelling.ends_with("64") == atomic.is_64_bit;
    let written = statement
        .operands
        .rsplit(' ')
        .next()
        .and_then(|last| last.parse::<i64>().ok());
    // The low halves are compared, as either side may write a 32-bit value with or without a sign.
    let has_operand = written
        .zip(atomic.constant)
        .is_none_or(|(written, constant)| written as u32 == constant as u32);
    statement.has(operation) && has_width && has_operand
}

/// The same code as LLVM writes for `compare_exchange`, whose scope is the whole system.
fn with_ordering(
    line: &str,
    statement: Statement<'_>,
    ordering: Ordering,
    target: Target,
) -> String {
    let Ordering {
        acquires,
        releases,
        is_sequential,
    } = ordering;
    if target.number < FIRST_CHIP_WITH_SEMANTICS {
        let before = if releases { "\tmembar.sys;\n" } else { "" };
        let after = if acquires { "\n\tmembar.sys;" } else { "" };
        return format!("{before}{line}{after}");
    }
    let semantics = match (acquires, releases) {
        (true, true) => "acq_rel",
        (true, false) => "acquire",
        (false, _) => "release",
    };
    let mut parts = vec![statement.opcode(), semantics, "sys"];
    parts.extend(
        statement
            .qualifiers()
            .filter(|qualifier| !SCOPES.contains(qualifier)),
    );
    let fence = if is_sequential {
        "\tfence.sc.sys;\n"
    } else {
        ""
    };
    format!(
        "{fence}{}",
        line.replacen(statement.spelling, &parts.join("."), 1)
    )
}
