//! The stacks of a warp's threads.

use super::budget::Budget;
use super::layout::UNWRITTEN;
use crate::fault::FaultKind;
use crate::gpu::MOST_STACK_BYTES;
use crate::registers::LANES;
use crate::stop::{Outcome, Stop};

/// One call of a function. Lanes that run together have the same frames.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Frame {
    pub function: usize,
    /// The step that made the call.
    pub call: usize,
    pub first_row: usize,
    /// Where the function's variables start in the stack.
    pub base: u32,
    /// Where the frame ends, with what `alloca` has added.
    pub top: u32,
}

/// The lanes' stacks follow each other.
#[derive(Debug, Default)]
pub(crate) struct Stacks {
    pub bytes: Vec<u8>,
    pub bytes_in_lane: usize,
    /// The defined bits of each byte, if the launch looks for hazards.
    pub marks: Option<Vec<u8>>,
}

impl Stacks {
    /// Makes room for stacks that end at `top`, and gives that back in the width of an address.
    pub fn reserve(&mut self, top: u64, budget: &mut Budget) -> Outcome<u32> {
        if top > MOST_STACK_BYTES.into() {
            return Err(Stop::fault(
                FaultKind::OutOfBounds,
                format!(
                    "the stack overflows: it needs {top} bytes, and a thread has at most {MOST_STACK_BYTES}"
                ),
            ));
        }
        if top as usize > self.bytes_in_lane {
            let bytes_in_lane = (top as usize).max(self.bytes_in_lane * 3 / 2);
            let growth = ((bytes_in_lane - self.bytes_in_lane) * LANES) as u64;
            budget.take_for(growth, "the stack")?;
            if let Some(marks) = &mut self.marks {
                budget.take_aside_for(growth)?;
                *marks = widened(marks, bytes_in_lane, 0);
            }
            self.bytes = widened(&self.bytes, bytes_in_lane, UNWRITTEN);
            self.bytes_in_lane = bytes_in_lane;
        }
        Ok(top as u32)
    }

    pub fn lane(&mut self, lane: usize) -> &mut [u8] {
        &mut self.bytes[lane * self.bytes_in_lane..][..self.bytes_in_lane]
    }
}

/// Gives each lane more bytes, which are `fill`.
fn widened(old: &[u8], bytes_in_lane: usize, fill: u8) -> Vec<u8> {
    let mut bytes = vec![fill; bytes_in_lane * LANES];
    if !old.is_empty() {
        let old_lanes = old.chunks(old.len() / LANES);
        for (new, old) in bytes.chunks_mut(bytes_in_lane).zip(old_lanes) {
            new[..old.len()].copy_from_slice(old);
        }
    }
    bytes
}
