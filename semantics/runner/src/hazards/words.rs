//! Puts a conflict between two accesses into words.

use ptxgen_isa_model::ordering::{Proxy, Queue, Scope};

use super::findings::{Finding, Findings, Party};
use super::hazard::HazardKind;
use super::shadow::{Conflict, Manner, Owner, ThreadAccess, Verdict};
use crate::memory::space::is_shared;

pub(super) const CLUSTER_BARRIER: &str = "`barrier.cluster.arrive` and `barrier.cluster.wait`";

pub(super) struct Wording<'a> {
    pub warps_in_block: u32,
    /// Says where a generic address is.
    pub name: &'a dyn Fn(u64) -> String,
}

impl Wording<'_> {
    pub fn report(&self, conflict: Conflict, findings: &mut Findings) {
        let kind = match conflict.verdict {
            Verdict::InFlight | Verdict::Unawaited => HazardKind::InFlight,
            Verdict::Unfenced(_) | Verdict::Stale => HazardKind::Proxy,
            Verdict::MaybeUnwritten => HazardKind::Uninitialized,
            _ => HazardKind::Race,
        };
        let step = conflict.later.mark.step as usize;
        findings.add(step, kind, conflict.verdict.gravity(), || Finding {
            message: self.message(&conflict),
            cure: cure(&conflict),
            access: self.party(conflict.later),
            other: Some(self.party(conflict.earlier)),
        });
    }

    fn party(&self, ThreadAccess { owner, mark }: ThreadAccess) -> Party {
        Party::of(owner.cluster, mark, self.warps_in_block, noun(owner.manner))
    }

    fn message(&self, conflict: &Conflict) -> String {
        let owner = &conflict.later.owner;
        let (later, earlier) = (
            with_article(owner.manner),
            with_article(conflict.earlier.owner.manner),
        );
        let predicate = match conflict.verdict {
            Verdict::Unordered if is_scope_too_narrow(owner, &conflict.earlier.owner) => {
                format!(
                    "races with {earlier}, since the scope of one does not include the other's thread"
                )
            }
            Verdict::Unordered => format!("races with {earlier}, and nothing orders the two"),
            Verdict::SameValue => {
                format!("races with {earlier}, but the threads write the same value")
            }
            Verdict::Disputed => {
                format!("races with {earlier} of the same warp, but nothing reads the result")
            }
            Verdict::Unreleased(_) => format!(
                "races with {earlier}, since the signal between the two is relaxed or has too narrow a scope"
            ),
            Verdict::Converged => format!(
                "races with {earlier} of the same warp, whose threads meet in between at a statement that orders no memory"
            ),
            Verdict::MaybeUnwritten => {
                "may come before the first write there, since nothing orders the two".to_owned()
            }
            Verdict::InFlight => format!("may come while {earlier} is in flight"),
            Verdict::Unawaited => format!("is not waited for before {earlier}"),
            Verdict::Unfenced(_) if owner.manner.proxy == Proxy::Tensormap => {
                format!(
                    "follows {earlier} through the generic proxy, with no fence for the tensor map proxy"
                )
            }
            Verdict::Unfenced(_) => format!(
                "goes through the async proxy, and follows {earlier} through the generic proxy with no proxy fence between them"
            ),
            Verdict::Stale => {
                format!("follows {earlier} of the same launch, which its cache may not see")
            }
        };
        format!("{later} at {} {predicate}", (self.name)(conflict.address))
    }
}

pub(super) fn noun(manner: Manner) -> &'static str {
    match (manner.queue, manner.writes, manner.scope) {
        (Some(Queue::Products), ..) => "read by `wgmma`",
        (Some(_), true, _) => "asynchronous write",
        (Some(_), false, _) => "asynchronous read",
        (None, true, Some(_)) => "strong write",
        (None, false, Some(_)) => "strong read",
        (None, true, None) => "write",
        (None, false, None) => match manner.proxy {
            Proxy::Tensormap => "read of a tensor map",
            Proxy::Readonly => "non-coherent read",
            _ => "read",
        },
    }
}

