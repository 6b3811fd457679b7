//! Ordinary and strong accesses, with the barriers and the flags that order them.

use ptxgen_runner::HazardKind::{Proxy, Race, Uninitialized};

use super::{CLUSTER_BARRIER, in_a_cluster, in_two_blocks, needing, with_shared};

#[test]
fn a_race_names_both_accesses_and_the_barrier() {
    let body = "st.shared.u32 [%r10], %t;\n~bar.sync 0;~\nld.shared.u32 %r0, [%r11];";
    let hazards = needing(with_shared, body, "").hazards(0);
    let [race, ..] = &hazards[..] else { panic!() };
    let (write, read) = (&race.access, race.other.as_ref().unwrap());
    assert_eq!(
        (race.kind, &*write.does, &*read.does),
        (Race, "write", "read")
    );
    assert_eq!(
        (
            write.thread,
            read.thread,
            read.place.line - write.place.line
        ),
        ([32, 0, 0], [0; 3], 2)
    );
    assert!(
        race.message.contains("offset 128 of `s`") && race.cure.contains("`bar.sync`"),
        "{race:?}"
    );
}

#[test]
fn a_write_after_a_read_needs_a_barrier_too() {
    let body = "st.shared.u32 [%r10], 0; bar.sync 0; ld.shared.u32 %r0, [%r11]; ~bar.sync 0;~ st.shared.u32 [%r10], 0;";
    needing(with_shared, body, "").ends_with(Race, "nothing orders");
}

#[test]
fn one_of_many_readers_is_not_forgotten() {
    // Warp 5 has no part in the barrier.
    let body = "@%p0 st.shared.u32 [s], 1; bar.sync 0; ld.shared.u32 %r0, [s];
        shr.u32 %r1, %t, 5; setp.ne.u32 %p3, %r1, 5; @%p3 bar.sync 1, 992; ~bar.sync 0;~ @%p0 st.shared.u32 [s], 2;";
    needing(|it| with_shared(it).on(1, 1024), body, "").has(Race, "read");
}

#[test]
fn the_lanes_of_a_warp_are_threads_of_their_own() {
    let body = "st.shared.u32 [%r10], %t; ~bar.warp.sync -1;~ ld.shared.u32 %r0, [%r12];";
    needing(with_shared, body, "").has(Race, "`bar.warp.sync`");
    needing(with_shared, body, "shfl.sync.idx.b32 %r1, %t, 0, 31, -1;")
        .has_only_a_note(Race, "orders no memory");
    let halves = "and.b32 %r1, %t, 16; shl.b32 %r1, 0xffff, %r1; st.shared.u32 [%r10], %t; bar.warp.sync %r1;";
    with_shared(&format!("{halves} ld.shared.u32 %r0, [%r12];")).is_clean();
    with_shared(&format!(
        "{halves} xor.b32 %r12, %r10, 64; ld.shared.u32 %r0, [%r12];"
    ))
    .has(Race, "`bar.warp.sync`");
}

#[test]
fn neighbouring_bytes_do_not_race() {
    with_shared("add.u32 %r0, %r13, %t; st.shared.u8 [%r0], %t; ld.shared.u8 %r1, [%r0]; st.shared.u8 [%r0], 1;").is_clean();
}

#[test]
fn writes_of_one_value_are_a_note() {
    for body in [
        "st.shared.u32 [s], 7; ld.shared.u32 %r0, [s]; st.u32 [%own], %r0;",
        "st.u32 [%data], 7;",
        "@%p0 st.u32 [%data], 7;",
    ] {
        in_two_blocks(body).has_only_a_note(Race, "same value");
    }
    in_two_blocks("@%p0 st.u32 [%data], %b;").has(Race, "nothing orders");
    with_shared("st.u32 [%data], %t;").has(Race, "one thread");
}

#[test]
fn what_a_warp_throws_into_one_place_is_a_race_only_once_it_is_read() {
    let body = "@%p1 st.shared.u32 [s], %t; bar.sync 0;";
    with_shared(body).has_only_a_note(Race, "nothing reads");
    with_shared(&format!("{body} ld.shared.u32 %r0, [s];")).has(Race, "nothing orders");
    with_shared(&format!(
        "{body} @%p0 st.shared.u32 [s], 0; @%p0 ld.shared.u32 %r0, [s];"
    ))
    .has_only_a_note(Race, "nothing reads");
}

#[test]
fn atomics_race_with_plain_accesses_and_outside_their_scopes() {
    needing(in_two_blocks, "red.~gpu~.add.u32 [%data], 1;", "cta").has(Race, "`.gpu`");
    needing(in_a_cluster, "red.~cluster~.add.u32 [%data], 1;", "cta").has(Race, "`.cluster`");
    let body = "@%p0 st.shared.u32 [s], 0; bar.sync 0; red.shared.add.u32 [s], 1; ~bar.sync 0;~ @%p0 ld.shared.u32 %r0, [s];";
    needing(with_shared, body, "").has(Race, "strong write");
    needing(
        with_shared,
        "@%p0 st.shared.u32 [s], 0; ~bar.sync 0;~ red.shared.add.u32 [s], 1;",
        "",
    )
    .has(Race, "strong write");
    in_two_blocks("@%p2 st.volatile.u32 [%data], %t; @!%p2 ld.volatile.u32 %r0, [%data];")
        .is_clean();
}

