//! A struct's padding is a note, and a missing value that looks a little like it is an error.

use ptxgen_runner::Hazard;

use super::{STORE, error, hazards, note, with_tile};
use crate::support::Kernel;

/// Each thread writes some of its own 16 bytes of the tile, at `%r15`, and then copies from there to `%d7`.
fn copying(write: &str, copy: &str) -> Kernel {
    with_tile(&format!(
        "mad.lo.u32 %r15, %t, 16, %tile; mad.wide.u32 %d7, %t, 16, %data; {write} bar.sync 0; {copy}"
    ))
    .with(vec![0; 128])
}

const WIDE_COPY: &str =
    "ld.shared.v4.u32 {%r0, %r1, %r2, %r3}, [%r15]; st.global.v4.u32 [%d7], {%r0, %r1, %r2, %r3};";
/// The members of a struct with a `char`, an `int` and a `long`.
const MEMBERS: &str =
    "st.shared.u8 [%r15], 1; st.shared.u32 [%r15+4], 2; st.shared.u64 [%r15+8], 3;";

#[test]
fn padding_is_a_note() {
    for copy in [
        WIDE_COPY,
        "ld.shared.u32 %r0, [%r15]; st.global.u32 [%d7], %r0;",
        "ld.shared.u16 %r0, [%r15]; st.global.u16 [%d7], %r0;",
        // The threads share the words of all the structs.
        "ld.shared.u32 %r0, [%slot]; st.global.u32 [%own], %r0;",
        // The struct is packed, with a new member, and unpacked.
        "ld.shared.u32 %r0, [%r15]; and.b32 %r0, %r0, 0xffffff00; or.b32 %r0, %r0, %t; st.global.u32 [%d7], %r0;",
        "ld.shared.u32 %r0, [%r15]; shr.u32 %r1, %r0, 8; st.global.u8 [%d7], %r0; st.global.u8 [%d7+1], %r1;",
    ] {
        note(copying(MEMBERS, copy), "as padding is");
    }
    note(
        copying(MEMBERS, WIDE_COPY).on(1, 1).with(vec![0; 4]),
        "as padding is",
    );
    let in_pieces = |offset: u32| {
        copying(
            &format!("st.shared.u32 [%r15+{offset}], 1; st.shared.u64 [%r15+8], 2;"),
            "ld.shared.u32 %r0, [%r15]; ld.shared.u32 %r1, [%r15+4]; st.global.u32 [%d7], %r0; st.global.u32 [%d7+4], %r1;",
        )
    };
    note(in_pieces(0), "as padding is");
    error(in_pieces(4), "offset 0 of `tile`");
    note(
        with_tile(&format!("mov.b32 %r0, {{%h0, 0}}; {STORE}")),
        "as padding is",
    );
}

#[test]
fn a_value_that_is_computed_on_is_no_padding() {
    for statements in [
        "ld.shared.u32 %r1, [%r15]; and.b32 %r0, %r1, 0xffff;",
        "ld.shared.u32 %r1, [%r15]; or.b32 %r2, %r1, 1; mov.b32 %r0, %r2;",
        "ld.shared.u32 %r1, [%r15]; shl.b32 %r0, %r1, 8;",
        "ld.shared.u32 %r1, [%r15]; bfe.u32 %r0, %r1, 0, 16;",
        "ld.shared.u16 %r0, [%r15];",
        "ld.shared.u16 %h0, [%r15]; cvt.u32.u16 %r0, %h0;",
        ".local .b32 cell; ld.local.u32 %r1, [cell]; or.b32 %r0, %r1, 0xff;",
        "mov.u32 %r2, 0x10; or.b32 %r0, %r1, %r2;",
        "shr.u32 %r0, %r1, 8;",
        "add.u16 %h1, %h0, 1; mov.b32 %r0, {1, %h1};",
    ] {
        let copy = format!("{statements} {STORE}");
        error(copying(MEMBERS, &copy), "is written to global memory");
    }
}

#[test]
fn a_tiles_missing_elements_are_no_padding() {
    let lacking = |last: &str, tail: &str| {
        let write = format!(
            "st.shared.u64 [%r15], 1; st.shared.u32 [%r15+8], 2; {tail}
            and.b32 %r1, %t, {last}; setp.ne.u32 %p0, %r1, {last}; @%p0 st.shared.u32 [%r15+12], 3;"
        );
        copying(&write, WIDE_COPY)
    };
    error(lacking("31", ""), "offset 508 of `tile`");
    error(lacking("31", "st.shared.u16 [%r15+12], 3;"), "offset 510");
    // Each row of 32 words lacks its last.
    error(lacking("7", ""), "offset 124 of `tile`");
    let every_other = format!("st.shared.u16 [%slot], 1; ld.shared.u32 %r0, [%slot]; {STORE}");
    error(with_tile(&every_other), "offset 2 of `tile`");
}

/// rustc keeps the end of a struct, from its padding on, in a variable of its own.
#[test]
fn a_word_of_padding_may_start_a_local_variable() {
    let copy = |write: &str| {
        copying(
            &format!(".local .align 8 .b8 slice[12]; {write}"),
            "st.global.u32 [%d7], %t;
            ld.local.u32 %r0, [slice]; st.global.u32 [%d7+4], %r0;
            ld.local.u32 %r1, [slice+4]; st.global.u32 [%d7+8], %r1;
            ld.local.u32 %r2, [slice+8]; st.global.u32 [%d7+12], %r2;",
        )
    };
    note(
        copy("st.local.u32 [slice+4], 1; st.local.u32 [slice+8], 2;"),
        "as padding is",
    );
    let found = hazards(copy(""));
    let is_error = |it: &Hazard| !it.is_tolerated && it.message.contains("offset 4 of `slice`");
    assert!(found.iter().any(is_error), "{found:#?}");
}