pub(super) fn with_article(manner: Manner) -> String {
    let noun = noun(manner);
    let article = if noun.starts_with('a') { "an" } else { "a" };
    format!("{article} {noun}")
}

fn is_scope_too_narrow(one: &Owner, other: &Owner) -> bool {
    one.manner.scope.and(other.manner.scope).is_some()
}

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

/// What orders the accesses of two threads.
fn barrier_between(conflict: &Conflict) -> String {
    match conflict.later.owner.distance(&conflict.earlier.owner) {
        Scope::Cta if conflict.later.mark.warp == conflict.earlier.mark.warp => "`bar.warp.sync` (`__syncwarp()`)".to_owned(),
        Scope::Cta => "`bar.sync` (`__syncthreads()`), or an mbarrier's arrival and wait,".to_owned(),
        Scope::Cluster => CLUSTER_BARRIER.to_owned(),
        Scope::Gpu | Scope::Sys => {
            "a flag that is set with `st.release.gpu` and read with `ld.acquire.gpu`, or with `fence.acq_rel.gpu` on both sides,".to_owned()
        }
    }
}

fn cure(conflict: &Conflict) -> String {
    let (later, earlier) = (&conflict.later.owner, &conflict.earlier.owner);
    let scope = match later.distance(earlier) {
        Scope::Cta => "cta",
        Scope::Cluster => "cluster",
        Scope::Gpu | Scope::Sys => "gpu",
    };
    let barrier = barrier_between(conflict);
    let is_one_thread = later.cluster == earlier.cluster
        && conflict.later.mark.warp == conflict.earlier.mark.warp
        && conflict.earlier.mark.lanes.first() == conflict.later.mark.lanes.first();
    match conflict.verdict {
        Verdict::Unordered if is_scope_too_narrow(later, earlier) => format!("give both the scope `.{scope}`"),
        Verdict::Unordered | Verdict::SameValue | Verdict::Disputed if is_one_statement(conflict) => {
            format!("let one thread write, or use `atom` or `st.relaxed.{scope}`, or put {barrier} between the two")
        }
        Verdict::Unordered | Verdict::InFlight if earlier.manner.queue.is_some() => {
            let wait = wait_for(earlier.manner.queue, earlier.manner.writes);
            if is_one_thread || earlier.manner.queue == Some(Queue::Mbarrier) {
                return format!("first wait for it with {wait}");
            }
            format!("first wait for it with {wait} in its own thread, and put {barrier} after that")
        }
        Verdict::Unordered | Verdict::InFlight | Verdict::SameValue | Verdict::Disputed | Verdict::Converged | Verdict::MaybeUnwritten => {
            format!("put {barrier} between the two")
        }
        Verdict::Unawaited => format!("wait for the copy with {} before the read", wait_for(later.manner.queue, true)),
        Verdict::Unreleased(_) => format!(
            "signal with `.release.{scope}` and wait with `.acquire.{scope}`, or put `fence.acq_rel.{scope}` before the signal and after the wait"
        ),
        Verdict::Unfenced(_) if later.manner.proxy == Proxy::Tensormap => {
            "put `fence.proxy.tensormap::generic.release.gpu` after the write, and `fence.proxy.tensormap::generic.acquire.gpu` before the copy".to_owned()
        }
        Verdict::Unfenced(_) => format!(
            "put `fence.proxy.async.{}` after the {}, and before any barrier or arrival that follows it",
            if is_shared(conflict.address) { "shared::cta" } else { "global" },
            noun(earlier.manner)
        ),
        Verdict::Stale => "use `ld.global` with no `.nc`, which in C++ means no `__ldg` and no `const __restrict__`".to_owned(),
    }
}

fn is_one_statement(conflict: &Conflict) -> bool {
    conflict.later.mark.step == conflict.earlier.mark.step
        && conflict.later.owner.manner.queue.is_none()
}
