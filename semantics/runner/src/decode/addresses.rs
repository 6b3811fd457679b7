//! The operands that are addresses, and those of a call.

use ptxgen_syntax::{Constant, Name, Operand, OperandKind, StateSpace};

use super::body::Body;
use super::common::{Decoded, unsupported};
use super::decoder::{B64, Decoder};
use super::rows::Rows;
use super::scopes::{Declared, Home, Register};
use crate::memory::layout::{Extent, clamped};
use crate::memory::space::{
    FIRST_PARAMETER, LOCAL_WINDOW, PARAMETER_WINDOW, STACK_START, Space, WITHIN_WINDOW,
    shared_address,
};
use crate::module::{Symbol, function_address};
use crate::program::{Holder, Op};
use crate::registers::{Input, LANES, Output, Registers, joined, per_lane};

/// A register or a constant, with an offset. Only the lower 32 bits count in a space that has no more.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Address {
    pub space: Space,
    pub base: Input,
    pub offset: i64,
}

impl Address {
    #[inline(always)]
    pub fn of_all(self, registers: &Registers<'_>) -> [u64; LANES] {
        let (low, high) = (registers.row(self.base.low), registers.row(self.base.high));
        per_lane(|lane| joined(low[lane], high[lane]).wrapping_add_signed(self.offset))
    }

    pub fn of_lane(self, registers: &Registers<'_>, lane: usize) -> u64 {
        registers
            .value(self.base, lane)
            .wrapping_add_signed(self.offset)
    }

    /// Whether every lane has the same address, whatever the registers hold.
    pub fn is_constant(self) -> bool {
        self.base.low.is_constant
    }
}

/// Where a variable or a function is.
#[derive(Clone, Copy)]
enum Anchor {
    /// The generic address, and the bits of it that make the address in its own space.
    Fixed(u64, u64),
    Shared(u32),
    /// So far into the frame of the function that is running.
    Frame(u64),
}

impl Decoder<'_, '_> {
    /// The operand at a place, which is `[base+offset]` or `array[index]`.
    pub fn address_at(&mut self, place: usize, space: Space) -> Decoded<Address> {
        let operand = self.operand(place)?;
        match &operand.kind {
            OperandKind::Address { parts, .. } if parts.len() == 1 => {
                self.address(&parts[0], space)
            }
            OperandKind::Element(_) => self.address(operand, space),
            _ => unsupported("one of its operands is no address"),
        }
    }

    /// What stands between an address's brackets. A variable's name gives its address in the space.
    pub fn address(&mut self, operand: &Operand<'_>, space: Space) -> Decoded<Address> {
        let (base, offset) = match &operand.kind {
            OperandKind::Name(name) if let Some(register) = self.register(name) => (
                self.words_of(register, name, B64)?[0].as_input(),
                offset_of(name),
            ),
            OperandKind::Name(name) => (self.anchored(name, Some(space), 0)?, 0),
            OperandKind::Element(parts) => (self.element(parts, Some(space))?, 0),
            _ => (self.input(operand, B64)?, 0),
        };
        self.flow.addresses.extend(base.rows());
        let address = Address {
            space,
            base,
            offset,
        };
        self.flow.address = Some(address);
        Ok(address)
    }

    /// The address of a variable, of an array's element or of a function, in its own space.
    pub(super) fn address_of(&mut self, operand: &Operand<'_>) -> Decoded<Input> {
        match &operand.kind {
            OperandKind::Name(name) => self.anchored(name, None, 0),
            OperandKind::Element(parts) => self.element(parts, None),
            _ => unsupported("one of its operands is no variable"),
        }
    }

