//! What an mbarrier orders, and the ways in which its use can be wrong.

use ptxgen_isa_model::ordering::Scope;

use super::exits::OutsideUse;
use super::{Observer, has_happened};
use crate::hazards::cures::CLUSTER_BARRIER;
use crate::hazards::findings::Gravity;
use crate::hazards::hazard::HazardKind;
use crate::hazards::order::{Knowledge, Plane, Timeline};
use crate::hazards::shadow::Mark;
use crate::memory::space::Location;
use crate::registers::Lanes;
use crate::state::mbarrier::Mbarrier;

const MBARRIER: (HazardKind, Gravity) = (HazardKind::Mbarrier, Gravity::Fault);
const EXPECT_ALL: &str = "expect the bytes of all the copies, with `mbarrier.arrive.expect_tx`";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MbarrierUse {
    Init,
    Invalidate,
    Arrival,
    /// An arrival that comes once the thread's `cp.async` are complete.
    ArrivalOfCopies,
    /// Any other change, or a look that orders nothing.
    Other,
}

#[derive(Debug, Default)]
pub(crate) struct WatchedMbarrier {
    timeline: Timeline,
    /// The number of phases that have completed, through all initialisations. It is the time of the timeline.
    completions: u32,
    /// The mbarrier's own count of phases, when it was last looked at.
    phase: u32,
    init: Option<Mark>,
    /// The uses that came while it was not initialised.
    early_uses: Vec<Mark>,
    gathered: Knowledge,
    completed: Knowledge,
    /// The latest arrival of each warp in this phase, and in the one before.
    arrivals: Vec<Mark>,
    earlier_arrivals: Vec<Mark>,
    /// The latest copy of this phase, and of the one before.
    copy: Option<Mark>,
    earlier_copy: Option<Mark>,
    copies_in_flight: u32,
    /// Each warp's latest wait for the phase before this one.
    waits: Vec<Mark>,
}

/// Keeps one mark for each warp.
fn remember(marks: &mut Vec<Mark>, mark: Mark) {
    match marks.iter_mut().find(|it| it.warp == mark.warp) {
        Some(known) => *known = mark,
        None => marks.push(mark),
    }
}

impl Observer<'_, '_> {
    fn watched(&mut self, address: u64) -> &mut WatchedMbarrier {
        let detector = &mut *self.detector;
        detector.mbarriers.entry(address).or_insert_with(|| {
            let timeline = detector.timelines.add();
            detector.weight += 2 * timeline as usize * Knowledge::BYTES_OF_A_TIMELINE;
            WatchedMbarrier {
                timeline,
                ..WatchedMbarrier::default()
            }
        })
    }

    fn rank_of(&self, address: u64) -> usize {
        match Location::of(address) {
            Location::Shared { rank, .. } => rank,
            _ => self.rank(),
        }
    }

    /// The lanes have used the mbarrier at a generic address. `before` is how it was.
    pub fn use_mbarrier(&mut self, used: MbarrierUse, address: u64, before: Option<Mbarrier>) {
        match used {
            MbarrierUse::Init | MbarrierUse::Invalidate => {
                self.reset(address, used == MbarrierUse::Init)
            }
            MbarrierUse::Other => self.check_init(address, "use"),
            MbarrierUse::Arrival => self.arrive(address),
            MbarrierUse::ArrivalOfCopies => {
                let mut gathered = self.join_phase(address, "arrival");
                self.hand_over_copies(&mut gathered);
                self.watched(address).gathered = gathered;
            }
        }
        self.follow(address, self.mark(), before);
    }

    fn reset(&mut self, address: u64, is_init: bool) {
        let (mark, does) = (self.mark(), if is_init { "init" } else { "invalidation" });
        let watched = self.watched(address);
        let users = [
            &mut watched.waits,
            &mut watched.arrivals,
            &mut watched.earlier_arrivals,
        ]
        .map(std::mem::take)
        .concat();
        let early_uses = std::mem::take(&mut watched.early_uses);
        (watched.init, watched.phase) = (is_init.then_some(mark), 0);
        (watched.copy, watched.earlier_copy) = (None, None);
        (watched.gathered, watched.completed) = Default::default();
        if let Some(user) = users
            .into_iter()
            .find(|&it| self.unaware_of(it, Plane::Happened) == self.lanes)
        {
            self.report(MBARRIER, ((mark, does), Some((user, "use"))), |memory| {
                let message = format!(
                    "the mbarrier at {} may still be in use at its {does}",
                    memory.name(address)
                );
                (
                    message,
                    "put `bar.sync` between its last use and this statement".to_owned(),
                )
            });
        }
        for used in early_uses.into_iter().filter(|_| is_init) {
            self.report_early_use(address, (used, "use"), Some(mark));
        }
    }

