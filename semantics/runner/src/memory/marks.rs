//! Which bits of shared memory, local memory and the heap are defined.
//!
//! Each byte has a mark, in which the bits that are defined are set. Every write sets the marks of its bytes, and
//! `hazards::values` clears them again where the value was undefined.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::global::is_in_heap;
use super::layout::UNWRITTEN;
use super::overlay::GlobalView;
use super::space::{Location, STACK_START, Space, WITHIN_BLOCK};
use super::view::Memory;
use crate::registers::{LANES, Lanes};

/// The mark of a byte whose bits are all defined.
pub(crate) const DEFINED: u8 = 0xff;

/// What a step's accesses do beside reading and writing, or instead of that.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Mode {
    #[default]
    Plain,
    /// Reads of undefined bytes are listed.
    Watching,
    /// The step runs again, and its reads give other values for the undefined bits.
    Flipping,
    Filling(u8),
    /// The step runs again, and its writes are listed and not made.
    Capturing,
}

#[derive(Debug, Default)]
pub(crate) struct Probe {
    pub mode: Mode,
    /// Each read's lane, and the generic address of its first undefined byte.
    pub undefined_reads: RefCell<Vec<(usize, u64)>>,
    pub captured: Vec<Captured>,
}

/// A write that was not made.
#[derive(Debug)]
pub(crate) struct Captured {
    pub lane: usize,
    pub generic: u64,
    pub bytes: SmallVec<[u8; 32]>,
}

impl Probe {
    /// Whether the step has run already, so that it must have no effect but on registers.
    #[inline(always)]
    pub fn is_rehearsal(&self) -> bool {
        !matches!(self.mode, Mode::Plain | Mode::Watching)
    }
}

impl Memory<'_> {
    /// The marks of shared or local memory from a generic address on. The lane matters only in local memory.
    #[inline(always)]
    fn marks_from(&self, generic: u64, lane: usize) -> Option<&[u8]> {
        match Location::of(generic) {
            Location::Global(_) => None,
            Location::Shared { rank, offset } => {
                self.blocks.get(rank)?.marks.get(offset as usize..)
            }
            Location::Local(address) => {
                let place = self.place_in_stacks(address, lane)?;
                self.stacks.marks.as_ref()?.get(place..)
            }
        }
    }

    #[inline(always)]
    fn place_in_stacks(&self, address: u32, lane: usize) -> Option<usize> {
        Some(lane * self.stacks.bytes_in_lane + address.checked_sub(STACK_START)? as usize)
    }

    /// The marks of a run of bytes in shared or local memory. Other memory has none.
    fn marks_mut(&mut self, generic: u64, lane: usize, bytes: usize) -> Option<&mut [u8]> {
        let (place, marks) = match Location::of(generic) {
            Location::Global(_) => return None,
            Location::Shared { rank, offset } => {
                (offset as usize, &mut self.blocks.get_mut(rank)?.marks)
            }
            Location::Local(address) => (
                self.place_in_stacks(address, lane)?,
                self.stacks.marks.as_mut()?,
            ),
        };
        marks.get_mut(place..)?.get_mut(..bytes)
    }

    /// Gives the same mark to a run of bytes in shared or local memory.
    pub fn set_marks(&mut self, generic: u64, lane: usize, bytes: usize, mark: u8) {
        if let Some(marks) = self.marks_mut(generic, lane, bytes) {
            marks.fill(mark);
        }
    }

    /// Makes some bits of a run of bytes in shared or local memory undefined.
    pub fn clear_marks(&mut self, generic: u64, lane: usize, undefined: &[u8]) {
        let marks = self.marks_mut(generic, lane, undefined.len());
        for (mark, bits) in marks.unwrap_or_default().iter_mut().zip(undefined) {
            *mark &= !bits;
        }
    }

    /// The mark of the byte at a generic address. An address that is in no variable counts as defined.
    pub fn mark(&self, generic: u64, lane: usize) -> u8 {
        let mark = match self.marks_from(generic, lane) {
            Some(marks) => marks.first().copied(),
            None if is_in_heap(generic) => self.mark_in_heap(generic),
            None => None,
        };
        mark.unwrap_or(DEFINED)
    }

    fn mark_in_heap(&self, address: u64) -> Option<u8> {
        let global = self.global.get();
        let block = &global.allocations[global.before(address)?];
        let offset = (address - block.start) as usize;
        let is_written = *block.bytes.get(offset)? != UNWRITTEN
            || matches!(&self.global, GlobalView::Shared(_, overlay) if overlay.has_written(address));
        Some(if is_written {
            DEFINED
        } else {
            *block.marks.get(offset)?
        })
    }

    /// A quick test, which is true for all of the heap.
    #[inline(always)]
    pub fn may_be_undefined(&self, generic: u64, lane: usize, bytes: usize) -> bool {
        match self.marks_from(generic, lane) {
            Some(marks) => marks
                .get(..bytes)
                .is_some_and(|marks| marks.iter().fold(DEFINED, |all, mark| all & mark) != DEFINED),
            None => is_in_heap(generic),
        }
    }

    /// Does what the probe's mode asks with the values that some lanes have read.
    #[inline(never)]
    pub(super) fn inspect_all<const SIZE: usize>(
        &self,
        space: Space,
        addresses: &[u64; LANES],
        lanes: Lanes,
        values: &mut [[u8; SIZE]; LANES],
    ) {
        let are_defined = match space {
            Space::Constant => true,
            Space::Global => !self.global.get().has_heap(),
            Space::Shared => {
                let marks = &self.blocks[self.rank].marks[..];
                let is_defined = |address: &u64| {
                    let offset = (*address as u32 & WITHIN_BLOCK) as usize;
                    marks.get(offset..offset + SIZE) == Some(&[DEFINED; SIZE])
                };
                match lanes {
                    Lanes::ALL => addresses.iter().all(is_defined),
                    _ => lanes.iter().all(|lane| is_defined(&addresses[lane])),
                }
            }
            _ => false,
        };
        if !are_defined {
            for lane in lanes.iter() {
                self.inspect(space, addresses[lane], lane, &mut values[lane]);
            }
        }
    }

    #[inline(always)]
    pub(super) fn inspect(&self, space: Space, address: u64, lane: usize, bytes: &mut [u8]) {
        let generic = space.to_generic(address, self.rank);
        if self.may_be_undefined(generic, lane, bytes.len()) {
            self.inspect_bytes(generic, lane, bytes);
        }
    }

    #[inline(never)]
    fn inspect_bytes(&self, generic: u64, lane: usize, bytes: &mut [u8]) {
        if is_in_heap(generic) && !bytes.contains(&UNWRITTEN) {
            return;
        }
        let marks = self.marks_from(generic, lane).unwrap_or_default();
        for (place, (address, byte)) in (generic..).zip(bytes).enumerate() {
            let undefined = match marks.get(place) {
                Some(mark) => !mark,
                None => !self.mark(address, lane),
            };
            match self.probe.mode {
                Mode::Watching if undefined != 0 => {
                    let mut reads = self.probe.undefined_reads.borrow_mut();
                    return reads.push((lane, address));
                }
                Mode::Flipping => *byte ^= undefined,
                Mode::Filling(fill) => *byte = *byte & !undefined | fill & undefined,
                _ => {}
            }
        }
    }

    #[cold]
    pub(super) fn capture(&mut self, space: Space, address: u64, lane: usize, bytes: &[u8]) {
        self.probe.captured.push(Captured {
            lane,
            generic: space.to_generic(address, self.rank),
            bytes: bytes.into(),
        });
    }
}
