//! Makes `-x` and `x.abs()` change only the sign bit, as Rust promises.
//!
//! PTX's `neg` and `abs` give an unspecified NaN for a NaN. LLVM also uses them for
//! `from_bits(bits ^ SIGN)`, so bits that merely look like a NaN would be lost. Where only
//! arithmetic reads the result they stay, since ptxas folds them into that arithmetic, and any NaN
//! gives it a NaN.

use std::collections::HashSet;

use super::items::Function;
use super::statement::Statement;

const ARITHMETIC: [&str; 19] = [
    "add", "cos", "cvt", "div", "ex2", "fma", "lg2", "mad", "max", "min", "mul", "rcp", "rsqrt",
    "set", "setp", "sin", "sqrt", "sub", "tanh",
];

pub(super) fn keep_other_bits(function: &mut Function) {
    let changes = function
        .compiled_statements()
        .into_iter()
        .filter(|(_, statement)| bitwise(statement).is_some());
    let changes: Vec<_> = changes.collect();
    if changes.is_empty() {
        return;
    }
    let readers = function
        .statements()
        .filter(|statement| !is_arithmetic(statement) && bitwise(statement).is_none());
    let mut read_as_bits: HashSet<&str> = readers.flat_map(|statement| statement.words()).collect();
    let mut edits = Vec::new();
    // Backwards, so that in `-x.abs()` the negation makes its own operand count.
    for (line, statement) in changes.into_iter().rev() {
        if let (&[result, source], Some((spelling, mask))) =
            (&statement.words()[..], bitwise(&statement))
            && read_as_bits.contains(result)
        {
            read_as_bits.insert(source);
            edits.push((line, format!("\t{spelling} {result}, {source}, {mask};")));
        }
    }
    function.replace_lines(edits);
}

fn is_arithmetic(statement: &Statement<'_>) -> bool {
    ARITHMETIC.contains(&statement.opcode())
        && matches!(statement.qualifiers().last(), Some("f32" | "f64"))
}

/// The instruction and the mask that do exactly what a change of sign is meant to.
fn bitwise(statement: &Statement<'_>) -> Option<(&'static str, &'static str)> {
    match statement.spelling {
        "neg.f32" => Some(("xor.b32", "0x80000000")),
        "abs.f32" => Some(("and.b32", "0x7fffffff")),
        "neg.f64" => Some(("xor.b64", "0x8000000000000000")),
        "abs.f64" => Some(("and.b64", "0x7fffffffffffffff")),
        _ => None,
    }
}
