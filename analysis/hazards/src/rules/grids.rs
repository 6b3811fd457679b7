//! Finds the global loads that come before the wait for earlier grids.

use super::flow::Flow;
use super::pending::{Lack, Pending};
use super::words;
use crate::trace::{Access, Event, Memory};

fn global_accesses(event: &Event) -> impl Iterator<Item = &Access> {
    event
        .accesses()
        .iter()
        .filter(|it| it.memory == Memory::Global)
}

impl Flow<'_> {
    pub fn wait_for_grids(&mut self, index: usize, state: &mut Pending) {
        let (wait, later) = (&self.trace.events[index], &self.trace.events[index..]);
        state.follows_grids = true;
        state.settle(|fact| {
            let load = &self.trace.events[fact.event];
            if !matches!(fact.lack, Lack::GridWait) || !self.surely_follows(fact, wait) {
                return false;
            }
            let address = global_accesses(load).next().map(|it| it.address);
            let base = address.and_then(|it| self.trace.values.base_of(it));
            if self.early_bases.insert(base) {
                self.budget.spend(later.len() / 8);
                let mut later = later.iter().flat_map(global_accesses);
                // Libraries read a scale or a bound for the whole block early, and wait only where they read their data.
                let is_setting = load.start().is_none()
                    && address.is_some_and(|it| it.table.is_none())
                    && load.condition != wait.condition;
                // A wait that no access follows only keeps the grids in order.
                let is_tolerated = match is_setting {
                    true => later.any(|it| !it.writes),
                    false => later.next().is_none(),
                };
                self.findings
                    .add(words::early_load(load, wait, is_tolerated));
            }
            true
        });
    }
}
