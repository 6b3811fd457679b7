//! Loops over a warp's lanes for the commonest forms, which the compiler turns into vector instructions.
//!
//! The meaning of every form is in `ptxgen-forms`. The tests compare each loop here with that, and a loop leaves any
//! input that needs more care to it.

mod compare;
mod convert;
mod float;
mod integer;
mod lanewise;
#[cfg(test)]
mod tests;

use ptxgen_forms::number::Type;
use ptxgen_syntax::SpellingRef;

use crate::program::Action;
use crate::program::compute::Compute;

/// Gives `None` for a form that has no loop here.
pub(super) fn decode(spelling: SpellingRef<'_>, compute: &Compute) -> Option<Action> {
    let (mut types, mut qualifiers) = (Vec::new(), Vec::new());
    for qualifier in spelling.qualifier_names() {
        match Type::named(qualifier) {
            Some(value_type) => types.push(value_type),
            None => qualifiers.push(qualifier),
        }
    }
    match (spelling.opcode(), &types[..]) {
        ("cvt", &[to, from]) => convert::decode(compute, &qualifiers, to, from),
        ("mov", &[value_type]) if qualifiers.is_empty() => {
            convert::decode_move(compute, value_type)
        }
        ("setp", &[value_type]) if value_type.lanes == 1 => {
            compare::decode(compute, &qualifiers, value_type)
        }
        ("selp", &[value_type]) => compare::decode_selection(compute, value_type),
        (opcode, &[value_type]) if value_type.lanes == 1 => match value_type.format() {
            Some(format) => float::decode(compute, opcode, &qualifiers, format),
            None => integer::decode(compute, opcode, &qualifiers, value_type),
        },
        _ => None,
    }
}
