//! The hazards of a running launch.

use rustc_hash::{FxHashMap, FxHashSet};

use super::hazard::{Hazard, HazardKind, Participant};
use super::shadow::Mark;
use crate::kernel::Kernel;
use crate::launch::Shape;

/// One thread at one step.
#[derive(Debug, Clone)]
pub(crate) struct Party {
    pub cluster: u64,
    pub rank: usize,
    pub warp: usize,
    pub lane: usize,
    pub step: usize,
    pub does: String,
}

impl Party {
    /// The first thread of a mark.
    pub(super) fn of(cluster: u32, mark: Mark, warps_in_block: u32, does: &str) -> Self {
        Self {
            cluster: cluster.into(),
            rank: (mark.warp / warps_in_block) as usize,
            warp: (mark.warp % warps_in_block) as usize,
            lane: mark.lanes.first(),
            step: mark.step as usize,
            does: does.to_owned(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Gravity {
    Fault,
    /// PTX forbids it, but it does no harm on a GPU.
    Tolerated,
}

/// A hazard whose threads and steps are still numbers.
#[derive(Debug, Clone)]
pub(crate) struct Finding {
    pub message: String,
    pub cure: String,
    pub access: Party,
    pub other: Option<Party>,
}

/// The smallest group that has both threads of a finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    OneSide,
    Warp,
    Block,
    Cluster,
    Grid,
}

impl Finding {
    fn reach(&self) -> Reach {
        match (&self.access, &self.other) {
            (_, None) => Reach::OneSide,
            (one, Some(other)) if one.cluster != other.cluster => Reach::Grid,
            (one, Some(other)) if one.rank != other.rank => Reach::Cluster,
            (one, Some(other)) if one.warp != other.warp => Reach::Block,
            _ => Reach::Warp,
        }
    }
}

/// One finding of each kind and gravity is kept for a step.
#[derive(Debug, Default)]
pub(crate) struct Findings(FxHashMap<Key, Finding>);

type Key = (usize, HazardKind, Gravity);

impl Findings {
    pub fn has(&self, step: usize, kind: HazardKind, gravity: Gravity) -> bool {
        self.0.contains_key(&(step, kind, gravity))
    }

    /// Whether there is a finding whose threads are at least so far apart.
    pub(super) fn reaches(&self, key: Key, reach: Reach) -> bool {
        self.0.get(&key).is_some_and(|it| it.reach() >= reach)
    }

    /// Adds a finding, in place of any whose threads are nearer to each other. What fixes the one then fixes the other.
    pub(super) fn improve(&mut self, key: Key, finding: Finding) {
        if !self.reaches(key, finding.reach()) {
            self.0.insert(key, finding);
        }
    }

    /// Copies the findings of a cluster, which keeps its own so that it does not describe them again.
    pub fn take_from(&mut self, other: &Self) {
        for (&key, finding) in &other.0 {
            if !self.reaches(key, finding.reach()) {
                self.0.insert(key, finding.clone());
            }
        }
    }

    /// Drops what only repeats a fault: a note at the same step, and the undefined value of a read that came too early.
    fn drop_echoes(&mut self) {
        let (mut faults, mut unordered_steps) = (FxHashSet::default(), FxHashSet::default());
        for (&(step, kind, gravity), finding) in &self.0 {
            if gravity == Gravity::Fault {
                faults.insert((step, kind));
                if matches!(kind, HazardKind::Race | HazardKind::InFlight) {
                    unordered_steps.extend(finding.other.iter().map(|it| it.step).chain([step]));
                }
            }
        }
        self.0.retain(|&(step, kind, gravity), finding| {
            let is_early_read = finding
                .other
                .as_ref()
                .is_some_and(|it| unordered_steps.contains(&it.step));
            let is_repeat = gravity == Gravity::Tolerated && faults.contains(&(step, kind));
            !(is_repeat || kind == HazardKind::Uninitialized && is_early_read)
        });
    }

    pub fn into_hazards(mut self, kernel: &Kernel, shape: &Shape) -> Vec<Hazard> {
        self.drop_echoes();
        let participant = |party: Party| Participant {
            block: shape.block_at(party.cluster, party.rank),
            thread: shape.thread_at(party.warp, party.lane),
            place: kernel.place(party.step),
            does: party.does,
        };
        let mut findings = Vec::from_iter(self.0);
        findings.sort_by_key(|&(key, _)| (kernel.program.sites[key.0].spelling.start, key));
        let mut hazards = Vec::new();
        for ((_, kind, gravity), finding) in findings {
            hazards.push(Hazard {
                kind,
                is_tolerated: gravity == Gravity::Tolerated,
                message: finding.message,
                cure: finding.cure,
                access: participant(finding.access),
                other: finding.other.map(participant),
            });
        }
        hazards
    }
}
