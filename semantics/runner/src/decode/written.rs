//! Finds the parameters whose buffers a kernel may write.
//!
//! Reads of any other buffer cannot race, so the detector of hazards need not remember them. They are most reads.

use ptxgen_isa_model::ordering::{Action, Locator, Ordering};
use ptxgen_syntax::{Constant, Operand, OperandKind};

use super::body::{Body, Item};
use super::common::Common;
use super::definitions::{Definitions, is_address};
use super::scopes::{Declared, Home};

const POINTER_BYTES: u64 = 8;

/// The offsets among the kernel's parameters of the words that reach the address of a write to global memory. Gives `None`
/// if such an address can also come from memory or from a call. The kernel's body is the first.
pub(super) fn written_pointers<'a>(
    bodies: &[(usize, Body<'a>)],
    common: &mut Common<'a>,
) -> Option<Vec<u64>> {
    let ((_, kernel), functions) = bodies.split_first()?;
    for item in functions.iter().flat_map(|(_, body)| &body.items) {
        if written_address(item, &common.ordering(&item.instruction.spelling)).is_some() {
            return None;
        }
    }
    let (definitions, mut addresses) = (Definitions::new(kernel), Vec::new());
    for item in &kernel.items {
        if let Some(address) = written_address(item, &common.ordering(&item.instruction.spelling)) {
            // A tensor map has the address of its tensor.
            if matches!(&address.kind, OperandKind::Address { parts, .. } if parts.len() > 1) {
                return None;
            }
            addresses.extend(definitions.registers(item, address));
        }
    }
    let mut offsets = Vec::new();
    for (index, register) in definitions.sources(addresses) {
        let (item, is_wide) = (&kernel.items[index], register.element.bits >= 64);
        let operands = &item.instruction.operands;
        let joins_halves = is_wide
            && operands
                .get(1)
                .is_some_and(|it| matches!(it.kind, OperandKind::Vector(_)));
        if joins_halves || item.instruction.call().is_some() {
            return None;
        }
        // A narrower value from memory is an index.
        if is_wide && let Some(address) = operands.iter().find(|it| is_address(it)) {
            let start = parameter_offset(kernel, item, address)?;
            let words = operands[0].names().len() as u64 * u64::from(register.elements);
            offsets.extend((0..words).map(|word| start.saturating_add(word * POINTER_BYTES)));
        }
    }
    Some(offsets)
}

/// The operand through which an instruction may write global memory.
fn written_address<'i, 'a>(item: &'i Item<'a>, ordering: &Ordering) -> Option<&'i Operand<'a>> {
    let mut accesses = ordering.accesses.iter();
    let write = accesses
        .find(|it| it.does != Action::Read && matches!(it.space.as_str(), "global" | "generic"))?;
    let Locator::Address(number) = write.operand else {
        return None;
    };
    item.instruction
        .operands
        .iter()
        .filter(|it| is_address(it))
        .nth(number)
}

fn parameter_offset(body: &Body<'_>, item: &Item<'_>, address: &Operand<'_>) -> Option<u64> {
    let OperandKind::Address { parts, .. } = &address.kind else {
        return None;
    };
    let name = parts.first()?.name()?;
    match (body.resolve(item, name)?, name.offset) {
        (
            Declared::Variable {
                home: Home::KernelParameters,
                offset,
                ..
            },
            None,
        ) => Some(offset),
        (
            Declared::Variable {
                home: Home::KernelParameters,
                offset,
                ..
            },
            Some(Constant::Integer(more)),
        ) => offset.checked_add_signed(more),
        _ => None,
    }
}
