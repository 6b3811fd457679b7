//! The findings of the flow, in words.

use ptxgen_isa_model::ordering::{ORDERING, Proxy, Queue};

use super::findings::Finding;
use crate::hazard::HazardKind;
use crate::trace::{Access, Event, Memory, Trace};

/// How far an operation has come on its way to a wait.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Uncommitted,
    /// So many groups were committed after the operation's own.
    Grouped(u32),
    /// An mbarrier will be told of the operation, or it needs no commit.
    Awaitable,
}

fn finding(kind: HazardKind, at: &Event, other: &Event, claim: String, cure: String) -> Finding {
    Finding {
        kind,
        is_tolerated: false,
        at: at.spelling,
        other: Some(other.spelling),
        claim,
        cure,
    }
}

/// Gives words such as "reads `tile`".
pub(super) fn deed(access: &Access, trace: &Trace<'_>) -> String {
    let verb = if access.writes { "writes" } else { "reads" };
    match (access.variable(trace.program), access.memory) {
        (Some(variable), _) => format!("{verb} `{}`", variable.name),
        (None, Memory::Tensor) => format!("{verb} tensor memory"),
        (None, _) => format!("{verb} shared memory"),
    }
}

pub(super) fn noun(access: &Access) -> &'static str {
    if access.writes { "write" } else { "read" }
}

pub(super) fn missing_fence(
    [earlier, later]: [(&Event, &Access); 2],
    is_tolerated: bool,
    trace: &Trace<'_>,
) -> Finding {
    let (deed, noun) = (deed(later.1, trace), noun(earlier.1));
    let claim = format!("{deed} through the async proxy, with no proxy fence since the {noun} by");
    let fence = ORDERING.fence_for(Proxy::Async).unwrap_or_default();
    let cure = match (is_tolerated, earlier.0.start()) {
        (true, Some(_)) => {
            format!("GPUs tolerate this, but PTX asks for `{fence}` after the wait for that copy")
        }
        (true, None) => {
            format!("compilers emit this, but PTX asks for `{fence}` after that {noun}")
        }
        (false, _) => {
            format!("put `{fence}` after that {noun}, before any barrier that follows it")
        }
    };
    Finding {
        is_tolerated,
        ..finding(HazardKind::Proxy, later.0, earlier.0, claim, cure)
    }
}

/// The statements that complete an operation.
fn completion(queue: Queue, progress: Progress) -> String {
    let statements = ORDERING.statements(queue);
    let (commit, wait) = (statements.commit.as_deref(), &statements.wait);
    let on_mbarrier = &ORDERING.statements(Queue::Mbarrier).wait;
    match (progress, commit) {
        (Progress::Uncommitted, Some(commit)) if wait == on_mbarrier => {
            format!("`{commit}` and a loop on `{wait}`")
        }
        (Progress::Uncommitted, Some(commit)) => format!("`{commit}` and `{wait} 0`"),
        (Progress::Grouped(later @ ..64), _) => format!("`{wait} {later}`"),
        (Progress::Grouped(_), _) => format!("`{wait}`"),
        (_, None) if wait != on_mbarrier => format!("`{wait}`"),
        _ => format!("a loop on `{on_mbarrier}` for its mbarrier"),
    }
}

pub(super) fn missing_wait(
    [earlier, later]: [(&Event, &Access); 2],
    queue: Queue,
    progress: Progress,
    trace: &Trace<'_>,
) -> Finding {
    let (deed, noun) = (deed(later.1, trace), noun(earlier.1));
    let claim = format!("{deed} before any wait for the {noun} by");
    let mut cure = format!("put {} between them", completion(queue, progress));
    if earlier.0.threads != later.0.threads && queue != Queue::Mbarrier {
        cure += ", before the barrier or the arrival that lets other threads go on";
    }
    finding(HazardKind::InFlight, later.0, earlier.0, claim, cure)
}

pub(super) fn early_use(start: &Event, user: &Event, queue: Queue, progress: Progress) -> Finding {
    let claim = "uses a register before any wait for its write by".to_owned();
    let completion = completion(queue, progress);
    // The GPU itself makes a use of a register wait for a load of tensor memory.
    let is_tolerated = queue == Queue::TensorLoads;
    let cure = match is_tolerated {
        true => format!(
            "the register is right, but only {completion} lets the tensor memory be written again"
        ),
        false => format!("put {completion} between them"),
    };
    Finding {
        is_tolerated,
        ..finding(HazardKind::InFlight, user, start, claim, cure)
    }
}

pub(super) fn early_spill(start: &Event, store: &Event) -> Finding {
    let claim = "stores a register before any wait for its write by".to_owned();
    let cure =
        "`nvcc -G` emits such stores to local memory, and ptxas then adds the wait".to_owned();
    Finding {
        is_tolerated: true,
        ..finding(HazardKind::InFlight, store, start, claim, cure)
    }
}

pub(super) fn missing_commit(start: &Event, wait: &Event, queue: Queue) -> Finding {
    let commit = ORDERING.statements(queue).commit.as_deref();
    let claim = "has no commit before it, so it does not cover".to_owned();
    let cure = format!("put `{}` before the wait", commit.unwrap_or_default());
    finding(HazardKind::InFlight, wait, start, claim, cure)
}

pub(super) fn early_load(load: &Event, wait: &Event, is_tolerated: bool) -> Finding {
    let claim = "reads global memory, which an earlier grid may still write, before".to_owned();
    let wait_name = &ORDERING.statements(Queue::EarlierGrids).wait;
    let cure = format!("put `{wait_name}` before the load, unless no such grid writes this data");
    Finding {
        is_tolerated,
        ..finding(HazardKind::Race, load, wait, claim, cure)
    }
}
