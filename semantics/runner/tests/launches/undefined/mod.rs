//! Values that were never written are reported where they are used, and nowhere else.

mod padding;

use ptxgen_launch::tensor::{Swizzle, TensorElement, TensorMap};
use ptxgen_runner::{Hazard, HazardKind, Launch, Machine};

use crate::support::{Kernel, kernel};

/// `%tile` has the address of `tile`, and `%slot` that of the thread's word in it.
const PROLOGUE: &str =
    ".reg .b32 %tile, %slot; mov.u32 %tile, tile; mad.lo.u32 %slot, %t, 4, %tile;";
const FUNCTIONS: &str = ".extern .func (.param .b64 r) malloc(.param .b64 size);
    .extern .func (.param .b32 r) vprintf(.param .b64 format, .param .b64 values);
    .global .b8 format[3] = {37, 100, 0};
    .func (.reg .b32 d) first(.reg .b32 a, .reg .b32 b) { mov.b32 d, a; }
    .func (.param .b32 d) second(.param .align 4 .b8 pair[8]) { .reg .b32 a; ld.param.b32 a, [pair+4]; st.param.b32 [d], a; }
    .func (.reg .b32 d) kept(.reg .b32 a) {
        .local .b32 cell; .reg .pred p; setp.ne.u32 p, a, 0; @p st.local.b32 [cell], a; ld.local.b32 d, [cell]; }
    .func (.reg .b32 d) unless_zero(.reg .b32 a) { .reg .pred p; setp.ne.u32 p, a, 0; @p mov.b32 d, a; }";
const STORE: &str = "st.global.u32 [%own], %r0;";

fn with_tile(body: &str) -> Kernel {
    let declarations =
        format!("{FUNCTIONS} .shared .align 128 .b8 tile[1024]; .shared .align 8 .b64 full;");
    kernel(&declarations, &format!("{PROLOGUE}\n{body}"))
}

/// The hazards, which must change neither the results nor the count of steps.
fn hazards(mut kernel: Kernel) -> Vec<Hazard> {
    let (report, words) = kernel.try_seed(0).unwrap();
    assert_eq!(report.fault, None, "{}", kernel.text);
    kernel.launch.finds_hazards = false;
    let (plain, plain_words) = kernel.try_seed(0).unwrap();
    assert_eq!(
        (report.steps, report.output, words),
        (plain.steps, plain.output, plain_words)
    );
    assert_eq!(plain.hazards, []);
    report.hazards
}

/// The only error, whose message must have these words.
#[track_caller]
fn error(kernel: Kernel, words: &str) -> Hazard {
    let (text, mut errors) = (kernel.text.clone(), hazards(kernel));
    errors.retain(|hazard| !hazard.is_tolerated);
    assert!(
        matches!(&errors[..], [only] if only.message.contains(words)),
        "{errors:#?}\n{text}"
    );
    errors.remove(0)
}

#[track_caller]
fn note(kernel: Kernel, words: &str) {
    let found = hazards(kernel);
    assert!(
        matches!(&found[..], [only] if only.is_tolerated && only.message.contains(words)),
        "{found:#?}"
    );
}

#[track_caller]
fn silent(kernel: Kernel) {
    let text = kernel.text.clone();
    assert_eq!(hazards(kernel), [], "{text}");
}

/// Computes `%r0` from `%r1` and `%r2`, which are undefined, and `%r3`, which is 5. Then stores it.
fn computing(statements: &str) -> Kernel {
    with_tile(&format!(
        "ld.shared.u32 %r1, [%slot]; ld.shared.u32 %r2, [%slot+128]; mov.u32 %r3, 5;\n{statements}\n{STORE}"
    ))
}

#[test]
fn a_reduction_over_slots_that_a_small_block_never_wrote_names_both_accesses() {
    let reduction = |combine: &str, threads| {
        let body = format!(
            "st.shared.u32 [%slot], %t; bar.sync 0; setp.ge.u32 %p0, %t, 32; @%p0 ret;
            ld.shared.u32 %r1, [%slot];
            ld.shared.u32 %r2, [%slot+128];
            {combine} %r0, %r1, %r2;
            {STORE}"
        );
        with_tile(&body).on(1, threads)
    };
    for combine in [
        "add.u32",
        "add.f32",
        "max.s32",
        "max.f32",
        "min.u32",
        "min.f16x2",
    ] {
        silent(reduction(combine, 64));
        let hazard = error(
            reduction(combine, 40),
            "offset 160 of `tile` in shared memory",
        );
        let (read, store) = (hazard.other.unwrap(), hazard.access);
        assert_eq!(hazard.kind, HazardKind::Uninitialized);
        assert_eq!((read.thread, store.thread), ([8, 0, 0], [8, 0, 0]));
        assert_eq!(read.place.line + 2, store.place.line);
        assert_eq!(store.place.spelling, "st.global.u32");
        assert!(hazard.cure.contains("`st.shared`"));
    }
}

