//! The forms that no GPU has run here, against the manual's figures.

use ptxgen_runner::{FaultKind, Machine};

use crate::support::{Kernel, each, kernel};

fn for_sm_120(declarations: &str, body: &str) -> Kernel {
    let mut launch = kernel(declarations, body);
    launch.text = launch.text.replace("sm_90a", "sm_120a");
    launch
}

/// Copies 256 bytes to a tile, gives lane N the address of its row N in `%r5`, and keeps `%r0` and `%r1`.
fn on_tile(statement: &str, bytes: &[u8]) -> Vec<u8> {
    let body = format!(
        "mad.wide.u32 %d0, %t, 8, %data; ld.v2.b32 {{%r0, %r1}}, [%d0];
        mov.u32 %r5, tile; mad.lo.u32 %r6, %t, 8, %r5; mad.lo.u32 %r5, %t, 16, %r5;
        st.shared.v2.b32 [%r6], {{%r0, %r1}}; bar.sync 0;
        {statement}
        st.v2.b32 [%d0], {{%r0, %r1}};"
    );
    let words = bytes
        .as_chunks()
        .0
        .iter()
        .map(|&word| u32::from_le_bytes(word));
    let launch = for_sm_120(".shared .align 16 .b8 tile[256];", &body).with(words.collect());
    launch
        .seed(0)
        .into_iter()
        .flat_map(u32::to_le_bytes)
        .collect()
}

/// The eight bytes of each lane.
fn of_lanes(byte: impl Fn(usize, usize) -> usize) -> Vec<u8> {
    (0..256)
        .map(|place| byte(place / 8, place % 8) as u8)
        .collect()
}

#[test]
fn bytes_are_transposed_on_their_way_to_and_from_registers() {
    let counting = Vec::from_iter(0..=255);
    assert_eq!(
        on_tile(
            "ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 {%r0, %r1}, [%r5];",
            &counting
        ),
        of_lanes(|lane, index| 16 * (lane % 4 * 4 + index % 4) + lane / 4 + index / 4 * 8)
    );
    let stored = on_tile(
        "stmatrix.sync.aligned.m16n8.x2.trans.shared.b8 [%r5], {%r0, %r1}; bar.sync 0; ld.shared.v2.b32 {%r0, %r1}, [%r6];",
        &counting,
    );
    let places = of_lanes(|lane, index| {
        index / 4 * 128 + 16 * (lane % 4 * 2 + index % 2) + lane / 4 + index / 2 % 2 * 8
    });
    assert_eq!(
        Vec::from_iter(places.iter().map(|&place| stored[usize::from(place)])),
        counting
    );
}

#[test]
fn narrow_elements_are_widened_to_bytes() {
    for (types, bits, is_signed) in [
        ("b8x16.b4x16_p64", 4, false),
        ("b8x16.b6x16_p32", 6, false),
        ("s8.s4", 4, true),
    ] {
        let element = |row: usize, column: usize| (row * 7 + column * 5) % (1 << bits);
        let row = |row| {
            (0..16).rev().fold(u128::MAX, |all, column| {
                all << bits | element(row, column) as u128
            })
        };
        let bytes = Vec::from_iter((0..16).flat_map(|number| row(number).to_le_bytes()));
        let statement =
            format!("ldmatrix.sync.aligned.m8n16.x2.shared.{types} {{%r0, %r1}}, [%r5];");
        let wanted = of_lanes(|lane, index| {
            match element(index / 4 * 8 + lane / 4, lane % 4 * 4 + index % 4) {
                negative @ 8.. if is_signed => negative + 0xf0,
                other => other,
            }
        });
        assert_eq!(on_tile(&statement, &bytes), wanted, "{types}");
    }
}

#[test]
fn fp4_lies_in_the_middle_of_its_byte_and_fp6_at_the_bottom() {
    // A holds 3 as e2m1, and B holds 1.5 as e2m3.
    let body = "mov.b32 %r4, 0x14141414; mov.b32 %r5, 0x0c0c0c0c;
        mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f32.e2m1.e2m3.f32
            {%r0, %r1, %r2, %r3}, {%r4, %r4, %r4, %r4}, {%r5, %r5}, {0f3f800000, 0.0, 0.0, 0.0};
        st.u32 [%own], %r0;";
    assert_eq!(
        for_sm_120("", body).seed(0),
        [(32.0 * 4.5 + 1f32).to_bits(); 32]
    );
}

/// Multiplies ones. Byte N of a lane's scales is 2^(lane / 2 + N) for A, and 2^(lane % 7 - N) for B.
fn scaled(byte_of_a: u32) -> Kernel {
    let body = format!(
        "mov.b32 %r4, 0x22222222; mov.b16 %h0, {byte_of_a};
        shr.u32 %r5, %t, 1; mad.lo.u32 %r5, %r5, 0x01010101, 0x8281807f;
        rem.u32 %r6, %t, 7; mad.lo.u32 %r6, %r6, 0x01010101, 0x7c7d7e7f;
        mma.sync.aligned.m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0
            {{%r0, %r1, %r2, %r3}}, {{%r4, %r4, %r4, %r4}}, {{%r4, %r4}}, {{0.0, 0.0, 0.0, 0.0}}, %r5, {{%h0, 1}}, %r6, {{0, 3}};
        st.u32 [%own], %r3;"
    );
    for_sm_120("", &body)
}

#[test]
fn selectors_choose_the_lanes_and_the_bytes_of_the_scales() {
    let wanted = each(32, |lane| {
        // This is the sum in the lower half's row and the odd column.
        let (lane_of_a, lane_of_b) = (lane / 4 * 4 + 3, (lane % 4 * 2 + 1) * 4 + 3);
        (64.0 * 2f32.powi((lane_of_a / 2 + 2 + lane_of_b % 7) as i32)).to_bits()
    });
    assert_eq!(scaled(2).seed(0), wanted);
    let fault = scaled(1).fault();
    assert_eq!(fault.kind, FaultKind::Illegal);
    assert!(fault.message.contains("byte_id_a = 1"), "{}", fault.message);
}

#[test]
fn a_product_that_nobody_has_measured_has_a_note() {
    let notes = |launch: Kernel| {
        Machine::default()
            .load(&launch.text)
            .unwrap()
            .kernel("k")
            .unwrap()
            .notes()
            .len()
    };
    let sparse = "mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%r0, %r1}, {%r2, %r2}, {%r3, %r4}, {%r5, %r6}, %r7, 0;";
    assert_eq!(
        (notes(kernel("", sparse)), notes(for_sm_120("", sparse))),
        (0, 1)
    );
}
