//! Asynchronous copies and products, with their waits and their proxy fences.

use ptxgen_launch::tensor::{Swizzle, TensorElement, TensorMap};
use ptxgen_runner::HazardKind::{Address, Divergence, InFlight, Mbarrier, Proxy, Race};

use super::{needing, wait, with_shared};
use crate::support::Kernel;

const COPY: &str = "cp.async.ca.shared.global [%r10], [%own], 4;";
const STORE: &str = "@%p0 cp.async.bulk.global.shared::cta.bulk_group [%data], [s], 256; @%p0 cp.async.bulk.commit_group;";
const INIT: &str = "@%p0 mbarrier.init.shared.b64 [full], 1; bar.sync 0;";
const LOAD: &str = "@%p0 mbarrier.arrive.expect_tx.shared.b64 _, [full], 256;
    @%p0 cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [s], [%data], 256, [full];";

#[test]
fn a_copy_needs_a_commit_a_wait_and_then_a_barrier() {
    let with = |order: &str, word: &str| {
        with_shared(&format!("{COPY} {order} ld.shared.u32 %r0, [{word}];"))
    };
    with("cp.async.commit_group; cp.async.wait_group 0;", "%r10").is_clean();
    with("cp.async.wait_all; bar.sync 0;", "%r11").is_clean();
    with("cp.async.commit_group; bar.sync 0;", "%r11").has(InFlight, "`cp.async.wait_group`");
    with("cp.async.commit_group; cp.async.wait_group 1;", "%r10").has(InFlight, "in flight");
    with("cp.async.wait_group 0; cp.async.commit_group;", "%r10").has(InFlight, "covers no group");
    with(
        "cp.async.commit_group; bar.sync 0; cp.async.wait_group 0;",
        "%r11",
    )
    .has(InFlight, "`bar.sync`");
    with("cp.async.wait_all;", "%r12").has(Race, "`bar.warp.sync`");
    with("cp.async.wait_all; bar.warp.sync -1;", "%r12").is_clean();
    with_shared("cp.async.wait_group 0;").is_clean();
}

#[test]
fn a_wait_covers_all_but_the_newest_groups() {
    let body = format!(
        "{COPY} cp.async.commit_group; cp.async.ca.shared.global [%r10+256], [%own], 4; cp.async.commit_group;
        cp.async.wait_group 1; ld.shared.u32 %r0, [%r10+~0~];"
    );
    needing(with_shared, &body, "256").has(InFlight, "in flight");
    needing(
        with_shared,
        &format!("{COPY} ~cp.async.wait_all;~ st.u32 [%own], 1;"),
        "",
    )
    .has(InFlight, "asynchronous read");
}

#[test]
fn an_arrival_can_stand_for_the_wait_of_copies() {
    let body = format!(
        "@%p0 mbarrier.init.shared.b64 [full], 64; bar.sync 0; {COPY} ~cp.async.mbarrier.arrive.noinc.shared.b64~ [full]; {} ld.shared.u32 %r0, [%r11];",
        wait("full", 0)
    );
    needing(with_shared, &body, "mbarrier.arrive.shared.b64 _,").has(InFlight, "in flight");
}

#[test]
fn a_bulk_store_needs_a_proxy_fence_on_either_side_of_the_barrier() {
    let with = |order: &str| {
        with_shared(&format!(
            "st.shared.u32 [%r10], %t; {order} {STORE} @%p0 cp.async.bulk.wait_group 0;"
        ))
    };
    with("fence.proxy.async.shared::cta; bar.sync 0;").is_clean();
    with("bar.sync 0; @%p0 fence.proxy.async;").is_clean();
    for order in [
        "bar.sync 0;",
        "@%p0 fence.proxy.async; bar.sync 0;",
        "fence.proxy.async.global; bar.sync 0;",
        "fence.sc.sys; bar.sync 0;",
    ] {
        with(order).ends_with(Proxy, "`fence.proxy.async.shared::cta`");
    }
    with("fence.proxy.async;").has(Race, "nothing orders");
}

#[test]
fn a_bulk_stores_source_is_free_before_its_destination_is_written() {
    let start = format!("st.shared.u32 [%r10], %t; fence.proxy.async; bar.sync 0; {STORE}");
    let reuse = format!(
        "{start} ~@%p0 cp.async.bulk.wait_group.read 0;~ bar.sync 0; st.shared.u32 [%r10], 0;"
    );
    needing(with_shared, &reuse, "").has(InFlight, "`cp.async.bulk.wait_group.read`");
    let read =
        format!("{start} @%p0 cp.async.bulk.~wait_group~ 0; bar.sync 0; ld.u32 %r0, [%own];");
    needing(with_shared, &read, "wait_group.read").has(InFlight, "no `.read`");
    with_shared(&start).has_only_a_note(InFlight, "may exit");
}

#[test]
fn a_bulk_load_is_waited_for_and_refills_only_after_a_fence() {
    let first = format!(
        "{INIT} {LOAD} ~{}~ ld.shared.u32 %r0, [%r10];",
        wait("full", 0)
    );
    needing(with_shared, &first, "").has(InFlight, "`mbarrier.try_wait`");
    needing(
        with_shared,
        &first,
        "mbarrier.try_wait.parity.shared.b64 %p7, [full], 0;",
    )
    .has(InFlight, "");
    let refill = format!(
        "{} ~fence.proxy.async;~ bar.sync 0; {LOAD} {}",
        first.replace('~', ""),
        wait("full", 1)
    );
    needing(with_shared, &refill, "").ends_with(Proxy, "after the read");
    let global = format!(
        "st.u32 [%own], %t; fence.proxy.async.~global~; {INIT} {LOAD} {}",
        wait("full", 0)
    );
    needing(with_shared, &global, "shared::cta").has(Proxy, "`fence.proxy.async.global`");
}