#[test]
fn whatever_depends_on_undefined_bits_is_undefined() {
    for statements in [
        "sub.u32 %r0, %r1, %r2;",
        "xor.b32 %r0, %r1, %r2;",
        "and.b32 %r0, %r1, %r2;",
        "mul.f32 %r0, %r1, 0f00000000;",
        "popc.b32 %r0, %r1;",
        "shr.u32 %r0, %r1, 31;",
        "shl.b32 %r0, %r3, %r1; add.u32 %r0, %r0, 1;",
        "setp.eq.u32 %p0, %r1, 12345; selp.u32 %r0, 1, 2, %p0;",
        "setp.eq.u32 %p0, %r1, %r2; selp.u32 %r0, 1, 2, %p0;",
        "setp.gt.f32 %p0, %r1, 0f49742400; mov.u32 %r0, 0; @%p0 mov.u32 %r0, 1;",
        "setp.gt.s32 %p0, %r1, 0; mov.u32 %r0, 0; @!%p0 bra END; mov.u32 %r0, 1; END:",
        "setp.gt.s32 %p0, %r1, 0; mov.u32 %r0, 0; @%p0 bra END; mov.u32 %r0, 1; END:",
        "setp.gt.s32 %p0, %r1, 0; mov.u32 %r0, 0; @!%p0 bra END; ld.shared.u32 %r0, [%slot]; END:",
        "setp.eq.u32 %p0, %r1, 0; vote.sync.ballot.b32 %r0, %p0, -1;",
        "add.cc.u32 %r4, %r1, %r3; addc.u32 %r0, 0, 0;",
        "cvt.f64.f32 %d0, %r1; cvt.rzi.s32.f64 %r0, %d0;",
        "ld.shared.u8 %r0, [%slot];",
        "setp.eq.u32 %p0, %t, 7; selp.u32 %r4, %r1, 0, %p0; redux.sync.add.u32 %r0, %r4, -1;",
        "setp.eq.u32 %p0, %t, 7; selp.u32 %r4, %r1, 0, %p0; shfl.sync.idx.b32 %r0, %r4, 7, 31, -1;",
        "add.u32 %r4, %r1, 1; st.shared.u32 [%slot+256], %r4; ld.shared.u32 %r0, [%slot+256];",
        ".local .b32 cell; st.local.u32 [cell], %r1; ld.local.u32 %r0, [cell];",
        "call (%r0), first, (%r1, %r3);",
        "{ .param .align 4 .b8 a[8]; .param .b32 r; st.param.v2.b32 [a], {%r3, %r1}; call (r), second, (a); ld.param.b32 %r0, [r]; }",
    ] {
        error(computing(statements), "of `tile` in shared memory");
    }
}

#[test]
fn undefined_bits_that_are_dropped_do_no_harm() {
    for statements in [
        "mul.lo.u32 %r4, %r1, %r2; mov.u32 %r0, %r3;",
        "and.b32 %r0, %r1, 0;",
        "mul.lo.u32 %r0, %r1, 0;",
        "shl.b32 %r4, %r1, 8; add.u32 %r4, %r4, %r3; and.b32 %r0, %r4, 0xff;",
        "slct.f32.s32 %r0, %r3, %r1, %r3;",
        "setp.eq.u32 %p0, %r3, 5; selp.u32 %r0, %r3, %r1, %p0;",
        "setp.eq.u32 %p0, %r3, 0; setp.lt.u32 %p1, %r1, %r2; and.pred %p0, %p0, %p1; @%p0 ret; mov.u32 %r0, 0;",
        "mov.b32 %r4, {7, %h0}; and.b32 %r0, %r4, 0xffff;",
        "prmt.b32 %r4, %r3, %r1, 0x4410; cvt.u32.u16 %r0, %r4;",
        "mov.b32 %r4, {%h0, 7}; add.f16x2 %r4, %r4, %r3; shr.u32 %r0, %r4, 16;",
        "setp.eq.u32 %p0, %t, 7; selp.u32 %r4, %r1, 0, %p0; shfl.sync.idx.b32 %r0, %r4, 8, 31, -1;",
        "add.u32 %r4, %r1, %t; add.u32 %r4, %r4, %r2; add.u32 %r5, %r2, %r1; sub.u32 %r0, %r4, %r5;",
        "st.shared.u32 [%slot], %r2; st.shared.u32 [%slot], 0xcdcdcdcd; ld.shared.u32 %r0, [%slot];",
        "cvt.u16.u32 %h0, %r1; add.u32 %r4, %r1, %t; cvt.u16.u32 %h1, %r4; sub.u16 %h1, %h1, %h0; cvt.u32.u16 %r0, %h1;",
        "st.shared.u8 [%slot], 1; ld.shared.u32 %r4, [%slot]; bfe.u32 %r0, %r4, 0, 8;",
        "atom.shared.exch.b32 %r4, [%slot], 1; ld.shared.u32 %r0, [%slot];",
        "red.shared.and.b32 [%slot], 0; ld.shared.u32 %r0, [%slot];",
        "call (%r0), first, (%r3, %r1);",
        "{ .param .align 4 .b8 a[8]; .param .b32 r; st.param.b32 [a+4], %r3; call (r), second, (a); ld.param.b32 %r0, [r]; }",
    ] {
        silent(computing(statements));
    }
}

