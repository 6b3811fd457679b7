//! One statement's access to one memory.

use ptxgen_isa_model::ordering::{Proxy, Queue, Scope};

use crate::hazards::order::Timeline;
use crate::registers::{LANES, Lanes, joined};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Manner {
    pub writes: bool,
    pub proxy: Proxy,
    /// Only a strong access has a scope.
    pub scope: Option<Scope>,
    /// Whether it is strong, and its thread learns what it reads.
    pub observes: bool,
    /// Only an asynchronous access has a queue.
    pub queue: Option<Queue>,
    /// The logarithm of the size of a lane's access. A layer keeps one mark for so many bytes.
    pub shift: u8,
}

impl Manner {
    pub fn is_plain_write(self) -> bool {
        self.writes && self.scope.is_none()
    }
}

/// What the accesses of one layer have in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Owner {
    pub cluster: u32,
    pub timeline: Timeline,
    pub rank: u8,
    pub manner: Manner,
}

impl Owner {
    /// The narrowest scope that has the threads of both.
    pub fn distance(&self, other: &Self) -> Scope {
        match (self.cluster == other.cluster, self.rank == other.rank) {
            (true, true) => Scope::Cta,
            (true, false) => Scope::Cluster,
            (false, _) => Scope::Gpu,
        }
    }

    /// Whether two accesses to the same bytes must be ordered.
    #[inline(always)]
    pub fn conflicts_with(&self, other: &Self) -> bool {
        let (own, others) = (self.manner, other.manner);
        (own.writes || others.writes)
            && own
                .scope
                .min(others.scope)
                .is_none_or(|scope| scope < self.distance(other))
    }
}

/// When an access was, and which threads made it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Mark {
    /// An asynchronous access has the time at which its timeline knows it to be complete.
    pub time: u32,
    pub step: u32,
    /// The warp's number in its cluster.
    pub warp: u32,
    pub lanes: Lanes,
}

impl Mark {
    #[inline(always)]
    pub fn by(self, lanes: Lanes) -> Self {
        Self { lanes, ..self }
    }
}

/// The addresses are generic.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Footprint<'a> {
    /// Each lane's distance from a base, which is the start of a line.
    EachLane(u64, &'a [u32; LANES]),
    /// One lane accesses so many bytes from an address on.
    Range(u64, usize),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Visit<'a> {
    pub owner: Owner,
    pub mark: Mark,
    pub footprint: Footprint<'a>,
    /// What a plain write writes, for all 32 lanes or for the whole range. This is empty if that is not known.
    pub values: &'a [u8],
}

/// A visit's owner and warp, packed so that two are quick to compare.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct VisitKey([u64; 2]);

impl<'a> Visit<'a> {
    /// A visit whose addresses are still to be given.
    #[inline(always)]
    pub fn of_lanes(owner: Owner, mark: Mark, values: &'a [u8]) -> Self {
        let footprint = Footprint::EachLane(0, &[0; LANES]);
        Self {
            owner,
            mark,
            footprint,
            values,
        }
    }

    /// The visit of the mark's first lane.
    pub fn of_range(owner: Owner, mark: Mark, start: u64, bytes: usize, values: &'a [u8]) -> Self {
        let (mark, footprint) = (
            mark.by(Lanes::only(mark.lanes.first())),
            Footprint::Range(start, bytes),
        );
        Self {
            owner,
            mark,
            footprint,
            values,
        }
    }

    /// The part that some of its lanes make.
    #[inline(always)]
    pub fn by(&self, lanes: Lanes) -> Self {
        Self {
            mark: self.mark.by(lanes),
            ..*self
        }
    }

    #[inline(always)]
    pub fn first_address(&self) -> u64 {
        match self.footprint {
            Footprint::EachLane(base, offsets) => {
                base + u64::from(offsets[self.mark.lanes.first()])
            }
            Footprint::Range(start, _) => start,
        }
    }

    #[inline(always)]
    pub(super) fn key(&self) -> VisitKey {
        let Owner {
            cluster,
            timeline,
            manner,
            ..
        } = self.owner;
        let (scope, queue) = (
            manner.scope.map_or(u8::MAX, |it| it as u8),
            manner.queue.map_or(u8::MAX, |it| it as u8),
        );
        let [low, high, ..] = self.mark.warp.to_le_bytes();
        let bytes = [
            manner.writes.into(),
            manner.proxy as u8,
            scope,
            queue,
            manner.shift,
            low,
            high,
            manner.observes.into(),
        ];
        VisitKey([joined(cluster, timeline), u64::from_le_bytes(bytes)])
    }
}
