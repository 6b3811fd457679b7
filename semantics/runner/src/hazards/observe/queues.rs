//! Asynchronous copies and products: their accesses, their groups, and the waits for those.
//!
//! An operation's accesses are recorded when it starts, on the timeline of whatever will tell of its end. A thread that
//! waits learns that timeline's time. So no verdict depends on when the runner lets a copy land.

use std::collections::{BTreeMap, VecDeque};

use ptxgen_isa_model::ordering::{Action, Queue, Restriction};

use super::Observer;
use super::accesses::SHIFT_OF_RANGES;
use crate::hazards::cures::wait_for;
use crate::hazards::findings::Gravity;
use crate::hazards::hazard::HazardKind;
use crate::hazards::order::{Knowledge, Plane, Timeline};
use crate::hazards::shadow::{Mark, Owner, Visit};
use crate::memory::space::Space;
use crate::registers::{LANES, Lanes};
use crate::state::block::WARPS_IN_WARPGROUP;
use crate::state::transfer::{Landing, Origin, Signal, Transfer};

/// A warp remembers so many commits. A later one covers all that an earlier one did.
const MOST_GROUPS: usize = 1024;
/// The largest `cp.async` of one lane.
const LARGEST_COPY: usize = 16;

/// A warpgroup remembers the starts of so many products.
const MOST_STARTS: usize = 32;

#[derive(Debug)]
pub(crate) struct Warpgroup {
    /// Its time is the number of a product.
    timeline: Timeline,
    /// The first warp that started each product, and what all the warps had done by then.
    starts: BTreeMap<u32, (Mark, Knowledge)>,
}

/// One warp's part of a queue.
#[derive(Debug)]
pub(crate) struct QueueState {
    queue: Queue,
    /// Only bulk copies have two timelines, since a thread can wait for their reads alone.
    reads: Timeline,
    writes: Timeline,
    /// The lanes and the time of each commit, from the newest.
    groups: VecDeque<(Lanes, u32)>,
    /// The lanes that have a group which no wait has covered for certain.
    with_groups: Lanes,
    /// The latest operation, with all the lanes that have not committed theirs.
    uncommitted: Mark,
}

impl Observer<'_, '_> {
    fn queue(&mut self, queue: Queue) -> &mut QueueState {
        if let Some(place) = self
            .own_warp()
            .queues
            .iter()
            .position(|it| it.queue == queue)
        {
            return &mut self.own_warp().queues[place];
        }
        let reads = match queue {
            Queue::Products => self.warpgroup().timeline,
            _ => self.detector.timelines.add(),
        };
        let writes = if queue == Queue::BulkCopies {
            self.detector.timelines.add()
        } else {
            reads
        };
        self.own_warp().queues.push_mut(QueueState {
            queue,
            reads,
            writes,
            groups: VecDeque::new(),
            with_groups: Lanes::NONE,
            uncommitted: Mark::default(),
        })
    }

    fn warpgroup(&mut self) -> &mut Warpgroup {
        let number = (self.warp % self.grid.shape.warps_in_block()) as usize / WARPS_IN_WARPGROUP;
        let detector = &mut *self.detector;
        detector.blocks[self.memory.rank]
            .warpgroups
            .entry(number)
            .or_insert_with(|| Warpgroup {
                timeline: detector.timelines.add(),
                starts: BTreeMap::new(),
            })
    }

    /// Puts an operation in a queue, and returns the timelines of its reads and its writes.
    fn enqueue(&mut self, queue: Queue) -> [Timeline; 2] {
        let (mark, state) = (self.mark(), self.queue(queue));
        let lanes = state.uncommitted.lanes | mark.lanes;
        state.uncommitted = mark.by(lanes);
        [state.reads, state.writes]
    }

    fn async_owner(&self, action: Action, timeline: Timeline, shift: u8) -> Owner {
        let mut owner = Owner {
            timeline,
            ..self.owner(action, shift)
        };
        (owner.manner.queue, owner.manner.observes) = (self.effect.starts, false);
        if action != Action::Update {
            owner.manner.scope = None;
        }
        owner
    }