    fn check_init(&mut self, address: u64, does: &str) {
        let mark = self.mark();
        match self.watched(address).init {
            None => {
                remember(&mut self.watched(address).early_uses, mark);
                self.report_early_use(address, (mark, does), None);
            }
            Some(init) => {
                let lanes = self.unaware_of(init, Plane::Initialized);
                if !lanes.is_empty() {
                    self.report_early_use(address, (mark.by(lanes), does), Some(init));
                }
            }
        }
    }

    fn report_early_use(&mut self, address: u64, used: (Mark, &str), init: Option<Mark>) {
        let warps = self.grid.shape.warps_in_block();
        let is_remote = (used.0.warp / warps) as usize != self.rank_of(address);
        self.report(MBARRIER, (used, init.map(|it| (it, "init"))), |memory| {
            let name = memory.name(address);
            let message = match init {
                Some(_) => format!("the mbarrier at {name} is used before its `mbarrier.init` is visible"),
                None => format!("the mbarrier at {name} is used, and is not initialised"),
            };
            let cure = match (init, is_remote) {
                (None, _) => "first run `mbarrier.init` in one thread, and then `bar.sync` in all".to_owned(),
                (Some(_), false) => "put `bar.sync` between the init and the first use".to_owned(),
                (Some(_), true) => format!("after the init, put `fence.mbarrier_init.release.cluster`, and then {CLUSTER_BARRIER}"),
            };
            (message, cure)
        });
    }

    /// Checks that the lanes cannot be counted in the phase before. Takes what the present one has gathered.
    fn join_phase(&mut self, address: u64, does: &'static str) -> Knowledge {
        self.check_init(address, does);
        let (mark, watched) = (self.mark(), &self.detector.mbarriers[&address]);
        let completion = Mark {
            time: watched.completions,
            warp: watched.timeline,
            ..mark
        };
        if self.unaware_of(completion, Plane::Happened) == self.lanes {
            let mut arrivals = watched.earlier_arrivals.iter();
            let arrival = arrivals.find(|&&it| self.unaware_of(it, Plane::Happened) == self.lanes);
            let rival = arrival
                .map(|&it| (it, "arrival"))
                .or(watched.earlier_copy.map(|it| (it, "copy")));
            if rival.is_some() {
                self.report(MBARRIER, ((mark, does), rival), |memory| {
                    let name = memory.name(address);
                    let message = format!("the {does} may be counted in the phase before its own, of the mbarrier at {name}");
                    let cure = "give `mbarrier.init` the number of arrivals in a phase, and see each phase complete with `mbarrier.try_wait` before the next begins";
                    (message, cure.to_owned())
                });
            }
        }
        std::mem::take(&mut self.watched(address).gathered)
    }

    fn arrive(&mut self, address: u64) {
        let (mark, rank) = (self.mark(), self.rank_of(address));
        let mut gathered = self.join_phase(address, "arrival");
        let mut distance = Scope::Cta;
        if rank != self.rank() {
            distance = Scope::Cluster;
            self.admit(
                rank,
                OutsideUse {
                    timeline: self.warp,
                    mark,
                    address,
                    does: "arrival",
                    queue: None,
                    is_strong_write: false,
                },
            );
        }
        self.signal_to(distance, &mut gathered);
        let watched = self.watched(address);
        watched.gathered = gathered;
        remember(&mut watched.arrivals, mark);
    }

    /// The lanes start a copy that counts its bytes on an mbarrier. Returns the timeline and the time of its end.
    pub(super) fn start_counted_copy(&mut self, address: u64) -> (Timeline, u32) {
        let (mark, lanes, mut gathered) =
            (self.mark(), self.lanes, self.join_phase(address, "copy"));
        gathered.join(&self.clock().released(lanes).relaxed());
        let watched = self.watched(address);
        (watched.gathered, watched.copy) = (gathered, Some(mark));
        watched.copies_in_flight += 1;
        (watched.timeline, watched.completions + 1)
    }

    /// A copy that some lanes started at a step has signalled an mbarrier.
    pub fn land(&mut self, address: u64, step: usize, has_bytes: bool, before: Option<Mbarrier>) {
        let watched = self.watched(address);
        watched.copies_in_flight -= u32::from(has_bytes);
        self.follow(
            address,
            Mark {
                step: step as u32,
                ..self.mark()
            },
            before,
        );
    }

