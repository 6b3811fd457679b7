//! Addresses: where each state space's test memory is, and the forms that convert between them.

use anyhow::Result;

use super::form::Form;
use crate::trial::{Memory, Trial};
use ptxgen_gpu_bundle::Outcome;
use ptxgen_gpu_kernels::control::Addresses;

/// A piece of memory that a trial can fill and read back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Global,
    /// The shared memory of the block with this rank in the cluster.
    Shared(usize),
    Local,
    Constant,
    Parameter,
}

impl Place {
    /// What a state space's forms work on. A cluster's is the other block, and a generic address
    /// points to `generic`.
    pub fn of(space: &str, generic: Self) -> Self {
        match space {
            "global" => Self::Global,
            "shared" | "shared::cta" => Self::Shared(0),
            "shared::cluster" => Self::Shared(1),
            "local" => Self::Local,
            "const" => Self::Constant,
            "" => generic,
            _ => Self::Parameter,
        }
    }

    /// The start of the memory, as a form with that state space names it.
    pub fn start(self, at: &Addresses, space: &str) -> u64 {
        match self {
            Self::Global => at.global,
            Self::Shared(block) => at.shared[block],
            Self::Local => at.local,
            Self::Constant => at.constant,
            Self::Parameter => at.parameter,
        }
        .within(space)
    }

    pub fn bytes(self, memory: &mut Memory) -> &mut Vec<u8> {
        match self {
            Self::Shared(block) => &mut memory.shared[block],
            Self::Local => &mut memory.local,
            _ => &mut memory.global,
        }
    }
}

/// The addresses that these forms must give are those through which the loads and stores are read back.
pub fn convert(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<Outcome> {
    let mut at = trial.at;
    let takes_generic = form.opcode == "isspacep" || form.has("to");
    trial.in_parameter =
        takes_generic && Place::of(form.space(), Place::Global) == Place::Parameter;
    // The harness adds the parameter's address to every input, so all are taken from there.
    at.parameter.generic = 0;
    trial.prepare(32, 128);
    trial.set("a", |thread| vec![pair(form, &at, thread).0])?;
    if trial.takes("b") {
        trial.set("b", |thread| vec![thread as u64 % 2])?;
    }
    trial.run()?;
    trial.expect(|thread| vec![pair(form, &trial.at, thread).1])?;
    Ok(Outcome::Validated)
}

/// A thread's input, and its result.
fn pair(form: &Form<'_>, at: &Addresses, thread: usize) -> (u64, u64) {
    let (space, place) = (form.space(), Place::of(form.space(), Place::Shared(0)));
    let [in_space, generic] = [space, ""].map(|space| place.start(at, space) + thread as u64);
    let in_block = |block: usize| Place::Shared(block % 2).start(at, space) + thread as u64;
    match form.opcode {
        "cvta" if form.has("to") => (generic, in_space),
        "cvta" => (in_space, generic),
        "mapa" => (in_block(0), in_block(thread)),
        "getctarank" => (in_block(thread), thread as u64 % 2),
        // `isspacep`: every other thread asks about an address outside the space.
        _ => {
            if thread.is_multiple_of(2) {
                (generic, 1)
            } else if place == Place::Parameter {
                (1 << 32, 0)
            } else if place == Place::Local {
                (Place::Shared(0).start(at, ""), 0)
            } else {
                (Place::Local.start(at, ""), 0)
            }
        }
    }
}
