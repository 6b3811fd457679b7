//! Waits for an mbarrier that have a time limit, so that a missing arrival is a message and not a hang.
//!
//! ```ignore
//! use core::time::Duration;
//! use ptx::mbarrier::{self, Phase};
//!
//! unsafe { mbarrier::wait(FULL.at(stage), Phase::Parity(lap % 2), Duration::from_secs(2)) };
//! ```
//!
//! `%globaltimer` measures the time, and is read only after a first try has failed. It runs on while a debugger or
//! another process has the GPU, so choose a limit of seconds.
//!
//! On `ptxgen run` the time of a wait passes only while no thread can go on. So a wait that can complete never times
//! out there, and a deadlock reaches any limit at once.

#![allow(
    dead_code,
    unused_imports,
    unused_macros,
    reason = "a build without mbarriers has no bodies"
)]
#![allow(named_asm_labels, reason = "a PTX label is local to its braces")]
#![cfg_attr(not(target_arch = "nvptx64"), allow(unused_variables, unused_unsafe))]

use core::arch::asm;
use core::ffi::c_char;
use core::panic::Location;
use core::time::Duration;

use crate::__private::{device, if_available, requires};
use crate::Shared;
use crate::kernel::vprintf;

/// The phase of an mbarrier to wait for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// The current phase or the one before, whichever has this parity: 0 or 1.
    Parity(u32),
    /// The phase in which an `mbarrier.arrive` returned this state.
    State(u64),
}

/// Tries an instruction until it finds the phase complete or the time is up, and gives its last answer.
///
/// The timer is read before each try, so that a thread which was paused for long still gets one more.
///
/// LLVM must see what it sees of a plain wait, which is a loop around one statement. Otherwise it unrolls or rearranges
/// the caller's main loop, and that spills registers. ptxas removes the outer loop, which never repeats.
macro_rules! retry {
    ($opcode:literal, $qualifiers:literal, $barrier:ident, $phase:ident, $limit:ident) => {
        match $phase {
            Phase::Parity(parity) => retry!([$opcode ".parity" $qualifiers], $barrier, reg32 parity, $limit),
            Phase::State(state) => retry!([$opcode $qualifiers], $barrier, reg64 state, $limit),
        }
    };
    ([$($spelling:literal)+], $barrier:ident, $class:ident $phase:ident, $limit:ident) => {
        device! {
            let (mut has_completed, mut repeats): (u32, u32);
            loop {
                asm!(
                    "{{ .reg .pred complete, goes_on; .reg .u64 start, elapsed;",
                    concat!($($spelling,)+ " complete, [{barrier}], {phase};"),
                    "@complete bra DONE;",
                    "mov.u64 start, %globaltimer;",
                    "AGAIN:",
                    "mov.u64 elapsed, %globaltimer;",
                    "sub.u64 elapsed, elapsed, start;",
                    concat!($($spelling,)+ " complete, [{barrier}], {phase};"),
                    "setp.lt.and.u64 goes_on, elapsed, {limit}, !complete;",
                    "@goes_on bra AGAIN;",
                    "DONE:",
                    "selp.u32 {result}, 1, 0, complete;",
                    "mov.u32 {repeats}, 0; }}",
                    barrier = in(reg32) $barrier.to_bits(),
                    phase = in($class) $phase,
                    limit = in(reg64) nanoseconds($limit),
                    result = lateout(reg32) has_completed,
                    repeats = lateout(reg32) repeats,
                    options(nostack),
                );
                if repeats == 0 {
                    break;
                }
            }
            has_completed != 0
        }
    };
}

/// Waits until the phase is complete, and acquires at the scope of the block.
///
/// After `limit`, one thread of each waiting warp prints this message and the kernel traps, with or without
/// `--panic-messages`:
///
/// ```text
/// block (3, 0, 0), thread (128, 0, 0) timed out at src/ring.rs:62:18:
/// waited 2000000000 ns for the phase with parity 1 of the mbarrier at shared address 0x408
/// ```
///
/// **A kernel that has `wgmma` prints the message only with `--panic-messages`, and otherwise just traps.** Printing
/// is a call, and ptxas serialises every `wgmma` of a kernel that has a call anywhere. With `--lineinfo`,
/// compute-sanitizer and `ptxgen run` name the line of the trap.
///
/// # Safety
///
/// `barrier` must be an initialised mbarrier of this block. The phase must be its current one or the one before.
#[requires("mbarrier.test_wait.parity.shared.b64")]
#[inline(always)]
#[track_caller]
pub unsafe fn wait(barrier: Shared<u64>, phase: Phase, limit: Duration) {
    // SAFETY: the caller's.
    if !unsafe { try_wait(barrier, phase, limit) } {
        time_out(barrier, phase, limit);
    }
}

