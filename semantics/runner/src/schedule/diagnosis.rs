//! Puts a fault into words: where it is, and after a deadlock what each warp waits for.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::cluster::Cluster;
use super::path::State;
use super::warp::{Failure, Warp, World};
use crate::context::{Context, GridState};
use crate::fault::{Fault, FaultKind, MbarrierState, Wait};
use crate::kernel::Kernel;
use crate::memory::global::Global;
use crate::memory::overlay::GlobalView;
use crate::program::Op;
use crate::registers::{LANES, Lanes};
use crate::state::warp::{Poll, Polled};
use crate::stop::Awaited;

const RUNNING: &str = "nothing, and is still running";
const MOST_CALLERS: usize = 16;
const MOST_CLUSTERS_LISTED: usize = 4;

pub(super) fn fault(kernel: &Kernel, grid: &GridState, cluster: u64, failure: Failure) -> Fault {
    let calls = failure.calls.iter().take(MOST_CALLERS);
    Fault {
        kind: failure.problem.kind,
        message: failure.problem.message,
        block: grid.shape.block_at(cluster, failure.rank),
        thread: grid.shape.thread_at(failure.warp, failure.lane),
        place: kernel.place(failure.step),
        callers: calls.map(|&step| kernel.place(step)).collect(),
        buffer: failure.problem.buffer,
        waits: Vec::new(),
    }
}

/// Why the lanes of one path stand where they do.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Standstill {
    rank: usize,
    lanes: Lanes,
    step: usize,
    reason: String,
    mbarrier: Option<MbarrierState>,
}

/// A fault of the whole launch. Its place is that of the first wait.
pub(super) fn waits(
    kernel: &Kernel,
    grid: &GridState,
    clusters: &mut [Cluster],
    global: &mut Global,
    kind: FaultKind,
    message: String,
) -> Fault {
    let (mut waits, mut patterns) = (Vec::new(), FxHashSet::default());
    for cluster in clusters {
        let paths = cluster.warps.iter().flat_map(|warp| &warp.paths);
        let pattern: Vec<usize> = paths
            .map(|it| it.poll.map_or(it.step, |poll| poll.step))
            .collect();
        if patterns.len() < MOST_CLUSTERS_LISTED && !pattern.is_empty() && patterns.insert(pattern)
        {
            waits.extend(waits_of(kernel, grid, cluster, global));
        }
    }
    let first = waits.first();
    let thread = |wait: &Wait| {
        grid.shape
            .thread_at(wait.warps[0] as usize, Lanes(wait.lanes).first())
    };
    Fault {
        kind,
        message,
        block: first.map(|wait| wait.block).unwrap_or_default(),
        thread: first.map(thread).unwrap_or_default(),
        place: first.map_or_else(|| kernel.place(0), |wait| wait.place.clone()),
        callers: Vec::new(),
        buffer: None,
        waits,
    }
}

fn waits_of(
    kernel: &Kernel,
    grid: &GridState,
    cluster: &mut Cluster,
    global: &mut Global,
) -> Vec<Wait> {
    let mut world = World {
        program: &kernel.program,
        grid,
        cluster: &mut cluster.state,
        blocks: &mut cluster.blocks,
        global: GlobalView::Exclusive(global),
        steps_left: 0,
    };
    let mut groups: Vec<(Standstill, Vec<u32>)> = Vec::new();
    for warp in &mut cluster.warps {
        for path in 0..warp.paths.len() {
            let (standstill, number) =
                (standstill(warp, path, &mut world), warp.state.number as u32);
            match groups.iter_mut().find(|(known, _)| *known == standstill) {
                Some((_, warps)) => warps.push(number),
                None => groups.push((standstill, vec![number])),
            }
        }
    }
    // What waits for an mbarrier or for memory is more often the cause than what waits at a barrier for that.
    groups.sort_by_key(|(it, _)| {
        matches!(
            kernel.program.steps[it.step].op,
            Op::Barrier(_) | Op::Collective(_)
        )
    });
    let wait = |(standstill, warps): (Standstill, Vec<u32>)| Wait {
        block: cluster.blocks[standstill.rank].position,
        warps,
        lanes: standstill.lanes.0,
        place: kernel.place(standstill.step),
        reason: standstill.reason,
        mbarrier: standstill.mbarrier,
    };
    groups.into_iter().map(wait).collect()
}

