//! A warp's time, and what its lanes know.

use smallvec::{SmallVec, smallvec};

use super::clock::{Plane, Timeline};
use super::knowledge::{Knowledge, Meeting, Meetings, Viewer};
use crate::registers::Lanes;

#[derive(Debug)]
pub(crate) struct WarpClock {
    cluster: u32,
    timeline: Timeline,
    /// The time of the warp's accesses. It moves on whenever anything learns of it.
    now: u32,
    meetings: Meetings,
    /// The lanes that have not exited.
    live: Lanes,
    /// The lanes that have accessed memory since the whole warp last met. Some may have exited.
    busy: Lanes,
    /// The lanes that know the same. There is usually one group.
    groups: SmallVec<[(Lanes, Knowledge); 1]>,
}

impl WarpClock {
    pub fn new(cluster: u32, timeline: Timeline, live: Lanes) -> Self {
        Self {
            cluster,
            timeline,
            now: 1,
            meetings: Meetings::default(),
            live,
            busy: Lanes::NONE,
            groups: smallvec![(live, Knowledge::default())],
        }
    }

    pub fn now(&self) -> u32 {
        self.now
    }

    /// Ends the present time, and returns it.
    pub fn tick(&mut self) -> u32 {
        let ended = self.now;
        self.now = ended.saturating_add(1);
        ended
    }

    pub fn note_access(&mut self, lanes: Lanes) {
        self.busy = self.busy | lanes;
    }

    /// Whether some lanes are all that have anything to tell.
    fn is_whole(&self, lanes: Lanes) -> bool {
        lanes.covers(self.live | self.busy)
    }

    fn note_meeting(&mut self) {
        (self.meetings.converged.time, self.busy) = (self.tick(), Lanes::NONE);
    }

    /// A clock is smaller if it treats such lanes as the whole warp.
    pub fn widened(&self, lanes: Lanes) -> Lanes {
        if self.is_whole(lanes) {
            Lanes::ALL
        } else {
            lanes
        }
    }

    /// Some lanes, in the groups that know the same.
    #[inline]
    pub fn viewers(&self, lanes: Lanes) -> impl Iterator<Item = (Lanes, Viewer<'_>)> {
        let groups = self
            .groups
            .iter()
            .filter(move |(group, _)| group.overlaps(lanes));
        groups.map(move |(group, knowledge)| {
            let viewer = Viewer {
                knowledge,
                cluster: self.cluster,
                warp: self.timeline,
                meetings: self.meetings,
                is_whole_warp: self.groups.len() == 1,
            };
            (*group & lanes, viewer)
        })
    }

    /// Changes what some lanes know.
    pub fn update(&mut self, lanes: Lanes, change: impl Fn(&mut Knowledge)) {
        for index in 0..self.groups.len() {
            let (group, knowledge) = &mut self.groups[index];
            if lanes.covers(*group) {
                change(knowledge);
            } else if group.overlaps(lanes) {
                let (inside, mut changed) = (*group & lanes, knowledge.clone());
                change(&mut changed);
                if !changed.is(knowledge) {
                    *group = *group - inside;
                    self.groups.push((inside, changed));
                }
            }
        }
    }

    pub fn acquire(&mut self, lanes: Lanes, learned: &Knowledge) {
        self.update(lanes, |knowledge| knowledge.join(learned));
        self.note_synchronization();
    }

    pub fn note_wait_for_copies(&mut self, timeline: Timeline, time: u32) {
        (self.meetings.copies, self.meetings.awaited_copies) =
            (Some(timeline), self.meetings.awaited_copies.max(time));
    }

    /// The lanes' `cp.async` up to a time will be told of through an mbarrier, and so to all lanes alike.
    pub fn share_copies(&mut self, timeline: Timeline, time: u32) {
        self.note_wait_for_copies(timeline, time);
        (
            self.meetings.synchronized.copies,
            self.meetings.converged.copies,
        ) = (time, time);
    }

    /// The lanes may have learned of each other's copies, by a barrier or through an mbarrier.
    fn note_synchronization(&mut self) {
        let (time, copies) = (self.now - 1, self.meetings.awaited_copies);
        (self.meetings.synchronized, self.meetings.converged.copies) =
            (Meeting { time, copies }, copies);
    }

    /// Adds to `told` what some lanes know, without their own accesses.
    pub fn tell(&self, lanes: Lanes, told: &mut Knowledge) {
        for (_, viewer) in self.viewers(lanes) {
            told.join(viewer.knowledge);
        }
    }

    /// Adds to `told` what some lanes know and have done.
    pub fn release(&mut self, lanes: Lanes, told: &mut Knowledge) {
        self.tell(lanes, told);
        let (lanes, time) = (self.widened(lanes), self.tick());
        if lanes != Lanes::ALL {
            told.add(
                self.timeline,
                Lanes::ALL,
                self.meetings.converged.time,
                &Plane::ORDERED,
            );
        }
        told.add(self.timeline, lanes, time, &Plane::ORDERED);
    }

    /// What some lanes know and have done.
    pub fn released(&mut self, lanes: Lanes) -> Knowledge {
        let mut told = Knowledge::default();
        self.release(lanes, &mut told);
        told
    }

    /// Makes all that some lanes have done, or that is visible to them, known to them in some planes.
    pub fn fence(&mut self, lanes: Lanes, planes: &[Plane]) {
        let (timeline, converged, own, time) = (
            self.timeline,
            self.meetings.converged.time,
            self.widened(lanes),
            self.tick(),
        );
        self.update(lanes, |knowledge| {
            knowledge.promote(Plane::Visible, planes);
            knowledge.add(timeline, Lanes::ALL, converged, planes);
            knowledge.add(timeline, own, time, planes);
        });
    }

    /// Lets lanes that are at one statement learn of each other.
    #[inline]
    pub fn converge(&mut self, lanes: Lanes) {
        self.meetings.converged.copies = self.meetings.awaited_copies;
        if self.groups.len() == 1 && self.is_whole(lanes) {
            self.note_meeting();
        } else {
            self.join_groups(lanes);
        }
    }

    fn join_groups(&mut self, lanes: Lanes) {
        let mut common = Knowledge::default();
        if self.is_whole(lanes) {
            self.tell(lanes, &mut common);
            self.note_meeting();
        } else {
            self.release(lanes, &mut common);
        }
        self.remove(lanes);
        self.groups.push((lanes & self.live, common));
    }

    /// The same as [`Self::converge`], at a statement that PTX says orders memory. Returns the time that it ends.
    pub fn synchronize(&mut self, lanes: Lanes) -> u32 {
        self.converge(lanes);
        self.note_synchronization();
        self.now - 1
    }

    /// Gives all lanes some knowledge that includes their own.
    pub fn replace(&mut self, knowledge: &Knowledge) {
        self.groups = smallvec![(self.live, knowledge.clone())];
    }

    pub fn exit(&mut self, lanes: Lanes) {
        self.live = self.live - lanes;
        self.remove(lanes);
    }

    fn remove(&mut self, lanes: Lanes) {
        self.groups.retain_mut(|(group, _)| {
            *group = *group - lanes;
            !group.is_empty()
        });
    }
}
