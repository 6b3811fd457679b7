//! Pointers, structs and tensor maps on the command line. `tests/api/run` has the numbers.

use serde_json::json;

use super::{answer, folder_with, module, run};
use crate::support::*;

#[test]
fn pointers_reach_into_earlier_buffers_and_through_arrays_of_pointers() {
    let body = "ld.param.u64 %d0, [list]; ld.global.v2.u64 {%d1, %d2}, [%d0];
        ld.global.u32 %r0, [%d1]; st.global.u32 [%d2], %r0;
        ld.global.u64 %d3, [pointer]; st.global.u32 [%d3], 9;";
    let parameters = ".param .u64 first, .param .u64 list";
    let folder = folder_with(&module(".global .u64 pointer;", parameters, body));
    let line = "--set pointer=@out+12 -- a=buffer:u32:5,6 buffer: [ @a+4 out=zeros:u32:2x2+8 ]";
    assert_eq!(
        succeeds(&mut run(&folder, line)),
        "out: u32[2, 2], 2 of 4 elements changed\n  [2] 6 9\n"
    );
}

#[test]
fn a_tensor_map_has_numpys_order_and_is_passed_by_value_or_by_address() {
    let copy = ".shared .align 128 .b8 tile[32]; .shared .align 8 .b64 full;
        mbarrier.init.shared.b64 [full], 1; mbarrier.arrive.expect_tx.shared.b64 _, [full], 32;
        cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%d0, {4, 1}], [full];
        WAIT: mbarrier.try_wait.parity.shared.b64 %p0, [full], 0; @!%p0 bra WAIT;
        ld.param.u64 %d1, [out];
        ld.shared.v4.u32 {%r0, %r1, %r2, %r3}, [tile]; st.global.v4.u32 [%d1], {%r0, %r1, %r2, %r3};
        ld.shared.v4.u32 {%r0, %r1, %r2, %r3}, [tile+16]; st.global.v4.u32 [%d1+16], {%r0, %r1, %r2, %r3};";
    let numbers = itertools::join(0..24, ",");
    let map = "tensormap:@x,box=2x4,shape=3x7,strides=32";
    for (parameter, address, argument) in [
        (".u64 map", "ld.param.u64 %d0, [map];", map.to_owned()),
        (
            ".align 64 .b8 map[128]",
            "cvta.param.u64 %d0, map;",
            map.to_owned(),
        ),
        (
            ".align 64 .b8 map[192]",
            "cvta.param.u64 %d0, map; add.u64 %d0, %d0, 64;",
            format!("[ u8:1 {map} ]"),
        ),
    ] {
        let parameters = format!(".param .u64 x, .param {parameter}, .param .u64 out");
        let folder = folder_with(&module("", &parameters, &format!("{address}{copy}")));
        let line = format!("-- x=buffer:u32:{numbers} {argument} zeros:u32:8");
        let values = &answer(&folder, &line)["buffers"][1]["values"];
        assert_eq!(*values, json!([12, 13, 14, 0, 20, 21, 22, 0]), "{line}");
    }
}

#[test]
fn a_bad_argument_is_named_with_its_cure() {
    let parameters = ".param .u64 .ptr .global p, .param .u32 n, .param .align 8 .b8 s[16]";
    let folder = folder_with(&module("", parameters, ""));
    for (arguments, words) in [
        (
            "0 1",
            "3 parameters, and the launch gives 2 arguments 1: .u64 .ptr p 2: .u32 n 3: .align 8 .b8 s[16]",
        ),
        ("7 1 0", "for `.u64 .ptr p`: the parameter is a pointer"),
        ("0 zeros:u8:1 0", "an address of 64 bits"),
        ("0 2.5 0", "not a whole number"),
        ("0 u64:1 0", "has 4 bytes, and the argument has 8"),
        ("0 1 0", "a struct of 16 bytes"),
        ("0 1 [ u64:1 ]", "a field is missing"),
        ("0 1 [ u64:1 2 ]", "field 2: 2 needs a type"),
        ("0 1 [ u64:1", "has no `]`"),
        ("0 1 [u64:1]", "separate words"),
        ("0 1 hex:123", "two hexadecimal digits"),
        ("0 1 bytes:k.ptx", "more than the 16 bytes"),
        ("0 n=1 0", "can have a name"),
        ("0 f33:1 0", "`f33` is not a type"),
        ("x.npy 1 0", "cannot read x.npy"),
        ("x.npz 1 0", "neither a number nor a .npy file"),
        ("zeros:f32:4,4 1 0", "such as 1024 or 64x128"),
        ("a=zeros:u8:4+5 1 0", "past the 4 bytes of `a`"),
        ("a=zeros:u8:4 1 [ @b ]", "the names are a"),
        ("a=zeros:u8:4 1 [ a=zeros:u8:4 ]", "write @a"),
        ("tensormap:zeros:f16:8x64 1 0", "give either box"),
        ("tensormap:zeros:f16:8x64,box=8,64 1 0", "as in box=64x32"),
        (
            "tensormap:zeros:f16:8x64,box=8x64,swizzle=64 1 0",
            "at most 32 elements",
        ),
    ] {
        assert_has(
            &fails(&mut run(&folder, &format!("-- {arguments}"))),
            &[words],
        );
    }
}
