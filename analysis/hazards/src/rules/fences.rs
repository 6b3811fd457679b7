//! Finds the accesses through the async proxy that follow an ordinary one with no fence.

use super::flow::Flow;
use super::pending::{Lack, Pending};
use super::words;
use crate::trace::{Access, Event};

impl Flow<'_> {
    pub fn check_fences(&mut self, event: &Event, access: &Access, state: &mut Pending) {
        let (mut fault, mut tolerated) = (None, None);
        for fact in state.facts.iter().rev() {
            let Lack::Fence { threads, .. } = &fact.lack else {
                continue;
            };
            let maker = &self.trace.events[fact.event];
            let conflicts = |it: &&Access| self.overlaps.conflict(it, threads, access, fact.group);
            let Some(earlier) = maker.accesses().iter().find(conflicts) else {
                continue;
            };
            if !self.surely_follows(fact, event) {
                continue;
            }
            let pair = [(maker, earlier), (event, access)];
            if maker.start().is_some() {
                tolerated.get_or_insert(pair);
                // Compilers have no fence for a tile that `cp.async` fills, nor for the zeros that it is laid over.
                if access.descriptor.is_some() {
                    break;
                }
            } else if !earlier.writes && fact.import.is_some() && self.loads_matrices {
                // Nor do they have one where a consumer has read the operands of its products.
                tolerated.get_or_insert(pair);
            } else {
                fault.get_or_insert(pair);
            }
        }
        if let Some(pair) = fault.or(tolerated) {
            let finding = words::missing_fence(pair, fault.is_none(), self.trace);
            self.findings.add(finding);
        }
        // The rest is checked as if the fence were there.
        if fault.is_some() {
            state.settle(|fact| matches!(fact.lack, Lack::Fence { .. }));
        }
    }
}