/// Waits as [`wait`] does, and acquires at the scope of the cluster, for data that another block has stored.
///
/// # Safety
///
/// As for [`wait`].
#[requires("mbarrier.try_wait.parity.acquire.cluster.shared.b64")]
#[inline(always)]
#[track_caller]
pub unsafe fn wait_cluster(barrier: Shared<u64>, phase: Phase, limit: Duration) {
    // SAFETY: the caller's.
    if !unsafe { try_wait_cluster(barrier, phase, limit) } {
        time_out(barrier, phase, limit);
    }
}

/// Waits as [`wait`] does, but returns whether the phase completed within `limit`. It acquires only if so.
///
/// # Safety
///
/// As for [`wait`].
#[requires("mbarrier.test_wait.parity.shared.b64")]
#[inline(always)]
#[must_use = "the phase may not be complete"]
pub unsafe fn try_wait(barrier: Shared<u64>, phase: Phase, limit: Duration) -> bool {
    // SAFETY: the caller's.
    unsafe {
        if_available!("mbarrier.try_wait.parity.shared.b64" {
            retry!("mbarrier.try_wait", ".shared.b64", barrier, phase, limit)
        } {
            retry!("mbarrier.test_wait", ".shared.b64", barrier, phase, limit)
        })
    }
}

/// Waits as [`wait_cluster`] does, but returns whether the phase completed within `limit`. It acquires only if so.
///
/// # Safety
///
/// As for [`wait`].
#[requires("mbarrier.try_wait.parity.acquire.cluster.shared.b64")]
#[inline(always)]
#[must_use = "the phase may not be complete"]
pub unsafe fn try_wait_cluster(barrier: Shared<u64>, phase: Phase, limit: Duration) -> bool {
    // SAFETY: the caller's.
    unsafe {
        retry!(
            "mbarrier.try_wait",
            ".acquire.cluster.shared.b64",
            barrier,
            phase,
            limit
        )
    }
}

#[inline(always)]
fn nanoseconds(limit: Duration) -> u64 {
    limit.as_nanos().try_into().unwrap_or(u64::MAX)
}

#[inline(always)]
#[track_caller]
fn time_out(barrier: Shared<u64>, phase: Phase, limit: Duration) -> ! {
    let (is_parity, phase) = match phase {
        Phase::Parity(parity) => (true, parity.into()),
        Phase::State(state) => (false, state),
    };
    report_timeout(
        Location::caller(),
        barrier,
        is_parity,
        phase,
        nanoseconds(limit),
    )
}

/// The arguments of the message, in its order.
#[repr(C)]
struct Timeout {
    block: [u32; 3],
    thread: [u32; 3],
    file: *const c_char,
    line: u32,
    column: u32,
    nanoseconds: u64,
    phase: u64,
    barrier: u32,
}

macro_rules! coordinates {
    ($register:literal) => {
        [coordinates!($register ".x"), coordinates!($register ".y"), coordinates!($register ".z")]
    };
    ($register:literal $axis:literal) => {
        device! {
            let value: u32;
            // SAFETY: it reads a register.
            unsafe { asm!(concat!("mov.u32 {}, ", $register, $axis, ";"), out(reg32) value) };
            value
        }
    };
}

/// `ptxgen build` knows this function by its name. Beside `wgmma` it puts a `trap` in place of the call.
#[cold]
#[inline(never)]
fn report_timeout(
    place: &Location<'_>,
    barrier: Shared<u64>,
    is_parity: bool,
    phase: u64,
    nanoseconds: u64,
) -> ! {
    let format = if is_parity {
        c"block (%u, %u, %u), thread (%u, %u, %u) timed out at %s:%u:%u:\n\
        waited %llu ns for the phase with parity %llu of the mbarrier at shared address 0x%x\n"
    } else {
        c"block (%u, %u, %u), thread (%u, %u, %u) timed out at %s:%u:%u:\n\
        waited %llu ns for the phase with state 0x%llx of the mbarrier at shared address 0x%x\n"
    };
    let timeout = Timeout {
        block: coordinates!("%ctaid"),
        thread: coordinates!("%tid"),
        file: place.file_as_c_str().as_ptr(),
        line: place.line(),
        column: place.column(),
        nanoseconds,
        phase,
        barrier: barrier.to_bits(),
    };
    device! {
        let (lanes, lower_lanes): (u32, u32);
        // SAFETY: the arguments are the format's, and all of `lanes` reach the barrier.
        unsafe {
            asm!("activemask.b32 {}; mov.u32 {}, %lanemask_lt;", out(reg32) lanes, out(reg32) lower_lanes);
            if lanes & lower_lanes == 0 {
                vprintf(format.as_ptr(), &timeout);
            }
            // No lane may trap before the first has printed.
            asm!("bar.warp.sync {};", in(reg32) lanes);
        }
        core::intrinsics::abort()
    }
}
