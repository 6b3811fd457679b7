//! A warp, and what it runs in.

use super::path::{Path, State};
use super::watch::Watch;
use crate::context::{Context, GridState};
use crate::hazards::Observer;
use crate::memory::Memory;
use crate::memory::local::{Frame, Stacks};
use crate::memory::marks::Probe;
use crate::memory::overlay::GlobalView;
use crate::program::Program;
use crate::registers::{Lanes, Registers, Row};
use crate::state::block::Block;
use crate::state::cluster::ClusterState;
use crate::state::warp::WarpState;
use crate::stop::Problem;

/// All that the warps of a cluster share.
pub(super) struct World<'a> {
    pub program: &'a Program,
    pub grid: &'a GridState,
    pub cluster: &'a mut ClusterState,
    pub blocks: &'a mut [Block],
    pub global: GlobalView<'a>,
    /// How many steps the running warp has left in its slice.
    pub steps_left: i64,
}

/// A fault, with the thread that has it.
#[derive(Debug)]
pub(super) struct Failure {
    pub problem: Box<Problem>,
    pub rank: usize,
    pub warp: usize,
    pub lane: usize,
    pub step: usize,
    /// The steps that made the calls, from the innermost.
    pub calls: Vec<usize>,
}

pub(super) struct Warp {
    pub state: WarpState,
    /// The registers of all frames. Paths in different calls can use the same rows, since their lanes differ.
    pub rows: Vec<Row>,
    pub stacks: Stacks,
    pub paths: Vec<Path>,
    /// The warp cannot go on while the cluster's count of changes is this.
    pub idle_at: Option<u64>,
    pub needs_turn: bool,
    pub watch: Watch,
}

impl Warp {
    pub fn new(program: &Program, rank: usize, number: usize, live: Lanes) -> Self {
        let (kernel, top) = (&program.functions[0], program.layout.frames[0].bytes);
        let frame = Frame {
            top,
            ..Frame::default()
        };
        Self {
            state: WarpState {
                rank,
                number,
                live,
                ..WarpState::default()
            },
            rows: vec![Row::default(); kernel.rows],
            stacks: Stacks::default(),
            paths: vec![Path::new(kernel.first_step, live, frame)],
            idle_at: None,
            needs_turn: false,
            watch: Watch::default(),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.paths.is_empty() && self.state.transfers.is_empty()
    }

    /// Acts as a path, with all its lanes active. A warp that has exited has no path, but its copies still land.
    #[inline]
    pub fn acting<T>(
        &mut self,
        path: usize,
        world: &mut World<'_>,
        act: impl FnOnce(&mut Context<'_>) -> T,
    ) -> T {
        let (step, active, poll, frames) = match self.paths.get_mut(path) {
            Some(path) => {
                let poll = if path.has_polled { path.poll } else { None };
                (path.step, path.lanes, poll, &mut path.frames[..])
            }
            None => (0, Lanes::NONE, None, &mut [][..]),
        };
        let mut context = Context {
            registers: Registers {
                rows: &mut self.rows[frames.last().map_or(0, |frame| frame.first_row)..],
                constants: &world.program.constants,
                active,
            },
            memory: Memory {
                global: world.global.reborrow(),
                blocks: world.blocks,
                rank: self.state.rank,
                stacks: &mut self.stacks,
                frames,
                layout: &world.program.layout,
                dynamic_shared_bytes: world.grid.shape.dynamic_shared_bytes,
                has_changed: false,
                probe: Probe::default(),
            },
            warp: &mut self.state,
            cluster: world.cluster,
            grid: world.grid,
            program: world.program,
            step,
            steps_left: world.steps_left,
            poll,
        };
        let result = act(&mut context);
        world.steps_left = context.steps_left;
        context.cluster.changes += u64::from(context.memory.has_changed);
        result
    }

    /// Tells the detector of hazards something about a path.
    #[inline]
    pub fn observe(
        &mut self,
        path: usize,
        world: &mut World<'_>,
        tell: impl FnOnce(&mut Observer<'_, '_>),
    ) {
        if world.grid.finds_hazards {
            self.acting(path, world, |context| context.observe(tell));
        }
    }

    /// A path's registers, to be read.
    pub fn registers<'w>(&'w mut self, path: usize, program: &'w Program) -> Registers<'w> {
        let path = &self.paths[path];
        Registers {
            rows: &mut self.rows[path.frame().first_row..],
            constants: &program.constants,
            active: path.lanes,
        }
    }

    /// Keeps only some of its lanes in a path. Any others become a path of their own, which is returned.
    pub fn split(&mut self, path: usize, kept: Lanes) -> Option<&mut Path> {
        let others = self.paths[path].lanes - kept;
        if others.is_empty() {
            return None;
        }
        let mut other = self.paths[path].clone();
        (self.paths[path].lanes, other.lanes) = (kept, others);
        Some(self.paths.push_mut(other))
    }

    /// Sorts the paths, and joins those that are at the same place.
    pub fn merge(&mut self) {
        if self.paths.len() > 1 {
            self.paths.sort_by(Path::order);
            self.paths.dedup_by(|later, earlier| earlier.absorb(later));
        }
    }

    /// Lets a path go on after its step.
    pub fn pass(&mut self, path: usize) {
        self.paths[path].step += 1;
        self.paths[path].state = State::Ready;
    }

    /// Gives a problem the place of a path, unless it is that of a copy which started earlier.
    pub fn failure(&self, path: usize, problem: Box<Problem>) -> Failure {
        let path = if problem.step.is_none() {
            self.paths.get(path)
        } else {
            None
        };
        Failure {
            rank: self.state.rank,
            warp: self.state.number,
            lane: problem
                .lane
                .or(path.map(|it| it.lanes.first()))
                .unwrap_or(0),
            step: problem.step.or(path.map(|it| it.step)).unwrap_or(0),
            calls: path.map_or_else(Vec::new, |it| it.calls().rev().collect()),
            problem,
        }
    }
}
