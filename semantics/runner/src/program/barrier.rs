//! A statement for one of a block's barriers, with its operands bound.

use crate::registers::{Input, LANES, Lanes, Output, Registers, truth};
use crate::state::block::{BARRIERS, Votes};
use crate::stop::{Outcome, Stop};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Tally {
    Count,
    All,
    Any,
}

/// What `bar.red` adds to a barrier.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Vote {
    pub tally: Tally,
    pub predicate: Input,
    pub result: Output,
}

#[derive(Debug)]
pub(crate) struct Barrier {
    pub id: Input,
    pub threads: Option<Input>,
    /// This is false for `bar.arrive`.
    pub waits: bool,
    pub vote: Option<Vote>,
}

impl Barrier {
    /// The barrier's number and its count of threads, as the first active lane has them.
    pub fn operands(&self, registers: &Registers<'_>) -> Outcome<(usize, Option<u32>)> {
        let value = |input: Input| registers.read(input)[registers.active.first()];
        match (value(self.id) as usize, self.threads.map(value)) {
            (id @ BARRIERS.., _) => Err(Stop::illegal(format!(
                "the barrier's number is {id}, and a block has only {BARRIERS} barriers"
            ))),
            (_, Some(threads)) if threads % LANES as u32 != 0 => Err(Stop::illegal(format!(
                "the barrier's count of threads is {threads}, and must be a multiple of {LANES}"
            ))),
            operands => Ok(operands),
        }
    }

    pub fn add_votes(&self, registers: &Registers<'_>, votes: &mut Votes) {
        if let Some(vote) = self.vote {
            votes.threads += registers.active.count();
            votes.in_favour +=
                (Lanes::of(registers.read(vote.predicate)) & registers.active).count();
        }
    }

    pub fn write_result(&self, registers: &mut Registers<'_>, votes: Votes) {
        if let Some(Vote { tally, result, .. }) = self.vote {
            let value = match tally {
                Tally::Count => votes.in_favour,
                Tally::All => truth(votes.in_favour == votes.threads),
                Tally::Any => truth(votes.in_favour > 0),
            };
            registers.fill(result, value.into());
        }
    }
}
