//! Makes a choice between a float and zero give the zero that Rust does.
//!
//! LLVM turns `if x < 0.0 { x } else { 0.0 }` into `min`, which takes -0 to be less than 0. Such a
//! `min` or `max` becomes a comparison and a selection again. One that stands for `f32::min` may
//! change with it, since Rust lets that method return either zero.

use itertools::Itertools;

use super::definitions::{Definitions, Input};
use super::edits::Edits;
use super::lines;
use super::step::{Step, Term};
use super::tree::Function;
use crate::ir::{Bound, Float, Operations, Tie, ZeroBound};

pub(super) fn keep_signs(
    function: &Function<'_>,
    operations: &Operations,
    edits: &mut Edits,
) -> Result<(), String> {
    if !operations.may_lose_a_zero() {
        return Ok(());
    }
    let definitions = Definitions::of(function);
    for step in function.compiled_steps() {
        let Some(found) = AgainstZero::read(step, &definitions) else {
            continue;
        };
        let sources: Vec<_> = operations
            .zero_bounds
            .iter()
            .filter(|bound| found.may_come_from(bound.operation))
            .collect();
        if sources.is_empty() {
            continue;
        }
        let source = lines::source_of(step, &sources).ok_or(
            "the builder cannot tell two choices between a float and zero apart, and LLVM would give one of them \
             the wrong zero: write `x.min(0.0)` or `x.max(0.0)` if either zero will do, or move one choice into a \
             function marked #[inline(never)]",
        )?;
        if !source.survives() {
            edits.replace(step.unguarded_span(), found.as_a_choice(source.tie));
        }
    }
    Ok(())
}

/// A `min` or `max` with a zero among its inputs.
struct AgainstZero<'a> {
    step: &'a Step<'a>,
    float: Float,
    bound: Bound,
    result: Term<'a>,
    zero: Term<'a>,
    is_negative_zero: bool,
    /// There are two others where LLVM has joined two instructions, as it can from sm_100 on.
    others: Vec<Term<'a>>,
}

impl<'a> AgainstZero<'a> {
    fn read(step: &'a Step<'a>, definitions: &Definitions<'a>) -> Option<Self> {
        let bound = match step.opcode() {
            "min" => Bound::Min,
            "max" => Bound::Max,
            _ => return None,
        };
        let float = Float::named(step.qualifiers().exactly_one().ok()?)?;
        let terms = step.terms();
        let (&result, inputs) = terms.split_first()?;
        let mut others = inputs.to_vec();
        let constant = |term| definitions.float_constant(Input::of(step, term));
        let is_zero = |&term: &Term<'a>| constant(term) == Some(0.0);
        let zero = others.remove(others.iter().rposition(is_zero)?);
        Some(Self {
            step,
            float,
            bound,
            result,
            zero,
            is_negative_zero: constant(zero)?.is_sign_negative(),
            others,
        })
    }

    fn may_come_from(&self, source: ZeroBound) -> bool {
        (source.float, source.bound, source.is_negative_zero)
            == (self.float, self.bound, self.is_negative_zero)
    }

    fn as_a_choice(&self, tie: Tie) -> String {
        let comparison = match (self.bound, tie) {
            (Bound::Min, Tie::Constant) => "lt",
            (Bound::Min, Tie::Value) => "le",
            (Bound::Max, Tie::Constant) => "gt",
            (Bound::Max, Tie::Value) => "ge",
        };
        let (float, result, zero) = (self.float.name(), self.result, self.zero);
        let take_value = match self.others[..] {
            [value] => format!("mov.{float} ptxgen_x, {value}"),
            _ => format!(
                "{} ptxgen_x, {}",
                self.step.spelling(),
                self.others.iter().join(", ")
            ),
        };
        format!(
            "{{ .reg .pred ptxgen_p; .reg .{float} ptxgen_x; {take_value}; \
             setp.{comparison}.{float} ptxgen_p, ptxgen_x, {zero}; \
             selp.{float} {result}, ptxgen_x, {zero}, ptxgen_p; }}"
        )
    }
}
