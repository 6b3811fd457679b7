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
    /// Adds a request of the block with this rank. Its generic addresses may be in both kinds of memory, or in neither.
    #[cold]
    pub(super) fn add(&mut self, step: usize, rank: usize, request: &Request) {
        let lanes_in = |space: Space| {
            let is_inside = |&lane: &usize| space.contains(request.addresses[lane], rank);
            let lanes = request.lanes.iter().filter(is_inside);
            lanes.fold(Lanes::NONE, |all, lane| all | Lanes::only(lane))
        };
        let lanes = lanes_in(Space::Shared);
        if !lanes.is_empty() {
            *self.shared.entry(step).or_default() += banks::cost(&Request { lanes, ..*request });
        }
        let lanes = lanes_in(Space::Global) - lanes_in(Space::Parameter);
        if !lanes.is_empty() {
            *self.global.entry(step).or_default() += sectors::cost(&Request { lanes, ..*request });
        }
    }

    pub(super) fn add_copy(&mut self, step: usize, target: &Request, source: &Request) {
        *self.shared.entry(step).or_default() += banks::cost_of_copy(target, source);
        if !source.lanes.is_empty() {
            *self.global.entry(step).or_default() += sectors::cost(source);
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