#[test]
fn a_volatile_read_needs_the_first_write_before_it() {
    let body = "@%p0 st.volatile.shared.u32 [s], 5; ~bar.sync 0;~ @!%p1 ld.volatile.shared.u32 %r0, [s]; @!%p1 st.u32 [%own], %r0;";
    needing(with_shared, body, "").has(Uninitialized, "");
    with_shared(&format!(
        "@%p0 st.shared.u32 [s], 0; bar.sync 0; {}",
        body.replace("~bar.sync 0;~", "")
    ))
    .is_clean();
}

/// Block 0 writes its words and sets a flag. Block 1 waits for the flag, and reads them.
fn message(release: &str, poll: &str, after: &str) -> String {
    format!(
        "@!%p2 bra reader; st.u32 [%own], %t; bar.sync 0; @!%p0 ret; {release} [%data+1024], 1; ret;
        reader: @!%p0 bra ready; spin: {poll}; setp.eq.u32 %p3, %r0, 0; @%p3 bra spin; {after}
        ready: bar.sync 0; ld.u32 %r1, [%own+-256];"
    )
}

#[test]
fn a_flag_orders_only_with_both_halves_and_a_wide_enough_scope() {
    let (acquire, relaxed) = (
        "ld.acquire.gpu.u32 %r0, [%data+1024]",
        "ld.relaxed.gpu.u32 %r0, [%data+1024]",
    );
    for (release, poll, after) in [
        ("st.release.gpu.u32", acquire, ""),
        (
            "red.release.sys.add.u32",
            "atom.acquire.gpu.or.b32 %r0, [%data+1024], 0",
            "",
        ),
        (
            "membar.gl; st.volatile.u32",
            "ld.volatile.u32 %r0, [%data+1024]",
            "membar.gl;",
        ),
        (
            "fence.release.gpu; red.add.u32",
            relaxed,
            "fence.acquire.gpu;",
        ),
    ] {
        in_two_blocks(&message(release, poll, after)).is_clean();
    }
    for (release, poll, after) in [
        ("st.relaxed.gpu.u32", acquire, ""),
        ("st.release.gpu.u32", relaxed, ""),
        ("st.release.gpu.u32", relaxed, "fence.acq_rel.cta;"),
        ("st.release.gpu.u32", relaxed, "fence.release.gpu;"),
        ("membar.cta; st.relaxed.gpu.u32", acquire, ""),
        ("st.release.cluster.u32", acquire, ""),
    ] {
        in_two_blocks(&message(release, poll, after)).ends_with(Race, "`st.release.gpu`");
    }
    in_a_cluster(&message(
        "st.release.cluster.u32",
        &acquire.replace("gpu", "cluster"),
        "",
    ))
    .is_clean();
}

#[test]
fn order_passes_along_a_chain_of_blocks() {
    // Each block reads the word of the first, and of the one before it.
    let body = "@!%p0 ret; mad.wide.u32 %d0, %b, 8, %data; @%p2 bra first;
        spin: ld.acquire.gpu.u32 %r0, [%d0+-4]; setp.eq.u32 %p3, %r0, 0; @%p3 bra spin; ld.u32 %r0, [%data]; ld.u32 %r0, [%d0+-8];
        first: st.u32 [%d0], %b; setp.ne.u32 %p3, %b, 70; ~fence.gpu;~ st.relaxed.gpu.u32 [%d0+4], 1;";
    needing(|it| with_shared(it).on(100, 32), body, "@%p3 fence.gpu;").has(Race, "nothing orders");
}

#[test]
fn a_lock_orders_the_threads_that_take_it() {
    let body = "spin: atom.cas.b32 %r0, [%data], 0, 1; setp.ne.u32 %p3, %r0, 0; @%p3 bra spin; fence.gpu;
        ld.u32 %r1, [%data+4]; add.u32 %r1, %r1, 1; st.u32 [%data+4], %r1; ~fence.gpu;~ atom.exch.b32 %r0, [%data], 0;";
    needing(in_two_blocks, body, "").has(Race, "nothing orders");
}

#[test]
fn a_peers_memory_needs_the_clusters_barrier_with_its_release() {
    let body = format!(
        "{CLUSTER_BARRIER} st.shared.u32 [%r10], %t; ~barrier.cluster.arrive;~ barrier.cluster.wait;
        xor.b32 %r0, %b, 1; mapa.shared::cluster.u32 %r0, %r10, %r0; ld.shared::cluster.u32 %r0, [%r0]; {CLUSTER_BARRIER}"
    );
    needing(in_a_cluster, &body, "barrier.cluster.arrive.relaxed;").has(Race, "`.release.cluster`");
    in_a_cluster(&body.replace(
        "~barrier.cluster.arrive;~",
        "fence.cluster; barrier.cluster.arrive.relaxed;",
    ))
    .is_clean();
    in_a_cluster(&body.replace(
        "~barrier.cluster.arrive;~ barrier.cluster.wait;",
        "bar.sync 0;",
    ))
    .has(Race, "`barrier.cluster.arrive`");
}

