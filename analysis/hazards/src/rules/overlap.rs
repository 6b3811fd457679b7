//! Whether two accesses surely meet.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::budget::Budget;
use crate::trace::{Access, Event, Memory, Trace};
use crate::values::{MOST_THREADS, Origin, Threads, WARP_SIZE};

pub(super) struct Overlaps<'t> {
    trace: &'t Trace<'t>,
    budget: &'t Budget,
    /// The variables in which an asynchronous operation starts anywhere but at the first byte.
    divided: FxHashSet<Option<Origin>>,
    /// In a larger block, some access would leave its variable.
    most_threads: usize,
}

impl<'t> Overlaps<'t> {
    pub fn new(trace: &'t Trace<'t>, budget: &'t Budget) -> Self {
        let mut divided = FxHashSet::default();
        let starts = trace.events.iter().filter_map(|it| it.start());
        for access in starts.flat_map(|it| &it.accesses) {
            let first = access.variable(trace.program).map(|it| it.start);
            if access.descriptor.is_none() && access.address.as_number() != first {
                divided.insert(access.address.origin);
            }
        }
        let accesses = trace.events.iter().flat_map(Event::accesses);
        let most_threads = accesses.filter_map(|it| it.first_outside).min();
        Self {
            trace,
            budget,
            divided,
            most_threads: most_threads.unwrap_or(MOST_THREADS),
        }
    }

    /// Whether the accesses conflict. Only the threads in `among` count for the earlier one, and only with the threads
    /// of their own group.
    pub fn conflict(
        &self,
        earlier: &Access,
        among: &Threads,
        later: &Access,
        group: usize,
    ) -> bool {
        let (a, b) = (earlier.address, later.address);
        let is_followed = matches!(earlier.memory, Memory::Shared | Memory::Tensor);
        if !is_followed || earlier.memory != later.memory || !(earlier.writes || later.writes) {
            return false;
        }
        let is_same_origin = a.origin == b.origin;
        if !is_same_origin && (earlier.memory == Memory::Tensor || a.origin.and(b.origin).is_some())
        {
            return false;
        }
        if a.sum != b.sum {
            return is_same_origin
                && earlier.threads.meets(among)
                && (self.takes_in(earlier, later) || self.takes_in(later, earlier));
        }
        if let (Some(threads), Some(_)) = (self.filling(earlier), self.filling(later))
            && is_same_origin
            && group > WARP_SIZE
        {
            return threads.meets(among);
        }
        if group > WARP_SIZE && self.mirror_each_other(earlier, among, later) {
            return true;
        }
        if earlier.bounds[1] <= later.bounds[0] || later.bounds[1] <= earlier.bounds[0] {
            return false;
        }
        // Groups can take turns only if several make the earlier access.
        let is_one_group = earlier.threads.iter().map(|it| it / group).all_equal();
        let group = if is_one_group { MOST_THREADS } else { group };
        let starts = self.starts(earlier, &earlier.threads.and(among), group);
        self.starts(later, &later.threads, group)
            .into_iter()
            .any(|(own, start)| {
                let next = starts.partition_point(|&it| it <= (own, start - earlier.bytes));
                starts
                    .get(next)
                    .is_some_and(|&it| it < (own, start + later.bytes))
            })
    }

    /// Whether the first and the last thread of the largest possible block swap addresses, as in a reversal.
    fn mirror_each_other(&self, earlier: &Access, among: &Threads, later: &Access) -> bool {
        let (last, values) = (self.most_threads - 1, &self.trace.values);
        self.most_threads < MOST_THREADS
            && among.contains(last)
            && later.threads.contains(0)
            && earlier.start(0, values) != later.start(0, values)
            && earlier.start(0, values) == later.start(last, values)
            && earlier.start(last, values) == later.start(0, values)
    }

    /// The threads that together cover an access's whole variable, if the block can have them all.
    fn filling<'a>(&self, access: &'a Access) -> Option<&'a Threads> {
        let threads = access.filling.as_ref()?;
        let fits = threads.iter().all(|it| it < self.most_threads);
        fits.then_some(threads)
    }

    /// The number of each thread's group, with the thread's address.
    fn starts(&self, access: &Access, threads: &Threads, group: usize) -> Vec<(usize, i64)> {
        self.budget.spend(1 + threads.count() / 16);
        let first = threads.iter().next().unwrap_or(0);
        let end = self.most_threads.max(first + 1);
        let starts = threads
            .iter()
            .take_while(|&it| it < end)
            .map(|it| (it / group, access.start(it, &self.trace.values)));
        starts.dedup().sorted_unstable().collect()
    }

    /// Whether `whole` covers the part of a static variable that `other` indexes with a number that is not known.
    fn takes_in(&self, whole: &Access, other: &Access) -> bool {
        let Some(variable) = whole.variable(self.trace.program) else {
            return false;
        };
        if whole.filling.is_some() && whole.address.table.is_none() {
            return true;
        }
        let is_only_tile = whole.is_open_ended
            && whole.address.as_number() == Some(variable.start)
            && !self.divided.contains(&whole.address.origin);
        // An offset that the launch sets may be just the size of the tile.
        let starts_in_tile = other.bounds[0] == variable.start
            && !self.trace.values.has_launch_offset(other.address);
        variable.bytes.is_some() && is_only_tile && starts_in_tile
    }
}
