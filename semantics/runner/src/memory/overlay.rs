//! A cluster's writes to global memory during one round.
//!
//! Clusters run side by side on global memory as it was when the round began, each with its own changes laid over that.
//! So no result depends on which core is quicker.

use rustc_hash::FxHashMap;

use super::global::{Allocation, Global, LEAST_ALIGNMENT};

/// No line holds parts of two allocations.
const LINE_BYTES: usize = LEAST_ALIGNMENT as usize;
/// A cluster that has written so many lines waits for the end of the round.
const MOST_LINES: usize = 2048;

#[derive(Debug)]
struct Line {
    /// Where the line's allocation starts.
    allocation: u64,
    offset: usize,
    bytes: [u8; LINE_BYTES],
    /// Every bit is set for a byte that has been written.
    marks: [u8; LINE_BYTES],
}

#[derive(Debug, Default)]
pub(crate) struct Overlay {
    lines: Vec<Line>,
    lines_by_address: FxHashMap<u64, usize>,
    /// A bit for the index of each allocation that has lines here, modulo 64.
    written: u64,
}

impl Overlay {
    pub fn is_full(&self) -> bool {
        self.lines.len() >= MOST_LINES
    }

    /// The part of an allocation around `offset` as the cluster sees it, and where that part starts.
    #[inline]
    pub fn read<'m>(
        &'m self,
        index: usize,
        allocation: &'m Allocation,
        offset: usize,
    ) -> (usize, &'m [u8]) {
        let Allocation { start, bytes, .. } = allocation;
        if self.written >> (index % 64) & 1 == 0 {
            return (0, bytes);
        }
        let (offset, original) = line_around(allocation, offset);
        match self.lines_by_address.get(&(start + offset as u64)) {
            Some(&line) => (offset, &self.lines[line].bytes[..original.len()]),
            None => (offset, original),
        }
    }

    /// Where the line around `offset` starts, the cluster's own copy of it, and the marks that its writer must set.
    pub fn write(
        &mut self,
        index: usize,
        allocation: &Allocation,
        offset: usize,
    ) -> (usize, &mut [u8], &mut [u8]) {
        let start = allocation.start;
        let (offset, original) = line_around(allocation, offset);
        let entry = self.lines_by_address.entry(start + offset as u64);
        let line = *entry.or_insert_with(|| {
            let mut copy = [0; LINE_BYTES];
            copy[..original.len()].copy_from_slice(original);
            self.written |= 1 << (index % 64);
            self.lines.push(Line {
                allocation: start,
                offset,
                bytes: copy,
                marks: [0; LINE_BYTES],
            });
            self.lines.len() - 1
        });
        let line = &mut self.lines[line];
        (offset, &mut line.bytes[..original.len()], &mut line.marks)
    }

    /// The address must be in the heap, whose blocks start with a whole line.
    pub fn has_written(&self, address: u64) -> bool {
        let depth = address % LINE_BYTES as u64;
        let line = self.lines_by_address.get(&(address - depth));
        line.is_some_and(|&line| self.lines[line].marks[depth as usize] != 0)
    }

    /// Moves the bytes that were written into global memory.
    pub fn commit(&mut self, global: &mut Global) {
        for line in &self.lines {
            // Another cluster may have freed the allocation.
            let Some(Allocation { bytes, marks, .. }) = global.allocation_mut(line.allocation)
            else {
                continue;
            };
            let writes = line.bytes.iter().zip(&line.marks);
            for (byte, (&new, &mark)) in bytes[line.offset..].iter_mut().zip(writes) {
                *byte = new & mark | *byte & !mark;
            }
            for (mark, new) in marks.iter_mut().skip(line.offset).zip(&line.marks) {
                *mark |= new;
            }
        }
        self.lines.clear();
        self.lines_by_address.clear();
        self.written = 0;
    }
}

/// Lines lie between aligned addresses, so that no aligned access needs two. The first line of a view may be short.
fn line_around(allocation: &Allocation, offset: usize) -> (usize, &[u8]) {
    let depth = (allocation.start as usize).wrapping_add(offset) % LINE_BYTES;
    let end = allocation.bytes.len().min(offset + LINE_BYTES - depth);
    let start = offset.saturating_sub(depth);
    (start, &allocation.bytes[start..end])
}

/// Global memory as one cluster sees it.
pub(crate) enum GlobalView<'a> {
    /// Other clusters are running too.
    Shared(&'a Global, &'a mut Overlay),
    /// The cluster has its turn, in which it may use atomics and the heap.
    Exclusive(&'a mut Global),
}

impl GlobalView<'_> {
    pub fn reborrow(&mut self) -> GlobalView<'_> {
        match self {
            Self::Shared(global, overlay) => GlobalView::Shared(global, overlay),
            Self::Exclusive(global) => GlobalView::Exclusive(global),
        }
    }

    pub fn get(&self) -> &Global {
        match self {
            Self::Shared(global, _) => global,
            Self::Exclusive(global) => global,
        }
    }
}