fn standstill(warp: &mut Warp, path: usize, world: &mut World<'_>) -> Standstill {
    let (state, poll, program) = (warp.paths[path].state, warp.paths[path].poll, world.program);
    let is_idle = warp.idle_at == Some(world.cluster.changes);
    let is_released = world.blocks[warp.state.rank].released[warp.state.number].is_some();
    warp.acting(path, world, |context| {
        let (mut step, mut mbarrier) = (context.step, None);
        let reason = match (state, poll) {
            (State::AtBarrier(_), _) if is_released => RUNNING.to_owned(),
            (State::AtBarrier(id), _) => barrier(context, id),
            (State::Gathering, _) => absent_lanes(context, &program.steps[step].op),
            (State::Blocked(awaited), _) => blocked(context, awaited),
            (
                State::Ready | State::Watching,
                Some(Poll {
                    step: polling,
                    polled,
                }),
            ) => {
                step = polling;
                if let Polled::Mbarrier(address) = polled {
                    mbarrier = context.memory.mbarrier(address).map(|it| it.state);
                }
                watched(context, polled, mbarrier)
            }
            (State::Ready | State::Watching, None) if is_idle => {
                "the end of a loop in which nothing changes".to_owned()
            }
            (State::Ready | State::Watching, None) => RUNNING.to_owned(),
        };
        Standstill {
            rank: context.warp.rank,
            lanes: context.active(),
            step,
            reason,
            mbarrier,
        }
    })
}

fn barrier(context: &mut Context<'_>, id: usize) -> String {
    let block = context.memory.own_block();
    let [arrived, needed] =
        [block.barriers[id].arrived_warps, block.needed_warps(id)].map(|it| it * LANES as u32);
    format!("barrier {id}, at which {arrived} of {needed} threads have arrived")
}

fn absent_lanes(context: &Context<'_>, op: &Op) -> String {
    let needed = match op {
        Op::Collective(collective) => {
            collective.named_lanes(&context.registers) & context.warp.live
        }
        _ => context.warp.live,
    };
    let absent = needed - context.active();
    format!(
        "the lanes {:#010x} of the same warp, which are elsewhere",
        absent.0
    )
}

fn blocked(context: &Context<'_>, awaited: Awaited) -> String {
    match awaited {
        Awaited::ClusterBarrier if !context.warp.arrived_at_cluster.covers(context.active()) => {
            "the cluster's barrier, with no `barrier.cluster.arrive` before".to_owned()
        }
        Awaited::ClusterBarrier => {
            let (missing, all) = (
                context.cluster.barrier.missing_threads,
                context.cluster.barrier.live_threads,
            );
            format!("the cluster's barrier, at which {missing} of {all} threads have not arrived")
        }
        Awaited::Warpgroup(products) => {
            let block = &context.memory.blocks[context.warp.rank];
            let behind = block.warps_behind(context.warp.number, products);
            let behind = behind.map(|warp| format!("warp {warp}")).join(" and ");
            format!("{behind} of the same warpgroup to issue the same `wgmma.mma_async`")
        }
    }
}

fn watched(context: &Context<'_>, polled: Polled, mbarrier: Option<MbarrierState>) -> String {
    match (polled, mbarrier) {
        (Polled::Time, _) => "the end of a loop in which it sleeps".to_owned(),
        (Polled::Memory(address), _) => format!("a change at {}", context.memory.name(address)),
        (Polled::Mbarrier(address), None) => {
            format!(
                "the mbarrier at {}, which is not initialised",
                context.memory.name(address)
            )
        }
        (Polled::Mbarrier(address), Some(state)) => format!(
            "phase {} of the mbarrier at {}, which is still missing {} of {} arrivals and {}",
            state.phase,
            context.memory.name(address),
            state.missing_arrivals,
            state.expected_arrivals,
            match state.missing_bytes {
                ..0 => format!(
                    "has got {} bytes more than it expects",
                    -state.missing_bytes
                ),
                bytes => format!("{bytes} bytes"),
            }
        ),
    }
}
