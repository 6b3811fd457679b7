//! Gives `core`'s read-modify-write atomics their ordering and their scope back.
//!
//! LLVM 22 writes a bare `atom`, which is relaxed and covers one GPU, whatever the ordering was.
//! Rust's atomics cover the whole system. Nothing ties one `atom` to one operation of the IR, so
//! each gets the strongest ordering that its function has for that operation, width and constant.

use ptxgen_isa_model::Target;

use super::items::Function;
use super::statement::Statement;
use crate::ir::{Atomic, Ordering};

const SEMANTICS: [&str; 4] = ["relaxed", "acquire", "release", "acq_rel"];
const SCOPES: [&str; 4] = ["cta", "cluster", "gpu", "sys"];

/// Earlier chips have no `.acquire` or `.release`, and order accesses with `membar`.
const FIRST_CHIP_WITH_SEMANTICS: u16 = 70;

/// Earlier chips have no scopes, and share no atomics with the host or another GPU.
const FIRST_CHIP_WITH_SCOPES: u16 = 60;

pub(super) fn restore_orderings(
    function: &mut Function,
    atomics: &[Atomic],
    target: Target,
) -> Result<(), String> {
    if atomics.is_empty() {
        return Ok(());
    }
    let compiled = function.compiled_statements();
    if let Some(lost) = atomics.iter().find(|it| !is_accounted_for(it, &compiled)) {
        return Err(format!(
            "the builder cannot find the ordering of an atomic `{}` in LLVM's output: use `ptx::atomic`, \
             or a Rust release that ptxgen's README names",
            lost.operation
        ));
    }
    let mut edits = Vec::new();
    for (index, statement) in compiled {
        if !is_atomic(statement) || has_semantics(statement) {
            continue;
        }
        let sources = atomics
            .iter()
            .filter(|atomic| may_become(atomic, statement));
        let ordering = sources
            .map(|atomic| atomic.ordering)
            .fold(Ordering::default(), Ordering::with);
        edits.push((
            index,
            with_ordering(&function.body[index], statement, ordering, target),
        ));
    }
    function.replace_lines(edits);
    Ok(())
}

fn is_atomic(statement: Statement<'_>) -> bool {
    matches!(statement.opcode(), "atom" | "red")
}

fn has_semantics(statement: Statement<'_>) -> bool {
    SEMANTICS.iter().any(|word| statement.has(word))
}

/// Whether some statement stands for the operation, and either gets its ordering here or has it from LLVM.
fn is_accounted_for(atomic: &Atomic, compiled: &[(usize, Statement<'_>)]) -> bool {
    let statements = || compiled.iter().map(|&(_, statement)| statement);
    let has_fence = || statements().any(|it| matches!(it.opcode(), "fence" | "membar"));
    let is_enough = |statement: Statement<'_>| {
        let written = Ordering::named(statement.qualifiers());
        statement.has("sys") && (written.with(atomic.ordering) == written || has_fence())
    };
    let mut candidates = statements().filter(|&it| is_atomic(it) && may_become(atomic, it));
    // LLVM uses plain accesses for an atomic that it knows to be on the thread's own stack.
    candidates.any(|statement| !has_semantics(statement) || is_enough(statement))
        || statements().any(|it| it.opcode() == "st" && it.has("local"))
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
    let semantics = match (acquires, releases) {
        (true, true) => "acq_rel",
        (true, false) => "acquire",
        (false, true) => "release",
        (false, false) => "relaxed",
    };
    let mut parts = vec![statement.opcode()];
    if target.number >= FIRST_CHIP_WITH_SEMANTICS {
        parts.push(semantics);
    }
    if target.number >= FIRST_CHIP_WITH_SCOPES {
        parts.push("sys");
    }
    parts.extend(
        statement
            .qualifiers()
            .filter(|qualifier| !SCOPES.contains(qualifier)),
    );
    let line = line.replacen(statement.spelling, &parts.join("."), 1);
    if target.number < FIRST_CHIP_WITH_SEMANTICS {
        let before = if releases { "\tmembar.sys;\n" } else { "" };
        let after = if acquires { "\n\tmembar.sys;" } else { "" };
        format!("{before}{line}{after}")
    } else if is_sequential {
        format!("\tfence.sc.sys;\n{line}")
    } else {
        line
    }
}
