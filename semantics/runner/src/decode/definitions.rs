//! Where the values in a function's registers come from, whatever the order of its statements.

use ptxgen_syntax::{Operand, OperandKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Body, Item};
use super::scopes::{Declared, Register, RegisterId};

pub(super) struct Definitions<'b, 'a> {
    body: &'b Body<'a>,
    /// The indices of the items that have a register in their first operand, unless that is an address.
    items: FxHashMap<RegisterId, Vec<usize>>,
    /// The registers that some item has elsewhere.
    used: FxHashSet<RegisterId>,
}

pub(super) fn is_address(operand: &Operand<'_>) -> bool {
    matches!(
        operand.kind,
        OperandKind::Address { .. } | OperandKind::Element(_)
    )
}

impl<'b, 'a> Definitions<'b, 'a> {
    pub fn new(body: &'b Body<'a>) -> Self {
        let mut definitions = Self {
            body,
            items: FxHashMap::default(),
            used: FxHashSet::default(),
        };
        for (index, item) in body.items.iter().enumerate() {
            for (place, operand) in item.instruction.operands.iter().enumerate() {
                for register in definitions.registers(item, operand) {
                    if place == 0 && !is_address(operand) {
                        definitions
                            .items
                            .entry(register.id)
                            .or_default()
                            .push(index);
                    } else {
                        definitions.used.insert(register.id);
                    }
                }
            }
        }
        definitions
    }

    pub fn registers(&self, item: &Item<'_>, operand: &Operand<'_>) -> Vec<Register> {
        let register = |name| match self.body.resolve(item, name) {
            Some(Declared::Register(register)) => Some(register),
            _ => None,
        };
        operand.names().into_iter().filter_map(register).collect()
    }

    /// Whether any statement uses an item's result.
    pub fn is_used(&self, item: &Item<'_>) -> bool {
        let result = item
            .instruction
            .operands
            .first()
            .filter(|it| !is_address(it));
        result.is_some_and(|result| {
            self.registers(item, result)
                .iter()
                .any(|it| self.used.contains(&it.id))
        })
    }

    /// The index of each item that some registers are computed from, with the register that it writes. The search ends at
    /// the items that read memory.
    pub fn sources(&self, mut pending: Vec<Register>) -> Vec<(usize, Register)> {
        let (mut seen, mut sources) = (FxHashSet::default(), Vec::new());
        while let Some(register) = pending.pop() {
            if !seen.insert(register.id) {
                continue;
            }
            for &index in self.items.get(&register.id).into_iter().flatten() {
                let item = &self.body.items[index];
                let inputs = &item.instruction.operands[1..];
                if !inputs.iter().any(is_address) {
                    pending.extend(inputs.iter().flat_map(|it| self.registers(item, it)));
                }
                sources.push((index, register));
            }
        }
        sources
    }

    /// The items that give a compare-and-swap the value to compare with.
    pub fn guesses(&self) -> FxHashSet<usize> {
        let mut compared = Vec::new();
        for item in self
            .body
            .items
            .iter()
            .filter(|it| it.instruction.spelling().has(".cas"))
        {
            compared.extend(
                item.instruction
                    .operands
                    .get(2)
                    .map(|it| self.registers(item, it))
                    .unwrap_or_default(),
            );
        }
        self.sources(compared)
            .into_iter()
            .map(|(index, _)| index)
            .collect()
    }
}
