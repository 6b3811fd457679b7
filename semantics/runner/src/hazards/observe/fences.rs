//! Fences, and the release and acquire patterns that they form with strong accesses.

use itertools::Itertools;
use ptxgen_isa_model::ordering::{Proxy, Restriction, Scope};
use rustc_hash::FxHashMap;

use super::Observer;
use crate::hazards::order::{Knowledge, Plane, Timeline};
use crate::hazards::shadow::Mark;
use crate::registers::Lanes;

/// The scopes that one launch can tell apart.
pub(super) const SCOPES: [Scope; 3] = [Scope::Cta, Scope::Cluster, Scope::Gpu];
/// A cluster remembers so many `fence.sc` of each warp.
const MOST_SEQUENTIAL_FENCES: usize = 4;
/// Some knowledge, and the lanes that it is kept for.
#[derive(Debug, Default)]
struct Held {
    lanes: Lanes,
    knowledge: Knowledge,
}

impl Held {
    fn add(&mut self, lanes: Lanes, knowledge: &Knowledge) {
        self.lanes = self.lanes | lanes;
        self.knowledge.join(knowledge);
    }

    fn for_any_of(&self, lanes: Lanes) -> Option<&Knowledge> {
        self.lanes.overlaps(lanes).then_some(&self.knowledge)
    }
}

/// The halves of a warp's release and acquire patterns that wait for their other halves. Each is by scope.
#[derive(Debug, Default)]
pub(crate) struct Fences {
    /// What a fence has readied, and a later strong write releases.
    readied: [Held; 3],
    /// What relaxed reads have seen, and a later fence acquires.
    seen: [Held; 3],
    /// The first of those reads.
    first_sight: Option<Mark>,
    /// The time of the latest `fence.sc` of each warp that `readied` has taken in, and the lanes for which it has.
    adopted: FxHashMap<Timeline, (u32, Lanes)>,
}

/// A `fence.sc`. All those take effect in one order, so any thread that comes after one can complete its release.
#[derive(Debug)]
pub(crate) struct SequentialFence {
    mark: Mark,
    scope: Scope,
    readied: Knowledge,
}

pub(super) fn place_of(scope: Scope) -> usize {
    scope.min(Scope::Gpu) as usize
}

impl Observer<'_, '_> {
    pub fn fence(&mut self) {
        let (effect, lanes) = (self.effect, self.lanes);
        match effect.bridges {
            None => self.thread_fence(),
            Some(Proxy::Async) => {
                let planes: &[Plane] = match effect.only {
                    Some(Restriction::Shared) => &[Plane::Drained, Plane::SharedFenced],
                    Some(Restriction::SharedReads) => &[Plane::Drained],
                    Some(Restriction::Global) => &[Plane::GlobalFenced],
                    _ => &[Plane::Drained, Plane::SharedFenced, Plane::GlobalFenced],
                };
                self.clock().fence(lanes, planes);
                // The fences with a scope are also halves of a pattern.
                self.thread_fence();
            }
            Some(Proxy::Tensormap) if effect.releases => {
                self.clock().fence(lanes, &[Plane::MapReleased])
            }
            // The runner's memory has no aliases and no other proxy, and the acquiring of a map needs its address.
            Some(_) => {}
        }
    }

    fn thread_fence(&mut self) {
        let (effect, lanes, mark) = (self.effect, self.lanes, self.mark());
        let Some(widest) = effect.scope.map(place_of) else {
            return;
        };
        if effect.is_sequential {
            self.acquire_for_others(widest);
        }
        let warp = self.own_warp();
        let fences = warp.fences.get_or_insert_default();
        if effect.acquires {
            for seen in fences.seen[..=widest]
                .iter()
                .filter_map(|it| it.for_any_of(lanes))
            {
                warp.clock.acquire(lanes, seen);
            }
        }
        if !effect.releases {
            return;
        }
        let mut readied = warp.clock.released(lanes);
        if effect.only == Some(Restriction::MbarrierInit) {
            readied = readied.only(&[Plane::Initialized]);
        }
        for held in &mut fences.readied[..=widest] {
            held.add(lanes, &readied);
        }
        if effect.is_sequential {
            let fences = &mut self.detector.sequential_fences;
            let mut own = fences.iter().positions(|it| it.mark.warp == mark.warp);
            if let Some(oldest) = own.nth_back(MOST_SEQUENTIAL_FENCES - 1) {
                fences.remove(oldest);
            }
            fences.push(SequentialFence {
                mark,
                scope: SCOPES[widest],
                readied,
            });
        }
    }

