//! The statements with bank conflicts and with uncoalesced accesses.

use std::cmp::Reverse;

use ptxgen_runner::{self as runner, Cost, StatementCost};
use serde::Serialize;

use super::place::Place;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Profile {
    /// The accesses to a block's own shared memory. Their excess comes from bank conflicts.
    pub shared: Traffic,
    /// The accesses to global memory. Their excess comes from addresses that are not coalesced.
    pub global: Traffic,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Traffic {
    /// The sums over all statements, also those with no excess.
    #[serde(flatten)]
    pub total: Counts,
    /// The statements with an excess, from the largest.
    pub lines: Vec<ProfileLine>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ProfileLine {
    #[serde(flatten)]
    pub place: Place,
    pub spelling: String,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// A request is one access of one warp.
    pub requests: u64,
    #[serde(flatten)]
    pub transactions: Transactions,
    pub ideal: u64,
    pub excess: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Transactions {
    /// A wavefront is one pass through the banks of shared memory.
    Wavefronts(u64),
    /// A sector is 32 aligned bytes of global memory.
    Sectors(u64),
}

impl Transactions {
    pub fn count(self) -> u64 {
        let (Self::Wavefronts(count) | Self::Sectors(count)) = self;
        count
    }
}

impl From<runner::Profile> for Profile {
    fn from(profile: runner::Profile) -> Self {
        Self {
            shared: Traffic::new(profile.shared, Transactions::Wavefronts),
            global: Traffic::new(profile.global, Transactions::Sectors),
        }
    }
}

impl Traffic {
    fn new(statements: Vec<StatementCost>, unit: fn(u64) -> Transactions) -> Self {
        let counts = |cost: Cost| Counts {
            requests: cost.requests,
            transactions: unit(cost.transactions),
            ideal: cost.ideal,
            excess: cost.excess(),
        };
        let (mut total, mut lines) = (Cost::default(), Vec::new());
        for StatementCost { place, cost } in statements {
            total += cost;
            if cost.excess() > 0 {
                lines.push(ProfileLine {
                    spelling: place.spelling.clone(),
                    place: place.into(),
                    counts: counts(cost),
                });
            }
        }
        lines.sort_by_key(|line| Reverse(line.counts.excess));
        Self {
            total: counts(total),
            lines,
        }
    }
}