/// Four warps multiply two tiles of `s`. Both descriptors have these upper bits and this offset.
fn product(before: &str, after: &str, (upper_bits, offset): (u64, u32)) -> Kernel {
    let body = format!(
        "mad.lo.u32 %r9, %t, 16, %r13; {before}
        add.u32 %r0, %r13, {offset}; bfe.u32 %r0, %r0, 4, 14; cvt.u64.u32 %d0, %r0; or.b64 %d0, %d0, {upper_bits:#x};
        wgmma.fence.sync.aligned;
        wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {{%r0, %r1, %r2, %r3}}, %d0, %d0, 0, 1, 1, 0, 0;
        {after}"
    );
    with_shared(&body).on(1, 128).with(vec![0; 1024])
}

const PLAIN: (u64, u32) = (0x10_0008_0000, 0);
const FILL: &str = "st.shared.v2.u64 [%r9], {0, 0}; st.shared.v2.u64 [%r9+2048], {0, 0};";
const FINISH: &str = "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;";

#[test]
fn a_products_tiles_need_a_fence_before_and_a_wait_after() {
    let fenced = format!("{FILL} fence.proxy.async; bar.sync 0;");
    product(&fenced, &format!("{FINISH} {FILL}"), PLAIN).is_clean();
    product(&format!("{FILL} bar.sync 0;"), FINISH, PLAIN).has(Proxy, "`wgmma`");
    product(&fenced, &format!("bar.sync 0; {FILL} {FINISH}"), PLAIN)
        .has(InFlight, "`wgmma.wait_group`");
    product(&fenced, "wgmma.wait_group.sync.aligned 0;", PLAIN).has(InFlight, "covers no group");
    let copied = "cp.async.cg.shared.global [%r9], [%data], 16; cp.async.wait_all; bar.sync 0;";
    product(copied, FINISH, PLAIN).has_only_a_note(Proxy, "no proxy fence");
}

#[test]
fn a_descriptors_tile_is_aligned_to_its_swizzle() {
    // The swizzle has 32 bytes, so its pattern has 256.
    let (fenced, swizzled) = (
        format!("{FILL} fence.proxy.async; bar.sync 0;"),
        0xc000_0010_0000_0000,
    );
    product(&fenced, FINISH, (swizzled, 256)).is_clean();
    product(&fenced, FINISH, (swizzled, 128)).ends_with(Address, "`.align 256`");
    product(&fenced, FINISH, (swizzled | 1 << 49, 128)).is_clean();
}

/// The kernel writes two maps of its own buffer, at its offsets 2048 and 2176, and loads a tile by the first.
fn tensor_load(fences: &str, offset: u32) -> Kernel {
    let mut map = TensorMap::tiled(TensorElement::U32, 0x1000_0000_0000, &[32, 8], &[32, 8]);
    map.swizzle = Swizzle::Bytes128;
    let mut body = format!("{INIT} @!%p0 ret; add.u64 %d0, %data, 2048; add.u64 %d1, %d0, 128;");
    for (place, word) in map.encode().unwrap().as_chunks().0.iter().enumerate() {
        let (offset, word) = (8 * place, u64::from_le_bytes(*word));
        body += &format!("st.u64 [%d0+{offset}], {word:#x}; st.u64 [%d1+{offset}], {word:#x};");
    }
    body += &format!(
        "{fences} mbarrier.arrive.expect_tx.shared.b64 _, [full], 1024;
        cp.async.bulk.tensor.2d.shared::cta.global.mbarrier::complete_tx::bytes [s+{offset}], [%d0, {{0, 0}}], [full]; {}",
        wait("full", 0)
    );
    with_shared(&body)
}

const RELEASE: &str = "fence.proxy.tensormap::generic.release.gpu;";
const ACQUIRE: &str = "fence.proxy.tensormap::generic.acquire.gpu [%d0], 128;";

#[test]
fn a_map_that_the_kernel_wrote_is_released_and_acquired() {
    tensor_load(&format!("{RELEASE} {ACQUIRE}"), 0).is_clean();
    for fences in [
        RELEASE,
        ACQUIRE,
        "fence.proxy.async;",
        &format!("{RELEASE} {}", ACQUIRE.replace("%d0", "%d1")),
    ] {
        tensor_load(fences, 0).ends_with(Proxy, "tensor map proxy");
    }
}

#[test]
fn a_tensor_copys_tile_is_aligned_to_its_swizzle() {
    let fences = format!("{RELEASE} {ACQUIRE}");
    tensor_load(&fences, 1024).is_clean();
    tensor_load(&fences, 128).ends_with(Address, "128 bytes past a multiple of 1024");
}

#[test]
fn a_warpgroup_starts_each_product_at_one_statement() {
    let multiply = "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%r0, %r1, %r2, %r3}, %d0, %d0, 0, 1, 1, 0, 0;";
    let after = format!("@%p1 {multiply} @!%p1 {multiply} {FINISH}");
    product(
        &format!("{FILL} fence.proxy.async; bar.sync 0;"),
        &after,
        PLAIN,
    )
    .ends_with(Divergence, "different statements");
}

#[test]
fn a_copy_with_more_bytes_than_its_phase_expects_runs_over() {
    with_shared(&format!("{INIT} {}", LOAD.replacen("256", "128", 1)))
        .has(Mbarrier, "128 bytes more");
}
