//! The hazards of memory and of synchronisation. Each kernel gets the same verdict in every order.

mod barriers;
mod copies;
mod mbarriers;
mod races;
mod random;

use ptxgen_runner::{Hazard, HazardKind};

use crate::support::{Kernel, SEEDS, kernel};

/// A kernel with the array `s` in shared memory and two mbarriers. `%r10` is the address of the thread's own word of `s`,
/// `%r11` that of a thread in another warp, and `%r12` that of its neighbour. `%p0` is true in thread 0, `%p1` in warp 0
/// and `%p2` in block 0. The blocks have 64 threads.
fn with_shared(body: &str) -> Kernel {
    let declarations =
        ".shared .align 1024 .b8 s[4096]; .shared .align 8 .b64 full; .shared .align 8 .b64 empty;";
    let start = "mov.u32 %r13, s; mad.lo.u32 %r10, %t, 4, %r13; xor.b32 %r11, %r10, 128; xor.b32 %r12, %r10, 4;
        setp.eq.u32 %p0, %t, 0; setp.lt.u32 %p1, %t, 32; setp.eq.u32 %p2, %b, 0;";
    kernel(declarations, &format!("{start}\n{body}"))
        .on(1, 64)
        .with(vec![0; 1024])
}

/// A loop that waits for the phase of an mbarrier with some parity.
fn wait(mbarrier: &str, parity: u32) -> String {
    format!(
        "{{ again: mbarrier.try_wait.parity.shared.b64 %p7, [{mbarrier}], {parity}; @!%p7 bra again; }}"
    )
}

impl Kernel {
    fn hazards(&self, seed: u64) -> Vec<Hazard> {
        self.try_seed(seed).unwrap().0.hazards
    }

    #[track_caller]
    fn is_clean(&self) {
        for seed in SEEDS {
            let report = self.try_seed(seed).unwrap().0;
            assert_eq!(
                (report.fault, report.hazards),
                (None, Vec::new()),
                "seed {seed}"
            );
        }
    }

    /// Each order gives a fault of some kind, and the words are in its message or its cure.
    #[track_caller]
    fn has(&self, kind: HazardKind, words: &str) {
        for seed in SEEDS {
            let hazards = self.hazards(seed);
            let is_it = |it: &Hazard| {
                it.kind == kind && format!("{} {}", it.message, it.cure).contains(words)
            };
            assert!(
                hazards.iter().any(|it| is_it(it) && !it.is_tolerated),
                "seed {seed}: {hazards:#?}"
            );
        }
    }

    /// The same, for a launch that still runs to its end.
    #[track_caller]
    fn ends_with(&self, kind: HazardKind, words: &str) {
        self.has(kind, words);
        SEEDS.for_each(|seed| _ = self.seed(seed));
    }

    #[track_caller]
    fn has_only_a_note(&self, kind: HazardKind, words: &str) {
        for seed in SEEDS {
            let hazards = self.hazards(seed);
            let is_it = |it: &Hazard| it.kind == kind && it.message.contains(words);
            assert!(
                hazards.iter().any(is_it) && hazards.iter().all(|it| it.is_tolerated),
                "seed {seed}: {hazards:#?}"
            );
        }
    }
}

/// The kernel is clean with the part between two `~`. Returns it with something else in that place.
#[track_caller]
fn needing(make: impl Fn(&str) -> Kernel, body: &str, replacement: &str) -> Kernel {
    let [before, needed, after] = body.split('~').collect::<Vec<_>>()[..] else {
        panic!("the body must have two marks");
    };
    make(&format!("{before}{needed}{after}")).is_clean();
    make(&format!("{before}{replacement}{after}"))
}

fn in_two_blocks(body: &str) -> Kernel {
    with_shared(body).on(2, 64).with(vec![0; 1024])
}

fn in_a_cluster(body: &str) -> Kernel {
    in_two_blocks(body).in_clusters_of(2)
}

const CLUSTER_BARRIER: &str = "barrier.cluster.arrive; barrier.cluster.wait;";
