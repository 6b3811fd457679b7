//! The places in memory through which threads release and acquire.

use ptxgen_isa_model::ordering::{Action, Scope};

use super::Observer;
use super::fences::{SCOPES, place_of};
use crate::hazards::order::{Foreign, Knowledge};
use crate::memory::space::{Space, is_shared};
use crate::registers::LANES;

/// About how much memory a flag takes.
const WEIGHT_OF_A_FLAG: usize = 256;

/// What the blocks of a cluster have released at one address, each with its rank and its scope.
#[derive(Debug, Default)]
pub(crate) struct Flag(Vec<(usize, Scope, Knowledge)>);

impl Observer<'_, '_> {
    /// Follows a strong access to some addresses. The lanes of one statement are treated as one thread.
    pub(super) fn use_flags(&mut self, action: Action, space: Space, addresses: &[u64; LANES]) {
        if action != Action::Read && !self.effect.releases {
            self.adopt_sequential_fences();
        }
        let can_release =
            action != Action::Read && (self.effect.releases || self.own_warp().fences.is_some());
        let has_flags =
            !self.detector.flags.is_empty() || !self.memory.global.get().flags.0.is_empty();
        if !can_release && !has_flags {
            return;
        }
        let mut flags: Vec<u64> = self
            .lanes
            .iter()
            .map(|lane| space.to_generic(addresses[lane], self.rank()))
            .collect();
        flags.dedup();
        let widest = self.effect.scope.map_or(0, place_of);
        // What a relaxed atomic happened to read orders nothing if the thread does not look at it.
        if action != Action::Write
            && self.effect.observes
            && (self.effect.has_used_result || self.effect.acquires)
        {
            for &address in &flags {
                self.read_flag(address, SCOPES[widest]);
            }
        }
        if !can_release {
            return;
        }
        // A narrower scope matters only if a later fence of that scope has readied more.
        let mut wider = Knowledge::default();
        for &scope in SCOPES[..=widest].iter().rev() {
            let mut released = Knowledge::default();
            if self.release_to(scope, &mut released) && !released.is(&wider) {
                self.write_flags(&flags, scope, &released);
                wider = released;
            }
            if self.effect.releases {
                break;
            }
        }
    }

    fn write_flags(&mut self, addresses: &[u64], scope: Scope, released: &Knowledge) {
        let (rank, mut for_grid) = (self.rank(), Foreign::default());
        if scope == Scope::Gpu {
            released.tell_grid(&mut for_grid, self.cluster);
        }
        for &address in addresses {
            // A strong access to global memory is always in its cluster's turn.
            if scope == Scope::Gpu
                && !is_shared(address)
                && let Ok(global) = self.memory.turn()
            {
                global.flags.0.entry(address).or_default().join(&for_grid);
                continue;
            }
            let Flag(releases) = self.detector.flags.entry(address).or_default();
            match releases.iter_mut().find(|it| (it.0, it.1) == (rank, scope)) {
                Some((.., known)) => known.join(released),
                None => {
                    releases.push((rank, scope, released.clone()));
                    self.detector.weight += WEIGHT_OF_A_FLAG;
                }
            }
        }
    }

    fn read_flag(&mut self, address: u64, widest: Scope) {
        let releases = self.detector.flags.get(&address).map(|flag| flag.0.clone());
        for (rank, scope, released) in releases.unwrap_or_default() {
            let distance = if rank == self.rank() {
                Scope::Cta
            } else {
                Scope::Cluster
            };
            if distance <= scope.min(widest) {
                self.acquire_from(distance, &released);
            }
        }
        let Some(released) = self.memory.global.get().flags.0.get(&address) else {
            return;
        };
        let released = Knowledge::from_grid(released, self.cluster);
        self.acquire_from(Scope::Cta, &released.of_own_cluster());
        if widest == Scope::Gpu {
            self.acquire_from(Scope::Gpu, &released);
        }
    }
}
