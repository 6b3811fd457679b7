//! State spaces, initializers, atomics and the heap.

use crate::support::{each, kernel};

#[test]
fn one_load_reaches_every_space_through_generic_addresses() {
    let declarations = ".global .u32 g = 1; .const .u32 c[2] = {9, 2}; .shared .u32 s;
        .global .u64 pointers[2] = {generic(g), generic(c) + 4};";
    let body = ".local .u32 l; st.local.u32 [l], %t; st.shared.u32 [s], 3; bar.sync 0;
        and.b32 %r0, %t, 1; ld.global.u64 %d0, pointers[%r0];
        and.b32 %r1, %t, 3; setp.eq.u32 %p0, %r1, 2; @%p0 cvta.shared.u64 %d0, s;
        setp.eq.u32 %p0, %r1, 3; @%p0 cvta.local.u64 %d0, l;
        ld.u32 %r2, [%d0]; isspacep.shared %p1, %d0; @%p1 add.u32 %r2, %r2, 100; st.u32 [%own], %r2;";
    let expected = each(32, |it| [1, 2, 103, it][it as usize % 4]);
    assert_eq!(kernel(declarations, body).result(), expected);
}

#[test]
fn an_initializer_converts_floats_and_picks_bytes_of_addresses() {
    let declarations = ".global .f32 x[3] = {1.5, 0f40000000};
        .global .align 8 .u8 p[8] = {0xFF(generic(x)+4), 0xFF00(generic(x)+4), 0xFF0000(generic(x)+4),
            0xFF000000(generic(x)+4), 0xFF00000000(generic(x)+4), 0xFF0000000000(generic(x)+4)};";
    let body = "ld.global.u64 %d0, [p]; mad.wide.u32 %d0, %t, 4, %d0; ld.u32 %r0, [%d0+-4]; st.u32 [%own], %r0;";
    assert_eq!(
        kernel(declarations, body).on(1, 3).result(),
        [1.5f32, 2.0, 0.0].map(f32::to_bits)
    );
}

/// The expected words are those that ptxas 13.5 puts in the cubin.
#[test]
fn a_short_inner_list_is_not_padded_and_an_f32_is_not_widened() {
    let declarations =
        ".global .align 4 .u8 a[3][4] = {{1, 2}, {3}, {4, 5, 6}}; .global .f64 b = 0f3F800000;";
    let body = "ld.global.u32 %r0, [a]; ld.global.u32 %r1, [a+4]; ld.global.v2.u32 {%r2, %r3}, [b];
        st.v4.u32 [%data], {%r0, %r1, %r2, %r3};";
    assert_eq!(
        kernel(declarations, body).on(1, 4).result(),
        [0x0403_0201, 0x0605, 0x3f80_0000, 0]
    );
}

#[test]
fn narrow_loads_extend_and_narrow_stores_cut() {
    let body = "ld.v4.s8 {%r0, %r1, %r2, %r3}, [%data]; ld.s16 %d0, [%data+2]; ld.u8 %h0, [%data+3];
        st.v4.u32 [%data+16], {%r0, %r1, %r2, %r3}; st.u64 [%data+8], %d0; st.v2.u8 [%data+4], {%h0, 0x1234};";
    let result = kernel("", body)
        .on(1, 1)
        .with(vec![0x8001_ff02, 0, 0, 0, 0, 0, 0, 0])
        .result();
    assert_eq!(
        result[1..],
        [0x3480, 0xffff_8001, u32::MAX, 2, u32::MAX, 1, 0xffff_ff80]
    );
}

#[test]
fn blocks_that_write_neighbouring_bytes_keep_them_all() {
    let body = "cvt.u64.u32 %d0, %b; add.u64 %d0, %d0, %data; st.u8 [%d0], %b; ld.u8 %r0, [%d0]; add.u32 %r0, %r0, 1;
        st.u8 [%d0], %r0;";
    let expected = each(150, |word| {
        u32::from_le_bytes([1, 2, 3, 4].map(|byte| (4 * word + byte) as u8))
    });
    assert_eq!(
        kernel("", body).on(600, 1).with(vec![0; 150]).result(),
        expected
    );
}

#[test]
fn of_blocks_that_write_one_word_one_wins_whole() {
    let body = "shl.b32 %r0, %b, 3; shl.b32 %r0, 1, %r0; st.u32 [%data], %r0; setp.eq.u32 %p0, %t, 0; @%p0 st.u32 [%data+4], %r0;";
    for seed in 0..4 {
        let words = kernel("", body).on(4, 32).with(vec![0, 0]).seed(seed);
        assert!(words.iter().all(|word| word.is_power_of_two()), "{words:?}");
    }
}

#[test]
fn a_block_can_write_more_than_one_round_holds() {
    let body = "again: st.u32 [%own], %i; add.u32 %i, %i, 128; add.u64 %own, %own, 512;
        setp.lt.u32 %p0, %i, 600000; @%p0 bra again;";
    assert_eq!(
        kernel("", body).on(2, 64).with(vec![0; 600_000]).seed(0),
        each(600_000, |it| it)
    );
}

#[test]
fn a_sum_of_floats_flushes_only_in_global_memory() {
    let body = ".shared .f32 s; st.shared.u32 [s], 1; red.shared.add.f32 [s], 0f00000001; ld.shared.u32 %r0, [s];
        st.u32 [%data+4], %r0; red.add.f32 [%data], 0f00000001; atom.inc.u32 %r1, [%data+8], 5; st.u32 [%data+12], %r1;";
    assert_eq!(
        kernel("", body).on(1, 1).with(vec![1, 0, 5, 0]).result(),
        [0, 2, 0, 5]
    );
}

pub const HEAP: &str =
    ".extern .func (.param .b64 r) malloc(.param .b64 n); .extern .func free(.param .b64 p);";

#[test]
fn malloc_gives_each_thread_its_own_block_until_the_heap_is_full() {
    let body = "call (%d0), malloc, (64); st.u32 [%d0+60], %i; bar.sync 0; ld.u32 %r0, [%d0+60]; call free, (%d0);
        call (%d1), malloc, (9000000); setp.eq.u64 %p0, %d1, 0; @%p0 st.u32 [%own], %r0;";
    assert_eq!(kernel(HEAP, body).on(3, 40).result(), each(120, |it| it));
}

#[test]
fn alloca_takes_from_the_stack_until_it_is_restored() {
    let body = "mov.u32 %r0, 0; mov.u32 %r1, 0;
        again: stacksave.u64 %d0; alloca.u64 %d1, 100000, 16; st.local.u32 [%d1+99996], %t; ld.local.u32 %r2, [%d1+99996];
        stackrestore.u64 %d0; add.u32 %r1, %r1, %r2; add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 9; @%p0 bra again;
        st.u32 [%own], %r1;";
    assert_eq!(kernel("", body).seed(0), each(32, |it| 9 * it));
}
