//! The rounds of a launch.

use ptxgen_launch::volume;
use std::sync::atomic::Ordering;

use rayon::prelude::*;

use super::cluster::{Cluster, Round, Status};
use super::diagnosis;
use super::idle::Idle;
use crate::context::GridState;
use crate::error::Error;
use crate::fault::{Fault, FaultKind};
use crate::gpu::{self, MOST_STACK_BYTES};
use crate::hazards::{Findings, GridShadow, count_records};
use crate::kernel::Kernel;
use crate::launch::{Report, Shape};
use crate::memory::budget::Budget;
use crate::memory::global::Global;
use crate::memory::overlay::GlobalView;
use crate::profile::Tally;
use crate::state::order::Order;
use crate::stop::Stop;

/// A cluster's steps in one round. Starting a round takes a small part of their time.
const STEPS_IN_A_ROUND: u64 = 200_000;
/// All the clusters together run about so many steps in a round, at most.
const MOST_STEPS_IN_A_ROUND: u64 = 8_000_000;
/// Preparing a page of a cluster's memory takes about as long as so many steps.
const STEPS_OF_A_PAGE: u64 = 16;
const PAGE_BYTES: u64 = 4096;
/// A round with fewer steps than this is quicker on one core.
const STEPS_FOR_ALL_CORES: u64 = 2_000;
/// So many clusters run at once, unless they take more than `USUAL_BYTES` or wait for later ones.
const USUAL_CLUSTERS: u64 = 256;
const USUAL_BYTES: u64 = 256 << 20;
/// If hazards are looked for, clusters run in batches whose logs take about so much, or else one cluster on each core.
const BYTES_OF_A_BATCH: usize = 1 << 20;
/// If clusters wait for so many rounds and none finishes, more are started.
const PATIENCE: u32 = 64;

/// The most clusters that a GPU would run at once.
pub(crate) fn capacity(kernel: &Kernel, shape: &Shape) -> u64 {
    let shared_bytes = shape.static_shared_bytes + shape.dynamic_shared_bytes;
    let blocks = gpu::most_resident_blocks(kernel.chip, shape.warps_in_block(), shared_bytes);
    (blocks / shape.blocks_in_cluster()).into()
}

/// Clusters start in the order of their numbers, as on a GPU.
struct Grid<'a> {
    kernel: &'a Kernel,
    state: &'a GridState,
    order: Order,
    resident: Vec<Cluster>,
    started: u64,
    /// How many clusters may be resident now.
    window: u64,
    /// How many clusters fit in `USUAL_BYTES`.
    roomy_window: u64,
    steps: u64,
    idle: Idle,
    findings: Findings,
    tally: Tally,
    shadow: GridShadow<'a>,
    budget_of_shadow: Budget,
}

pub(crate) fn run(
    kernel: &Kernel,
    state: &GridState,
    global: &mut Global,
    seed: u64,
    most_steps: u64,
) -> Result<Report, Error> {
    let frame_bytes = kernel.program.layout.frames[0].bytes;
    if frame_bytes > MOST_STACK_BYTES {
        return Err(Error::Refused(format!(
            "the kernel has {frame_bytes} bytes of local memory, and a thread can have {MOST_STACK_BYTES}"
        )));
    }
    let bytes = Cluster::bytes(&kernel.program, state);
    let roomy_window = USUAL_BYTES / (bytes + stack_bytes(frame_bytes, &state.shape));
    let mut grid = Grid {
        kernel,
        state,
        order: Order::new(seed),
        resident: Vec::new(),
        started: 0,
        window: roomy_window.clamp(2, USUAL_CLUSTERS),
        roomy_window,
        steps: 0,
        idle: Idle::default(),
        findings: Findings::default(),
        tally: Tally::default(),
        shadow: GridShadow::new(&kernel.program, state.shape.warps_in_block()),
        budget_of_shadow: global.budget.share(),
    };
    if !grid.admit(global) && grid.resident.is_empty() {
        return Err(Error::MemoryLimit {
            what: format!("one block or cluster, of {bytes} bytes,"),
            limit: global.budget.limit(),
        });
    }
    // Within the pool, a round need not wake this thread.
    let mut fault = rayon::scope(|_| grid.run(global, most_steps)).err();
    if let Some(fault) = &mut fault {
        grid.idle.explain(fault);
    }
    Ok(Report {
        output: std::mem::take(&mut global.output),
        steps: grid.steps,
        fault: fault.map(|fault| *fault),
        hazards: grid.findings.into_hazards(kernel, &state.shape),
        profile: grid.tally.into_profile(kernel),
    })
}