#[test]
fn addresses_branches_guards_and_printing_are_uses() {
    let using = |statements: &str| {
        computing(&format!(
            "mov.u32 %r0, 0; setp.eq.u32 %p0, %r1, 0; {statements}"
        ))
    };
    for (statements, words) in [
        ("and.b32 %r4, %r1, 12; add.u32 %r4, %r4, %tile; ld.shared.u32 %r5, [%r4];", "in an address"),
        ("@%p0 bra END; st.shared.u32 [%slot], 1; END:", "decides a branch"),
        ("@%p0 ret;", "decides a branch"),
        ("@%p0 st.shared.u32 [%slot], 1;", "whether a statement runs"),
        ("red.global.add.u32 [%own], %r1;", "written to global memory"),
        ("and.b32 %r4, %r1, 1; nanosleep.u32 %r4;", "is an operand"),
        (
            ".local .align 8 .b32 values; st.local.u32 [values], %r1; cvta.local.u64 %d0, values; cvta.global.u64 %d1, format;
            call (%r4), vprintf, (%d1, %d0);",
            "is printed",
        ),
    ] {
        error(using(statements), words);
    }
    note(
        using("@%p0 bra END; rcp.rn.f32 %r4, %r1; END:"),
        "only write registers",
    );
    note(
        using("@%p0 bra END; add.u32 %r0, %r0, 1; ld.shared.u32 %r4, [%slot]; END:"),
        "only write registers",
    );
}

#[test]
fn a_register_that_is_never_written_is_named() {
    error(with_tile(STORE), "the register `%r0`");
    let guarded = format!(
        "setp.lt.u32 %p0, %t, 20; @%p0 ld.global.u32 %r1, [%own]; add.u32 %r0, %r1, 1; {STORE}"
    );
    assert_eq!(
        error(with_tile(&guarded), "`%r1`").access.thread,
        [20, 0, 0]
    );
    silent(with_tile(&guarded.replace("st.global", "@%p0 st.global")));
    error(
        with_tile(&format!("addc.u32 %r0, %t, 1; {STORE}")),
        "the carry flag",
    );
}

#[test]
fn each_call_starts_with_unwritten_registers_and_variables() {
    for (function, words) in [
        ("kept", "offset 0 of `cell` in local memory"),
        ("unless_zero", "`d`"),
    ] {
        let calls = |last: u32| {
            with_tile(&format!(
                "call (%r0), {function}, (1); call (%r0), {function}, ({last}); {STORE}"
            ))
        };
        silent(calls(2));
        error(calls(0), words);
    }
}

#[test]
fn a_histogram_needs_its_bins_cleared() {
    for update in [
        "red.shared.add.u32 [%r1], 1;",
        "atom.shared.max.s32 %r2, [%r1], %t;",
    ] {
        let body = format!(
            "bar.sync 0; and.b32 %r1, %t, 12; add.u32 %r1, %r1, %tile; {update} bar.sync 0; ld.shared.u32 %r0, [%r1]; {STORE}"
        );
        silent(with_tile(&format!("st.shared.u32 [%slot], 0; {body}")));
        let hazard = error(with_tile(&body), "offset 0 of `tile`");
        assert!(update.starts_with(&hazard.other.unwrap().place.spelling));
    }
}

