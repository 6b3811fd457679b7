//! Threads that wait for each other, and the orders that seeds give.

use std::collections::HashSet;

use crate::support::{SEEDS, each, kernel};

#[test]
fn a_spin_lock_inside_a_warp_ends() {
    let body = "spin: atom.acquire.gpu.cas.b32 %r0, [%data], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra spin;
        ld.u32 %r1, [%data+4]; add.u32 %r1, %r1, 1; st.u32 [%data+4], %r1; st.release.gpu.u32 [%data], 0;";
    assert_eq!(
        kernel("", body).on(3, 70).with(vec![0, 0]).result(),
        [0, 210]
    );
}

#[test]
fn a_lock_ends_if_its_loop_counts_in_memory_or_reads_the_clock() {
    for busy in [
        "red.add.u32 [%data+8], 1;",
        "mov.u64 %d0, %clock64; setp.gt.u64 %p1, %d0, 1000000; @%p1 trap;",
    ] {
        let body = format!(
            "spin: {busy} atom.cas.b32 %r0, [%data], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra spin;
            ld.u32 %r1, [%data+4]; add.u32 %r1, %r1, 1; st.u32 [%data+4], %r1; st.release.gpu.u32 [%data], 0;"
        );
        assert_eq!(kernel("", &body).seed(0)[1], 32);
    }
}

#[test]
fn a_wait_that_gives_up_is_no_deadlock() {
    for give_up in [
        "add.u32 %r1, %r1, 1; setp.gt.u32 %p1, %r1, 500; @%p1 bra end;",
        "mov.u32 %r1, %clock; setp.gt.u32 %p1, %r1, 90000; mov.u32 %r1, 0; @%p1 bra end;",
        "add.u32 %r1, %r1, 1; shr.u32 %r2, %r1, 9; or.b32 %r0, %r0, %r2;",
    ] {
        let body = format!(
            "mov.u32 %r1, 0; spin: ld.volatile.u32 %r0, [%own]; {give_up} setp.eq.u32 %p0, %r0, 0; @%p0 bra spin;
            end: st.u32 [%own], 1;"
        );
        assert_eq!(kernel("", &body).result(), [1; 32]);
    }
}

#[test]
fn blocks_that_wait_with_plain_loads_let_later_ones_start() {
    let body = "setp.eq.u32 %p0, %b, 299; @%p0 st.u32 [%data], 1;
        spin: add.u32 %r1, %r1, 1; ld.global.cg.u32 %r0, [%data]; setp.eq.u32 %p0, %r0, 0; @%p0 bra spin;";
    assert_eq!(kernel("", body).on(300, 1).with(vec![0]).seed(0), [1]);
}

#[test]
fn a_lane_can_wait_for_a_later_one_even_with_plain_loads() {
    let body = "setp.eq.u32 %p0, %t, 31; @%p0 bra set;
        spin: ld.u32 %r0, [%data+124]; setp.eq.u32 %p1, %r0, 0; @%p1 bra spin;
        set: st.u32 [%own], 1;";
    assert_eq!(kernel("", body).result(), [1; 32]);
}

#[test]
fn each_block_can_wait_for_the_one_before() {
    let body = "mov.u32 %r0, 0; setp.eq.u32 %p0, %b, 0; @%p0 bra give;
        spin: ld.acquire.gpu.u32 %r0, [%own+-4]; setp.eq.u32 %p0, %r0, 0; @%p0 bra spin;
        give: add.u32 %r0, %r0, 1; st.release.gpu.u32 [%own], %r0;";
    assert_eq!(kernel("", body).on(600, 1).result(), each(600, |it| it + 1));
}

pub const GRID_BARRIER: &str = "red.add.u32 [%data], 1; mov.u32 %r1, %nctaid.x;
    spin: ld.volatile.u32 %r0, [%data]; setp.ne.u32 %p0, %r0, %r1; @%p0 bra spin;";

#[test]
fn all_the_blocks_that_a_gpu_holds_can_wait_for_each_other() {
    assert_eq!(
        kernel("", GRID_BARRIER).on(4224, 1).with(vec![0]).seed(0),
        [4224]
    );
}

#[test]
fn a_barrier_does_not_wait_for_threads_that_have_exited() {
    let body = ".shared .u32 s[128]; setp.ge.u32 %p0, %t, 70; @%p0 ret; st.shared.u32 s[%t], %t;
        setp.lt.u32 %p1, %t, 9; bar.red.popc.u32 %r2, 1, !%p1;
        sub.u32 %r0, 69, %t; ld.shared.u32 %r1, s[%r0]; add.u32 %r1, %r1, %r2; st.u32 [%own], %r1;";
    assert_eq!(
        kernel("", body).on(1, 128).result(),
        each(128, |it| if it < 70 { 130 - it } else { 0 })
    );
}

