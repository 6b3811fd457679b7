//! Makes `%` on floats exact.
//!
//! LLVM 22 computes `x % y` as `fma(-trunc(x / y), y, x)`, which is wrong when the quotient is
//! inexact or overflows, and in the sign of a zero. It may move the signs about and simplify the
//! division, but the `fma` stays, with `x` as its addend and `y` or `-y` as a factor. That
//! statement becomes a call, and ptxas drops the ones that led to it. LLVM then selects `x` if `y`
//! is infinite, which is wrong for an infinite `x`, so that choice is taken out.

use std::collections::HashSet;

use super::items::{self, Function, Item};
use super::statement::Statement;
use crate::ir::{Operations, divides_exactly};

const FLOAT_TYPES: [&str; 2] = ["f32", "f64"];

/// Gives a warning if the remainders in the PTX cannot be told for certain.
pub(super) fn make_exact(function: &mut Function, operations: &Operations) -> Option<String> {
    let expected = operations.inexact_remainders;
    if expected == 0 {
        return None;
    }
    let statements = function.compiled_statements();
    let remainders = find_remainders(&statements);
    // Only the count tells the programmer's own `fma` of a truncated value from a remainder.
    let is_ambiguous = operations.has_fused_arithmetic && remainders.len() != expected;
    let is_complete = !is_ambiguous && remainders.len() >= expected;
    if !is_ambiguous {
        let mut edits: Vec<_> = remainders
            .iter()
            .map(|remainder| (remainder.line, remainder.call()))
            .collect();
        edits.extend(selections_without_infinity(&statements, &remainders));
        for (line, text) in edits {
            function.body[line] = text;
        }
    }
    (!is_complete).then(|| {
        format!(
            "`%` on floats in `{}` may be inexact: LLVM computes it as `a - trunc(a / b) * b`, and the builder could \
             not replace that. Call `ptx::math::remainder_f32` or `ptx::math::remainder_f64`, which are exact",
            function.rust_name()
        )
    })
}

/// The `fma` that ends one of LLVM's remainders.
struct Remainder<'a> {
    line: usize,
    float: &'a str,
    result: &'a str,
    dividend: &'a str,
    divisor: &'a str,
}

impl Remainder<'_> {
    fn call(&self) -> String {
        let Self {
            float,
            result,
            dividend,
            divisor,
            ..
        } = self;
        let (name, bits) = (function_name(float), float.trim_start_matches('f'));
        format!(
            "\t{{ .param .b{bits} ptxgen_x, ptxgen_y, ptxgen_r; \
             st.param.{float} [ptxgen_x], {dividend}; st.param.{float} [ptxgen_y], {divisor}; \
             call (ptxgen_r), {name}, (ptxgen_x, ptxgen_y); ld.param.{float} {result}, [ptxgen_r]; }}"
        )
    }
}

fn find_remainders<'a>(statements: &[(usize, Statement<'a>)]) -> Vec<Remainder<'a>> {
    let mut quotients = HashSet::new();
    for (_, statement) in statements {
        if matches!(statement.spelling, "cvt.rzi.f32.f32" | "cvt.rzi.f64.f64") {
            quotients.extend(statement.words().first().copied());
        }
    }
    for (_, statement) in statements
        .iter()
        .filter(|(_, statement)| statement.opcode() == "neg")
    {
        if let [result, source] = statement.words()[..]
            && quotients.contains(source)
        {
            quotients.insert(result);
        }
    }

    let mut remainders = Vec::new();
    for (line, statement) in statements {
        let Some(float) = statement.spelling.strip_prefix("fma.rn.") else {
            continue;
        };
        let [result, quotient, divisor, dividend] = statement.words()[..] else {
            continue;
        };
        let is_right = constant(divisor).is_some_and(divides_exactly);
        if FLOAT_TYPES.contains(&float) && quotients.contains(quotient) && !is_right {
            remainders.push(Remainder {
                line: *line,
                float,
                result,
                dividend,
                divisor,
            });
        }
    }
    remainders
}

/// Edits each `selp d, dividend, remainder, p`, where `p` says that the divisor is infinite, or
/// that or something else.
fn selections_without_infinity(
    statements: &[(usize, Statement<'_>)],
    remainders: &[Remainder<'_>],
) -> Vec<(usize, String)> {
    let definition = |register: &str| {
        let mut all = statements.iter().map(|(_, statement)| statement);
        all.find(|statement| statement.words().first() == Some(&register))
    };
    let tests_infinity = |predicate: &str| {
        definition(predicate).is_some_and(|test| {
            let is_against_infinity =
                test.words().last().copied().and_then(constant) == Some(f64::INFINITY);
            test.spelling.starts_with("testp.infinite.")
                || (test.spelling.starts_with("setp.eq.") && is_against_infinity)
        })
    };
    let mut edits = Vec::new();
    for (line, statement) in statements
        .iter()
        .filter(|(_, statement)| statement.opcode() == "selp")
    {
        let [result, dividend, otherwise, predicate] = statement.words()[..] else {
            continue;
        };
        let is_selected = |remainder: &&Remainder<'_>| {
            remainder.result == otherwise && remainder.dividend == dividend
        };
        let Some(Remainder { float, divisor, .. }) = remainders.iter().find(is_selected) else {
            continue;
        };
        // A constant divisor is not tested, so this selection is the programmer's.
        if constant(divisor).is_some() {
            continue;
        }
        if tests_infinity(predicate) {
            edits.push((*line, format!("\tmov.{float} {result}, {otherwise};")));
        } else if let Some(either) =
            definition(predicate).filter(|either| either.spelling == "or.pred")
            && let [_, first, second] = either.words()[..]
            && (tests_infinity(first) || tests_infinity(second))
        {
            let other = if tests_infinity(second) {
                first
            } else {
                second
            };
            edits.push((
                *line,
                format!("\tselp.{float} {result}, {dividend}, {otherwise}, {other};"),
            ));
        }
    }
    edits
}

/// The value of an operand such as `0f40400000`.
fn constant(operand: &str) -> Option<f64> {
    if let Some(digits) = operand.strip_prefix("0f") {
        return u32::from_str_radix(digits, 16)
            .ok()
            .map(|bits| f32::from_bits(bits).into());
    }
    u64::from_str_radix(operand.strip_prefix("0d")?, 16)
        .ok()
        .map(f64::from_bits)
}

fn function_name(float: &str) -> String {
    format!("ptxgen_remainder_{float}")
}

/// Puts those of the functions in `arithmetic` that the module now calls ahead of its own.
pub(super) fn define_functions(items: &mut Vec<Item>, arithmetic: &str) {
    for name in FLOAT_TYPES.map(function_name) {
        let is_called = items::definitions(items)
            .flat_map(|function| &function.body)
            .any(|line| line.contains(&name));
        let Some(mut function) = items::definition(arithmetic, &name).filter(|_| is_called) else {
            continue;
        };
        // Two modules that are linked together may each have it.
        function.head[0] = function.head[0].trim_start_matches(".visible ").to_owned();
        let first_function = items
            .iter()
            .position(|item| matches!(item, Item::Function(_)))
            .unwrap_or(items.len());
        items.insert(first_function, Item::Function(function));
    }
}
