//! `atom` and `red`.

use ptxgen_isa_model::ordering::Action;
use ptxgen_syntax::Constant;

use super::load_store::{note_poll, take_turn_if_global};
use super::words::{Shape, Words, with_size};
use crate::decode::{Address, Decoded, Decoder, unsupported};
use crate::memory::space::Space;
use crate::profile::Operation;
use crate::program::Op;
use crate::program::dataflow::{Combination, Rule, Update};
use crate::registers::{Input, LANES, Output};
use crate::state::reduction::{Operator, Reduction};
use crate::stop::Stop;

enum Change {
    Exchange,
    /// Stores these registers where memory equals the operand.
    CompareAndSwap(Words<Input>),
    /// A sum of f32 flushes subnormals only in global memory.
    Reduce {
        in_global: Reduction,
        in_shared: Reduction,
    },
}

struct Atomic {
    operation: Operation,
    address: Address,
    operand: Words<Input>,
    change: Change,
    result: Option<Words<Output>>,
}

pub(super) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder.qualifiers.take_cache_hints();
    decoder.qualifiers.take_ordering();
    let (space, shape) = (decoder.qualifiers.take_space(), Shape::take(decoder)?);
    let has_result = decoder.opcode() == "atom";
    let first = usize::from(has_result);
    let operation = operation(decoder, shape, first)?;
    let change = if decoder.qualifiers.take("exch") {
        Change::Exchange
    } else if decoder.qualifiers.take("cas") {
        Change::CompareAndSwap(shape.inputs(decoder, first + 2)?)
    } else {
        let (operator, flushes) = (Operator::take(decoder)?, !decoder.qualifiers.take("noftz"));
        Change::Reduce {
            in_global: Reduction::new(operator, shape.element, flushes)?.in_global_memory(),
            in_shared: Reduction::new(operator, shape.element, false)?,
        }
    };
    let atomic = Atomic {
        operation,
        address: decoder.address_at(first, space)?,
        operand: shape.inputs(decoder, first + 1)?,
        change,
        result: has_result.then(|| shape.outputs(decoder, 0)).transpose()?,
    };
    let (spelling, operand) = (decoder.instruction.spelling(), atomic.operand.registers[0]);
    decoder.flow.rule = Rule::Atomic(Box::new(Update {
        address: atomic.address,
        bytes: shape.bytes(),
        combination: match atomic.change {
            Change::Exchange => Combination::Replace,
            _ if spelling.has(".and") => Combination::And(operand),
            _ if spelling.has(".or") => Combination::Or(operand),
            _ => Combination::Other,
        },
    }));
    with_size!(shape.bytes(), sized(atomic))
}

/// What the profile counts the statement as. `first` is the place of its address.
fn operation(decoder: &Decoder<'_, '_>, shape: Shape, first: usize) -> Decoded<Operation> {
    if decoder.qualifiers.has("cas") {
        return Ok(Operation::CompareAndSwap);
    }
    let adds_one = decoder.qualifiers.has("add")
        && shape.bytes() == 4
        && decoder.known_value(decoder.operand(first + 1)?) == Some(Constant::Integer(1));
    if adds_one && (first == 0 || decoder.is_unused(decoder.operand(0)?)) {
        return Ok(Operation::Count);
    }
    Ok(Operation::Atomic)
}

fn sized<const SIZE: usize>(atomic: Atomic) -> Op {
    let Atomic {
        operation,
        address,
        operand,
        change,
        result,
    } = atomic;
    Op::act(move |context| {
        let (addresses, lanes, rank) = (
            address.of_all(&context.registers),
            context.active(),
            context.warp.rank,
        );
        if address.space == Space::Generic
            && let Some(lane) = lanes
                .iter()
                .find(|&lane| Space::Local.contains(addresses[lane], rank))
        {
            let message = "an atomic operation needs global or shared memory, and this one is on local memory";
            return Err(Stop::illegal(message).in_lane(lane));
        }
        take_turn_if_global(context, address, &addresses)?;
        context.charge(lanes.count().into());
        let operands = operand.pack::<SIZE>(&context.registers);
        let replacements = match &change {
            Change::CompareAndSwap(words) => words.pack(&context.registers),
            _ => operands,
        };
        let (mut olds, mut has_changed) = ([[0; SIZE]; LANES], false);
        context
            .memory
            .update(address.space, &addresses, lanes, |lane, old| {
                let mut new = old;
                match &change {
                    Change::CompareAndSwap(_) if old != operands[lane] => {}
                    Change::CompareAndSwap(_) | Change::Exchange => new = replacements[lane],
                    Change::Reduce {
                        in_global,
                        in_shared,
                    } => {
                        let generic = address.space.to_generic(addresses[lane], rank);
                        let is_global = Space::Global.contains(generic, rank);
                        let reduction = if is_global { in_global } else { in_shared };
                        reduction.apply(&mut new, &operands[lane]);
                    }
                }
                olds[lane] = old;
                has_changed |= new != old;
                new
            })?;
        context.observe(|it| it.access(Action::Update, address.space, &addresses, SIZE, &[]));
        context.profile(operation, address.space, &addresses, lanes, SIZE);
        if let Some(result) = &result {
            result.unpack(&mut context.registers, &olds);
            if !has_changed {
                note_poll(context, address, &addresses);
            }
        }
        Ok(())
    })
}

impl Operator {
    pub fn take(decoder: &mut Decoder<'_, '_>) -> Decoded<Self> {
        let operator = decoder.qualifiers.choose(&[
            ("add", Self::Add),
            ("min", Self::Least),
            ("max", Self::Greatest),
            ("and", Self::And),
            ("or", Self::Or),
            ("xor", Self::Xor),
            ("inc", Self::Increment),
            ("dec", Self::Decrement),
        ]);
        operator.map_or_else(|| unsupported("it has no operation"), Ok)
    }
}