#[test]
fn the_cache_for_constant_data_does_not_see_the_launchs_own_writes() {
    needing(
        with_shared,
        "st.u32 [%own], %t; bar.sync 0; ~ld.global.u32~ %r0, [%data];",
        "ld.global.nc.u32",
    )
    .has(Proxy, "`.nc`");
    with_shared("ld.global.nc.u32 %r0, [%own]; st.u32 [%own], %r0;").is_clean();
}

#[test]
fn a_buffer_that_is_written_through_a_pointer_in_memory_is_watched() {
    let body = "st.local.u64 [kept], %own; ld.local.u64 %d0, [kept]; ld.u32 %r0, [%data]; ~bar.sync 0;~ st.u32 [%d0], %t;";
    needing(
        |it| with_shared(&format!(".local .u64 kept; {it}")),
        body,
        "",
    )
    .has(Race, "read");
}

#[test]
fn a_thread_that_has_seen_the_strong_writes_comes_after_them() {
    let last =
        "atom.inc.u32 %r0, [%data], 1000; setp.eq.u32 %p3, %r0, 127; @%p3 st.u32 [%data], 0;";
    in_two_blocks(last).is_clean();
    let unused =
        "atom.inc.u32 %r0, [%data], 1000; setp.eq.u32 %p3, %i, 127; @%p3 st.u32 [%data], 0;";
    in_two_blocks(unused).has(Race, "strong write");
    let reset = "@!%p0 ret; @%p2 red.add.u32 [%data], 1; @%p2 ret;
        ~spin: ld.volatile.u32 %r0, [%data]; setp.eq.u32 %p3, %r0, 0; @%p3 bra spin;~ st.u32 [%data], 0;";
    needing(in_two_blocks, reset, "").has(Race, "strong write");
}

#[test]
fn the_first_guess_of_a_swap_may_be_a_plain_load() {
    let body = "ld.u32 %r0, [%data]; again: mov.u32 %r1, %r0; add.u32 %r2, %r1, 1; atom.cas.b32 %r0, [%data], %r1, %r2;
        setp.ne.u32 %p3, %r0, %r1; @%p3 bra again;";
    needing(in_two_blocks, &format!("~~ {body}"), "ld.u32 %r3, [%data];").ends_with(Race, "read");
}

#[test]
fn a_release_does_not_cover_the_lanes_that_have_exited() {
    let body = "@!%p1 bra reader; st.shared.u32 [%r10], %t; ~bar.warp.sync -1;~ @!%p0 ret; st.release.cta.u32 [%data], 1; ret;
        reader: ld.acquire.cta.u32 %r0, [%data]; setp.eq.u32 %p3, %r0, 0; @%p3 bra reader; ld.shared.u32 %r0, [%r11];";
    needing(with_shared, body, "").has(Race, "nothing orders");
}

#[test]
fn a_sequential_fence_may_come_before_the_barrier() {
    let body = "st.u32 [%own], %t; ~membar.gl;~ bar.sync 0; @!%p0 ret;
        atom.add.u32 %r0, [%data+1024], 1; membar.gl; setp.eq.u32 %p3, %r0, 0; @%p3 ret; ld.u32 %r0, [%data+200]; ld.u32 %r0, [%data+400];";
    for fence in ["", "@%p1 membar.gl;", "membar.cta;", "fence.acq_rel.gpu;"] {
        needing(in_two_blocks, body, fence).has(Race, "nothing orders");
    }
}

#[test]
fn a_sequential_fence_may_come_after_the_barrier() {
    let body = message(
        "st.release.gpu.u32",
        "ld.volatile.u32 %r0, [%data+1024]",
        "",
    )
    .replace("ready: bar.sync 0;", "ready: bar.sync 0; ~membar.gl;~");
    needing(in_two_blocks, &body, "@%p1 membar.gl;").has(Race, "`fence.acq_rel.gpu`");
}

#[test]
fn the_cure_is_for_the_threads_that_are_furthest_apart() {
    with_shared("st.shared.u32 [%r10], %t; ld.shared.u32 %r0, [s+4];").has(Race, "`bar.sync`");
}

#[test]
fn a_narrow_atomic_may_take_its_neighbours_word() {
    let body = "@%p0 atom.cas.b32 %r0, [%data], 0, 1; @%p0 st.u32 [%data+4], %r0; setp.eq.u32 %p3, %t, 40; @%p3 st.u8 [%data+1], 7;";
    with_shared(body).has_only_a_note(Race, "shares a word");
}

#[test]
fn an_atomic_whose_result_is_not_used_orders_nothing() {
    let body = "st.shared.u32 [%r10], %t; membar.cta; atom.add.u32 %r0, [%data], 1; membar.cta; @%p0 ld.shared.u32 %r1, [%r11];";
    with_shared(body).has(Race, "nothing orders");
}
