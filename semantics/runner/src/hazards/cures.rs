//! Says which statements would fix a conflict between two accesses.

use ptxgen_isa_model::ordering::{Proxy, Queue, Role};

use super::findings::Reach;
use super::shadow::{Conflict, Verdict};
use super::words::noun;
use crate::memory::space::is_shared;
use crate::program::Program;

pub(super) const CLUSTER_BARRIER: &str = "`barrier.cluster.arrive` and `barrier.cluster.wait`";

/// The statements that wait for what is in a queue.
pub(super) fn wait_for(queue: Option<Queue>, has_written: bool) -> &'static str {
    match queue {
        Some(Queue::Copies) => {
            "`cp.async.commit_group` and a `cp.async.wait_group` that covers that group"
        }
        Some(Queue::BulkCopies) if has_written => {
            "`cp.async.bulk.commit_group` and a `cp.async.bulk.wait_group` with no `.read` that covers that group"
        }
        Some(Queue::BulkCopies) => {
            "`cp.async.bulk.commit_group` and a `cp.async.bulk.wait_group.read` that covers that group"
        }
        Some(Queue::Products) => {
            "`wgmma.commit_group` and a `wgmma.wait_group` that covers that group"
        }
        _ => "`mbarrier.try_wait` on the phase that counts its bytes",
    }
}

/// The scope that has the threads of a group, and what orders their accesses.
fn means_of(reach: Reach) -> (&'static str, &'static str) {
    match reach {
        Reach::OneSide | Reach::Warp => ("cta", "`bar.warp.sync` (`__syncwarp()`)"),
        Reach::Block => ("cta", "`bar.sync` (`__syncthreads()`)"),
        Reach::Cluster => ("cluster", CLUSTER_BARRIER),
        Reach::Grid => (
            "gpu",
            "a flag that is set with `st.release.gpu` and read with `ld.acquire.gpu`",
        ),
    }
}

/// What else may be missing, in a kernel that has other means of order than barriers.
fn alternative(conflict: &Conflict, program: &Program) -> String {
    let (scope, _) = means_of(conflict.reach());
    let effects = || program.effects.iter();
    if conflict.reach() != Reach::Grid && effects().any(|it| it.role == Some(Role::Wait)) {
        "; if an mbarrier is to order them, arrive after the first, with `bar.warp.sync` before an arrival by one lane, and wait before the second".to_owned()
    } else if effects()
        .any(|it| it.role.is_none() && it.scope.is_some() && it.observes && it.has_used_result)
    {
        format!(
            "; if a flag or a lock is to order them, put `fence.acq_rel.{scope}` before it is set and after it is seen"
        )
    } else {
        String::new()
    }
}

pub(super) fn cure(conflict: &Conflict, program: &Program) -> String {
    let (later, earlier, (scope, barrier)) =
        (conflict.later, conflict.earlier, means_of(conflict.reach()));
    let (queue, is_one_statement) = (
        earlier.owner.manner.queue,
        later.mark.step == earlier.mark.step,
    );
    let is_one_thread =
        conflict.reach() == Reach::Warp && earlier.mark.lanes.first() == later.mark.lanes.first();
    match conflict.verdict {
        Verdict::Unordered if conflict.is_of_strong_accesses() => format!("give both the scope `.{scope}`"),
        Verdict::Unordered | Verdict::SameValue | Verdict::Disputed if is_one_statement => {
            format!("let one thread write each place, or put {barrier} between the two{}", alternative(conflict, program))
        }
        Verdict::Unordered | Verdict::InFlight if queue.is_some() => {
            let wait = wait_for(queue, earlier.owner.manner.writes);
            if is_one_thread || queue == Some(Queue::Mbarrier) && conflict.reach() != Reach::Grid {
                return format!("first wait for it with {wait}");
            }
            format!("first wait for it with {wait} in its own thread, and put {barrier} after that")
        }
        Verdict::Unordered | Verdict::InFlight | Verdict::MaybeUnwritten => {
            format!("put {barrier} between the two{}", alternative(conflict, program))
        }
        Verdict::SameValue | Verdict::Disputed | Verdict::Converged | Verdict::WholeWord => {
            format!("put {barrier} between the two")
        }
        Verdict::Unawaited => format!("wait for the copy with {} before the read", wait_for(later.owner.manner.queue, true)),
        Verdict::Unreleased(_) => format!(
            "signal with `.release.{scope}` and wait with `.acquire.{scope}`, or put `fence.acq_rel.{scope}` before the signal and after the wait"
        ),
        Verdict::Unfenced(_) if later.owner.manner.proxy == Proxy::Tensormap => {
            "put `fence.proxy.tensormap::generic.release.gpu` after the write, and `fence.proxy.tensormap::generic.acquire.gpu` before the copy".to_owned()
        }
        Verdict::Unfenced(_) => format!(
            "put `fence.proxy.async.{}` after the {}, and before any barrier or arrival that follows it",
            if is_shared(conflict.address) { "shared::cta" } else { "global" },
            noun(earlier.owner.manner)
        ),
        Verdict::Stale => "use `ld.global` with no `.nc`, which in C++ means no `__ldg` and no `const __restrict__`".to_owned(),
    }
}
