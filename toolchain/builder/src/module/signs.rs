//! Makes `-x` and `x.abs()` change only the sign bit, as Rust promises.
//!
//! PTX's `neg` and `abs` give an unspecified NaN for a NaN. LLVM also uses them for
//! `from_bits(bits ^ SIGN)`, so bits that merely look like a NaN would be lost. Where only
//! arithmetic reads the result they stay, since ptxas folds them into that arithmetic, and any NaN
//! gives it a NaN.

use std::collections::HashMap;

use super::edits::Edits;
use super::step::Step;
use super::tree::Function;

const ARITHMETIC: [&str; 19] = [
    "add", "cos", "cvt", "div", "ex2", "fma", "lg2", "mad", "max", "min", "mul", "rcp", "rsqrt",
    "set", "setp", "sin", "sqrt", "sub", "tanh",
];

pub(super) fn keep_other_bits(function: &Function<'_>, edits: &mut Edits) {
    // Each register has the changes of sign that set it here.
    let mut changes: HashMap<&str, Vec<_>> = HashMap::new();
    for step in function.compiled_steps() {
        if let Some((spelling, mask)) = bitwise(step)
            && let [result, source] = step.terms()[..]
        {
            let replacement = format!("{spelling} {result}, {source}, {mask};");
            changes
                .entry(result.text)
                .or_default()
                .push((step, source, replacement));
        }
    }
    if changes.is_empty() {
        return;
    }
    let steps = function.body.steps.iter();
    let readers = steps.filter(|step| !is_arithmetic(step) && bitwise(step).is_none());
    let mut read_as_bits: Vec<_> = readers.flat_map(Step::terms).collect();
    while let Some(register) = read_as_bits.pop() {
        for (step, source, replacement) in changes.remove(register.text).unwrap_or_default() {
            edits.replace(step.unguarded_span(), replacement);
            // In `-x.abs()`, the negation now reads the bits of the magnitude.
            read_as_bits.push(source);
        }
    }
}

fn is_arithmetic(step: &Step<'_>) -> bool {
    ARITHMETIC.contains(&step.opcode()) && matches!(step.qualifiers().last(), Some("f32" | "f64"))
}

/// The instruction and the mask that do exactly what a change of sign is meant to.
fn bitwise(step: &Step<'_>) -> Option<(&'static str, &'static str)> {
    match step.spelling() {
        "neg.f32" => Some(("xor.b32", "0x80000000")),
        "abs.f32" => Some(("and.b32", "0x7fffffff")),
        "neg.f64" => Some(("xor.b64", "0x8000000000000000")),
        "abs.f64" => Some(("and.b64", "0x7fffffffffffffff")),
        _ => None,
    }
}
