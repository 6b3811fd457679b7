//! The names that follow from an operand's name, or from a word of PTX.

use crate::binding::{BoundOperand, Role};

/// The parameter that has the carry flag.
pub const CARRY_IN: &str = "carry";
/// The variable that gets it.
pub const CARRY_OUT: &str = "carry_out";
/// The parameter that has the guard, and the register that it is moved into.
pub const GUARD: &str = "ptx_guard";
/// The type parameter of a function that returns an address.
pub const POINTEE: &str = "T";

/// The variable or const parameter that holds one element of an operand.
pub fn element(operand: &BoundOperand, index: u16) -> String {
    let name = &operand.name;
    if operand.role == Role::Constant {
        let name = name.to_ascii_uppercase();
        if operand.count > 1 || name == POINTEE {
            format!("{name}{index}")
        } else {
            name
        }
    } else if operand.vector || operand.role == Role::Accumulator {
        format!("{name}{index}")
    } else {
        name.clone()
    }
}

pub fn elements(operand: &BoundOperand) -> impl Iterator<Item = String> {
    (0..operand.count).map(|index| element(operand, index))
}

/// The const parameter that has an address's offset.
pub fn offset(operand: &BoundOperand) -> String {
    format!("OFFSET_OF_{}", operand.name.to_ascii_uppercase())
}

/// The parameter that has an operand's `Selector`.
pub fn selector(operand: &BoundOperand) -> String {
    format!("{}_part", operand.name)
}

/// A type's or a variant's name: `bf16x2` gives `Bf16x2`, and `.b0` gives `B0`.
pub fn upper_camel(ptx: &str) -> String {
    let mut name = String::new();
    for word in ptx.split(|c: char| !c.is_ascii_alphanumeric()) {
        let mut letters = word.chars();
        name.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        name.extend(letters.map(|letter| letter.to_ascii_lowercase()));
    }
    name
}
