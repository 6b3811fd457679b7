//! Branches, calls and the operands that need more than a register.

use crate::support::{each, kernel};

#[test]
fn lanes_meet_again_after_a_block_that_the_text_puts_last() {
    let body = "setp.lt.u32 %p0, %t, 5; @%p0 bra cold;
        join: activemask.b32 %r0; add.u32 %r0, %r0, %r1; st.u32 [%own], %r0; ret;
        cold: mov.u32 %r1, 1; bra join;";
    let expected = each(32, |lane| if lane < 5 { 0 } else { u32::MAX });
    assert_eq!(
        kernel("", &format!("mov.u32 %r1, 0; {body}")).seed(0),
        expected
    );
}

#[test]
fn lanes_meet_again_after_a_loop_that_they_leave_one_by_one() {
    let body = "mov.u32 %r1, 0; bra test;
        done: activemask.b32 %r0; xor.b32 %r0, %r0, %r1; st.u32 [%own], %r0; ret;
        again: add.u32 %r1, %r1, 1;
        test: setp.lt.u32 %p0, %r1, %t; @%p0 bra again; bra done;";
    assert_eq!(kernel("", body).seed(0), each(32, |lane| !lane));
}

const FIBONACCI: &str = ".func (.param .b32 r) fib(.param .b32 n) {
    .reg .pred p; .reg .b32 a, b, c; .local .b32 kept;
    ld.param.b32 a, [n]; setp.lt.u32 p, a, 2; st.param.b32 [r], a; @p ret;
    { .param .b32 x; .param .b32 y; sub.u32 b, a, 1; st.param.b32 [x], b; call (y), fib, (x); ld.param.b32 b, [y]; }
    st.local.b32 [kept], b;
    { .param .b32 x; .param .b32 y; sub.u32 c, a, 2; st.param.b32 [x], c; call (y), fib, (x); ld.param.b32 c, [y]; }
    ld.local.b32 b, [kept]; add.u32 c, c, b; st.param.b32 [r], c; }";

#[test]
fn each_lane_recurses_to_its_own_depth() {
    let body = "rem.u32 %r0, %t, 13; call (%r1), fib, (%r0); st.u32 [%own], %r1;";
    let fibonacci = |n: u32| (0..n).fold((0, 1), |(a, b), _| (b, a + b)).0;
    assert_eq!(
        kernel(FIBONACCI, body).on(1, 40).result(),
        each(40, |it| fibonacci(it % 13))
    );
}

#[test]
fn lanes_call_different_functions_through_a_table() {
    let declarations = ".func (.reg .b32 r) twice(.reg .b32 x) { add.u32 r, x, x; }
        .func (.reg .b32 r) square(.reg .b32 x) { mul.lo.u32 r, x, x; }
        .func (.reg .b32 r) same(.reg .b32 x); .alias same, twice;
        .const .u64 table[] = {twice, square, same};";
    let body = "rem.u32 %r0, %t, 3; ld.const.u64 %d0, table[%r0];
        shape: .callprototype (.reg .b32 _) _ (.reg .b32 _); call (%r1), %d0, (%t), shape; st.u32 [%own], %r1;";
    let expected = each(32, |it| if it % 3 == 1 { it * it } else { 2 * it });
    assert_eq!(kernel(declarations, body).result(), expected);
}

#[test]
fn a_decimal_argument_takes_its_parameters_format() {
    let declarations = ".func (.reg .f32 r) sum(.reg .f32 x, .param .f64 y) {
        .reg .f64 wide; ld.param.f64 wide, [y]; cvt.rn.f32.f64 r, wide; add.f32 r, r, x; }";
    let body = "call (%r0), sum, (1.5, 0.25); st.u32 [%own], %r0;";
    assert_eq!(kernel(declarations, body).result(), [1.75f32.to_bits(); 32]);
}

#[test]
fn a_switch_and_labels_of_the_same_name_in_two_scopes() {
    let body = "{ bra skip; trap; skip: } { bra skip; trap; skip: }
        and.b32 %r0, %t, 1; list: .branchtargets even, odd; brx.idx %r0, list;
        even: st.u32 [%own], 10; ret;
        odd: st.u32 [%own], 11;";
    assert_eq!(kernel("", body).result(), each(32, |it| 10 + it % 2));
}

#[test]
fn special_registers_follow_a_launch_in_three_dimensions() {
    let body = "mov.v4.u32 {%r0, %r1, %r2, _}, %tid; mad.lo.u32 %r3, %r2, 5, %r1; mad.lo.u32 %r3, %r3, 3, %r0;
        mov.u32 %r4, %ctaid.z; mad.lo.u32 %r3, %r4, 60, %r3; mad.wide.u32 %own, %r3, 4, %data;
        mov.u32 %r5, %laneid; mov.u32 %r6, %warpid; mad.lo.u32 %r5, %r6, 32, %r5;
        cvt.u64.u32 %d0, %cluster_ctarank; cvt.u32.u64 %r6, %d0; mad.lo.u32 %r5, %r6, 1000, %r5; st.u32 [%own], %r5;";
    let mut kernel = kernel("", body).on(4, 60);
    (
        kernel.launch.grid,
        kernel.launch.block,
        kernel.launch.cluster,
    ) = ([1, 1, 4], [3, 5, 4], Some([1, 1, 2]));
    assert_eq!(
        kernel.result(),
        each(240, |it| it % 60 + it / 60 % 2 * 1000)
    );
}

