//! What stops a launch.

use crate::source::Place;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FaultKind {
    /// An access is outside its buffer, or writes memory that can only be read.
    OutOfBounds,
    Misaligned,
    /// A thread ran `trap` or `brkpt`, or failed an assertion.
    Trap,
    /// No thread can ever go on.
    Deadlock,
    /// An operand has a value that its instruction forbids.
    Illegal,
    /// A thread reached a statement that the runner does not run.
    Unsupported,
    StepLimit,
    MemoryLimit,
    /// The kernel has printed too much.
    OutputLimit,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    /// What happened, without the thread and the place.
    pub message: String,
    pub block: [u32; 3],
    pub thread: [u32; 3],
    pub place: Place,
    /// The calls that led to the place, from the innermost. A long list is cut.
    pub callers: Vec<Place>,
    /// The buffer or the variable that is nearest to a wrong address.
    pub buffer: Option<String>,
    /// What the warps wait for, after a deadlock or at the limit on steps. Of clusters that wait alike, only the
    /// first is listed.
    pub waits: Vec<Wait>,
}

/// Some warps of one block that stand at the same statement for the same reason.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wait {
    pub block: [u32; 3],
    pub warps: Vec<u32>,
    /// A bit for each lane that waits here. A divergent warp has several entries.
    pub lanes: u32,
    pub place: Place,
    /// Completes "it waits for", and includes the state of any mbarrier.
    pub reason: String,
    pub mbarrier: Option<MbarrierState>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct MbarrierState {
    /// The number of phases that have completed.
    pub phase: u32,
    /// The arrivals that each phase needs.
    pub expected_arrivals: u32,
    pub missing_arrivals: u32,
    /// This is negative if more bytes have come than were expected.
    pub missing_bytes: i32,
}
