//! A cluster of blocks, which runs on one core. Without clusters, each block is one.

use super::path::State;
use super::warp::{Failure, Warp, World};
use crate::context::GridState;
use crate::hazards::values::ClusterValues;
use crate::hazards::{Detector, Findings, Log};
use crate::memory::budget::Budget;
use crate::memory::global::Global;
use crate::memory::overlay::{GlobalView, Overlay};
use crate::profile::Tally;
use crate::program::Program;
use crate::registers::{Lanes, Row};
use crate::state::block::Block;
use crate::state::cluster::{ClusterBarrier, ClusterState};
use crate::state::order::Order;
use crate::stop::Stop;

/// What a warp takes beside its registers and its stack.
const BYTES_OF_A_WARP: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    /// The blocks are made on the core that first runs them.
    New,
    Busy,
    /// Some warp needs global memory to itself.
    NeedsTurn,
    /// No warp can go on until global memory changes.
    Idle,
    Finished,
}

/// What every cluster gets for one round.
#[derive(Clone, Copy)]
pub(super) struct Round<'a> {
    pub program: &'a Program,
    pub grid: &'a GridState,
    /// The steps after which a cluster starts no further pass.
    pub steps: u64,
    /// Whether global memory may have changed in the last round.
    pub has_news: bool,
}

pub(super) struct Cluster {
    pub state: ClusterState,
    pub status: Status,
    pub blocks: Vec<Block>,
    pub warps: Vec<Warp>,
    pub failure: Option<Failure>,
    /// The count of changes when the round began.
    changes_before: u64,
    /// The warps' places in the order of the current pass.
    turns: Vec<usize>,
    overlay: Overlay,
    /// The last accesses of a cluster that has finished.
    log: Log,
}

impl Cluster {
    /// The memory that a cluster needs before its threads use their stacks.
    pub fn bytes(program: &Program, grid: &GridState) -> u64 {
        let of_warp = program.functions[0].rows * size_of::<Row>() + BYTES_OF_A_WARP;
        let of_block = of_warp * grid.shape.warps_in_block() as usize + shared_bytes(program, grid);
        of_block as u64 * u64::from(grid.shape.blocks_in_cluster())
    }

    /// The memory that following undefined values needs from the start, for the shared memory and the registers.
    pub fn bytes_of_marks(program: &Program, grid: &GridState) -> u64 {
        let of_warp = program.functions[0].rows * size_of::<Lanes>();
        let of_block = of_warp * grid.shape.warps_in_block() as usize + shared_bytes(program, grid);
        of_block as u64 * u64::from(grid.shape.blocks_in_cluster()) * u64::from(grid.finds_hazards)
    }

    pub fn new(number: u64, grid: &GridState, order: Order, budget: Budget, clock: u64) -> Self {
        let threads = grid.shape.threads_in_block() * grid.shape.blocks_in_cluster();
        Self {
            state: ClusterState {
                number,
                order,
                barrier: ClusterBarrier::new(threads),
                changes: 0,
                passes: 0,
                steps: 0,
                clock,
                idle_time: 0,
                budget,
                findings: Findings::default(),
                tally: Tally::default(),
                values: ClusterValues::default(),
                detector: None,
                columns: Vec::new(),
            },
            status: Status::New,
            blocks: Vec::new(),
            warps: Vec::new(),
            failure: None,
            changes_before: 0,
            turns: Vec::new(),
            overlay: Overlay::default(),
            log: Log::default(),
        }
    }

    /// Runs while other clusters do.
    pub fn run_beside_others(&mut self, round: Round<'_>, global: &Global) {
        let mut overlay = std::mem::take(&mut self.overlay);
        self.run(round, GlobalView::Shared(global, &mut overlay));
        self.overlay = overlay;
    }

    pub fn run(&mut self, round: Round<'_>, global: GlobalView<'_>) {
        self.state.steps = 0;
        self.state.changes += u64::from(round.has_news);
        self.changes_before = self.state.changes;
        self.failure = self
            .start(round)
            .and_then(|()| self.run_passes(round, global))
            .err();
        if self.status == Status::Finished {
            self.log = std::mem::take(self.log());
            (self.blocks, self.warps, self.state.detector) = Default::default();
        }
    }

