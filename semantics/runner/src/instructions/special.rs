//! The special registers.

use crate::context::Context;
use crate::decode::{Decoded, unsupported};
use crate::gpu::{MULTIPROCESSORS, RESERVED_SHARED_BYTES, WARPS_IN_MULTIPROCESSOR};
use crate::launch::coordinates;
use crate::memory::space::{WITHIN_WINDOW, shared_address};
use crate::program::Op;
use crate::registers::{LANES, Output, per_lane, truth};
use crate::stop::Outcome;

/// Shared memory is handed out in units of so many bytes.
const SHARED_UNIT: u32 = 128;
/// Where cooperative groups keep what the tiles of several warps exchange, in the reserved shared memory.
const GROUPS_SCRATCH: u32 = 0x120;
/// Every reading of a clock moves it on by so much.
const TICKS_OF_A_READING: u64 = 16;

#[derive(Clone, Copy)]
pub(crate) enum Special {
    ThreadIndex(usize),
    /// One axis of something that all the lanes agree on.
    Axis(fn(&Context<'_>) -> [u32; 3], usize),
    Uniform(fn(&Context<'_>) -> u64),
    OfLane(fn(u32) -> u32),
    /// The clock, shifted right by so many bits.
    Clock(u32),
}

impl Special {
    /// The register of a name and an axis, or all four of a vector with no axis.
    pub fn named(name: &str, axis: Option<usize>) -> Decoded<Vec<Self>> {
        let Some(vector) = Self::vector(name) else {
            return match Self::scalar(name) {
                Some(special) => Ok(vec![special]),
                None if name.starts_with('%') => unsupported(format!("the runner has no `{name}`")),
                None if name == "_" => {
                    unsupported("the runner has no `_` among the values that are read")
                }
                None => unsupported(format!("`{name}` is not declared")),
            };
        };
        Ok(axis.map_or(vector.to_vec(), |axis| vec![vector[axis.min(3)]]))
    }

    fn vector(name: &str) -> Option<[Self; 4]> {
        let zero = Self::Uniform(|_| 0);
        let read: fn(&Context<'_>) -> [u32; 3] = match name {
            "%tid" => {
                return Some([
                    Self::ThreadIndex(0),
                    Self::ThreadIndex(1),
                    Self::ThreadIndex(2),
                    zero,
                ]);
            }
            "%ntid" => |it| it.grid.shape.block,
            "%ctaid" => |it| it.memory.blocks[it.warp.rank].position,
            "%nctaid" => |it| it.grid.shape.grid,
            "%clusterid" => |it| coordinates(it.cluster.number, it.grid.shape.clusters()),
            "%nclusterid" => |it| it.grid.shape.clusters(),
            "%cluster_ctaid" => |it| coordinates(it.warp.rank as u64, it.grid.shape.cluster),
            "%cluster_nctaid" => |it| it.grid.shape.cluster,
            _ => return None,
        };
        Some([
            Self::Axis(read, 0),
            Self::Axis(read, 1),
            Self::Axis(read, 2),
            zero,
        ])
    }

    fn scalar(name: &str) -> Option<Self> {
        Some(match name {
            "%laneid" => Self::OfLane(|lane| lane),
            "%lanemask_eq" => Self::OfLane(|lane| 1 << lane),
            "%lanemask_lt" => Self::OfLane(|lane| !(u32::MAX << lane)),
            "%lanemask_le" => Self::OfLane(|lane| u32::MAX >> (31 - lane)),
            "%lanemask_ge" => Self::OfLane(|lane| u32::MAX << lane),
            "%lanemask_gt" => Self::OfLane(|lane| !(u32::MAX >> (31 - lane))),
            "%clock" | "%clock64" | "%globaltimer" | "%globaltimer_lo" => Self::Clock(0),
            "%clock_hi" | "%globaltimer_hi" => Self::Clock(32),
            "%warpid" => Self::Uniform(|it| it.warp.number as u64),
            "%nwarpid" => Self::Uniform(|_| WARPS_IN_MULTIPROCESSOR.into()),
            "%smid" => Self::Uniform(|it| {
                let first = it.cluster.number * u64::from(it.grid.shape.blocks_in_cluster());
                (first + it.warp.rank as u64) % u64::from(MULTIPROCESSORS)
            }),
            "%nsmid" => Self::Uniform(|_| MULTIPROCESSORS.into()),
            "%gridid" => Self::Uniform(|it| it.grid.number),
            "%is_explicit_cluster" => {
                Self::Uniform(|it| truth(it.grid.shape.is_explicit_cluster).into())
            }
            "%cluster_ctarank" => Self::Uniform(|it| it.warp.rank as u64),
            "%cluster_nctarank" => Self::Uniform(|it| it.grid.shape.blocks_in_cluster().into()),
            "%dynamic_smem_size" => Self::Uniform(|it| it.grid.shape.dynamic_shared_bytes.into()),
            "%total_smem_size" => {
                Self::Uniform(|it| used_shared_bytes(it).next_multiple_of(SHARED_UNIT).into())
            }
            "%aggr_smem_size" => {
                Self::Uniform(|it| (used_shared_bytes(it) + RESERVED_SHARED_BYTES).into())
            }
            "%reserved_smem_offset_begin" | "%reserved_smem_offset_0" => {
                Self::Uniform(|it| in_shared(it, 0))
            }
            "%reserved_smem_offset_1" => Self::Uniform(|it| in_shared(it, GROUPS_SCRATCH)),
            "%reserved_smem_offset_end" => Self::Uniform(|it| in_shared(it, RESERVED_SHARED_BYTES)),
            "%reserved_smem_offset_cap" => Self::Uniform(|_| RESERVED_SHARED_BYTES.into()),
            // The driver passes the workspace of a cooperative launch in these two.
            "%envreg1" => Self::Uniform(|it| it.grid.workspace >> 32),
            "%envreg2" => Self::Uniform(|it| it.grid.workspace & WITHIN_WINDOW),
            "%current_graph_exec" => Self::Uniform(|_| 0),
            _ if name.starts_with("%envreg") => Self::Uniform(|_| 0),
            _ => return None,
        })
    }

    pub fn read_into(self, output: Output) -> Op {
        Op::act(move |context| {
            let uniform = match self {
                Self::Axis(read, axis) => read(context)[axis].into(),
                Self::Uniform(read) => read(context),
                // The steps of other warps say nothing of how long a GPU would wait, so they do not count.
                Self::Clock(_) if context.program.timers_of_waits.contains(&context.step) => {
                    context.warp.busy_time + context.cluster.idle_time
                }
                Self::Clock(shift) => {
                    context.warp.clock_readings += 1;
                    context.cluster.clock += TICKS_OF_A_READING;
                    context.warp.busy_time = context.cluster.clock - context.cluster.idle_time;
                    context.cluster.clock >> shift
                }
                Self::ThreadIndex(axis) => {
                    return write_narrow(context, output, thread_indices(context, axis));
                }
                Self::OfLane(of) => {
                    return write_narrow(context, output, per_lane(|lane| of(lane as u32)));
                }
            };
            context.registers.fill(output, uniform);
            Ok(())
        })
    }
}

fn write_narrow(context: &mut Context<'_>, output: Output, values: [u32; LANES]) -> Outcome {
    if output.is_wide {
        context.registers.fill(output, 0);
    }
    context.registers.write(output, &values);
    Ok(())
}

fn thread_indices(context: &Context<'_>, axis: usize) -> [u32; LANES] {
    let [width, height, _] = context.grid.shape.block;
    let mut thread = context.grid.shape.thread_at(context.warp.number, 0);
    if thread[0] + LANES as u32 <= width {
        let step = u32::from(axis == 0);
        return per_lane(|lane| thread[axis] + step * lane as u32);
    }
    per_lane(|_| {
        let [x, y, z] = thread;
        thread = match (x + 1 < width, y + 1 < height) {
            (true, _) => [x + 1, y, z],
            (false, true) => [0, y + 1, z],
            (false, false) => [0, 0, z + 1],
        };
        [x, y, z][axis]
    })
}

fn used_shared_bytes(context: &Context<'_>) -> u32 {
    let shape = context.grid.shape;
    shape.static_shared_bytes + shape.dynamic_shared_bytes
}

fn in_shared(context: &Context<'_>, offset: u32) -> u64 {
    shared_address(context.warp.rank, offset) & WITHIN_WINDOW
}
