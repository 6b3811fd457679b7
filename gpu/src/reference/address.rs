//! Addresses: where each state space's test memory is, and the forms that convert between them.

use anyhow::Result;

use super::form::Form;
use crate::bundle::Outcome;
use crate::control::{Address, Addresses};
use crate::trial::{Memory, Trial};

/// A piece of memory that a trial can fill and read back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Global,
    /// Of this block of the cluster.
    Shared(usize),
    Local,
    Constant,
    Parameter,
}

impl Place {
    /// What a state space's forms work on. A cluster's is the other block, and a generic address points to `generic`.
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

    /// Its start, as a form with that state space names it.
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

impl Address {
    pub(super) fn within(self, space: &str) -> u64 {
        if space.is_empty() { self.generic } else { self.own }
    }
}

/// The addresses that these must give are those through which the loads and stores are read back.
pub fn convert(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<Outcome> {
    let (space, at) = (form.space(), trial.at);
    let place = Place::of(space, Place::Shared(0));
    let in_block = |block: usize, thread: usize| Place::Shared(block % 2).start(&at, space) + thread as u64;
    let pair = |thread: usize| match form.opcode {
        "cvta" if form.has("to") => (place.start(&at, "") + thread as u64, place.start(&at, space) + thread as u64),
        "cvta" => (place.start(&at, space) + thread as u64, place.start(&at, "") + thread as u64),
        "mapa" => (in_block(0, thread), in_block(thread, thread)),
        "getctarank" => (in_block(thread, thread), thread as u64 % 2),
        _ if thread.is_multiple_of(2) => (place.start(&at, ""), 1),
        _ => (if place == Place::Local { Place::Shared(0) } else { Place::Local }.start(&at, ""), 0),
    };
    trial.prepare(32, 128);
    trial.set("a", |thread| vec![pair(thread).0])?;
    if trial.takes("b") {
        trial.set("b", |thread| vec![thread as u64 % 2])?;
    }
    trial.run()?;
    trial.expect(|thread| vec![pair(thread).1])?;
    Ok(Outcome::Validated)
}