    /// Lets a `fence.sc` acquire what other threads have seen, where the lanes come after those.
    fn acquire_for_others(&mut self, widest: usize) {
        let (mut learned, lanes) = (Knowledge::default(), self.lanes);
        for fences in self
            .detector
            .warps
            .iter()
            .filter_map(|it| it.fences.as_ref())
        {
            if fences
                .first_sight
                .is_some_and(|it| self.unaware_of(it, Plane::Visible).is_empty())
            {
                fences.seen[..=widest]
                    .iter()
                    .for_each(|seen| learned.join(&seen.knowledge));
            }
        }
        self.clock()
            .update(lanes, |knowledge| knowledge.join(&learned));
    }

    /// Readies what the `fence.sc` of other threads have, where the lanes come after those.
    pub(super) fn adopt_sequential_fences(&mut self) {
        let (all, lanes) = (
            std::mem::take(&mut self.detector.sequential_fences),
            self.lanes,
        );
        for SequentialFence {
            mark,
            scope,
            readied,
        } in &all
        {
            let adopted = self
                .own_warp()
                .fences
                .as_ref()
                .and_then(|it| it.adopted.get(&mark.warp));
            let is_new =
                adopted.is_none_or(|&(time, adopters)| time < mark.time || !adopters.covers(lanes));
            if is_new && self.unaware_of(*mark, Plane::Visible).is_empty() {
                let fences = self.own_warp().fences.get_or_insert_default();
                fences.adopted.insert(mark.warp, (mark.time, lanes));
                for held in &mut fences.readied[..=place_of(*scope)] {
                    held.add(lanes, readied);
                }
            }
        }
        self.detector.sequential_fences = all;
    }

    /// Adds to `told` what the step's signal releases to threads that only a scope or a wider one includes.
    pub(super) fn release_to(&mut self, scope: Scope, told: &mut Knowledge) -> bool {
        let (effect, lanes, warp) = (self.effect, self.lanes, self.own_warp());
        if effect.releases && effect.scope >= Some(scope) {
            warp.clock.release(lanes, told);
            return true;
        }
        let readied = warp
            .fences
            .as_ref()
            .and_then(|it| it.readied[place_of(scope)].for_any_of(lanes));
        readied.inspect(|readied| told.join(readied)).is_some()
    }

    /// Adds to `told` what an arrival tells threads at some distance. Even a relaxed one tells that it has happened.
    pub(super) fn signal_to(&mut self, distance: Scope, told: &mut Knowledge) {
        if !self.effect.releases || self.effect.scope < Some(distance) {
            let lanes = self.lanes;
            self.adopt_sequential_fences();
            told.join(&self.clock().released(lanes).relaxed());
        }
        self.release_to(distance, told);
    }

    /// Lets the lanes learn what was released to a scope, now or else at a later fence.
    pub(super) fn acquire_from(&mut self, scope: Scope, released: &Knowledge) {
        let (acquires, lanes, mark, warp) = (
            self.effect.acquires,
            self.lanes,
            self.mark(),
            self.own_warp(),
        );
        if acquires {
            warp.clock.acquire(lanes, released);
        } else {
            let fences = warp.fences.get_or_insert_default();
            fences.seen[place_of(scope)].add(lanes, released);
            fences.first_sight.get_or_insert(mark);
        }
    }
}
