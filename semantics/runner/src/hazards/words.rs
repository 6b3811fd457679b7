//! Puts a conflict between two accesses into words.

use ptxgen_isa_model::ordering::{Proxy, Queue};

use super::cures::cure;
use super::findings::{Finding, Findings, Party};
use super::hazard::HazardKind;
use super::shadow::{Conflict, Manner, ThreadAccess, Verdict};
use crate::program::Program;

pub(super) struct Wording<'a> {
    pub program: &'a Program,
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
        let key = (
            conflict.later.mark.step as usize,
            kind,
            conflict.verdict.gravity(),
        );
        if !findings.reaches(key, conflict.reach()) {
            let finding = Finding {
                message: self.message(&conflict),
                cure: cure(&conflict, self.program),
                access: self.party(conflict.later),
                other: Some(self.party(conflict.earlier)),
            };
            findings.improve(key, finding);
        }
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
            Verdict::Unordered if conflict.is_of_strong_accesses() => {
                format!(
                    "races with {earlier}, since the scope of one does not include the other's thread"
                )
            }
            Verdict::Unordered => format!("races with {earlier}, and nothing orders the two"),
            Verdict::SameValue => {
                format!("races with {earlier}, but the threads write the same value")
            }
            Verdict::WholeWord => {
                format!("shares a word with {earlier}, and nothing orders the two")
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