#[test]
fn the_carry_and_vector_registers_and_selectors() {
    let body = ".reg .v2 .b32 v; mov.b32 v.x, 0xffffffff; mov.b32 v.y, 7;
        add.cc.u32 v.x, v.x, 2; addc.u32 v.y, v.y, 0; st.v2.b32 [%data], v;
        sub.cc.u32 %r0, 1, 2; subc.u32 %r1, 10, 3; st.u32 [%data+8], %r1;
        mov.b32 %r2, 0x01020304; vadd.u32.u32.u32 %r3, %r2.b1, %r2.h1; st.u32 [%data+12], %r3;
        setp.lt.and.u32 %p0|%p1, 2, 1, !%p7; selp.u32 %r4, 1, 2, %p1; st.u32 [%data+16], %r4;
        cvt.s8.s32 %r5, 0x80; st.u32 [%data+20], %r5;";
    let body = format!("setp.eq.u32 %p7, 0, 1; {body}");
    assert_eq!(
        kernel("", &body).on(1, 1).with(vec![0; 6]).result(),
        [1, 8, 6, 0x105, 1, -128i32 as u32]
    );
}

/// The expected values are an H200's.
#[test]
fn a_borrow_is_the_opposite_of_a_carry() {
    let body =
        "ld.u32 %r0, [%own]; add.cc.u32 %r1, %r0, 2; subc.u32 %r1, 10, 3; sub.cc.u32 %r2, %r0, 2;
        addc.u32 %r2, 10, 3; mad.lo.u32 %r1, %r1, 100, %r2; st.u32 [%own], %r1;";
    assert_eq!(
        kernel("", body).on(1, 2).with(vec![1, u32::MAX]).result(),
        [613, 714]
    );
}

#[test]
fn a_product_and_a_sum_are_rounded_apart() {
    let body =
        "mul.f32 %r0, 0f3F800001, 0f3F800001; add.f32 %r0, %r0, 0fBF800002; st.u32 [%own], %r0;";
    assert_eq!(kernel("", body).on(1, 1).with(vec![9]).result(), [0]);
}

/// The initializer of a C string.
fn bytes(text: &str) -> String {
    format!("{:?}", [text.as_bytes(), &[0]].concat())
        .replace('[', "{")
        .replace(']', "}")
}

#[test]
fn printf_formats_as_c_does() {
    let declarations = format!(
        ".extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);
        .global .b8 format[] = {}; .const .b8 word[] = {};",
        bytes("%d|%-4hx|%*s|%.2f|%lld|%c|%%|%p\n"),
        bytes("ab")
    );
    let body = ".local .align 8 .b8 list[56]; st.local.u32 [list], %t; st.local.u32 [list+4], 0x1beef;
        st.local.u32 [list+8], 4; cvta.const.u64 %d0, word; st.local.u64 [list+16], %d0; st.local.f64 [list+24], 2.675;
        st.local.u64 [list+32], -5000000000; st.local.u32 [list+40], 65; st.local.u64 [list+48], 255;
        cvta.global.u64 %d1, format; cvta.local.u64 %d2, list; call (%r0), vprintf, (%d1, %d2); st.u32 [%own], %r0;";
    let (report, words) = kernel(&declarations, body).on(1, 2).try_seed(0).unwrap();
    let line = "|beef|  ab|2.67|-5000000000|A|%|0xff\n";
    assert_eq!(
        (report.output, words),
        (format!("0{line}1{line}"), vec![8, 8])
    );
}

/// An H200 prints the same bytes.
#[test]
fn printf_counts_the_bytes_of_a_string() {
    let declarations = format!(
        ".extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);
        .global .b8 format[] = {}; .global .b8 short[] = {}; .global .b8 long[] = {};
        .global .u64 list[] = {{generic(short), generic(long), 0xa9000000c3}};",
        bytes("%5s|%.3s|%c%c"),
        bytes("é"),
        bytes("naïve")
    );
    let body =
        "cvta.global.u64 %d0, format; cvta.global.u64 %d1, list; call (%r0), vprintf, (%d0, %d1);";
    let (report, _) = kernel(&declarations, body).on(1, 1).try_seed(0).unwrap();
    assert_eq!(report.output, "   é|na\u{fffd}|é");
}

#[test]
fn an_aligned_allocation_is_aligned_and_can_be_freed() {
    let declarations = ".extern .func free(.param .b64 p);
        .extern .func (.param .b64 r) __cuda_syscall_aligned_malloc(.param .b64 size, .param .b64 align);";
    let body = "call (%d0), __cuda_syscall_aligned_malloc, (100, 65536); st.u32 [%d0+96], 1;
        call free, (%d0); cvt.u16.u64 %h0, %d0; st.u16 [%own], %h0;";
    assert_eq!(
        kernel(declarations, body)
            .on(1, 3)
            .with(vec![9; 3])
            .result(),
        [0; 3]
    );
}

/// The GPU's own reciprocal of 300 is one unit below the rounded one.
#[test]
fn only_a_constant_divisor_has_its_reciprocal_rounded() {
    let quotient = |body: &str| {
        let body = format!("{body} div.full.f32 %r1, 1.0, %r0; st.u32 [%own], %r1;");
        kernel("", &body)
            .on(1, 1)
            .with(vec![300f32.to_bits()])
            .result()[0]
    };
    let rounded = 300f32.recip().to_bits();
    assert_eq!(quotient("mov.f32 %r0, 300.0;"), rounded);
    assert_eq!(quotient("ld.u32 %r0, [%own];"), rounded - 1);
    assert_eq!(
        quotient("mov.f32 %r0, 2.0; ld.u32 %r0, [%own];"),
        rounded - 1
    );
}
