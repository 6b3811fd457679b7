//! The floors of all the candidates on one target.
//!
//! A candidate is tried at the newest version, and on both sides of each change that the manual
//! gives. Where the oldest and the newest verdicts differ, the change between them is found by
//! halving. That is exact as long as ptxas changes its mind once at most. A candidate that the
//! manual gives and ptxas has so far refused is tried at every version from the manual's floor.

use std::collections::BTreeMap;

use itertools::Itertools;
use ptxgen_isa_model::{Floor, Target, Version};
use ptxgen_probe::{Header, Line, checking_module};
use ptxgen_ptxas::{Arch, ToolError};
use serde::{Deserialize, Serialize};

use super::measurement::Measurement;

/// More lines save no time, and cost ptxas memory.
const LINES_IN_A_MODULE: usize = 20_000;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Column {
    /// Each floor with the place of the first candidate that has it; those up to the next entry
    /// have it too.
    runs: Vec<(usize, Option<Floor>)>,
    /// Why the newest version refuses a candidate, where that is not just what the manual says.
    messages: BTreeMap<usize, String>,
}

/// What is known of one candidate: a bit for each version of the target.
#[derive(Clone, Copy, Default)]
struct VersionTrials {
    tried: u128,
    accepted: u128,
}

impl VersionTrials {
    /// The next version to try, out of `count`. `hint` is the manual's span, which is nearly always
    /// right.
    ///
    /// What the newest version refuses can only have been removed, so the oldest is tried only if
    /// it `may_be_old`.
    fn next(self, count: usize, hint: Option<(usize, usize)>, may_be_old: bool) -> Option<usize> {
        let has = |bits: u128, at: usize| bits >> at & 1 == 1;
        let first_accepted = self.accepted.trailing_zeros();
        let documented_min = hint.map(|(min, _)| min);
        let start = if let Some(min) = documented_min
            && !has(self.tried, min)
        {
            Some(min)
        } else if self.accepted == 0 {
            // ptxas may have had it for a while, though not where the manual says.
            let untried =
                documented_min.and_then(|min| (min..count).find(|&at| !has(self.tried, at)));
            untried.or(may_be_old.then_some(0))
        } else if self.tried.trailing_zeros() < first_accepted {
            None
        } else if let Some(min) = documented_min
            && first_accepted as usize == min
        {
            min.checked_sub(1)
        } else {
            Some(0)
        };
        if let Some(at) = [Some(count - 1), start]
            .into_iter()
            .flatten()
            .find(|&at| !has(self.tried, at))
        {
            return Some(at);
        }
        let tried = (0..count).filter(|&at| has(self.tried, at));
        let changes = |&(low, high): &(usize, usize)| {
            high > low + 1 && has(self.accepted, low) != has(self.accepted, high)
        };
        let (low, high) = tried.tuple_windows().find(changes)?;
        let hints = hint
            .into_iter()
            .flat_map(|(min, max)| [min, min.wrapping_sub(1), max, max + 1]);
        hints
            .chain([low.midpoint(high)])
            .find(|&at| low < at && at < high)
    }

    fn floor(self, versions: &[Version]) -> Option<Floor> {
        let last = self.accepted.checked_ilog2()? as usize;
        let min = versions[self.accepted.trailing_zeros() as usize];
        Some(Floor {
            min,
            max: (last + 1 < versions.len()).then(|| versions[last]),
        })
    }
}

