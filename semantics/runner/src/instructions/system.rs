//! The functions that the driver supplies.

use super::printf;
use crate::context::Context;
use crate::decode::{Decoded, unsupported};
use crate::fault::FaultKind;
use crate::hazards::values;
use crate::program::{Holder, Op};
use crate::registers::word_of;
use crate::stop::{Outcome, Stop};

/// One thread's call takes about as long as so many steps.
const STEPS_OF_A_CALL: u64 = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SystemCall {
    Print,
    Allocate,
    AllocateAligned,
    Free,
    FailAssertion,
}

impl SystemCall {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "vprintf" => Self::Print,
            "malloc" => Self::Allocate,
            "__cuda_syscall_aligned_malloc" => Self::AllocateAligned,
            "free" => Self::Free,
            "__assertfail" => Self::FailAssertion,
            _ => return None,
        })
    }

    pub fn bind(self, arguments: Vec<Holder>, results: Vec<Holder>) -> Decoded<Op> {
        let needed = match self {
            Self::Allocate | Self::Free => 1,
            Self::Print | Self::AllocateAligned => 2,
            Self::FailAssertion => 5,
        };
        if arguments.len() != needed {
            return unsupported(format!("the function has {needed} parameters"));
        }
        Ok(Op::act(move |context| {
            if self != Self::FailAssertion {
                context.memory.turn()?;
            }
            values::check_arguments(context, &arguments);
            for lane in context.active().iter() {
                context.charge(STEPS_OF_A_CALL);
                let mut words = Vec::new();
                for argument in &arguments {
                    let mut bytes = Vec::new();
                    argument.read(context, lane, &mut bytes);
                    words.push(word_of(&bytes));
                }
                let value = self
                    .run(context, lane, &words)
                    .map_err(|stop| stop.in_lane(lane))?;
                if let Some(result) = results.first() {
                    result.write(context, lane, &value.to_le_bytes());
                }
            }
            context.note_change();
            values::pass(context, &results, &[])
        }))
    }

    fn run(self, context: &mut Context<'_>, lane: usize, arguments: &[u64]) -> Outcome<u64> {
        match self {
            Self::Print => printf::print(context, lane, arguments[0], arguments[1]),
            Self::Allocate | Self::AllocateAligned => {
                let align = arguments.get(1).copied().unwrap_or(1);
                if !align.is_power_of_two() {
                    return Err(Stop::illegal(format!(
                        "the alignment of an allocation is {align}, and must be a power of 2"
                    )));
                }
                let address = context.memory.turn()?.malloc(arguments[0], align);
                address.map_err(|error| Stop::fault(FaultKind::MemoryLimit, error.to_string()))
            }
            Self::Free if arguments[0] == 0 || context.memory.turn()?.free(arguments[0]) => Ok(0),
            Self::Free => Err(Stop::illegal(format!(
                "`free` got {}, which `malloc` did not give or which was freed before",
                context.memory.name(arguments[0])
            ))),
            Self::FailAssertion => {
                let mut text = |place: usize| printf::string(context, lane, arguments[place]);
                let (condition, file, function) = (text(0)?, text(1)?, text(3)?);
                let line = arguments[2] as u32;
                let message =
                    format!("the assertion `{condition}` failed at {file}:{line}, in {function}");
                Err(Stop::fault(FaultKind::Trap, message))
            }
        }
    }
}