#[test]
fn the_heap_is_unwritten_at_first() {
    let using = |statements: &str, blocks| {
        with_tile(&format!(
            "call (%d0), malloc, (8); {statements} ld.u32 %r0, [%d0+4]; {STORE}"
        ))
        .on(blocks, 32)
    };
    for blocks in [1, 3] {
        error(
            using("st.u32 [%d0], 1;", blocks),
            "offset 4 of a block from malloc",
        );
        silent(using("st.u32 [%d0+4], 0xcdcdcdcd;", blocks));
        silent(using(
            "st.u32 [%d0+4], 0xcdcdcdcd; call (%d1), malloc, (8);",
            blocks,
        ));
        error(
            using("red.add.u32 [%d0+4], 1;", blocks),
            "offset 4 of a block from malloc",
        );
    }
}

/// The same product with a constant among its operands is run again, which is the oracle.
#[test]
fn a_product_spreads_an_undefined_fragment_along_its_row_or_column() {
    let first_error = |fragment: u32, result: u32, last: &str| {
        let mut body = String::from("mov.u32 %r12, 0; setp.ne.u32 %p0, %t, 13;");
        for register in 0..10 {
            let guard = if register == fragment { "@%p0" } else { "" };
            body += &format!("{guard} mov.u32 %r{register}, 0;");
        }
        body += &format!(
            "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {{%r6, %r7, %r8, %r9}}, {{%r0, %r1, %r2, %r3}}, {{%r4, %r5}}, {{%r6, %r7, %r8, {last}}};
            st.global.u32 [%own], %r{result};"
        );
        hazards(with_tile(&body))
            .first()
            .map(|it| it.access.thread[0])
    };
    assert_eq!(first_error(1, 8, "%r9"), Some(12));
    assert_eq!(first_error(4, 7, "%r9"), Some(1));
    for fragment in 0..9 {
        for result in 6..10 {
            let expected = first_error(fragment, result, "0f00000000");
            assert_eq!(first_error(fragment, result, "%r9"), expected);
        }
    }
}

#[test]
fn a_bulk_store_needs_its_bytes_written() {
    let storing = |write: &str| {
        with_tile(&format!(
            "{write} fence.proxy.async; bar.sync 0; setp.ne.u32 %p0, %t, 0; @%p0 ret;
            cp.async.bulk.global.shared::cta.bulk_group [%data], [tile], 128; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
        ))
    };
    let by = |threads: u32| {
        storing(&format!(
            "setp.lt.u32 %p1, %t, {threads}; @%p1 st.shared.u32 [%slot], %t;"
        ))
    };
    silent(by(32));
    error(by(16), "offset 64 of `tile`");
    error(by(31), "offset 124 of `tile`");
    let tail = "st.shared.u16 [%slot], 1; setp.ne.u32 %p1, %t, 31; @%p1 st.shared.u32 [%slot], 1;";
    error(storing(tail), "offset 126 of `tile`");
    let structs = "mad.lo.u32 %r1, %t, 8, %tile; st.shared.u32 [%r1], 1; st.shared.u16 [%r1+4], 2;";
    note(storing(structs), "as padding is");
}

/// The tile has 8 rows of 128 bytes, of which the threads write the first 4.
#[test]
fn a_tensor_store_needs_only_the_rows_that_are_in_its_tensor() {
    let text = ".version 8.7\n.target sm_90a\n.address_size 64
        .entry k(.param .align 64 .b8 map[128]) {
            .reg .pred p; .reg .b32 t, at; .reg .b64 generic; .shared .align 1024 .b8 tile[1024];
            mov.u32 t, %tid.x; mov.u32 at, tile; mad.lo.u32 at, t, 4, at; st.shared.u32 [at], t;
            fence.proxy.async; bar.sync 0; setp.ne.u32 p, t, 0; @p ret; cvta.param.u64 generic, map;
            cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [generic, {0, 0}], [tile];
            cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;
        }";
    let messages = |rows: u64| {
        let mut machine = Machine::default();
        let kernel = machine.load(text).unwrap().kernel("k").unwrap();
        let data = machine.allocate_zeros("data", 1024).unwrap();
        let mut map = TensorMap::tiled(TensorElement::U32, data, &[32, rows], &[32, 8]);
        map.swizzle = Swizzle::Bytes128;
        let launch = Launch::new([1; 3], [128, 1, 1], vec![map.encode().unwrap().into()]);
        let found = machine.launch(&kernel, &launch).unwrap().hazards;
        Vec::from_iter(found.into_iter().map(|it| (it.is_tolerated, it.message)))
    };
    assert_eq!(messages(4), []);
    assert!(matches!(&messages(5)[..], [(false, it)] if it.contains("offset 512 of `tile`")));
}

