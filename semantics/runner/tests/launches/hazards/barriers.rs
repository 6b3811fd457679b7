//! Barriers and collectives that not all their threads reach.

use ptxgen_runner::HazardKind::Divergence;

use super::{needing, with_shared};

#[test]
fn a_thread_may_exit_before_a_barrier_but_not_skip_it() {
    with_shared("@!%p1 ret; bar.sync 0; st.u32 [%own], %t;").is_clean();
    with_shared("st.u32 [%own], %t; @%p0 ret; bar.sync 0; shfl.sync.idx.b32 %r0, %t, 1, 31, -1; st.u32 [%own], %r0;").is_clean();
    with_shared("@%p1 bra rest; st.u32 [%own], 1; ret; rest: bar.sync 0; st.u32 [%own], 2;")
        .is_clean();
    for guard in ["@%p1", "@!%p0"] {
        needing(with_shared, "~~ bar.sync 0; st.u32 [%own], %t;", guard)
            .ends_with(Divergence, "skip barrier 0");
    }
}

#[test]
fn a_loop_with_a_barrier_must_end_together() {
    let body = "~mov.u32 %r0, 0;~ again: bar.sync 0; st.u32 [%own], %r0; add.u32 %r0, %r0, 64; setp.lt.u32 %p3, %r0, 96; @%p3 bra again;";
    needing(with_shared, body, "mov.u32 %r0, %t;")
        .has_only_a_note(Divergence, "exit from the loop");
    needing(
        with_shared,
        &format!("{body} st.u32 [%own], 0;"),
        "mov.u32 %r0, %t;",
    )
    .ends_with(Divergence, "skip barrier");
}

#[test]
fn only_a_barrier_that_is_not_aligned_may_be_in_two_branches() {
    for predicate in ["%p0", "%p1"] {
        let body = format!("@{predicate} barrier.sync 0; @!{predicate} barrier.sync 0;");
        with_shared(&body).is_clean();
        with_shared(&body.replace("barrier", "bar")).ends_with(Divergence, "different statements");
    }
    with_shared(
        "@%p1 bar.arrive 1, 64; @!%p1 bar.sync 1, 64; @%p1 bar.sync 2, 64; @!%p1 bar.sync 2, 64;",
    )
    .is_clean();
}

#[test]
fn the_warps_at_a_barrier_must_agree_on_its_count_and_its_round() {
    let on_four_warps = |body: &str| with_shared(body).on(1, 128);
    on_four_warps("@%p1 bar.sync 1, 96; @!%p1 bar.sync 1, 128;")
        .has(Divergence, "threads, and another on");
    let halves = "shr.u32 %r0, %t, 6; ~add.u32 %r0, %r0, 1;~ bar.sync %r0, 64;";
    needing(on_four_warps, halves, "mov.u32 %r0, 1;").has(Divergence, "round before");
    let body = "@%p1 bar.arrive 1, 64; @!%p1 bar.sync 1, 64; ~bar.sync 0;~ @%p1 bar.arrive 1, 64; @!%p1 bar.sync 1, 64;";
    needing(with_shared, body, "").has(Divergence, "round before");
    with_shared("@%p1 bar.arrive 1, 64; @%p1 bar.sync 1, 64;").has_only_a_note(Divergence, "twice");
}

#[test]
fn a_collective_needs_the_threads_of_its_mask() {
    let half = "and.b32 %r1, %t, 16; setp.eq.u32 %p3, %r1, 0;";
    for after in ["st.u32 [%own], %t;", "bar.sync 0;"] {
        let body = format!("{half} @%p3 vote.sync.ballot.b32 %r0, %p3, ~0xffff~; {after}");
        needing(with_shared, &body, "-1").ends_with(Divergence, "0xffff0000");
    }
    with_shared("vote.sync.ballot.b32 %r0, %p0, 0xffff;").ends_with(Divergence, "own mask");
    with_shared(&format!(
        "{half} selp.b32 %r2, -1, 0xffff0000, %p3; bar.warp.sync %r2;"
    ))
    .has(Divergence, "gives the mask");
    with_shared(&format!(
        "{half} @%p3 bar.warp.sync -1; @!%p3 bar.warp.sync -1;"
    ))
    .is_clean();
}

#[test]
fn a_matrix_instruction_needs_its_whole_warp_at_one_statement() {
    let load = "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [%r13];";
    with_shared(&format!("@%p0 ret; {load}")).ends_with(Divergence, "have exited");
    with_shared(&format!("@%p0 {load} @!%p0 {load}")).ends_with(Divergence, "all 32 threads");
}

#[test]
fn an_aligned_barrier_of_the_cluster_needs_its_whole_warp() {
    let body =
        "@%p0 barrier.cluster.arrive; @!%p0 barrier.cluster.arrive; barrier.cluster.wait.aligned;";
    with_shared(body).is_clean();
    with_shared(&body.replace("arrive", "arrive.aligned")).ends_with(Divergence, "do not reach it");
}