fn stack_bytes(frame_bytes: u32, shape: &Shape) -> u64 {
    u64::from(frame_bytes) * u64::from(shape.threads_in_block() * shape.blocks_in_cluster())
}

impl Grid<'_> {
    fn run(&mut self, global: &mut Global, most_steps: u64) -> Result<(), Box<Fault>> {
        let (mut has_news, mut uses_all_cores, mut rounds_of_waiting) = (false, true, 0);
        while !self.resident.is_empty() {
            let (steps_before, count) = (self.steps, self.resident.len());
            let steps = ((most_steps - self.steps).min(MOST_STEPS_IN_A_ROUND) / count as u64)
                .clamp(1, STEPS_IN_A_ROUND);
            let (program, grid) = (&self.kernel.program, self.state);
            self.round(
                Round {
                    program,
                    grid,
                    steps,
                    has_news,
                },
                global,
                uses_all_cores,
            )?;
            has_news = self.resident.iter().any(Cluster::has_changed);
            if has_news {
                self.idle.last_leap = 0;
            }
            let is_stuck = !has_news && self.resident.iter().all(|it| it.status == Status::Idle);
            let some_wait = self.resident.iter().any(|it| it.status != Status::Busy);
            self.resident
                .retain(|cluster| cluster.status != Status::Finished);

            let (left, started) = (self.resident.len(), self.started);
            rounds_of_waiting = if some_wait && left == count {
                rounds_of_waiting + 1
            } else {
                0
            };
            if is_stuck || rounds_of_waiting == PATIENCE {
                (self.window, rounds_of_waiting) = (self.window.saturating_mul(2), 0);
            }
            // Clusters that run on and on may be waiting with plain loads.
            if left == count && self.resident.iter().any(|it| it.status == Status::Busy) {
                self.window = self.window.max(self.roomy_window);
            }
            let has_room = self.admit(global);
            uses_all_cores =
                self.started > started || self.steps - steps_before > STEPS_FOR_ALL_CORES;
            if self.resident.is_empty() && has_room {
                break;
            } else if !has_room && (is_stuck || left == 0) && self.started == started {
                let limit = global.budget.limit();
                let message = format!(
                    "starting more blocks would take the memory past the limit of {limit} bytes"
                );
                return Err(self.stopped(FaultKind::MemoryLimit, message, global));
            } else if is_stuck && self.started == started {
                self.pass_time(global)?;
                has_news = true;
            }
            if self.steps >= most_steps {
                let message =
                    format!("the launch has not ended within the limit of {most_steps} steps");
                return Err(self.stopped(FaultKind::StepLimit, message, global));
            } else if self.state.stop.load(Ordering::Relaxed) {
                let message = "the launch was interrupted".to_owned();
                return Err(self.stopped(FaultKind::StepLimit, message, global));
            }
        }
        Ok(())
    }

    /// Lets time pass when no thread can go on. If that can end no wait, the launch is in a deadlock.
    fn pass_time(&mut self, global: &mut Global) -> Result<(), Box<Fault>> {
        let (program, is_first) = (&self.kernel.program, self.idle.last_leap == 0);
        let has_timed_wait = self.resident.iter().any(|it| it.has_timed_wait(program));
        let (true, Some(leap)) = (has_timed_wait, self.idle.leap()) else {
            return Err(self.stopped(FaultKind::Deadlock, self.deadlock(), global));
        };
        if is_first {
            self.idle.waits = self
                .stopped(FaultKind::Deadlock, String::new(), global)
                .waits;
        }
        for cluster in &mut self.resident {
            cluster.state.clock += leap;
            cluster.state.idle_time += leap;
        }
        Ok(())
    }

    /// Starts as many clusters as the window holds, and says whether there was memory for them.
    fn admit(&mut self, global: &Global) -> bool {
        let (shape, bytes) = (
            &self.state.shape,
            Cluster::bytes(&self.kernel.program, self.state),
        );
        let (all, most) = (
            volume(shape.clusters()),
            self.window.min(capacity(self.kernel, shape)),
        );
        while self.started < all && (self.resident.len() as u64) < most {
            let mut budget = global.budget.share();
            let of_marks = Cluster::bytes_of_marks(&self.kernel.program, self.state);
            if !budget.take(bytes) || !budget.take_aside(of_marks) {
                return false;
            }
            self.resident.push(Cluster::new(
                self.started,
                self.state,
                self.order.fork(),
                budget,
                self.steps + self.idle.time,
            ));
            self.started += 1;
        }
        true
    }

    fn round(
        &mut self,
        round: Round<'_>,
        global: &mut Global,
        uses_all_cores: bool,
    ) -> Result<(), Box<Fault>> {
        match &mut self.resident[..] {
            [only] => only.run(round, GlobalView::Exclusive(global)),
            _ => self.run_side_by_side(round, global, uses_all_cores),
        }
        let mut turns = Vec::from_iter(&mut self.resident);
        self.order.shuffle(&mut turns);
        for cluster in turns {
            cluster.take_turn(round, global);
            self.tally.take_from(&mut cluster.state.tally);
            self.steps += cluster.state.steps;
            self.findings.take_from(&cluster.state.findings);
            self.shadow
                .replay(&std::mem::take(cluster.log()), global, &mut self.findings);
            if cluster.status == Status::Finished {
                self.steps += cluster.state.budget.taken() / PAGE_BYTES * STEPS_OF_A_PAGE;
            }
            if let Some(failure) = cluster.failure.take() {
                return Err(Box::new(diagnosis::fault(
                    self.kernel,
                    self.state,
                    cluster.state.number,
                    failure,
                )));
            }
        }
        if let Err(Stop::Fault(problem)) = count_records(
            &mut self.budget_of_shadow,
            self.shadow.weight() + global.flags.weight(),
        ) {
            return Err(self.stopped(problem.kind, problem.message, global));
        }
        Ok(())
    }

    /// The logs of one batch of clusters are replayed while the next batch runs.
    fn run_side_by_side(&mut self, round: Round<'_>, global: &Global, uses_all_cores: bool) {
        let run = |cluster: &mut Cluster| cluster.run_beside_others(round, global);
        let cores = rayon::current_num_threads();
        let mut batch = if self.state.finds_hazards {
            cores
        } else {
            usize::MAX
        };
        let mut replay = |clusters: &mut [Cluster]| {
            for cluster in clusters {
                self.shadow
                    .replay(&std::mem::take(cluster.log()), global, &mut self.findings);
            }
        };
        let (mut earlier, mut later): (&mut [Cluster], _) = (&mut [], &mut self.resident[..]);
        while let Some(clusters) = later
            .split_off_mut(..batch.min(later.len()))
            .filter(|it| !it.is_empty())
        {
            if uses_all_cores {
                rayon::join(
                    || replay(earlier),
                    || clusters.par_iter_mut().with_max_len(1).for_each(run),
                );
            } else {
                replay(earlier);
                clusters.iter_mut().for_each(run);
            }
            let bytes: usize = clusters.iter_mut().map(|it| it.log().weight()).sum();
            batch = (BYTES_OF_A_BATCH * clusters.len() / bytes.max(1))
                .clamp(cores, 4 * clusters.len().max(cores));
            earlier = clusters;
        }
        replay(earlier);
    }

    fn deadlock(&self) -> String {
        let shape = &self.state.shape;
        let blocks_in_cluster = u64::from(shape.blocks_in_cluster());
        let stuck = self.resident.len() as u64 * blocks_in_cluster;
        let mut message = match stuck {
            1 => "deadlock: no thread can go on".to_owned(),
            _ => format!("deadlock: no thread of {stuck} blocks can go on"),
        };
        let unstarted = volume(shape.grid) - self.started * blocks_in_cluster;
        if unstarted > 0 {
            message += &format!(", and a GPU has no room to start the other {unstarted} blocks");
        }
        message
    }

    fn stopped(&mut self, kind: FaultKind, message: String, global: &mut Global) -> Box<Fault> {
        Box::new(diagnosis::waits(
            self.kernel,
            self.state,
            &mut self.resident,
            global,
            kind,
            message,
        ))
    }
}
