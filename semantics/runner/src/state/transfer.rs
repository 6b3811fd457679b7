//! Asynchronous copies, from their start to their completion.

use super::reduction::Reduction;
use super::rework::Rework;
use crate::memory::Memory;
use crate::memory::space::{Location, Space};
use crate::registers::{LANES, Lanes};
use crate::stop::Outcome;

/// What one statement copies. Its addresses are generic, and are checked when it starts.
#[derive(Debug, Clone, Default)]
pub(crate) struct Transfer {
    pub pieces: Vec<Piece>,
    pub landing: Landing,
    /// What happens to mbarriers once the bytes have landed.
    pub signals: Vec<Signal>,
    /// The kind of group that a commit puts it in.
    pub group: Option<Group>,
    /// Where each run of bytes that has undefined bits lands, and those bits.
    pub undefined: Vec<(u64, Vec<u8>)>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Piece {
    pub from: Origin,
    pub to: u64,
    pub bytes: usize,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Origin {
    Memory(u64),
    Reworked(u64, Rework),
    /// A pattern of bytes, which repeats to fill the piece.
    Pattern([u8; 16]),
}

/// How the bytes that are read become those that are written.
#[derive(Debug, Clone, Default)]
pub(crate) enum Landing {
    #[default]
    Replace,
    Reduce(Reduction),
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Signal {
    Bytes {
        mbarrier: u64,
        bytes: u32,
    },
    /// An arrival, which comes after all the `cp.async` that its lanes started earlier.
    Arrival {
        mbarrier: u64,
    },
}

/// The signal of a copy that has landed, with the step and the lanes that started that.
pub(crate) struct Sent {
    pub signal: Signal,
    pub step: usize,
    pub lanes: Lanes,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Group {
    /// The groups of `cp.async`.
    Plain,
    Bulk,
}

#[derive(Debug)]
struct InFlight {
    transfer: Transfer,
    step: usize,
    lanes: Lanes,
    /// How many groups of its kind each lane had committed when it started.
    commits: [u64; LANES],
    /// The pass in which it lands, unless something waits for it before that.
    due: u64,
    /// The bytes of all the pieces, once they have been read.
    data: Option<Vec<u8>>,
}

/// The copies of one warp.
#[derive(Debug, Default)]
pub(crate) struct Transfers {
    in_flight: Vec<InFlight>,
    /// The memory that the copies take now, and the most that they have taken.
    weight: usize,
    most_weight: usize,
    /// How many groups of each kind each lane has committed. Most kernels never need this.
    commits: Option<Box<[[u64; LANES]; 2]>>,
}

impl Transfer {
    pub fn bytes(&self) -> usize {
        self.pieces.iter().map(|piece| piece.bytes).sum()
    }

    /// The bytes of all the pieces, as they are now.
    pub fn sources(&self, memory: &Memory<'_>) -> Outcome<Vec<u8>> {
        let mut data = vec![0; self.bytes()];
        let mut rest = &mut data[..];
        for piece in &self.pieces {
            let (bytes, later) = rest.split_at_mut(piece.bytes);
            match piece.from {
                Origin::Memory(address) => memory.read(Space::Generic, address, 0, bytes)?,
                Origin::Reworked(address, rework) => {
                    memory.read(Space::Generic, address, 0, bytes)?;
                    rework.apply(bytes);
                }
                Origin::Pattern(pattern) => {
                    for chunk in bytes.chunks_mut(pattern.len()) {
                        chunk.copy_from_slice(&pattern[..chunk.len()]);
                    }
                }
            }
            rest = later;
        }
        Ok(data)
    }

    /// The most memory that the copy takes while it is in flight.
    fn weight(&self) -> usize {
        size_of::<InFlight>() + self.pieces.capacity() * size_of::<Piece>() + self.bytes()
    }
}

impl Transfers {
    pub fn is_empty(&self) -> bool {
        self.in_flight.is_empty()
    }

    fn commits(&mut self, group: Group) -> &mut [u64; LANES] {
        &mut self.commits.get_or_insert_default()[group as usize]
    }

    /// Returns by how many bytes the warp's copies now take more memory than ever before.
    pub fn start(&mut self, transfer: Transfer, step: usize, lanes: Lanes, due: u64) -> usize {
        self.weight += transfer.weight();
        let growth = self.weight.saturating_sub(self.most_weight);
        self.most_weight += growth;
        let commits = transfer.group.map(|group| *self.commits(group));
        self.in_flight.push(InFlight {
            transfer,
            step,
            lanes,
            commits: commits.unwrap_or_default(),
            due,
            data: None,
        });
        growth
    }

    pub fn commit(&mut self, group: Group, lanes: Lanes) {
        let commits = self.commits(group);
        for lane in lanes.iter() {
            commits[lane] += 1;
        }
    }

    /// Completes all but the `newest` groups of some lanes, or only reads their sources.
    pub fn wait(
        &mut self,
        memory: &mut Memory<'_>,
        group: Group,
        lanes: Lanes,
        newest: u64,
        is_for_reads: bool,
    ) -> Outcome {
        let commits = *self.commits(group);
        let is_awaited = |copy: &InFlight| {
            let is_old = |lane: usize| commits[lane] - copy.commits[lane] > newest;
            copy.transfer.group == Some(group) && (copy.lanes & lanes).iter().any(is_old)
        };
        if !is_for_reads {
            return self.complete(memory, is_awaited, &mut Vec::new());
        }
        let mut awaited = self.in_flight.iter_mut().filter(|copy| is_awaited(copy));
        awaited.try_for_each(|copy| copy.blaming(|copy| copy.read(memory)))
    }

    /// Completes the copies that are due in this pass, and adds their signals to `sent`. A copy in a group has none.
    pub fn complete_due(
        &mut self,
        memory: &mut Memory<'_>,
        pass: u64,
        sent: &mut Vec<Sent>,
    ) -> Outcome {
        let mut arrivals = Lanes::NONE;
        for copy in self.in_flight.iter_mut().rev() {
            if copy.transfer.group == Some(Group::Plain) && !(copy.lanes & arrivals).is_empty() {
                copy.due = copy.due.min(pass);
            }
            if copy.due <= pass && matches!(copy.transfer.signals[..], [Signal::Arrival { .. }, ..])
            {
                arrivals = arrivals | copy.lanes;
            }
        }
        self.complete(memory, |copy| copy.due <= pass, sent)
    }

    /// This can stop for a turn after some copies, and then goes on with the rest.
    fn complete(
        &mut self,
        memory: &mut Memory<'_>,
        is_chosen: impl Fn(&InFlight) -> bool,
        sent: &mut Vec<Sent>,
    ) -> Outcome {
        let mut outcome = Ok(());
        self.in_flight.retain_mut(|copy| {
            if outcome.is_err() || !is_chosen(copy) {
                return true;
            }
            outcome = copy.blaming(|copy| copy.land(memory));
            if outcome.is_ok() {
                self.weight -= copy.transfer.weight();
                let (step, lanes) = (copy.step, copy.lanes);
                sent.extend(copy.transfer.signals.iter().map(|&signal| Sent {
                    signal,
                    step,
                    lanes,
                }));
            }
            outcome.is_err()
        });
        outcome
    }
}

impl InFlight {
    fn blaming(&mut self, act: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        act(self).map_err(|stop| stop.at_step(self.step).in_lane(self.lanes.first()))
    }

    fn read(&mut self, memory: &Memory<'_>) -> Outcome {
        if self.data.is_none() {
            self.data = Some(self.transfer.sources(memory)?);
        }
        Ok(())
    }

    fn land(&mut self, memory: &mut Memory<'_>) -> Outcome {
        let destination = self.transfer.pieces.first().map(|it| Location::of(it.to));
        if let Some(Location::Global(_)) = destination {
            memory.prepare_to_write()?;
            if let Landing::Reduce(_) = self.transfer.landing {
                memory.turn()?;
            }
        }
        self.read(memory)?;
        let mut rest = self.data.as_deref().unwrap_or_default();
        for piece in &self.transfer.pieces {
            let (bytes, later) = rest.split_at(piece.bytes);
            match &self.transfer.landing {
                Landing::Replace => memory.write(Space::Generic, piece.to, 0, bytes)?,
                Landing::Reduce(reduction) => {
                    let mut old = vec![0; piece.bytes];
                    memory.read(Space::Generic, piece.to, 0, &mut old)?;
                    reduction.apply(&mut old, bytes);
                    memory.write(Space::Generic, piece.to, 0, &old)?;
                }
            }
            rest = later;
        }
        for (start, undefined) in &self.transfer.undefined {
            memory.clear_marks(*start, 0, undefined);
        }
        Ok(())
    }
}
