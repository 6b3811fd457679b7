//! Finds the operands whose values ptxas knows.

use ptxgen_syntax::{Constant, Instruction, Operand, OperandKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Body;
use super::decoder::Decoder;
use super::scopes::{Declared, RegisterId};

impl Decoder<'_, '_> {
    /// The value of a constant, or of a register that is written only by one `mov` of a constant.
    pub fn known_value(&self, operand: &Operand<'_>) -> Option<Constant> {
        if let OperandKind::Constant(constant) = operand.kind {
            return Some(constant);
        }
        let register = self.register(operand.name()?)?;
        let known = &self.body.constant_registers;
        let known = known.get_or_init(|| constant_registers(self.body));
        known.get(&register.id).copied()
    }
}

/// Every register in a first operand counts as written. That is wrong only for a few that are read there.
fn constant_registers(body: &Body<'_>) -> FxHashMap<RegisterId, Constant> {
    let (mut constants, mut written) = (FxHashMap::default(), FxHashSet::default());
    for parameter in &body.parameters {
        if let Some(Declared::Register(register)) = body.find(0, parameter.name.text, 0) {
            written.insert(register.id);
        }
    }
    for item in &body.items {
        for name in item
            .instruction
            .operands
            .iter()
            .take(1)
            .flat_map(|it| it.names())
        {
            let Some(Declared::Register(register)) = body.resolve(item, name) else {
                continue;
            };
            let is_first_write = written.insert(register.id);
            match moved_constant(&item.instruction) {
                Some(constant) if is_first_write && register.elements == 1 => {
                    constants.insert(register.id, constant)
                }
                _ => constants.remove(&register.id),
            };
        }
    }
    constants
}

fn moved_constant(instruction: &Instruction<'_>) -> Option<Constant> {
    let [result, source] = &instruction.operands[..] else {
        return None;
    };
    let is_plain_move = instruction.spelling().opcode() == "mov"
        && instruction.guard.is_none()
        && result.name().is_some();
    match source.kind {
        OperandKind::Constant(constant) if is_plain_move => Some(constant),
        _ => None,
    }
}
