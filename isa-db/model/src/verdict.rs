use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Floor, Floors, Manual, Target, Version};
use crate::text::dotted_numbers;

/// A ptxas, and the part of the floor matrix that it was asked about.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Assembler {
    /// The release, such as `13.4.92`.
    pub release: String,
    /// The newest `.version` that it judged.
    pub max_version: Version,
    /// The targets that it judged.
    pub targets: Vec<Target>,
}

impl Assembler {
    /// Whether this is an earlier release than `other`, or knows less of `manual`.
    pub fn is_older_than(&self, other: &Self, manual: &Manual) -> bool {
        let age = |assembler: &Self| {
            (
                assembler.max_version.min(manual.version),
                dotted_numbers(&assembler.release),
            )
        };
        age(self) < age(other)
    }
}

/// What ptxas said of one candidate.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Verdict {
    pub assembler: Arc<Assembler>,
    /// Where its checker accepts the candidate.
    pub floors: Arc<Floors>,
    /// Whether ptxas also compiled the candidate to machine code.
    pub assembles: bool,
    /// Why it refused the candidate everywhere, or could not compile it.
    pub message: Option<String>,
}

/// ptxas no longer checks features below this target: it takes `add.f64` on sm_10.
const FIRST_CHECKED_TARGET: u16 = 20;

impl Verdict {
    /// The floors to answer with: ptxas's wherever it judged, else the manual's, within that manual.
    pub fn settle(&self, documented: &Floors, manual: &Manual) -> Floors {
        self.settle_over(documented, documented, manual)
    }

    /// The floors to answer with: ptxas's wherever it judged, else those that are `known` so far.
    pub(crate) fn settle_over(
        &self,
        known: &Floors,
        documented: &Floors,
        manual: &Manual,
    ) -> Floors {
        let judged = &self.assembler;
        let floor = |target: Target| -> Option<Floor> {
            let known = known.get(target);
            if !judged.targets.contains(&target) {
                return known;
            }
            match self.floors.get(target) {
                None => known.filter(|floor| floor.min > judged.max_version),
                Some(measured) if target.number < FIRST_CHECKED_TARGET => {
                    measured.intersect(documented.get(target)?)
                }
                Some(measured) => {
                    let later_removal = known
                        .and_then(|floor| floor.max)
                        .filter(|&max| max >= judged.max_version);
                    Some(Floor {
                        max: measured.max.or(later_removal),
                        ..measured
                    })
                }
            }
        };
        manual
            .targets
            .iter()
            .filter_map(|info| Some((info.target, floor(info.target)?)))
            .filter(|(_, floor)| floor.min <= manual.version)
            .map(|(target, floor)| {
                (
                    target,
                    Floor {
                        max: floor.max.filter(|&max| max < manual.version),
                        ..floor
                    },
                )
            })
            .collect()
    }
}