#[test]
fn a_producer_arrives_and_a_consumer_waits() {
    let body = ".shared .u32 s; setp.lt.u32 %p0, %t, 32; @%p0 bra consume; setp.ge.u32 %p0, %t, 64; @%p0 bra end;
        st.shared.u32 [s], 7; bar.arrive 2, 64; bra end;
        consume: bar.sync 2, 64; ld.shared.u32 %r0, [s]; st.u32 [%own], %r0;
        end: bar.sync 0;";
    assert_eq!(
        kernel("", body).on(1, 96).result(),
        each(96, |it| if it < 32 { 7 } else { 0 })
    );
}

#[test]
fn lanes_exchange_from_two_branches_and_in_tiles() {
    let body = "setp.lt.u32 %p0, %t, 16; @%p0 bra low;
        add.u32 %r1, %t, 100; shfl.sync.bfly.b32 %r0, %r1, 16, 31, -1; bra tiles;
        low: shfl.sync.bfly.b32 %r0, %t, 16, 31, -1;
        tiles: and.b32 %r2, %t, 24; shl.b32 %r2, 0xff, %r2; redux.sync.max.u32 %r0, %r0, %r2; st.u32 [%own], %r0;";
    assert_eq!(
        kernel("", body).result(),
        each(32, |it| [123, 131, 7, 15][it as usize / 8])
    );
}

#[test]
fn a_vote_leaves_out_the_lanes_that_have_exited() {
    let body = "setp.lt.u32 %p0, %t, 4; @!%p0 bra end; vote.sync.all.pred %p1, %p0, -1; elect.sync _|%p2, -1;
        vote.sync.ballot.b32 %r0, !%p2, -1; @%p1 st.u32 [%own], %r0; end: ret;";
    assert_eq!(
        kernel("", body).result(),
        each(32, |it| if it < 4 { 0b1110 } else { 0 })
    );
}

#[test]
fn blocks_of_a_cluster_read_each_other() {
    let body = ".shared .u32 s[40]; st.shared.u32 s[%t], %i; barrier.cluster.arrive; barrier.cluster.wait;
        mov.u32 %r0, %cluster_ctarank; xor.b32 %r0, %r0, 1; mov.u32 %r1, s; mad.lo.u32 %r1, %t, 4, %r1;
        mapa.shared::cluster.u32 %r1, %r1, %r0; ld.shared::cluster.u32 %r2, [%r1]; st.u32 [%own], %r2;
        barrier.cluster.arrive; barrier.cluster.wait;";
    let expected = each(160, |it| ((it / 40) ^ 1) * 40 + it % 40);
    assert_eq!(
        kernel("", body).on(4, 40).in_clusters_of(2).result(),
        expected
    );
}

#[test]
fn a_wait_completes_all_but_the_newest_groups() {
    let body = ".shared .u32 s[64]; mov.u32 %r0, s; mad.lo.u32 %r0, %t, 8, %r0; st.shared.u32 [%r0+4], 99;
        cp.async.ca.shared.global [%r0], [%own], 4, 2; cp.async.commit_group;
        cp.async.ca.shared.global [%r0+4], [%own], 4; cp.async.commit_group; cp.async.wait_group 1;
        ld.shared.v2.u32 {%r1, %r2}, [%r0]; cp.async.wait_all; add.u32 %r1, %r1, %r2; st.u32 [%own], %r1;";
    assert_eq!(kernel("", body).with(vec![0x5_0001; 32]).seed(0), [100; 32]);
}

#[test]
fn a_multicast_and_a_bulk_sum_go_through_mbarriers() {
    let body = ".shared .align 16 .u32 s[32]; .shared .b64 full; setp.eq.u32 %p0, %t, 0; setp.eq.u32 %p1, %i, 0;
        @%p0 mbarrier.init.shared.b64 [full], 1; @%p0 mbarrier.arrive.expect_tx.shared.b64 _, [full], 128;
        barrier.cluster.arrive; barrier.cluster.wait;
        @%p1 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [s], [%data], 128, [full], 3;
        spin: mbarrier.try_wait.parity.shared.b64 %p2, [full], 0; @!%p2 bra spin;
        @%p0 cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%data+128], [s], 128;
        cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0; barrier.cluster.arrive; barrier.cluster.wait;";
    let result = kernel("", body)
        .on(2, 32)
        .in_clusters_of(2)
        .with(each(64, |it| it))
        .result();
    assert_eq!(result[32..], each(32, |it| 32 + 3 * it));
}

#[test]
fn an_arrival_after_copies_comes_when_they_have_landed() {
    let body = ".shared .u32 s[64]; .shared .b64 full; setp.eq.u32 %p0, %t, 0; @%p0 mbarrier.init.shared.b64 [full], 64;
        bar.sync 0; cp.async.ca.shared.global s[%t], [%own], 4; cp.async.mbarrier.arrive.shared.b64 [full];
        mbarrier.arrive.shared.b64 %d0, [full]; spin: mbarrier.test_wait.shared.b64 %p1, [full], %d0; @!%p1 bra spin;
        sub.u32 %r0, 63, %t; ld.shared.u32 %r1, s[%r0]; st.u32 [%own], %r1;";
    assert_eq!(
        kernel("", body).on(1, 64).with(each(64, |it| it)).result(),
        each(64, |it| 63 - it)
    );
}

