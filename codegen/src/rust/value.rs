//! The Rust type of what one register holds.

use heck::ToUpperCamelCase;
use ptxgen_isa_model::{Operand, Space, Vocabulary};

use super::names::identifier;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Value {
    Bool,
    Integer {
        signed: bool,
        bits: u16,
    },
    Float {
        bits: u16,
    },
    /// A transparent type around an unsigned integer.
    Wrapped {
        name: String,
        bits: u16,
    },
    Address(Space),
}

impl Value {
    pub fn of(operand: &Operand) -> Self {
        operand.space.map_or_else(
            || Self::of_type(&operand.value_type, operand.bits),
            Self::Address,
        )
    }

    /// `bits` is the width of the register.
    pub fn of_type(ptx: &str, bits: u16) -> Self {
        match ptx.strip_suffix(&bits.to_string()) {
            _ if bits == 1 => Self::Bool,
            Some("b" | "u") => Self::Integer {
                signed: false,
                bits,
            },
            Some("s") => Self::Integer { signed: true, bits },
            Some("f") if bits >= 32 => Self::Float { bits },
            _ => Self::Wrapped {
                name: identifier(ptx).to_upper_camel_case(),
                bits,
            },
        }
    }

    /// Its name. An address points to a `pointee`, and a generic one is `*mut` if it is a result.
    pub fn name(&self, pointee: &str, is_result: bool) -> String {
        match self {
            Self::Bool => "bool".to_owned(),
            Self::Integer { signed, bits } => format!("{}{bits}", if *signed { 'i' } else { 'u' }),
            Self::Float { bits } => format!("f{bits}"),
            Self::Wrapped { name, .. } => name.clone(),
            Self::Address(Space::Generic) => {
                format!("*{} {pointee}", if is_result { "mut" } else { "const" })
            }
            Self::Address(Space::Tensor) => address_type(Space::Tensor).to_owned(),
            Self::Address(space) => format!("{}<{pointee}>", address_type(*space)),
        }
    }

    /// The primitive type that holds it, and how to reach that from a `value`.
    pub fn to_primitive(&self, value: &str) -> (String, String) {
        match self {
            Self::Wrapped { bits, .. } => (format!("u{bits}"), format!("{value}.0")),
            Self::Address(Space::Generic) => ("*mut T".to_owned(), value.to_owned()),
            Self::Address(space) => (format!("u{}", address_bits(*space)), format!("{value}.0")),
            _ => (self.name("", false), value.to_owned()),
        }
    }

    pub fn around(&self, primitive: &str) -> String {
        match self {
            Self::Wrapped { name, .. } => format!("{name}({primitive})"),
            Self::Address(space) if *space != Space::Generic => {
                format!("{}::from_bits({primitive})", address_type(*space))
            }
            _ => primitive.to_owned(),
        }
    }

    /// The width of the primitive type.
    pub fn bits(&self) -> u16 {
        match *self {
            Self::Bool => 1,
            Self::Integer { bits, .. } | Self::Float { bits } | Self::Wrapped { bits, .. } => bits,
            Self::Address(space) => address_bits(space),
        }
    }
}

/// Each PTX type that Rust lacks, with its name and its width in Rust.
pub(crate) fn wrapped_types(vocabulary: &Vocabulary) -> impl Iterator<Item = (&str, String, u16)> {
    let types = vocabulary
        .types
        .iter()
        .filter(|(ptx, info)| *ptx != "pred" && info.bits <= 128);
    types.filter_map(|(ptx, info)| {
        match Value::of_type(ptx, info.bits.next_power_of_two().max(8)) {
            Value::Wrapped { name, bits } => Some((ptx.as_str(), name, bits)),
            _ => None,
        }
    })
}

fn address_type(space: Space) -> &'static str {
    match space {
        Space::Generic | Space::Global => "Global",
        Space::Shared => "Shared",
        Space::SharedCluster => "SharedCluster",
        Space::Local => "Local",
        Space::Const => "Const",
        Space::Param => "Param",
        Space::Tensor => "Tmem",
    }
}

fn address_bits(space: Space) -> u16 {
    if matches!(space, Space::Shared | Space::SharedCluster | Space::Tensor) {
        32
    } else {
        64
    }
}
