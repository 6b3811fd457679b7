//! The Rust type of what one register holds.

use super::names::{POINTEE, upper_camel};
use crate::binding::{BoundOperand, Value};
use crate::space::Space;

/// The items as a tuple, or the only one as it is.
pub fn tuple(items: &[String]) -> String {
    match items {
        [only] => only.clone(),
        _ => format!("({})", items.join(", ")),
    }
}

/// The type of a whole operand. An address points to a `pointee`.
pub fn of_operand(operand: &BoundOperand, pointee: &str, is_result: bool) -> String {
    let element = of_element(operand, pointee, is_result);
    if operand.vector {
        format!("[{element}; {}]", operand.count)
    } else {
        element
    }
}

/// The type of one element. A generic address is `*mut` if it is a result.
pub fn of_element(operand: &BoundOperand, pointee: &str, is_result: bool) -> String {
    match &operand.value {
        Value::Opaque(ptx_type) => upper_camel(ptx_type),
        Value::Address(space) => match (space, address_type(*space)) {
            (Space::Tensor, Some(name)) => name.to_owned(),
            (_, Some(name)) => format!("{name}<{pointee}>"),
            (_, None) if is_result => format!("*mut {pointee}"),
            (_, None) => format!("*const {pointee}"),
        },
        Value::Predicate | Value::Unsigned | Value::Signed | Value::Float => primitive(operand),
    }
}

/// The primitive type that holds one element.
pub fn primitive(operand: &BoundOperand) -> String {
    let bits = operand.value_bits();
    match operand.value {
        Value::Predicate => "bool".to_owned(),
        Value::Signed => format!("i{bits}"),
        Value::Float => format!("f{bits}"),
        Value::Address(Space::Generic) => format!("*mut {POINTEE}"),
        Value::Unsigned | Value::Opaque(_) | Value::Address(_) => format!("u{bits}"),
    }
}

/// The expression for the primitive inside an element.
pub fn unwrap(operand: &BoundOperand, element: &str) -> String {
    match operand.value {
        Value::Address(Space::Generic) => element.to_owned(),
        Value::Opaque(_) | Value::Address(_) => format!("{element}.0"),
        Value::Predicate | Value::Unsigned | Value::Signed | Value::Float => element.to_owned(),
    }
}

/// The expression for the element around a primitive.
pub fn wrap(operand: &BoundOperand, primitive: &str) -> String {
    match &operand.value {
        Value::Opaque(ptx_type) => format!("{}({primitive})", upper_camel(ptx_type)),
        Value::Address(space) => match address_type(*space) {
            Some(name) => format!("{name}::from_bits({primitive})"),
            None => primitive.to_owned(),
        },
        Value::Predicate | Value::Unsigned | Value::Signed | Value::Float => primitive.to_owned(),
    }
}

/// The type in which an element enters and leaves the `asm!`, if that is not its primitive.
pub fn carrier(operand: &BoundOperand) -> Option<String> {
    match operand.bridge() {
        Some(bridge) => Some(format!("u{}", bridge.carrier_bits())),
        None if operand.bits != operand.value_bits() => Some(format!("u{}", operand.bits)),
        None => None,
    }
}

/// `None` for a generic address, which is a pointer.
fn address_type(space: Space) -> Option<&'static str> {
    match space {
        Space::Generic => None,
        Space::Global => Some("Global"),
        Space::Shared => Some("Shared"),
        Space::SharedCluster => Some("SharedCluster"),
        Space::Local => Some("Local"),
        Space::Const => Some("Const"),
        Space::Param => Some("Param"),
        Space::Tensor => Some("Tmem"),
    }
}