#[test]
fn a_seed_gives_one_order_on_any_number_of_cores_and_others_give_others() {
    // Each thread takes a ticket, and all race for one word.
    let body = "atom.add.u32 %r0, [%data], 1; st.u32 [%own+8], %r0; st.u32 [%data+4], %i;";
    for (blocks, threads) in [(1, 256), (40, 64)] {
        let kernel = kernel("", body)
            .on(blocks, threads)
            .with(vec![0; 2 + (blocks * threads) as usize]);
        let mut orders = HashSet::new();
        for seed in SEEDS {
            let on_cores = |cores| {
                let pool = rayon::ThreadPoolBuilder::new()
                    .num_threads(cores)
                    .build()
                    .unwrap();
                pool.install(|| kernel.seed(seed))
            };
            assert_eq!(on_cores(1), on_cores(4));
            orders.insert(on_cores(2));
        }
        assert_eq!(orders.len(), SEEDS.count());
    }
}

#[test]
fn seeds_choose_when_a_copy_lands() {
    let body = ".shared .u32 s; st.shared.u32 [s], 0; cp.async.ca.shared.global [s], [%data], 4; mov.u32 %r0, 0;
        spin: add.u32 %r0, %r0, 1; st.u32 [%data+4], %r0; ld.volatile.shared.u32 %r1, [s];
        setp.eq.u32 %p0, %r1, 0; @%p0 bra spin;
        st.u32 [%data], %r0;";
    let kernel = kernel("", body).on(1, 1).with(vec![1, 0]);
    assert!(
        SEEDS
            .map(|seed| kernel.seed(seed))
            .collect::<HashSet<_>>()
            .len()
            > 2
    );
}

/// Waits for phase 0 of an mbarrier for so many nanoseconds, and leaves in `%p0` whether it completed.
fn timed_wait(mbarrier: &str, limit: u64) -> String {
    format!(
        "{{ mov.u64 %d0, %globaltimer;
        again: mov.u64 %d1, %globaltimer; sub.u64 %d1, %d1, %d0;
        mbarrier.try_wait.parity.shared.b64 %p0, [{mbarrier}], 0;
        setp.lt.and.u64 %p1, %d1, {limit}, !%p0; @%p1 bra again; }}"
    )
}

const TWO_MBARRIERS: &str = ".shared .align 8 .b64 first, second;";
const INITIALISE: &str = "setp.eq.u32 %p0, %t, 0; @%p0 mbarrier.init.shared.b64 [first], 32;
    @%p0 mbarrier.init.shared.b64 [second], 32; bar.sync 0;";

#[test]
fn a_wait_does_not_time_out_while_another_warp_works() {
    let body = format!(
        "{INITIALISE} setp.ge.u32 %p0, %t, 32; @%p0 bra work;
        {} selp.u32 %r0, 1, 0, %p0; st.u32 [%own], %r0; ret;
        work: mov.u32 %r1, 0;
        more: add.u32 %r1, %r1, 1; st.u32 [%own], %r1; setp.lt.u32 %p0, %r1, 3000; @%p0 bra more;
        mbarrier.arrive.shared.b64 _, [first];",
        timed_wait("first", 100)
    );
    let wanted = each(64, |thread| if thread < 32 { 1 } else { 3000 });
    assert_eq!(kernel(TWO_MBARRIERS, &body).on(1, 64).result(), wanted);
}

#[test]
fn in_a_standstill_the_shortest_limit_ends_first() {
    let body = format!(
        "{INITIALISE} setp.ge.u32 %p0, %t, 32; @%p0 bra patient;
        {} mbarrier.arrive.shared.b64 _, [second]; bra end;
        patient: {}
        end: selp.u32 %r0, 1, 0, %p0; st.u32 [%own], %r0;",
        timed_wait("first", 1_000_000_000),
        timed_wait("second", 10_000_000_000)
    );
    let wanted = each(64, |thread| thread / 32);
    assert_eq!(kernel(TWO_MBARRIERS, &body).on(1, 64).result(), wanted);
}

#[test]
fn a_trap_after_a_timeout_lists_the_waits_and_an_endless_limit_is_a_deadlock() {
    for (limit, message) in [(3_600_000_000_000, "timed out"), (u64::MAX, "deadlock")] {
        let body = format!("{INITIALISE} {} @!%p0 trap;", timed_wait("first", limit));
        let fault = kernel(TWO_MBARRIERS, &body).fault();
        assert!(fault.message.contains(message), "{}", fault.message);
        assert!(fault.waits[0].reason.contains("missing 32 of 32 arrivals"));
    }
}
