//! The accesses to global memory, which all clusters share.
//!
//! Clusters run side by side, so each only logs its accesses. The grid then replays the logs one after another, in an
//! order that does not depend on the number of cores.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::findings::Findings;
use super::order::{Foreign, Knowledge, Meetings, Viewer};
use super::shadow::{Footprint, LINE_BYTES, Line, Mark, Owner, Visit};
use super::words::Wording;
use crate::memory::global::Global;
use crate::program::Program;
use crate::registers::LANES;

const LINES_IN_PAGE: usize = 8;
const PAGE_BYTES: u64 = (LINES_IN_PAGE * LINE_BYTES) as u64;

type Page = [Line; LINES_IN_PAGE];

/// What has been released to the whole grid at each address.
#[derive(Debug, Default)]
pub(crate) struct GridFlags(pub(super) FxHashMap<u64, Foreign>);

impl GridFlags {
    /// About how much memory they take. Flags that are set together share their clocks.
    pub fn weight(&self) -> u64 {
        (self.0.capacity() * size_of::<(u64, Foreign)>()) as u64
    }
}

#[derive(Debug)]
enum LoggedFootprint {
    /// The base, and the index of the lanes' offsets in the log.
    EachLane(u64, usize),
    Range(u64, usize),
}

#[derive(Debug)]
struct Entry {
    owner: Owner,
    mark: Mark,
    footprint: LoggedFootprint,
    values: Range<usize>,
    /// The index of the knowledge in the log.
    knowledge: usize,
    meetings: Meetings,
    is_whole_warp: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Log {
    entries: Vec<Entry>,
    offsets: Vec<[u32; LANES]>,
    values: Vec<u8>,
    knowledge: Vec<Knowledge>,
}

impl Log {
    /// About how much memory it takes.
    pub fn weight(&self) -> usize {
        size_of_val(&self.entries[..]) + size_of_val(&self.offsets[..]) + self.values.len()
    }

    pub(super) fn add(&mut self, visit: &Visit<'_>, viewer: &Viewer<'_>) {
        if !self
            .knowledge
            .last()
            .is_some_and(|last| last.is(viewer.knowledge))
        {
            self.knowledge.push(viewer.knowledge.clone());
        }
        let footprint = match visit.footprint {
            Footprint::Range(start, bytes) => LoggedFootprint::Range(start, bytes),
            Footprint::EachLane(base, offsets) => {
                self.offsets.push(*offsets);
                LoggedFootprint::EachLane(base, self.offsets.len() - 1)
            }
        };
        let first_value = self.values.len();
        self.values.extend_from_slice(visit.values);
        self.entries.push(Entry {
            owner: visit.owner,
            mark: visit.mark,
            footprint,
            values: first_value..self.values.len(),
            knowledge: self.knowledge.len() - 1,
            meetings: viewer.meetings,
            is_whole_warp: viewer.is_whole_warp,
        });
    }

    fn entry(&self, entry: &Entry) -> (Visit<'_>, Viewer<'_>) {
        let visit = Visit {
            owner: entry.owner,
            mark: entry.mark,
            footprint: match entry.footprint {
                LoggedFootprint::EachLane(base, index) => {
                    Footprint::EachLane(base, &self.offsets[index])
                }
                LoggedFootprint::Range(start, bytes) => Footprint::Range(start, bytes),
            },
            values: &self.values[entry.values.clone()],
        };
        let viewer = Viewer {
            knowledge: &self.knowledge[entry.knowledge],
            cluster: entry.owner.cluster,
            warp: entry.mark.warp,
            meetings: entry.meetings,
            is_whole_warp: entry.is_whole_warp,
        };
        (visit, viewer)
    }
}

pub(crate) struct GridShadow<'a> {
    program: &'a Program,
    warps_in_block: u32,
    /// Only the pages that have been touched exist.
    pages: FxHashMap<u64, Box<Page>>,
    weight_of_layers: usize,
}

impl<'a> GridShadow<'a> {
    pub fn new(program: &'a Program, warps_in_block: u32) -> Self {
        Self {
            program,
            warps_in_block,
            pages: FxHashMap::default(),
            weight_of_layers: 0,
        }
    }

    /// About how much memory it takes.
    pub fn weight(&self) -> u64 {
        (self.pages.len() * size_of::<Page>() + self.weight_of_layers) as u64
    }

    pub fn replay(&mut self, log: &Log, global: &Global, findings: &mut Findings) {
        let wording = Wording {
            program: self.program,
            warps_in_block: self.warps_in_block,
            name: &|address| global.name(address),
        };
        for entry in &log.entries {
            let (visit, viewer) = log.entry(entry);
            let mut report = |conflict| wording.report(conflict, findings);
            visit.for_each_touch(|touch| {
                let page = self.pages.entry(touch.line / PAGE_BYTES).or_default();
                let line = &mut page[touch.line as usize / LINE_BYTES % LINES_IN_PAGE];
                line.touch(
                    &visit,
                    touch,
                    &viewer,
                    &mut self.weight_of_layers,
                    &mut report,
                );
            });
        }
    }
}
