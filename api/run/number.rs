//! The type that a number takes from its parameter or variable.

use anyhow::{Result, bail};
use ptxgen_forms::number::{Element, Format, Type};
use ptxgen_runner::Usage;

use crate::eval::Number;
use crate::words::quoted;

pub(super) fn bytes_as(number: &Number, element: Type) -> Result<Vec<u8>> {
    let bytes = number.lane_of(element)?.to_le_bytes();
    Ok(bytes[..element.bits().div_ceil(8) as usize].to_vec())
}

/// The type of numbers for a declared one.
pub(crate) fn of_declaration(declared: ptxgen_syntax::Type) -> Type {
    let bits = Type::scalar(Element::Bits, declared.bits.into());
    Type::named(declared.to_string().trim_start_matches('.')).unwrap_or(bits)
}

/// The type for a number, and a sentence if the choice may be wrong.
///
/// Compilers declare signed integers as unsigned, and some declare floats as bits. For bits, the statements that use
/// the value decide. If they do not, the number's spelling decides, as in C.
pub(crate) fn type_for(
    number: &Number,
    declared: Type,
    usage: Usage,
) -> Result<(Type, Option<String>)> {
    let (width, value) = (declared.bits(), number.to_f64());
    let sign = if value < 0.0 {
        Element::Signed
    } else {
        Element::Unsigned
    };
    let integer = Type::scalar(sign, width);
    let used_as = match usage {
        _ if declared.format().is_some() => Some(declared),
        Usage::Float(float) if float.bits() == width => Some(float),
        _ => None,
    };
    if number.is_raw() || value.to_bits() == 0 && used_as.is_none() {
        return Ok((integer, None));
    }
    let certain = match (declared.element, used_as) {
        (Element::Signed | Element::Predicate, _) => declared,
        (Element::Unsigned, Some(float)) if float.lanes == 1 && number.is_written_as_float() => {
            float
        }
        (Element::Unsigned, _) => integer,
        (_, Some(float)) if float.lanes == 1 => float,
        (_, Some(_)) if value.to_bits() == 0 => integer,
        (_, Some(packed)) => {
            let lane = Type { lanes: 1, ..packed };
            let text = quoted(&number.to_string());
            bail!("the kernel reads it as {packed}; give each lane, as in {lane}:{text},{text}")
        }
        (_, None) => return guess(number, integer, usage),
    };
    Ok((certain, None))
}

/// Chooses between an integer and a float, for bits that no statement on floats of their width reads.
fn guess(number: &Number, integer: Type, usage: Usage) -> Result<(Type, Option<String>)> {
    if usage == Usage::Integer && !number.is_written_as_float() {
        return Ok((integer, None));
    }
    let (width, text) = (integer.bits(), quoted(&number.to_string()));
    let is_count = usage == Usage::Integer && number.to_f64().fract() == 0.0;
    if is_count || !number.is_written_as_float() {
        let is_open =
            matches!(usage, Usage::Copied | Usage::Float(_)) && (16..=64).contains(&width);
        let doubt = format!(
            "the kernel does not show its type, so {text} is an integer; write {integer}:{text} or f{width}:{text} to say which"
        );
        return Ok((integer, is_open.then_some(doubt)));
    }
    let float = match width {
        32 => Type::float(Format::F32),
        64 => Type::float(Format::F64),
        16 => bail!("the kernel does not show its format; write f16:{text} or bf16:{text}"),
        _ => return Ok((integer, None)),
    };
    let doubt = format!(
        "the kernel uses it only as an integer, and gets the bits of a float; write {float}:{text} if that is meant"
    );
    Ok((float, (usage == Usage::Integer).then_some(doubt)))
}