    fn element(
        &mut self,
        [array, index]: &[Operand<'_>; 2],
        space: Option<Space>,
    ) -> Decoded<Input> {
        let Some(array) = array.name() else {
            return unsupported("one of its operands is no array");
        };
        let (_, element_bytes) = self.anchor(array)?;
        if let Ok(index) = self.integer(index) {
            return self.anchored(array, space, (index as u64).wrapping_mul(element_bytes));
        }
        let is_wide = self.register_bits(index) == Some(64);
        let (start, index) = (self.anchored(array, space, 0)?, self.input(index, B64)?);
        // Only the preparation reads the index.
        let reads = self.flow.reads.len() - index.rows().count();
        self.flow.reads.truncate(reads);
        Ok(self.prepare(&[start, index], |spare| {
            Op::act(move |context| {
                for lane in context.active().iter() {
                    let [start, index] = [start, index].map(|it| context.registers.value(it, lane));
                    let index = if is_wide { index } else { index as i32 as u64 };
                    let address = start.wrapping_add(index.wrapping_mul(element_bytes));
                    context.registers.set(spare, lane, address);
                }
                Ok(())
            })
        }))
    }

    /// A name's address with its offset and `more`, for a statement on `space`, or else in the name's own space.
    fn anchored(&mut self, name: &Name<'_>, space: Option<Space>, more: u64) -> Decoded<Input> {
        let offset = more.wrapping_add_signed(offset_of(name));
        let kept = |space_bits: u64| {
            if space == Some(Space::Generic) {
                u64::MAX
            } else {
                space_bits
            }
        };
        let mask = kept(WITHIN_WINDOW);
        Ok(match self.anchor(name)?.0 {
            Anchor::Fixed(generic, space_bits) => {
                self.constant((generic & kept(space_bits)).wrapping_add(offset))
            }
            Anchor::Shared(start) if space == Some(Space::Shared) => {
                self.constant(offset.wrapping_add(start.into()))
            }
            Anchor::Shared(start) => self.prepare(&[], |spare| {
                Op::act(move |context| {
                    let address = shared_address(context.warp.rank, start) & mask;
                    context.registers.fill(spare, address.wrapping_add(offset));
                    Ok(())
                })
            }),
            Anchor::Frame(start) => self.prepare(&[], |spare| {
                let offset = offset.wrapping_add(start);
                Op::act(move |context| {
                    let frame = (LOCAL_WINDOW
                        | u64::from(STACK_START + context.memory.frame().base))
                        & mask;
                    context.registers.fill(spare, frame.wrapping_add(offset));
                    Ok(())
                })
            }),
        })
    }

    /// Where a name is, and the size of its elements.
    fn anchor(&self, name: &Name<'_>) -> Decoded<(Anchor, u64)> {
        Ok(match self.body.resolve(self.item, name) {
            Some(Declared::Variable { home, offset, size }) => {
                let first = PARAMETER_WINDOW + u64::from(FIRST_PARAMETER);
                let anchor = match home {
                    Home::KernelParameters => {
                        Anchor::Fixed(first.wrapping_add(offset), WITHIN_WINDOW)
                    }
                    Home::Locals => Anchor::Frame(offset),
                    Home::FrameParameters => {
                        Anchor::Frame(offset.wrapping_add(self.body.parameters_start()))
                    }
                };
                (anchor, size.element_bytes)
            }
            Some(Declared::Symbol(Symbol::Function(index))) => {
                (Anchor::Fixed(function_address(index), u64::MAX), 0)
            }
            Some(Declared::Symbol(Symbol::Variable(index))) => {
                let variable = &self.common.outline.variables[index];
                let anchor = match (variable.space, variable.address) {
                    (StateSpace::Const, Some(address)) => Anchor::Fixed(address, WITHIN_WINDOW),
                    (_, Some(address)) => Anchor::Fixed(address, u64::MAX),
                    (_, None) => Anchor::Shared(self.common.shared_offsets[&index]),
                };
                (anchor, variable.size.element_bytes)
            }
            _ => return unsupported(format!("`{}` is no variable or register", name.text)),
        })
    }

    /// The name of the function that an operand names, if the module only declares it.
    pub fn outside_function(&self, operand: &Operand<'_>) -> Option<&str> {
        let Declared::Symbol(Symbol::Function(index)) =
            self.body.resolve(self.item, operand.name()?)?
        else {
            return None;
        };
        let function = &self.common.outline.functions[index];
        function.text.is_none().then_some(&function.name)
    }

    /// An argument or a result of a call.
    pub fn holder(&mut self, operand: &Operand<'_>) -> Decoded<Holder> {
        let declared = operand
            .name()
            .and_then(|name| self.body.resolve(self.item, name));
        if let Some(holder) = declared.and_then(|it| holder_of(it, self.body, self.rows)) {
            return Ok(holder);
        }
        if let OperandKind::Constant(Constant::Double(bits)) = operand.kind {
            return Ok(Holder::Decimal(f64::from_bits(bits)));
        }
        let input = match operand.name() {
            Some(name) if name.text == "_" => self.constant(0),
            _ => self.input(operand, B64)?,
        };
        let words = vec![(input, Output::SINK)];
        Ok(Holder::Words { words, bytes: 8 })
    }
}

fn offset_of(name: &Name<'_>) -> i64 {
    match name.offset {
        Some(Constant::Integer(offset)) => offset,
        _ => 0,
    }
}

/// Where a register or a function's `.param` variable is.
pub(super) fn holder_of(declared: Declared, body: &Body<'_>, rows: &Rows) -> Option<Holder> {
    match declared {
        Declared::Variable {
            home: Home::FrameParameters,
            offset,
            size,
        } => {
            let start = clamped(offset.saturating_add(body.parameters_start()));
            Some(Holder::Frame(Extent {
                start,
                bytes: clamped(size.bytes),
            }))
        }
        Declared::Register(register @ Register { element, .. }) => {
            let (first, is_wide) = (rows.first_row(register), element.bits > 32);
            let starts = (first..first + register.rows()).step_by(1 + usize::from(is_wide));
            let outputs = starts.map(|row| Output { row, is_wide });
            Some(Holder::Words {
                words: outputs.map(|it| (it.as_input(), it)).collect(),
                // A predicate keeps all the bits of its row.
                bytes: match element.bits {
                    1 => 4,
                    bits => usize::from(bits.min(64) / 8),
                },
            })
        }
        _ => None,
    }
}
