//! Makes `%` on floats exact.
//!
//! LLVM computes `x % y` as `fma(-trunc(x / y), y, x)`, which is wrong when the quotient is
//! inexact or overflows, and in the sign of a zero. It may move the signs about and simplify the
//! division, but the `fma` stays, with `x` as its addend and `y` or `-y` as a factor. That
//! statement becomes a call, and ptxas drops the ones that led to it. LLVM then selects `x` if `y`
//! is infinite, which is wrong for an infinite `x`, so that selection is taken out, unless the
//! program has the same one.

use super::definitions::{Definitions, Input};
use super::edits::Edits;
use super::lines;
use super::step::{Step, Term};
use super::tree::{Function, Tree};
use crate::BuildError;
use crate::ir::{Float, Operations, divides_exactly};

const NOT_FOUND: &str = "`%` on floats would be inexact: LLVM computes it as `a - trunc(a / b) * b`, and the builder \
    cannot replace that here. Call `ptx::math::remainder_f32` or `ptx::math::remainder_f64`, which are exact";

const SIGN_CHANGES: [&str; 3] = ["abs", "mov", "neg"];

pub(super) fn make_exact(
    function: &Function<'_>,
    operations: &Operations,
    edits: &mut Edits,
) -> Result<(), String> {
    let sources = Vec::from_iter(&operations.remainders);
    if sources.is_empty() {
        return Ok(());
    }
    let definitions = Definitions::of(function);
    let steps = function.compiled_steps();
    let remainders: Vec<_> = steps
        .clone()
        .filter_map(|it| Remainder::read(it, &definitions))
        .collect();
    // Only the count tells the programmer's own `fma` of a truncated value from a remainder.
    let has_strangers = operations.has_fused_arithmetic && remainders.len() > sources.len();
    if has_strangers || remainders.len() < sources.len() {
        return Err(NOT_FOUND.into());
    }
    for remainder in &remainders {
        edits.replace(remainder.step.unguarded_span(), remainder.call());
        for step in steps.clone() {
            let Some(replacement) = remainder.without_test(step, &definitions) else {
                continue;
            };
            let source = lines::source_of(remainder.step, &sources).ok_or(NOT_FOUND)?;
            if !source.is_guarded {
                edits.replace(step.unguarded_span(), replacement);
            }
        }
    }
    Ok(())
}

/// The `fma` that ends one of LLVM's remainders.
struct Remainder<'a> {
    step: &'a Step<'a>,
    float: Float,
    result: Term<'a>,
    dividend: Term<'a>,
    divisor: Term<'a>,
}

impl<'a> Remainder<'a> {
    fn read(step: &'a Step<'a>, definitions: &Definitions<'a>) -> Option<Self> {
        let float = Float::named(step.spelling().strip_prefix("fma.rn.")?)?;
        let [result, quotient, divisor, dividend] = step.terms()[..] else {
            return None;
        };
        let rounding =
            definitions.setter(definitions.source(Input::of(step, quotient), &["neg"]))?;
        let is_truncated = matches!(rounding.spelling(), "cvt.rzi.f32.f32" | "cvt.rzi.f64.f64");
        let is_right = definitions
            .float_constant(Input::of(step, divisor))
            .is_some_and(divides_exactly);
        (is_truncated && !is_right).then_some(Self {
            step,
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
            "{{ .param .b{bits} ptxgen_x, ptxgen_y, ptxgen_r; \
             st.param.{float} [ptxgen_x], {dividend}; st.param.{float} [ptxgen_y], {divisor}; \
             call (ptxgen_r), {name}, (ptxgen_x, ptxgen_y); ld.param.{float} {result}, [ptxgen_r]; }}"
        )
    }

    /// The statement without its test of the divisor, if it is `selp d, dividend, remainder, p`
    /// and `p` says that the divisor is infinite, or that or something else.
    fn without_test(&self, step: &'a Step<'a>, definitions: &Definitions<'a>) -> Option<String> {
        if step.opcode() != "selp" {
            return None;
        }
        let [result, dividend, remainder, predicate] = step.terms()[..] else {
            return None;
        };
        if (dividend, remainder) != (self.dividend, self.result) {
            return None;
        }
        let float = self.float.name();
        let test = definitions.setter(Input::of(step, predicate))?;
        if self.is_test_of_divisor(test, definitions) {
            return Some(format!("mov.{float} {result}, {remainder};"));
        }
        let ("or.pred", &[_, first, second]) = (test.spelling(), &test.terms()[..]) else {
            return None;
        };
        let is_llvms = |predicate: Term<'a>| {
            let part = definitions.setter(Input::of(test, predicate));
            part.is_some_and(|part| self.is_test_of_divisor(part, definitions))
        };
        let users = match (is_llvms(first), is_llvms(second)) {
            (_, true) => first,
            (true, false) => second,
            (false, false) => return None,
        };
        Some(format!(
            "selp.{float} {result}, {dividend}, {remainder}, {users};"
        ))
    }

    fn is_test_of_divisor(&self, test: &'a Step<'a>, definitions: &Definitions<'a>) -> bool {
        let tested = match test.terms()[..] {
            [_, tested] if test.opcode() == "testp" && test.has("infinite") => tested,
            [_, tested, limit]
                if test.opcode() == "setp"
                    && test.has("eq")
                    && definitions.float_constant(Input::of(test, limit))
                        == Some(f64::INFINITY) =>
            {
                tested
            }
            _ => return false,
        };
        let unsigned = |input| definitions.source(input, &SIGN_CHANGES).term;
        unsigned(Input::of(test, tested)) == unsigned(Input::of(self.step, self.divisor))
    }
}

fn function_name(float: Float) -> String {
    format!("ptxgen_remainder_{}", float.name())
}

/// Copies the functions that the module now calls from the PTX `arithmetic`.
pub(super) fn define_functions(
    tree: &Tree<'_>,
    arithmetic: &str,
    edits: &mut Edits,
) -> Result<(), BuildError> {
    for name in Float::ALL.map(function_name).iter().rev() {
        if tree.steps().any(|step| step.callee() == Some(name))
            && let Some(definition) = Tree::read(arithmetic)?.copy_of(name, name)
        {
            edits.insert(tree.start_of_functions(), definition + "\n");
        }
    }
    Ok(())
}
