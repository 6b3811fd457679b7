//! The GPU that the runner stands for: an H100, or for a later target that target's own chip.

use ptxgen_isa_model::{Flavor, Target};

const H100: Target = Target::new(90, Flavor::Arch);

pub(crate) const MOST_PARAMETER_BYTES: u64 = 32764;
pub(crate) const MOST_STACK_BYTES: u32 = 512 * 1024;
/// The driver's default size of the heap of `malloc`.
pub(crate) const HEAP_BYTES: u64 = 8 << 20;

pub(crate) const MULTIPROCESSORS: u32 = ptxgen_launch::RUNNER_MULTIPROCESSORS;
pub(crate) const WARPS_IN_MULTIPROCESSOR: u32 = 64;
const BLOCKS_IN_MULTIPROCESSOR: u32 = 32;
/// A block's shared memory starts with so many bytes that belong to CUDA.
pub(crate) const RESERVED_SHARED_BYTES: u32 = 1024;

/// The chip that runs a module with this `.target`.
pub(crate) fn chip(target: Target) -> Target {
    target.max(H100)
}

/// The most shared memory that a block can have, once the host has opted in.
pub(crate) fn most_shared_bytes(chip: Target) -> u32 {
    match chip.number {
        120..130 => 99 * 1024,
        _ => 227 * 1024,
    }
}

/// The most blocks that can run at once. A real GPU holds fewer if it runs out of registers.
pub(crate) fn most_resident_blocks(chip: Target, warps: u32, shared_bytes: u32) -> u32 {
    let all_shared_bytes = most_shared_bytes(chip) + RESERVED_SHARED_BYTES;
    let by_memory = all_shared_bytes / (shared_bytes + RESERVED_SHARED_BYTES);
    let by_warps = WARPS_IN_MULTIPROCESSOR / warps;
    MULTIPROCESSORS * BLOCKS_IN_MULTIPROCESSOR.min(by_memory).min(by_warps)
}