    /// The lanes start a copy, whose addresses have been checked.
    pub fn start_copy(&mut self, transfer: &Transfer) {
        let (mut mark, values) = (
            self.mark(),
            transfer.sources(self.memory).unwrap_or_default(),
        );
        let [reads, writes] = match (&transfer.signals[..], self.effect.starts) {
            (&[Signal::Bytes { mbarrier, .. }], _) => {
                let (timeline, time) = self.start_counted_copy(mbarrier);
                mark.time = time;
                [timeline; 2]
            }
            (_, Some(Queue::Copies)) => return self.start_lane_copies(transfer, &values),
            (_, Some(queue)) => self.enqueue(queue),
            (_, None) => return,
        };
        let (action, mut values) = match transfer.landing {
            Landing::Replace => (Action::Write, &values[..]),
            Landing::Reduce(_) => (Action::Update, &[][..]),
        };
        let reader = self.async_owner(Action::Read, reads, SHIFT_OF_RANGES);
        let writer = self.async_owner(action, writes, SHIFT_OF_RANGES);
        for piece in &transfer.pieces {
            if let Origin::Memory(from) | Origin::Reworked(from, _) = piece.from {
                self.visit(Visit::of_range(reader, mark, from, piece.bytes, &[]));
            }
            let values = values.split_off(..piece.bytes).unwrap_or_default();
            self.visit(Visit::of_range(writer, mark, piece.to, piece.bytes, values));
        }
    }

    /// `cp.async`, whose pieces and values are those of one lane after another.
    fn start_lane_copies(&mut self, transfer: &Transfer, values: &[u8]) {
        let (mark, [timeline, _]) = (self.mark(), self.enqueue(Queue::Copies));
        let size = transfer.bytes() / self.lanes.count() as usize;
        let [reader, writer] = [Action::Read, Action::Write]
            .map(|it| self.async_owner(it, timeline, size.ilog2() as u8));
        let (mut to, mut from, mut readers) = ([0; LANES], [0; LANES], Lanes::NONE);
        let (mut pieces, mut values_of_lanes) = (transfer.pieces.iter(), [0; LANES * LARGEST_COPY]);
        for (lane, value) in self.lanes.iter().zip(values.chunks(size)) {
            let Some(piece) = pieces.next() else { break };
            to[lane] = piece.to;
            values_of_lanes[lane * size..][..size].copy_from_slice(value);
            match piece.from {
                Origin::Memory(address) if piece.bytes == size => {
                    (from[lane], readers) = (address, readers | Lanes::only(lane))
                }
                Origin::Memory(address) => {
                    self.visit(Visit::of_range(
                        reader,
                        mark.by(Lanes::only(lane)),
                        address,
                        piece.bytes,
                        &[],
                    ));
                    // The next piece has the lane's zeros.
                    pieces.next();
                }
                _ => {}
            }
        }
        self.visit_lanes(
            Space::Generic,
            Visit::of_lanes(reader, mark.by(readers), &[]),
            &from,
        );
        self.visit_lanes(
            Space::Generic,
            Visit::of_lanes(writer, mark, &values_of_lanes[..LANES * size]),
            &to,
        );
    }

    /// The warp starts a product.
    pub fn start_product(&mut self) {
        self.enqueue(Queue::Products);
        let started = self.clock().released(Lanes::ALL);
        let (mark, product, starts) = (
            self.mark(),
            self.products() + 1,
            &mut self.warpgroup().starts,
        );
        // A warp that is far ahead has pushed out the oldest starts, and the oldest that is left stands for them.
        let oldest = starts
            .keys()
            .next()
            .copied()
            .filter(|_| starts.len() >= MOST_STARTS);
        let kept = product.max(oldest.unwrap_or(0));
        let (first, known) = starts.entry(kept).or_insert((mark, Knowledge::default()));
        known.join(&started);
        let first = *first;
        if starts.len() > MOST_STARTS
            && let Some((_, (_, dropped))) = starts.pop_first()
        {
            starts
                .values_mut()
                .take(1)
                .for_each(|(_, next)| next.join(&dropped));
        }
        if kept == product && first.step != mark.step {
            self.report_other_product(mark, first);
        }
    }

