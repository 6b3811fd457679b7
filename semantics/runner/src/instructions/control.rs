//! Branches, calls and the ends of a thread.

use itertools::Itertools;
use ptxgen_forms::number::Type;

use super::system::SystemCall;
use crate::context::Context;
use crate::decode::{B64, Decoded, Decoder, unsupported};
use crate::fault::FaultKind;
use crate::program::dataflow::Rule;
use crate::program::{Call, Holder, Op, Switch};
use crate::registers::word_of;
use crate::state::warp::Polled;
use crate::stop::Stop;

/// `nanosleep` sleeps for at most a millisecond.
const LONGEST_SLEEP: u64 = 1_000_000;

pub(super) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder.qualifiers.take_any(&["uni", "idx"]);
    Ok(match decoder.opcode() {
        "bra" => match decoder.targets()?[..] {
            [target] => Op::Jump(target),
            _ => return unsupported("its operand is no label"),
        },
        "brx" => Op::Switch(Box::new(Switch {
            index: decoder.input_at(0, Type::U32)?,
            targets: decoder.targets()?,
        })),
        "call" => return call(decoder),
        "ret" => Op::Return,
        "exit" => Op::Exit,
        "nanosleep" => {
            decoder.qualifiers.take_type()?;
            let time = decoder.input_at(0, Type::U32)?;
            Op::act(move |context| {
                let time = context.registers.value(time, context.active().first());
                context.cluster.clock += time.min(LONGEST_SLEEP);
                context.note_poll(Polled::Time);
                Ok(())
            })
        }
        opcode => {
            let message = format!("the thread ran `{opcode}`");
            Op::act(move |_| Err(Stop::fault(FaultKind::Trap, &message)))
        }
    })
}

fn call(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    let Some(call) = decoder.instruction.call() else {
        return unsupported("it names no function");
    };
    let arguments = call
        .arguments
        .iter()
        .map(|it| decoder.holder(it))
        .try_collect()?;
    let results = call
        .results
        .iter()
        .map(|it| decoder.holder(it))
        .try_collect()?;
    if let Some(system) = decoder
        .outside_function(call.callee)
        .and_then(SystemCall::named)
    {
        decoder.flow.rule = Rule::SystemCall;
        return system.bind(arguments, results);
    }
    let callee = decoder.input(call.callee, B64)?;
    Ok(Op::Call(Box::new(Call {
        callee,
        arguments,
        results,
    })))
}

impl Holder {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Frame(extent) => extent.bytes as usize,
            Self::Words { words, bytes } => words.len() * bytes,
            Self::Decimal(value) => size_of_val(value),
        }
    }

    /// Adds one lane's bytes to `into`.
    pub fn read(&self, context: &mut Context<'_>, lane: usize, into: &mut Vec<u8>) {
        match self {
            Self::Frame(extent) => {
                let start = (context.memory.frame().base + extent.start) as usize;
                into.extend(&context.memory.stacks.lane(lane)[start..][..self.bytes()]);
            }
            Self::Decimal(value) => into.extend(value.to_le_bytes()),
            Self::Words { words, bytes } => {
                for &(input, _) in words {
                    into.extend(&context.registers.value(input, lane).to_le_bytes()[..*bytes]);
                }
            }
        }
    }

    /// Gives one lane as many of the bytes as fit.
    pub fn write(&self, context: &mut Context<'_>, lane: usize, from: &[u8]) {
        let from = &from[..from.len().min(self.bytes())];
        match self {
            Self::Frame(extent) => {
                let start = (context.memory.frame().base + extent.start) as usize;
                context.memory.stacks.lane(lane)[start..][..from.len()].copy_from_slice(from);
            }
            Self::Decimal(_) => {}
            Self::Words { words, bytes } => {
                for (&(_, output), word) in words.iter().zip(from.chunks(*bytes)) {
                    context.registers.set(output, lane, word_of(word));
                }
            }
        }
    }
}
