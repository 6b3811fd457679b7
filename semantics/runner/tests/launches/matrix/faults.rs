//! What the matrix instructions refuse, and when a warpgroup waits.

use ptxgen_runner::FaultKind;

use crate::support::{Kernel, kernel};

const TILE: &str = ".shared .align 128 .b8 tile[256];";
const MMA: &str =
    "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%r0, %r1}, {%r2, %r3}, {%r4}, {%r5, %r6};";
/// Multiplies ones by a 16 × 8 tile, whose two halves are 128 bytes apart.
const WGMMA: &str = "
    mov.b32 %r4, 0x3c003c00; mov.u64 %d0, tile; shr.u64 %d0, %d0, 4; or.b64 %d0, %d0, 0x80000;
    wgmma.fence.sync.aligned;
    wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%r0, %r1, %r2, %r3}, {%r4, %r4, %r4, %r4}, %d0, 0, 1, 1, 0;
    wgmma.commit_group.sync.aligned;";

#[track_caller]
fn assert_fault(launch: Kernel, kind: FaultKind, words: &str) {
    let fault = launch.fault();
    assert_eq!(fault.kind, kind, "{}", fault.message);
    assert!(fault.message.contains(words), "{}", fault.message);
}

#[test]
fn every_thread_of_the_warp_must_take_part() {
    let after_exit = format!("setp.eq.u32 %p0, %t, 4; @%p0 exit; {MMA}");
    assert_fault(
        kernel("", &after_exit).without_hazards(),
        FaultKind::Illegal,
        "lanes 0x00000010",
    );
    assert_fault(
        kernel("", MMA).on(1, 48).without_hazards(),
        FaultKind::Illegal,
        "lanes 0xffff0000",
    );
    assert_fault(
        kernel(TILE, WGMMA).on(1, 160),
        FaultKind::Illegal,
        "warpgroup of 128 threads",
    );
}

#[test]
fn one_warp_can_release_a_tile_once_its_own_wait_has_ended() {
    // The last warp is far behind the first, which overwrites the tile after its wait.
    let body = format!(
        "mov.u32 %r5, tile; mad.lo.u32 %r5, %t, 2, %r5; st.shared.u16 [%r5], 0x3c00;
        fence.proxy.async; bar.sync 0;
        shr.u32 %r6, %t, 5; mul.lo.u32 %r6, %r6, 20000;
        delay: sub.s32 %r6, %r6, 1; setp.gt.s32 %p0, %r6, 0; @%p0 bra delay;
        {WGMMA} wgmma.wait_group.sync.aligned 0;
        setp.lt.u32 %p0, %t, 32; @%p0 st.shared.u16 [%r5], 0;
        st.u32 [%own], %r0;"
    );
    assert_eq!(
        kernel(TILE, &body).on(1, 128).result(),
        [16f32.to_bits(); 128]
    );
}

#[test]
fn a_wait_needs_the_other_warps_only_for_the_groups_that_it_covers() {
    let without_warp_2 = |pending: u32| {
        let body = format!(
            "shr.u32 %r6, %t, 5; setp.eq.u32 %p0, %r6, 2; @%p0 exit; {WGMMA} wgmma.wait_group.sync.aligned {pending};"
        );
        kernel(TILE, &body).on(1, 256)
    };
    without_warp_2(1).result();
    let fault = without_warp_2(0).fault();
    assert_eq!(fault.kind, FaultKind::Deadlock);
    assert_eq!(fault.waits[0].warps, [0, 1, 3]);
    assert!(
        fault.waits[0]
            .reason
            .starts_with("warp 2 of the same warpgroup")
    );
}

#[test]
fn a_tile_must_lie_in_its_variable() {
    let fault = kernel(".shared .align 128 .b8 tile[240];", WGMMA)
        .on(1, 128)
        .fault();
    assert_eq!(
        (fault.kind, fault.buffer.as_deref()),
        (FaultKind::OutOfBounds, Some("tile"))
    );
    assert!(
        fault.message.contains("offset 240") && fault.message.contains("descriptor"),
        "{}",
        fault.message
    );
}