    /// The product that the warp is starting reads so many bytes at each of some addresses in shared memory.
    pub fn read_tile(&mut self, addresses: &[u64; LANES], lanes: Lanes, size: usize) {
        let timeline = self.warpgroup().timeline;
        let mark = Mark {
            time: self.products() + 1,
            lanes,
            ..self.mark()
        };
        let owner = self.async_owner(Action::Read, timeline, size.ilog2() as u8);
        self.visit_lanes(Space::Shared, Visit::of_lanes(owner, mark, &[]), addresses);
    }

    /// How many products the warp has issued.
    fn products(&self) -> u32 {
        let number = self.warp % self.grid.shape.warps_in_block();
        self.memory.blocks[self.rank()].issued_products[number as usize] as u32
    }

    /// Adds to `told` that the `cp.async` which the lanes have started are complete.
    pub(super) fn hand_over_copies(&mut self, told: &mut Knowledge) {
        let (lanes, time) = (self.lanes, self.clock().now());
        told.join(&self.clock().released(lanes).relaxed());
        let (all, state) = (self.clock().widened(lanes), self.queue(Queue::Copies));
        state.uncommitted.lanes = state.uncommitted.lanes - lanes;
        let timeline = state.reads;
        told.add(timeline, all, time, &Plane::ORDERED);
        self.clock().share_copies(timeline, time);
    }

    /// The step commits a group, or waits for all but so many of the newest, or does both.
    pub fn use_groups(&mut self, newest: usize) {
        if let Some(queue) = self.effect.commits {
            let time = if queue == Queue::Products {
                self.products()
            } else {
                self.clock().tick()
            };
            let (lanes, state) = (self.lanes, self.queue(queue));
            state.groups.truncate(MOST_GROUPS - 1);
            state.groups.push_front((lanes, time));
            state.with_groups = state.with_groups | lanes;
            state.uncommitted.lanes = state.uncommitted.lanes - lanes;
        }
        if let Some(queue) = self.effect.completes {
            self.check_wait(queue, newest);
            self.complete(queue, newest);
        }
    }

    fn check_wait(&mut self, queue: Queue, newest: usize) {
        let (mark, state) = (self.mark(), self.queue(queue));
        let lanes = (state.uncommitted.lanes & mark.lanes) - state.with_groups;
        let sides = (
            (mark.by(lanes), "wait"),
            Some((state.uncommitted.by(lanes), "operation")),
        );
        if newest == 0 {
            state.with_groups = state.with_groups - mark.lanes;
        }
        if !lanes.is_empty() {
            self.report((HazardKind::InFlight, Gravity::Fault), sides, |_| {
                let message = "the wait covers no group, since the operation before it has not been committed";
                (message.to_owned(), format!("use {}, in that order", wait_for(Some(queue), false)))
            });
        }
    }

    fn complete(&mut self, queue: Queue, newest: usize) {
        let is_for_reads = self.effect.only == Some(Restriction::Reads);
        let mut left = self.lanes;
        while !left.is_empty() {
            let (lane, state) = (Lanes::only(left.first()), self.queue(queue));
            let (timelines, mut alike, mut passed, mut covered) =
                ([state.reads, state.writes], left, 0, None);
            // The lanes that took part in the same commits as the first one wait for the same group.
            for &(lanes, time) in &state.groups {
                if !lanes.covers(lane) {
                    alike = alike - lanes;
                    continue;
                }
                (alike, passed) = (alike & lanes, passed + 1);
                if passed > newest {
                    covered = Some(time);
                    break;
                }
            }
            left = left - alike;
            let Some(time) = covered else { continue };
            let (mut learned, all) = (Knowledge::default(), self.clock().widened(alike));
            if queue == Queue::Products {
                // A product starts only once all four warps have issued it, and its end is also a proxy fence.
                let mut starts = self.warpgroup().starts.range(time..);
                learned = starts
                    .next()
                    .map(|(_, (_, it))| it.clone().relaxed())
                    .unwrap_or_default();
                learned.promote(Plane::Happened, &[Plane::Drained]);
            }
            if queue == Queue::Copies {
                self.clock().note_wait_for_copies(timelines[0], time);
            }
            for &timeline in &timelines[..if is_for_reads { 1 } else { 2 }] {
                learned.add(timeline, all, time, &Plane::ORDERED);
            }
            self.clock()
                .update(alike, |knowledge| knowledge.join(&learned));
        }
    }
}
