//! Makes `%` on floats exact.
//!
//! LLVM computes `x % y` as `fma(-trunc(x / y), y, x)`, which is wrong when the quotient is
//! inexact or overflows, and in the sign of a zero. It may move the signs about and simplify the
//! division, but the `fma` stays, with `x` as its addend and `y` or `-y` as a factor. That
//! statement becomes a call, and ptxas drops the ones that led to it. LLVM then selects `x` if `y`
//! is infinite, which is wrong for an infinite `x`, so that selection is taken out, unless the
//! program has the same one.

use super::definitions::Definitions;
use super::items::{self, Function, Item};
use super::lines;
use super::statement::Statement;
use crate::ir::{Float, Operations, divides_exactly};

const NOT_FOUND: &str = "`%` on floats would be inexact: LLVM computes it as `a - trunc(a / b) * b`, and the builder \
    cannot replace that here. Call `ptx::math::remainder_f32` or `ptx::math::remainder_f64`, which are exact";

const SIGN_CHANGES: [&str; 3] = ["abs", "mov", "neg"];

pub(super) fn make_exact(function: &mut Function, operations: &Operations) -> Result<(), String> {
    let sources = Vec::from_iter(&operations.remainders);
    if sources.is_empty() {
        return Ok(());
    }
    let (statements, definitions) = (function.compiled_statements(), Definitions::of(function));
    let remainders: Vec<_> = statements
        .iter()
        .filter_map(|&(line, statement)| Remainder::read(line, statement, &definitions))
        .collect();
    // Only the count tells the programmer's own `fma` of a truncated value from a remainder.
    let has_strangers = operations.has_fused_arithmetic && remainders.len() > sources.len();
    if has_strangers || remainders.len() < sources.len() {
        return Err(NOT_FOUND.into());
    }
    let mut edits = Vec::new();
    for remainder in &remainders {
        edits.push((remainder.line, remainder.call()));
        for &(line, statement) in &statements {
            let Some(replacement) = remainder.without_test(statement, &definitions) else {
                continue;
            };
            let source = lines::source_of(function, remainder.line, &sources).ok_or(NOT_FOUND)?;
            if !source.is_guarded {
                edits.push((line, replacement));
            }
        }
    }
    function.replace_lines(edits);
    Ok(())
}

/// The `fma` that ends one of LLVM's remainders.
struct Remainder<'a> {
    line: usize,
    float: Float,
    result: &'a str,
    dividend: &'a str,
    divisor: &'a str,
}

impl<'a> Remainder<'a> {
    fn read(line: usize, statement: Statement<'a>, definitions: &Definitions<'a>) -> Option<Self> {
        let float = Float::named(statement.spelling.strip_prefix("fma.rn.")?)?;
        let [result, quotient, divisor, dividend] = statement.words()[..] else {
            return None;
        };
        let rounding = definitions.only(definitions.source(quotient, &["neg"]))?;
        let is_truncated = matches!(rounding.spelling, "cvt.rzi.f32.f32" | "cvt.rzi.f64.f64");
        let is_right = definitions
            .float_constant(divisor)
            .is_some_and(divides_exactly);
        (is_truncated && !is_right).then_some(Self {
            line,
            float,
            result,
            dividend,
            divisor,
        })
    }

    fn call(&self) -> String {
        let Self {
            result,
            dividend,
            divisor,
            ..
        } = self;
        let (name, float) = (function_name(self.float), self.float.name());
        let bits = float.trim_start_matches('f');
        format!(
            "\t{{ .param .b{bits} ptxgen_x, ptxgen_y, ptxgen_r; \
             st.param.{float} [ptxgen_x], {dividend}; st.param.{float} [ptxgen_y], {divisor}; \
             call (ptxgen_r), {name}, (ptxgen_x, ptxgen_y); ld.param.{float} {result}, [ptxgen_r]; }}"
        )
    }

    /// The statement without its test of the divisor, if it is `selp d, dividend, remainder, p`
    /// and `p` says that the divisor is infinite, or that or something else.
    fn without_test(
        &self,
        statement: Statement<'a>,
        definitions: &Definitions<'a>,
    ) -> Option<String> {
        if statement.opcode() != "selp" {
            return None;
        }
        let [result, dividend, remainder, predicate] = statement.words()[..] else {
            return None;
        };
        if (dividend, remainder) != (self.dividend, self.result) {
            return None;
        }
        let (float, test) = (self.float.name(), definitions.only(predicate)?);
        if self.is_test_of_divisor(test, definitions) {
            return Some(format!("\tmov.{float} {result}, {remainder};"));
        }
        let ("or.pred", &[_, first, second]) = (test.spelling, &test.words()[..]) else {
            return None;
        };
        let is_llvms = |predicate| {
            let test = definitions.only(predicate);
            test.is_some_and(|test| self.is_test_of_divisor(test, definitions))
        };
        let users = match (is_llvms(first), is_llvms(second)) {
            (_, true) => first,
            (true, false) => second,
            (false, false) => return None,
        };
        Some(format!(
            "\tselp.{float} {result}, {dividend}, {remainder}, {users};"
        ))
    }

    fn is_test_of_divisor(&self, test: Statement<'a>, definitions: &Definitions<'a>) -> bool {
        let tested = match test.words()[..] {
            [_, tested] if test.spelling.starts_with("testp.infinite.") => tested,
            [_, tested, limit]
                if test.spelling.starts_with("setp.eq.")
                    && definitions.float_constant(limit) == Some(f64::INFINITY) =>
            {
                tested
            }
            _ => return false,
        };
        definitions.source(tested, &SIGN_CHANGES) == definitions.source(self.divisor, &SIGN_CHANGES)
    }
}

fn function_name(float: Float) -> String {
    format!("ptxgen_remainder_{}", float.name())
}

/// Puts those of the functions in `arithmetic` that the module now calls ahead of its own.
pub(super) fn define_functions(items: &mut Vec<Item>, arithmetic: &str) {
    for name in Float::ALL.map(function_name) {
        let is_called = items::definitions(items)
            .flat_map(|function| &function.body)
            .any(|line| line.contains(&name));
        if is_called && let Some(mut function) = items::definition(arithmetic, &name) {
            // Two modules that are linked together may each have the function.
            function.head[0] = function.head[0].trim_start_matches(".visible ").to_owned();
            let first_function = items
                .iter()
                .position(|item| matches!(item, Item::Function(_)))
                .unwrap_or(items.len());
            items.insert(first_function, Item::Function(function));
        }
    }
}
