//! All that some threads know, or that a barrier or a flag passes on.

use super::clock::{Clock, Plane, Timeline, Times};
use super::foreign::Foreign;
use crate::registers::Lanes;

#[derive(Debug, Clone, Default)]
pub(crate) struct Knowledge {
    own_cluster: Clock,
    others: Foreign,
}

impl Knowledge {
    pub const BYTES_OF_A_TIMELINE: usize = Clock::BYTES_OF_A_TIMELINE;

    /// What a thread of a cluster learns from a flag that any cluster may have released.
    pub fn from_grid(released: &Foreign, cluster: u32) -> Self {
        Self {
            own_cluster: released.clock_of(cluster).cloned().unwrap_or_default(),
            others: released.clone(),
        }
    }

    /// Adds what a thread of a cluster knows to a flag that any cluster may acquire.
    pub fn tell_grid(&self, released: &mut Foreign, cluster: u32) {
        released.join(&self.others);
        released.add(cluster, &self.own_cluster);
    }

    pub fn of_own_cluster(&self) -> Self {
        Self {
            own_cluster: self.own_cluster.clone(),
            others: Foreign::default(),
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.own_cluster.is(&other.own_cluster) && self.others.is(&other.others)
    }

    pub fn join(&mut self, other: &Self) {
        self.own_cluster.join(&other.own_cluster);
        self.others.join(&other.others);
    }

    pub fn add(&mut self, timeline: Timeline, lanes: Lanes, time: u32, planes: &[Plane]) {
        self.own_cluster
            .add(timeline, lanes, Times::at(time, planes));
    }

    /// The time up to which all lanes of a timeline of the own cluster are known.
    #[inline(always)]
    pub fn time(&self, timeline: Timeline, plane: Plane) -> u32 {
        self.own_cluster.time(timeline, plane)
    }

    /// Those of some lanes of the own cluster that are known up to a time.
    pub fn known(&self, timeline: Timeline, plane: Plane, time: u32, lanes: Lanes) -> Lanes {
        self.own_cluster.known(timeline, plane, time, lanes)
    }

    /// Adds the time of each of some warps, for all its lanes.
    pub fn add_whole_warps(
        &mut self,
        warps: impl Iterator<Item = (Timeline, u32)> + Clone,
        planes: &[Plane],
    ) {
        self.own_cluster
            .raise_all(warps.map(|(warp, time)| (warp, Times::at(time, planes))));
    }

    /// What a signal with no release still tells.
    pub fn relaxed(self) -> Self {
        self.only(&[Plane::Happened, Plane::Drained])
    }

    /// What is known of the own cluster in some planes.
    pub fn only(mut self, planes: &[Plane]) -> Self {
        let kept = Times::at(u32::MAX, planes);
        self.own_cluster.change(|times| times.min(&kept));
        self.others = Foreign::default();
        self
    }

    /// Makes all that is known in one plane known in some others.
    pub fn promote(&mut self, from: Plane, to: &[Plane]) {
        self.own_cluster
            .change(|times| times.max(&Times::at(times.of(from), to)));
        for &plane in to {
            self.others.fence(plane);
        }
    }
}

/// How far a warp had got when its lanes last met.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Meeting {
    pub time: u32,
    /// The time of the `cp.async` that its lanes had waited for.
    pub copies: u32,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Meetings {
    /// At any statement that needs all the lanes.
    pub converged: Meeting,
    /// At a statement that orders memory.
    pub synchronized: Meeting,
    /// The timeline of the warp's `cp.async`, once it has waited for some. A GPU waits for those of all lanes together, so
    /// the clocks have them so, although PTX promises each thread only its own.
    pub copies: Option<Timeline>,
    /// The time of the latest that any lane has waited for.
    pub awaited_copies: u32,
}

/// Some lanes of a warp at one moment, with what they know.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Viewer<'a> {
    pub knowledge: &'a Knowledge,
    pub cluster: u32,
    pub warp: Timeline,
    pub meetings: Meetings,
    /// Whether all the warp's lanes know this.
    pub is_whole_warp: bool,
}

impl Viewer<'_> {
    fn meeting_time(&self, timeline: Timeline, plane: Plane) -> u32 {
        let counts = timeline == self.warp && Plane::ORDERED.contains(&plane);
        if counts {
            self.meetings.converged.time
        } else {
            0
        }
    }

    /// The time up to which all lanes of a timeline are known.
    #[inline]
    pub fn time(&self, cluster: u32, timeline: Timeline, plane: Plane) -> u32 {
        if cluster == self.cluster {
            let time = self.knowledge.time(timeline, plane);
            return time.max(self.meeting_time(timeline, plane));
        }
        let clocks = self
            .knowledge
            .others
            .clocks(cluster, plane)
            .into_iter()
            .flatten();
        clocks.fold(0, |latest, (clock, plane)| {
            latest.max(clock.time(timeline, plane))
        })
    }

    /// Those of some lanes that are known up to a time.
    pub fn known(
        &self,
        cluster: u32,
        timeline: Timeline,
        plane: Plane,
        time: u32,
        lanes: Lanes,
    ) -> Lanes {
        if cluster != self.cluster {
            let clocks = self
                .knowledge
                .others
                .clocks(cluster, plane)
                .into_iter()
                .flatten();
            clocks.fold(Lanes::NONE, |all, (clock, plane)| {
                all | clock.known(timeline, plane, time, lanes)
            })
        } else if self.meeting_time(timeline, plane) >= time {
            lanes
        } else {
            self.knowledge.known(timeline, plane, time, lanes)
        }
    }
}
