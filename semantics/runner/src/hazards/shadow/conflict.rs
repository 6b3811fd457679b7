//! What can be wrong between two accesses to the same bytes.

use ptxgen_isa_model::ordering::Scope;

use super::visit::{Mark, Owner};
use crate::hazards::findings::{Gravity, Reach};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Unordered,
    /// The two are unordered, but any order gives the same values.
    SameValue,
    /// Lanes of one warp write different values to shared memory, and nothing has read those yet. Libraries send the
    /// values that they do not want to one spare place in this way.
    Disputed,
    /// An atomic operation on a word meets a plain access to a part of it. Compilers make narrow atomics in this way.
    WholeWord,
    /// Only a signal that is relaxed, or whose scope is too narrow, lies between the two.
    Unreleased(Gravity),
    /// The two are lanes of a warp, and only a statement such as `shfl.sync` lies between them.
    Converged,
    /// The earlier access may not be complete.
    InFlight,
    /// The new access is a copy, and the earlier one read its destination without waiting for it.
    Unawaited,
    Unfenced(Gravity),
    /// The new access reads through the cache for read-only data.
    Stale,
    /// Both accesses are strong, but the read may come before the first write to its shared memory.
    MaybeUnwritten,
}

/// One thread's access.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ThreadAccess {
    pub owner: Owner,
    /// Its first lane is the thread.
    pub mark: Mark,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Conflict {
    pub verdict: Verdict,
    pub address: u64,
    pub earlier: ThreadAccess,
    pub later: ThreadAccess,
}

impl Conflict {
    pub fn is_of_strong_accesses(&self) -> bool {
        self.earlier
            .owner
            .manner
            .scope
            .and(self.later.owner.manner.scope)
            .is_some()
    }

    pub(in crate::hazards) fn reach(&self) -> Reach {
        match self.later.owner.distance(&self.earlier.owner) {
            Scope::Cta if self.later.mark.warp == self.earlier.mark.warp => Reach::Warp,
            Scope::Cta => Reach::Block,
            Scope::Cluster => Reach::Cluster,
            Scope::Gpu | Scope::Sys => Reach::Grid,
        }
    }
}

impl Verdict {
    pub fn gravity(self) -> Gravity {
        match self {
            Self::Unordered
            | Self::InFlight
            | Self::Unawaited
            | Self::Stale
            | Self::MaybeUnwritten => Gravity::Fault,
            Self::SameValue | Self::Disputed | Self::WholeWord | Self::Converged => {
                Gravity::Tolerated
            }
            Self::Unreleased(gravity) | Self::Unfenced(gravity) => gravity,
        }
    }
}
