//! The context of `types.rs`: the PTX types that Rust lacks, and the variants of `Selector`.

use std::collections::BTreeSet;

use ptxgen_binding::binding::Value;
use ptxgen_binding::rust::names::upper_camel;
use ptxgen_isa_model::{Isa, Vocabulary};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Types<'a> {
    types: Vec<WrappedType<'a>>,
    selectors: Vec<Selector>,
}

#[derive(Serialize)]
pub struct WrappedType<'a> {
    ptx: &'a str,
    pub name: String,
    bits: u16,
    lanes: Option<FloatLanes>,
}

/// The fields of the `ptx` crate's type of this name.
#[derive(Serialize)]
struct FloatLanes {
    count: u16,
    width: u16,
    magnitude: String,
    greatest: String,
}

impl FloatLanes {
    /// A packed type such as `f16x2` has the format of the type before its `x`.
    fn of(ptx: &str, bits: u16, vocabulary: &Vocabulary) -> Option<Self> {
        let (element, count) = ptx.split_once('x').unwrap_or((ptx, "1"));
        let (format, count) = (vocabulary.floats.get(element)?, count.parse().ok()?);
        Some(Self {
            count,
            width: bits / count,
            magnitude: format!("{:#x}", format.magnitude),
            greatest: format!("{:#x}", format.greatest),
        })
    }
}

#[derive(Serialize)]
struct Selector {
    name: String,
    suffix: String,
}

impl<'a> Types<'a> {
    pub fn of(isa: &Isa, vocabulary: &'a Vocabulary) -> Self {
        let mut suffixes = BTreeSet::new();
        for form in &isa.forms {
            let operands = form.signature.operands.iter();
            for selector in operands.flat_map(|operand| &operand.selector) {
                if selector.required && form.is_plain_text() {
                    suffixes.extend(selector.suffixes());
                }
            }
        }
        let selector = |suffix: String| Selector {
            name: upper_camel(&suffix),
            suffix,
        };
        Self {
            types: wrapped_types(vocabulary),
            selectors: suffixes.into_iter().map(selector).collect(),
        }
    }
}

/// Every type of the vocabulary that Rust lacks, whether or not a form uses it.
pub fn wrapped_types(vocabulary: &Vocabulary) -> Vec<WrappedType<'_>> {
    let mut types = Vec::new();
    for (ptx, info) in &vocabulary.types {
        let bits = info.bits.next_power_of_two().max(8);
        let is_opaque = matches!(Value::of_type(ptx, bits), Value::Opaque(_));
        if is_opaque && ptx != "pred" && bits <= 128 {
            types.push(WrappedType {
                ptx,
                name: upper_camel(ptx),
                bits,
                lanes: FloatLanes::of(ptx, bits, vocabulary),
            });
        }
    }
    types
}
