//! Gives `core`'s read-modify-write atomics their ordering and their scope back.
//!
//! LLVM 22 writes a bare `atom`, which is relaxed and covers one GPU, whatever the ordering was.
//! Rust's atomics cover the whole system. Nothing ties one `atom` to one operation of the IR, so
//! each gets the strongest ordering that its function has for that operation, width and constant.

use ptxgen_isa_model::Target;

use super::edits::Edits;
use super::step::{Step, Term};
use super::tree::Function;
use crate::ir::{Atomic, Ordering};

const SEMANTICS: [&str; 4] = ["relaxed", "acquire", "release", "acq_rel"];
const SCOPES: [&str; 4] = ["cta", "cluster", "gpu", "sys"];

/// Earlier chips have no `.acquire` or `.release`, and order accesses with `membar`.
const FIRST_CHIP_WITH_SEMANTICS: u16 = 70;

/// Earlier chips have no scopes, and share no atomics with the host or another GPU.
const FIRST_CHIP_WITH_SCOPES: u16 = 60;

pub(super) fn restore_orderings(
    function: &Function<'_>,
    atomics: &[Atomic],
    target: Target,
    edits: &mut Edits,
) -> Result<(), String> {
    if atomics.is_empty() {
        return Ok(());
    }
    if let Some(lost) = atomics.iter().find(|it| !is_accounted_for(it, function)) {
        return Err(format!(
            "the builder cannot find the ordering of an atomic `{}` in LLVM's output: use `ptx::atomic`, \
             or a Rust release that ptxgen's README names",
            lost.operation
        ));
    }
    for step in function.compiled_steps() {
        if step.is_atomic() && !has_semantics(step) {
            let sources = atomics.iter().filter(|atomic| may_become(atomic, step));
            let orderings = sources.map(|atomic| atomic.ordering);
            order(
                step,
                orderings.fold(Ordering::default(), Ordering::with),
                target,
                edits,
            );
        }
    }
    Ok(())
}

fn has_semantics(step: &Step<'_>) -> bool {
    SEMANTICS.iter().any(|word| step.has(word))
}

/// Whether some instruction stands for the operation, and either gets its ordering here or has it from LLVM.
fn is_accounted_for(atomic: &Atomic, function: &Function<'_>) -> bool {
    let steps = || function.compiled_steps();
    let has_fence = || steps().any(|it| matches!(it.opcode(), "fence" | "membar"));
    let is_enough = |step: &Step<'_>| {
        let written = Ordering::named(step.qualifiers());
        step.has("sys") && (written.with(atomic.ordering) == written || has_fence())
    };
    let mut candidates = steps().filter(|it| it.is_atomic() && may_become(atomic, it));
    // LLVM uses plain accesses for an atomic that it knows to be on the thread's stack.
    candidates.any(|step| !has_semantics(step) || is_enough(step))
        || steps().any(|it| it.opcode() == "st" && it.has("local"))
}

fn may_become(atomic: &Atomic, step: &Step<'_>) -> bool {
    // Any operation that PTX lacks becomes a loop around `cas`.
    if step.has("cas") {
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
    let has_width = step.is_64_bit() == atomic.is_64_bit;
    let written = step.terms().pop().and_then(Term::integer);
    // The low halves are compared, as either side may write a 32-bit value with or without a sign.
    let has_operand = written
        .zip(atomic.constant)
        .is_none_or(|(written, constant)| written as u32 == constant as u32);
    step.has(operation) && has_width && has_operand
}

/// Writes the code that LLVM has for `compare_exchange`, whose scope is the whole system.
fn order(step: &Step<'_>, ordering: Ordering, target: Target, edits: &mut Edits) {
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
    let mut parts = vec![step.opcode()];
    if target.number >= FIRST_CHIP_WITH_SEMANTICS {
        parts.push(semantics);
    }
    if target.number >= FIRST_CHIP_WITH_SCOPES {
        parts.push("sys");
    }
    parts.extend(step.qualifiers().filter(|it| !SCOPES.contains(it)));
    edits.replace(step.instruction.spelling_span, parts.join("."));
    if target.number < FIRST_CHIP_WITH_SEMANTICS {
        if releases {
            edits.insert(step.span.start, "membar.sys;\n\t");
        }
        if acquires {
            edits.insert(step.span.end, "\n\tmembar.sys;");
        }
    } else if is_sequential {
        edits.insert(step.span.start, "fence.sc.sys;\n\t");
    }
}
