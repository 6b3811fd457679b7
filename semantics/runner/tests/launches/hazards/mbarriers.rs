//! What an mbarrier orders, and its misuse.

use ptxgen_runner::HazardKind::{InFlight, Mbarrier, Race};

use super::{CLUSTER_BARRIER, in_a_cluster, needing, wait, with_shared};

fn init(mbarrier: &str, count: u32) -> String {
    format!("@%p0 mbarrier.init.shared.b64 [{mbarrier}], {count};")
}

const ARRIVE: &str = "mbarrier.arrive.shared.b64 _, [full];";
/// `%r14` becomes the address of the other block's `full`, and `%r15` that of the thread's word there.
const PEER: &str = "xor.b32 %r0, %b, 1; mov.u32 %r14, full; mapa.shared::cluster.u32 %r14, %r14, %r0; mapa.shared::cluster.u32 %r15, %r10, %r0;";

#[test]
fn an_mbarrier_orders_what_its_arrivals_release() {
    let body = format!(
        "{} bar.sync 0; st.shared.u32 [%r10], %t; ~{ARRIVE}~ {} ld.shared.u32 %r0, [%r11];",
        init("full", 64),
        wait("full", 0)
    );
    needing(
        with_shared,
        &body,
        &ARRIVE.replace("arrive", "arrive.relaxed.cta"),
    )
    .has(Race, "relaxed");
    needing(
        with_shared,
        &body,
        "@%p0 mbarrier.arrive.shared.b64 _, [full], 64;",
    )
    .has(Race, "nothing orders");
}

#[test]
fn the_init_must_be_visible() {
    let body = format!(
        "{} ~bar.sync 0;~ {ARRIVE} {}",
        init("full", 64),
        wait("full", 0)
    );
    needing(with_shared, &body, "").ends_with(Mbarrier, "before its `mbarrier.init` is visible");
    with_shared(ARRIVE).ends_with(Mbarrier, "not initialised");
    let remote = format!(
        "{PEER} {} ~fence.mbarrier_init.release.cluster;~ barrier.cluster.arrive.relaxed; barrier.cluster.wait;
        mbarrier.arrive.shared::cluster.b64 _, [%r14]; {}",
        init("full", 64),
        wait("full", 0)
    );
    needing(in_a_cluster, &remote, "").ends_with(Mbarrier, "`fence.mbarrier_init.release.cluster`");
}

#[test]
fn an_mbarrier_is_invalidated_only_after_its_last_use() {
    let body = format!(
        "{} bar.sync 0; {ARRIVE} {} ~bar.sync 0;~ @%p0 mbarrier.inval.shared.b64 [full];",
        init("full", 64),
        wait("full", 0)
    );
    needing(with_shared, &body, "").has(Mbarrier, "");
}

#[test]
fn more_arrivals_than_the_count_run_over() {
    for count in [1, 32, 48] {
        with_shared(&format!("{} bar.sync 0; {ARRIVE}", init("full", count)))
            .ends_with(Mbarrier, "the number of arrivals");
    }
}

#[test]
fn a_phase_must_not_overtake_a_waiter() {
    let body = format!(
        "{} bar.sync 0; @%p0 {ARRIVE} {} ~bar.sync 0;~ @%p0 {ARRIVE} {}",
        init("full", 1),
        wait("full", 0),
        wait("full", 1)
    );
    // In the orders in which the waiter does miss its phase, it waits for ever.
    let kernel = needing(with_shared, &body, "");
    for seed in crate::support::SEEDS {
        let report = kernel.try_seed(seed).unwrap().0;
        assert!(
            report.fault.is_some() || report.hazards.iter().any(|it| it.message.contains("miss")),
            "{report:?}"
        );
    }
}

#[test]
fn a_phase_must_expect_the_bytes_of_all_its_copies() {
    let copy = |offset| {
        format!(
            "@%p0 cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [s+{offset}], [%data], 128, [full];"
        )
    };
    let body = format!(
        "{} bar.sync 0; @%p0 mbarrier.arrive.expect_tx.shared.b64 _, [full], ~256~; {} {} {} ld.shared.u32 %r0, [%r10];",
        init("full", 1),
        copy(0),
        copy(128),
        wait("full", 0)
    );
    let kernel = needing(with_shared, &body, "128");
    for seed in crate::support::SEEDS {
        let hazards = kernel.hazards(seed);
        assert!(
            hazards
                .iter()
                .any(|it| matches!(it.kind, Mbarrier | InFlight) && !it.is_tolerated),
            "{hazards:?}"
        );
    }
}

#[test]
fn a_block_stays_until_its_peers_are_done_with_its_memory() {
    let body = format!(
        "{PEER} st.shared.u32 [%r10], %t; {CLUSTER_BARRIER} ld.shared::cluster.u32 %r0, [%r15]; ~{CLUSTER_BARRIER}~"
    );
    needing(in_a_cluster, &body, "bar.sync 0;").ends_with(Mbarrier, "may exit");
    let by_mbarrier = format!(
        "{PEER} {} {CLUSTER_BARRIER} st.shared::cluster.u32 [%r15], %t; mbarrier.arrive.~release.cluster~.shared::cluster.b64 _, [%r14];
        {} ld.shared.u32 %r0, [%r10];",
        init("full", 64),
        wait("full", 0)
    );
    needing(in_a_cluster, &by_mbarrier, "release.cta").has(Race, "`.release.cluster`");
    let early =
        format!("{PEER} ~{CLUSTER_BARRIER}~ st.shared::cluster.u32 [%r15], %t; {CLUSTER_BARRIER}");
    needing(in_a_cluster, &early, "").has_only_a_note(Mbarrier, "has started");
}

#[test]
fn a_store_to_a_peer_is_in_flight_until_its_phase() {
    let body = format!(
        "{PEER} {} {CLUSTER_BARRIER} @%p0 mbarrier.arrive.expect_tx.shared.b64 _, [full], 256;
        st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [%r15], %t, [%r14]; ~{}~ ld.shared.u32 %r0, [%r11];",
        init("full", 1),
        wait("full", 0)
    );
    needing(in_a_cluster, &body, CLUSTER_BARRIER).has(InFlight, "`mbarrier.try_wait`");
}