    /// Catches up with the counts of an mbarrier that some threads have changed.
    fn follow(&mut self, address: u64, mark: Mark, before: Option<Mbarrier>) {
        let Some(&after) = self.memory.mbarrier(address) else {
            return;
        };
        if let Some(before) = before {
            self.check_counts(address, mark, [before, after]);
        }
        let watched = self.watched(address);
        if std::mem::replace(&mut watched.phase, after.state.phase) != after.state.phase {
            self.complete_phase(address, mark);
        }
    }

    fn check_counts(&mut self, address: u64, mark: Mark, [before, after]: [Mbarrier; 2]) {
        let (arrivals, state) = (after.arrivals.saturating_sub(before.arrivals), before.state);
        let (phase, expected) = (state.phase, state.expected_arrivals);
        let (does, problem, cure) = if arrivals > 0 && state.missing_arrivals == 0 {
            let cure = "give `mbarrier.init` the number of arrivals in a phase, and see each phase complete before the next begins";
            (
                "arrival",
                format!("gets another arrival while its phase {phase} only waits for bytes"),
                cure,
            )
        } else if arrivals > state.missing_arrivals.into() {
            let excess = arrivals - u64::from(state.missing_arrivals);
            let cure = "give `mbarrier.init` the number of arrivals in a phase, or let fewer threads arrive";
            (
                "arrival",
                format!(
                    "expects {expected} in each phase, and its arrivals in phase {phase} run over by {excess}"
                ),
                cure,
            )
        } else if after.state.missing_arrivals == 0 && after.state.missing_bytes < 0 {
            let excess = -after.state.missing_bytes;
            (
                "signal",
                format!("gets {excess} bytes more than its phase {phase} expects"),
                EXPECT_ALL,
            )
        } else {
            return;
        };
        let mut arrivals = self.watched(address).arrivals.iter();
        let other = arrivals
            .find(|it| (it.warp, it.step) != (mark.warp, mark.step))
            .map(|&it| (it, "arrival"));
        self.report(MBARRIER, ((mark, does), other), |memory| {
            (
                format!("the mbarrier at {} {problem}", memory.name(address)),
                cure.to_owned(),
            )
        });
    }

    fn complete_phase(&mut self, address: u64, mark: Mark) {
        let watched = self.watched(address);
        watched.completions += 1;
        watched.gathered.add(
            watched.timeline,
            Lanes::ALL,
            watched.completions,
            &Plane::ORDERED,
        );
        watched.completed = watched.gathered.clone();
        watched.earlier_arrivals = std::mem::take(&mut watched.arrivals);
        watched.earlier_copy = watched.copy.take();
        let uncounted = watched
            .earlier_copy
            .filter(|_| watched.copies_in_flight > 0);
        let waits = std::mem::take(&mut watched.waits);
        let overtaken = waits
            .into_iter()
            .find(|&it| !has_happened(&watched.completed, it));
        if let Some(copy) = uncounted {
            self.report(
                MBARRIER,
                ((copy, "copy"), Some((mark, "end of the phase"))),
                |memory| {
                    let message = format!(
                        "a phase of the mbarrier at {} completes before a copy's bytes have come",
                        memory.name(address)
                    );
                    (message, EXPECT_ALL.to_owned())
                },
            );
        }
        if let Some(wait) = overtaken {
            self.report(MBARRIER, ((wait, "wait"), Some((mark, "end of the next phase"))), |memory| {
                let name = memory.name(address);
                let message = format!("the mbarrier at {name} may complete another phase before the thread waits, which would then miss its own");
                let cure = "let the next phase begin only after every waiter has passed, with `bar.sync` or a second mbarrier";
                (message, cure.to_owned())
            });
        }
    }

    /// The lanes have tested the mbarrier at a generic address.
    pub fn wait_for_mbarrier(&mut self, address: u64, is_complete: bool) {
        self.check_init(address, "wait");
        if !is_complete {
            return;
        }
        let (mark, lanes, watched) = (self.mark(), self.lanes, self.watched(address));
        remember(&mut watched.waits, mark);
        let completed = watched.completed.clone();
        if !self.effect.acquires {
            self.clock().acquire(lanes, &completed.clone().relaxed());
        }
        // An mbarrier is in the waiter's own block, and GPUs ignore a scope that leaves out the threads that arrived.
        self.acquire_from(Scope::Cta, &completed);
    }
}