    /// Makes the cluster's writes visible, and gives a slice to each warp that needs global memory to itself.
    pub fn take_turn(&mut self, round: Round<'_>, global: &mut Global) {
        self.overlay.commit(global);
        if self.status != Status::NeedsTurn || self.failure.is_some() {
            return;
        }
        let mut world = world(
            round,
            &mut self.state,
            &mut self.blocks,
            GlobalView::Exclusive(global),
        );
        for &warp in &self.turns {
            let warp = &mut self.warps[warp];
            if std::mem::take(&mut warp.needs_turn)
                && let Err(failure) = warp.visit(&mut world, round.steps)
            {
                self.failure = Some(failure);
                return;
            }
        }
        if self.warps.iter().all(Warp::is_finished) {
            self.status = Status::Finished;
        }
    }

    /// The accesses to global memory that the grid has not seen, if hazards are looked for.
    pub fn log(&mut self) -> &mut Log {
        self.state
            .detector
            .as_mut()
            .map_or(&mut self.log, |it| &mut it.log)
    }

    /// Whether some lanes stand in a wait that has a time limit.
    pub fn has_timed_wait(&self, program: &Program) -> bool {
        let mut paths = self.warps.iter().flat_map(|warp| &warp.paths);
        paths.any(|it| it.state == State::Watching && program.timed_loops.contains(&it.step))
    }

    /// Whether anything has changed in this round.
    pub fn has_changed(&self) -> bool {
        self.state.changes != self.changes_before
    }

    fn start(&mut self, Round { program, grid, .. }: Round<'_>) -> Result<(), Failure> {
        if self.status != Status::New {
            return Ok(());
        }
        let (shape, frame) = (grid.shape, &program.layout.frames[0]);
        self.warps
            .reserve_exact((shape.warps_in_block() * shape.blocks_in_cluster()) as usize);
        for rank in 0..shape.blocks_in_cluster() as usize {
            let position = shape.block_at(self.state.number, rank);
            self.blocks.push(Block::new(
                position,
                shape.warps_in_block(),
                shared_bytes(program, grid),
            ));
            if grid.finds_hazards {
                self.blocks[rank].marks = vec![0; shared_bytes(program, grid)];
            }
            for number in 0..shape.warps_in_block() {
                let live = shape.lanes_of_warp(number);
                let mut warp = Warp::new(program, rank, number as usize, live);
                warp.stacks.marks = grid.finds_hazards.then(Vec::new);
                if !frame.variables.is_empty()
                    && let Err(Stop::Fault(problem)) = warp
                        .stacks
                        .reserve(frame.bytes.into(), &mut self.state.budget)
                {
                    return Err(warp.failure(0, problem));
                }
                self.warps.push(warp);
            }
        }
        if grid.finds_hazards {
            let detector = Detector::new(self.state.number, &shape, self.state.budget.share());
            self.state.detector = Some(Box::new(detector));
        }
        self.turns = (0..self.warps.len()).collect();
        Ok(())
    }

    fn run_passes(&mut self, round: Round<'_>, global: GlobalView<'_>) -> Result<(), Failure> {
        let mut world = world(round, &mut self.state, &mut self.blocks, global);
        loop {
            world.cluster.passes += 1;
            world.cluster.order.shuffle(&mut self.turns);
            let changes = world.cluster.changes;
            let (mut is_busy, mut needs_turn, mut is_finished) = (false, false, true);
            for &warp in &self.turns {
                let warp = &mut self.warps[warp];
                if !warp.needs_turn {
                    is_busy |= warp.visit(&mut world, round.steps)?;
                }
                needs_turn |= warp.needs_turn;
                is_finished &= warp.is_finished();
            }
            self.status = match (is_finished, needs_turn, is_busy) {
                (true, ..) => Status::Finished,
                (_, true, _) => Status::NeedsTurn,
                (_, _, true) => Status::Busy,
                _ => Status::Idle,
            };
            // While the others only spin, the warp that needs a turn should get it soon.
            let goes_on =
                self.status == Status::Busy || needs_turn && world.cluster.changes != changes;
            if !goes_on || world.cluster.steps >= round.steps {
                return Ok(());
            }
        }
    }
}

fn shared_bytes(program: &Program, grid: &GridState) -> usize {
    let shared = &program.layout.shared;
    match (shared.variables.last(), grid.shape.dynamic_shared_bytes) {
        (last, 0) => last.map_or(0, |it| it.extent.end() as usize),
        (_, dynamic) => shared.dynamic_start as usize + dynamic as usize,
    }
}

fn world<'a>(
    round: Round<'a>,
    cluster: &'a mut ClusterState,
    blocks: &'a mut [Block],
    global: GlobalView<'a>,
) -> World<'a> {
    World {
        program: round.program,
        grid: round.grid,
        cluster,
        blocks,
        global,
        steps_left: 0,
    }
}
