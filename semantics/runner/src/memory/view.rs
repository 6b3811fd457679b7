//! The memories of one warp, and what an access to them says.

use super::global::Global;
use super::layout::{Extent, Layout};
use super::local::{Frame, Stacks};
use super::marks::Probe;
use super::overlay::GlobalView;
use super::space::Space;
use crate::state::block::Block;
use crate::stop::{Outcome, Stop};

pub(crate) struct Memory<'a> {
    pub global: GlobalView<'a>,
    /// The blocks of the cluster, by rank.
    pub blocks: &'a mut [Block],
    /// The rank of the warp's own block.
    pub rank: usize,
    pub stacks: &'a mut Stacks,
    pub frames: &'a mut [Frame],
    pub layout: &'a Layout,
    pub dynamic_shared_bytes: u32,
    /// Whether anything has changed that another warp can see.
    pub has_changed: bool,
    pub probe: Probe,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Read,
    Write,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Access {
    pub space: Space,
    pub direction: Direction,
    pub bytes: usize,
    /// This is a power of two.
    pub align: usize,
}

impl Access {
    /// A read that is aligned to its size.
    pub fn read(space: Space, bytes: usize) -> Self {
        Self {
            space,
            direction: Direction::Read,
            bytes,
            align: bytes,
        }
    }

    /// A write that is aligned to its size.
    pub fn write(space: Space, bytes: usize) -> Self {
        Self {
            direction: Direction::Write,
            ..Self::read(space, bytes)
        }
    }

    pub fn aligned_to(self, align: usize) -> Self {
        Self { align, ..self }
    }
}

impl Memory<'_> {
    /// Global memory to oneself. A step that has to wait for that must ask before it has any effect.
    pub fn turn(&mut self) -> Outcome<&mut Global> {
        match &mut self.global {
            GlobalView::Exclusive(global) => Ok(global),
            GlobalView::Shared(..) => Err(Stop::NeedsTurn),
        }
    }

    /// A step that may write global memory calls this before it has any effect.
    #[inline(always)]
    pub fn prepare_to_write(&self) -> Outcome {
        match &self.global {
            GlobalView::Shared(_, overlay) if overlay.is_full() => Err(Stop::NeedsTurn),
            _ => Ok(()),
        }
    }

    pub fn own_block(&mut self) -> &mut Block {
        &mut self.blocks[self.rank]
    }

    /// The frame of the function that is running.
    pub fn frame(&self) -> Frame {
        self.frames.last().copied().unwrap_or_default()
    }

    pub fn set_top(&mut self, top: u32) {
        if let Some(frame) = self.frames.last_mut() {
            frame.top = top;
        }
    }

    pub(super) fn dynamic_shared(&self) -> Extent {
        Extent {
            start: self.layout.shared.dynamic_start,
            bytes: self.dynamic_shared_bytes,
        }
    }
}
