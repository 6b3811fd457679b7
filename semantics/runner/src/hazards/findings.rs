//! The hazards of a running launch.

use rustc_hash::FxHashMap;

use super::hazard::{Hazard, HazardKind, Participant};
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

/// Only the first finding of each kind and gravity at a step is kept.
#[derive(Debug, Default)]
pub(crate) struct Findings(FxHashMap<(usize, HazardKind, Gravity), Finding>);

impl Findings {
    /// Adds a finding whose access is at a step. It is described only if it is new.
    pub fn add(
        &mut self,
        step: usize,
        kind: HazardKind,
        gravity: Gravity,
        describe: impl FnOnce() -> Finding,
    ) {
        self.0.entry((step, kind, gravity)).or_insert_with(describe);
    }

    pub fn has(&self, step: usize, kind: HazardKind, gravity: Gravity) -> bool {
        self.0.contains_key(&(step, kind, gravity))
    }

    /// Copies the findings of a cluster, which keeps its own so that it does not describe them again.
    pub fn take_from(&mut self, other: &mut Self) {
        for (key, finding) in &other.0 {
            self.0.entry(*key).or_insert_with(|| finding.clone());
        }
    }

    pub fn into_hazards(self, kernel: &Kernel, shape: &Shape) -> Vec<Hazard> {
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