#[test]
fn only_the_rows_that_are_used_need_valid_addresses() {
    let load = |form: &str, distance: u32| {
        let body = format!(
            "mov.u32 %r5, tile; mad.lo.u32 %r5, %t, {distance}, %r5; ldmatrix.sync.aligned.m8n8.shared.b16.{form}, [%r5];"
        );
        kernel(TILE, &body)
    };
    load("x2 {%r0, %r1}", 16).result();
    let fault = load("x4 {%r0, %r1, %r2, %r3}", 16).fault();
    assert_eq!(
        (fault.kind, fault.thread),
        (FaultKind::OutOfBounds, [16, 0, 0])
    );
    assert_fault(load("x1 {%r0}", 8), FaultKind::Misaligned, "multiple of 16");
    let from_global = kernel("", "ldmatrix.sync.aligned.m8n8.x1.b16 {%r0}, [%data];");
    assert_fault(from_global, FaultKind::Illegal, "shared memory");
}

/// An H200 faulted at strides of 17, 18 and 20 in shared memory, and not at 24.
#[test]
fn wmma_needs_the_alignment_that_a_gpu_needs() {
    let load = |space: &str, address: &str, stride: u32| {
        let registers = "{%r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7}";
        let body = format!(
            "wmma.load.a.sync.aligned.row.m16n16k16.{space}.f16 {registers}, [{address}], {stride};"
        );
        kernel(".shared .align 32 .b8 tile[1024];", &body).with(vec![0; 256])
    };
    load("shared", "tile", 24).result();
    load("global", "%data+4", 18).result();
    assert_fault(
        load("shared", "tile", 20),
        FaultKind::Misaligned,
        "stride of 20",
    );
    assert_fault(
        load("global", "%data", 17),
        FaultKind::Misaligned,
        "stride of 17",
    );
    assert_fault(
        load("shared", "tile+8", 16),
        FaultKind::Misaligned,
        "multiple of 16",
    );
    assert_fault(
        load("global", "%data", 40),
        FaultKind::OutOfBounds,
        "outside its 1024 bytes",
    );
    assert_fault(
        load("global", "%own", 16),
        FaultKind::Illegal,
        "the same in the whole warp",
    );
}

#[test]
fn metadata_must_be_valid_where_it_places_a_number() {
    let sparse = |metadata: &str, selector: u32| {
        let body = format!(
            "mov.b32 %r2, 0x3c003c00; mov.b32 %r7, {metadata};
            mma.sp::ordered_metadata.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16
                {{%r0, %r1}}, {{%r2, %r2}}, {{%r3, %r4}}, {{%r5, %r6}}, %r7, {selector};"
        );
        kernel("", &body)
    };
    assert_fault(
        sparse("0x44444144", 0),
        FaultKind::Illegal,
        "0b0001, in group 2 of row 0",
    );
    assert_fault(sparse("0x44444444", 4), FaultKind::Illegal, "f = 4");
}

#[test]
fn a_form_that_ptx_lacks_is_unsupported() {
    for statement in [
        "ldmatrix.sync.aligned.m8n8.x4000000000.b16 {%r0}, [%r1]",
        "ldmatrix.sync.aligned.m8n8.x8.b16 {%r0}, [%r1]",
        "ldmatrix.sync.aligned.m8n8.x2.b16 {%r0}, [%r1]",
        "stmatrix.sync.aligned.m8n8.x1.b16.later [%r1], {%r0}",
        "mma.sync.aligned.m8n8k4.row.col.s32.b1.b1.s32 {%r0, %r1}, {%r2}, {%r3}, {%r4, %r5}",
        "wmma.load.c.sync.aligned.row.m256n256k16.f32 {%r0}, [%data]",
        "wmma.store.d.sync.aligned.row.m8n8k4.b128 [%data], {%d0, %d1}",
        "wgmma.mma_async.sync.aligned.m128n8k16.f16.f16.f16 {%r0, %r1, %r2, %r3}, %d0, %d0, 0, 1, 1, 0, 0",
        "wgmma.mma_async.sync.aligned.m64n8k8.f32.tf32.tf32 {%r0, %r1, %r2, %r3}, %d0, %d0, 0, 1, 1, 1, 1",
    ] {
        let fault = kernel("", &format!("{statement};")).on(1, 128).fault();
        assert_eq!(fault.kind, FaultKind::Unsupported, "{statement}");
    }
}
