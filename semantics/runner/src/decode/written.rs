//! Finds the parameters whose buffers a kernel may write.
//!
//! Reads of any other buffer cannot race, so the detector of hazards need not remember them. They are most reads.

use ptxgen_isa_model::ordering::{Action, Locator, Ordering};
use ptxgen_syntax::{Constant, Operand, OperandKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Body, Item};
use super::common::Common;
use super::scopes::{Declared, Home, Register, RegisterId};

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
    let (mut definitions, mut pending) = (
        FxHashMap::<RegisterId, Vec<&Item<'a>>>::default(),
        Vec::new(),
    );
    for item in &kernel.items {
        if let Some(address) = written_address(item, &common.ordering(&item.instruction.spelling)) {
            // A tensor map has the address of its tensor.
            if matches!(&address.kind, OperandKind::Address { parts, .. } if parts.len() > 1) {
                return None;
            }
            pending.extend(registers(kernel, item, address));
        }
        if let Some(result) = item
            .instruction
            .operands
            .first()
            .filter(|it| !is_address(it))
        {
            for register in registers(kernel, item, result) {
                definitions.entry(register.id).or_default().push(item);
            }
        }
    }
    let (mut seen, mut offsets) = (FxHashSet::default(), Vec::new());
    while let Some(register) = pending.pop() {
        if !seen.insert(register.id) {
            continue;
        }
        for item in definitions.get(&register.id).into_iter().flatten() {
            let sources = &item.instruction.operands[1..];
            match sources.iter().find(|it| is_address(it)) {
                None => pending.extend(sources.iter().flat_map(|it| registers(kernel, item, it))),
                Some(_) if register.element.bits < 64 => {}
                Some(address) => {
                    let start = parameter_offset(kernel, item, address)?;
                    let words = item.instruction.operands[0].names().len() as u64
                        * u64::from(register.elements);
                    offsets
                        .extend((0..words).map(|word| start.saturating_add(word * POINTER_BYTES)));
                }
            }
        }
    }
    Some(offsets)
}

fn is_address(operand: &Operand<'_>) -> bool {
    matches!(
        operand.kind,
        OperandKind::Address { .. } | OperandKind::Element(_)
    )
}

fn registers(body: &Body<'_>, item: &Item<'_>, operand: &Operand<'_>) -> Vec<Register> {
    let register = |name| match body.resolve(item, name) {
        Some(Declared::Register(register)) => Some(register),
        _ => None,
    };
    operand.names().into_iter().filter_map(register).collect()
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