#[test]
fn a_warpgroups_product_needs_its_whole_tile_written() {
    let product = |threads: u32| {
        let body = format!(
            "setp.lt.u32 %p0, %t, {threads}; @%p0 st.shared.u32 [%slot], 0; fence.proxy.async; bar.sync 0;
            mov.u32 %r4, 0; shr.u32 %r5, %tile, 4; cvt.u64.u32 %d0, %r5; or.b64 %d0, %d0, 0x80000;
            wgmma.fence.sync.aligned;
            wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {{%r0, %r1, %r2, %r3}}, {{%r4, %r4, %r4, %r4}}, %d0, 0, 1, 1, 0;
            wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; {STORE}"
        );
        with_tile(&body).on(1, 128)
    };
    silent(product(64));
    error(product(32), "of `tile`");
}

#[test]
fn copies_carry_undefined_bits_to_another_block() {
    for send in [
        "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%r4], [tile+512], 16, [%r5];",
        "ld.shared.v4.u32 {%r8, %r9, %r10, %r11}, [tile+512]; st.async.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%r4], {%r8, %r9, %r10, %r11}, [%r5];",
    ] {
        let reading = |offset: u32| {
            let body = format!(
                "st.shared.v2.u32 [tile+512], {{1, 2}}; st.shared.v4.u32 [tile], {{0, 0, 0, 0}};
                mbarrier.init.shared.b64 [full], 1; mbarrier.arrive.expect_tx.shared.b64 _, [full], 16; fence.proxy.async;
                barrier.cluster.arrive; barrier.cluster.wait;
                xor.b32 %r3, %b, 1; mapa.shared::cluster.u32 %r4, %tile, %r3; mov.u32 %r5, full; mapa.shared::cluster.u32 %r5, %r5, %r3;
                {send}
                WAIT: mbarrier.try_wait.parity.acquire.cluster.shared.b64 %p0, [full], 0; @!%p0 bra WAIT;
                ld.shared.u32 %r0, [tile+{offset}]; {STORE} barrier.cluster.arrive; barrier.cluster.wait;"
            );
            with_tile(&body).on(2, 1).in_clusters_of(2)
        };
        silent(reading(4));
        error(
            reading(8),
            "offset 520 of `tile` in the shared memory of the block with rank",
        );
    }
}

/// A is 16 by 16, with rows of 32 bytes, and B is zeros. The threads store the first row or the ninth.
#[test]
fn a_tiles_tail_matters_only_if_it_feeds_a_sum_that_is_stored() {
    let product = |is_written: &str, stored: &str| {
        with_tile(&format!(
            "{is_written} mad.lo.u32 %r1, %t, 16, %tile; @%p0 st.shared.v4.u32 [%r1], {{0, 0, 0, 0}}; bar.sync 0;
            and.b32 %r1, %t, 15; shr.u32 %r2, %t, 4; mad.lo.u32 %r1, %r1, 2, %r2; mad.lo.u32 %r1, %r1, 16, %tile;
            ldmatrix.sync.aligned.m8n8.x4.shared.b16 {{%r4, %r5, %r6, %r7}}, [%r1]; mov.u32 %r3, 0;
            mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {{%r8, %r9, %r10, %r11}}, {{%r4, %r5, %r6, %r7}}, {{%r3, %r3}}, {{%r3, %r3, %r3, %r3}};
            st.global.u32 [%own], {stored};"
        ))
    };
    let upper_rows = "setp.lt.u32 %p0, %t, 16;";
    silent(product(upper_rows, "%r8"));
    error(product(upper_rows, "%r10"), "of `tile`");
    error(
        product("and.b32 %r1, %t, 1; setp.eq.u32 %p0, %r1, 0;", "%r8"),
        "of `tile`",
    );
}

#[test]
fn a_shuffle_from_an_absent_lane_is_a_divergence_only_if_it_is_used() {
    let shuffling = |before: &str, mask: &str, after: &str, threads| {
        let body = format!("{before} shfl.sync.down.b32 %r0, %t, 4, 31, {mask}; {after} {STORE}");
        with_tile(&body).on(1, threads)
    };
    let (half, inside) = (
        "setp.ge.u32 %p0, %t, 16; @%p0 ret;",
        "setp.ge.u32 %p1, %t, 12; @%p1 ret;",
    );
    for (before, mask, threads) in [("", "-1", 16), (half, "0xffff", 32)] {
        let hazard = error(shuffling(before, mask, "", threads), "reads lane 16");
        assert_eq!(hazard.kind, HazardKind::Divergence);
        assert_eq!(hazard.other.unwrap().thread, [12, 0, 0]);
        silent(shuffling(before, mask, inside, threads));
    }
    silent(shuffling("", "-1", "", 32));
}