impl Column {
    pub fn measure(job: &Measurement<'_>, target: Target) -> Result<Self, ToolError> {
        let (manual, newest) = (job.manual, job.assembler.max_version);
        let since = manual.targets.get(target).map_or(newest, |info| info.since);
        let mut versions = manual
            .versions()
            .filter(|version| (since..=newest).contains(version))
            .collect_vec();
        versions.drain(..versions.len().saturating_sub(u128::BITS as usize));
        if versions.is_empty() {
            return Ok(Self::default());
        }
        let Some(arch) = job.ptxas.architecture(target, &manual.targets) else {
            return Ok(Self::default());
        };
        let span = |floor: Floor| {
            let first = versions
                .iter()
                .position(|&version| floor.contains(version))?;
            Some((
                first,
                versions
                    .iter()
                    .rposition(|&version| floor.contains(version))?,
            ))
        };
        let hints = job
            .forms
            .iter()
            .map(|form| form.documented.get(target).and_then(span))
            .collect_vec();

        let (mut rows, mut messages) = (
            vec![VersionTrials::default(); job.forms.len()],
            BTreeMap::new(),
        );
        let mut open = (0..rows.len()).collect_vec();
        while !open.is_empty() {
            // The candidates that should pass go together, so that one run settles them. A sink can stop
            // ptxas, so it goes apart.
            let mut batches: BTreeMap<_, Vec<usize>> = BTreeMap::new();
            open.retain(|&place| {
                let Line {
                    has_sink, setting, ..
                } = &job.lines[place];
                let may_be_old = job.first_versions[place].is_none_or(|first| first <= versions[0]);
                let Some(at) = rows[place].next(versions.len(), hints[place], may_be_old) else {
                    return false;
                };
                let expected = hints[place].is_some_and(|(min, max)| (min..=max).contains(&at));
                batches
                    .entry((at, expected, has_sink, setting.option))
                    .or_default()
                    .push(place);
                true
            });
            for ((at, expected, ..), places) in batches {
                let header = Header {
                    target,
                    version: versions[at],
                };
                for places in places.chunks(LINES_IN_A_MODULE) {
                    let module = |some: &[&usize]| {
                        checking_module(
                            header,
                            &some
                                .iter()
                                .map(|&&place| &job.lines[place])
                                .collect::<Vec<&Line>>(),
                        )
                    };
                    let refusals =
                        job.ptxas
                            .sift(places, Arch::Virtual(arch), module, |_, _| Ok(()))?;
                    for &place in places {
                        rows[place].tried |= 1 << at;
                        rows[place].accepted |= 1 << at;
                    }
                    for (place, message) in refusals
                        .into_iter()
                        .map(|(index, message)| (places[index], message))
                    {
                        rows[place].accepted &= !(1 << at);
                        if expected || job.forms[place].documented.is_empty() {
                            messages.entry(place).or_insert(message);
                        }
                    }
                }
            }
        }
        messages.retain(|&place, _| rows[place].accepted == 0);
        let runs = rows
            .iter()
            .map(|row| row.floor(&versions))
            .enumerate()
            .dedup_by(|a, b| a.1 == b.1)
            .collect();
        Ok(Self { runs, messages })
    }

    pub fn floor(&self, place: usize) -> Option<Floor> {
        let runs_started = self.runs.partition_point(|&(first, _)| first <= place);
        let (_, floor) = self.runs[..runs_started].last()?;
        *floor
    }

    pub fn message(&self, place: usize) -> Option<&str> {
        self.messages.get(&place).map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_span_is_found_that_reaches_an_end_or_starts_no_sooner_than_the_manual_says() {
        let versions = (0..9).map(|minor| Version::new(1, minor)).collect_vec();
        let spans = || (0..9usize).flat_map(|min| (min..9).map(move |max| (min, max)));
        for ((min, max), hint) in
            spans().cartesian_product(spans().map(Some).chain([None]).collect_vec())
        {
            let mut row = VersionTrials::default();
            while let Some(at) = row.next(9, hint, true) {
                row.tried |= 1 << at;
                row.accepted |= u128::from((min..=max).contains(&at)) << at;
            }
            if min == 0 || max == 8 || hint.is_some_and(|(first, _)| first <= min) {
                let floor = Floor {
                    min: versions[min],
                    max: (max < 8).then(|| versions[max]),
                };
                assert_eq!(row.floor(&versions), Some(floor), "{hint:?}");
            }
        }
    }
}
