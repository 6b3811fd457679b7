//! The costs of a running launch.

use rustc_hash::FxHashMap;

use super::cost::{Cost, Profile, Request, StatementCost};
use super::{banks, sectors};
use crate::kernel::Kernel;
use crate::memory::space::Space;
use crate::registers::Lanes;

/// The cost of each step.
type Costs = FxHashMap<usize, Cost>;

#[derive(Debug, Default)]
pub(crate) struct Tally {
    shared: Costs,
    global: Costs,
}

impl Tally {
    /// Adds a request of the block with this rank. Generic addresses may be in both kinds of memory, or in neither.
    #[cold]
    pub(super) fn add(&mut self, step: usize, space: Space, rank: usize, mut request: Request) {
        let (mut in_shared, mut in_global) = (Lanes::NONE, Lanes::NONE);
        for lane in request.lanes.iter() {
            let generic = space.to_generic(request.addresses[lane], rank);
            request.addresses[lane] = generic;
            if Space::Shared.contains(generic, rank) {
                in_shared.0 |= 1 << lane;
            } else if Space::Global.contains(generic, rank)
                && !Space::Parameter.contains(generic, rank)
            {
                in_global.0 |= 1 << lane;
            }
        }
        if !in_shared.is_empty() {
            request.lanes = in_shared;
            *self.shared.entry(step).or_default() += banks::cost(&request);
        }
        if !in_global.is_empty() {
            request.lanes = in_global;
            *self.global.entry(step).or_default() += sectors::cost(&request);
        }
    }

    /// Moves a cluster's costs here.
    pub fn take_from(&mut self, other: &mut Self) {
        for (step, cost) in other.shared.drain() {
            *self.shared.entry(step).or_default() += cost;
        }
        for (step, cost) in other.global.drain() {
            *self.global.entry(step).or_default() += cost;
        }
    }

    pub fn into_profile(self, kernel: &Kernel) -> Profile {
        let statements = |costs: Costs| {
            let mut statements = Vec::new();
            for (step, cost) in costs {
                let place = kernel.place(step);
                statements.push(StatementCost { place, cost });
            }
            statements.sort_by_key(|it| it.place.offset);
            statements
        };
        Profile {
            shared: statements(self.shared),
            global: statements(self.global),
        }
    }
}
