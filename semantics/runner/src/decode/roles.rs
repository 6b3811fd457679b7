//! Tells the parameters that are addresses from those that are counts. PTX may declare both as `.u64`.

use ptxgen_syntax::{Operand, OperandKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Body, Item};
use super::definitions::{Definitions, is_address};
use super::scopes::RegisterId;
use crate::kernel::Role;

pub(super) struct Roles<'b, 'a> {
    definitions: Definitions<'b, 'a>,
    body: &'b Body<'a>,
    /// By the parameter's offset.
    found: FxHashMap<u64, Role>,
    /// The parameters whose first comparison has been looked at. Each such look may search the whole kernel.
    compared: FxHashSet<u64>,
}

impl<'b, 'a> Roles<'b, 'a> {
    pub fn new(body: &'b Body<'a>) -> Self {
        Self {
            definitions: Definitions::new(body),
            body,
            found: FxHashMap::default(),
            compared: FxHashSet::default(),
        }
    }

    pub fn of(&self, offset: u64) -> Role {
        self.found.get(&offset).copied().unwrap_or_default()
    }

    /// Learns from one statement. `holders` has the parameter of each register that is a copy of one.
    pub fn observe(&mut self, item: &Item<'a>, holders: &FxHashMap<RegisterId, u64>) {
        for (place, operand) in item.instruction.operands.iter().enumerate() {
            for register in self.definitions.registers(item, operand) {
                if register.element.bits == 64
                    && let Some(&offset) = holders.get(&register.id)
                {
                    let role = self.role_in(item, place, offset).max(self.of(offset));
                    self.found.insert(offset, role);
                }
            }
        }
    }

    /// What the operand at `place` shows of the parameter that it holds.
    fn role_in(&mut self, item: &Item<'a>, place: usize, offset: u64) -> Role {
        let (spelling, operands) = (item.instruction.spelling(), &item.instruction.operands);
        // An address in `.param` space is a parameter's place, and not its value.
        if spelling.words().any(|word| word.starts_with("param")) {
            return Role::Unknown;
        }
        // A texture's brackets have a handle and coordinates.
        if matches!(&operands[place].kind, OperandKind::Address { parts, .. } if parts.len() == 1) {
            return Role::Address;
        }
        match (spelling.opcode(), place) {
            ("cvta", 1) => Role::Address,
            ("mul" | "mad" | "div", 1 | 2) | ("shl", 1) => Role::Count,
            ("setp", 1 | 2) if self.compared.insert(offset) => {
                let is_equality = spelling.has(".eq") || spelling.has(".ne");
                match operands.get(3 - place) {
                    Some(other) if self.is_count(item, other, is_equality) => Role::Count,
                    _ => Role::Unknown,
                }
            }
            _ => Role::Unknown,
        }
    }

    /// Whether what a parameter is compared with cannot be an address. A constant may be null, in a test for equality.
    fn is_count(&self, item: &Item<'a>, other: &Operand<'a>, is_equality: bool) -> bool {
        let registers = self.definitions.registers(item, other);
        if registers.is_empty() {
            return !is_equality;
        }
        let mut sources = self.definitions.sources(registers).into_iter();
        !sources.any(|(index, register)| {
            register.element.bits == 64 && self.may_give_address(&self.body.items[index])
        })
    }

    /// Whether a statement's result comes from memory, from a call, or from a variable's name.
    fn may_give_address(&self, item: &Item<'a>) -> bool {
        let is_variable = |it: &Operand<'a>| {
            it.name().is_some() && self.definitions.registers(item, it).is_empty()
        };
        let mut operands = item.instruction.operands.iter();
        item.instruction.call().is_some() || operands.any(|it| is_address(it) || is_variable(it))
    }
}
