//! Maps as real kernels make and use them, and the messages of their faults.

use ptxgen_launch::tensor::{Swizzle, TensorElement, TensorMap};
use ptxgen_runner::{Fault, FaultKind, Launch, Machine};

use crate::support::{each, kernel};

const TILE: &str = ".shared .align 1024 .b8 tile[2048]; .shared .align 8 .b64 landed;";
const LOAD: &str = "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes";
const STORE: &str = "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group";

/// Runs one thread on a buffer `x` of numbered words. The body finds the generic address of a constant map in `%map`.
fn with_constant_map(words: u32, mut map: TensorMap, body: &str) -> Result<Vec<u32>, Box<Fault>> {
    let text = kernel(
        &format!("{TILE} .const .align 64 .b8 map[128];"),
        &format!(
            ".reg .b64 %map; cvta.const.u64 %map, map; mbarrier.init.shared.b64 [landed], 1;
            {body}
            cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
        ),
    )
    .text;
    let mut machine = Machine::default();
    let module = machine.load(&text).unwrap();
    let contents = (0..words).flat_map(u32::to_le_bytes).collect();
    let x = machine.allocate("x", contents).unwrap();
    map.address = x;
    let constant = machine.buffer_mut(module.variable("map").unwrap()).unwrap();
    constant.copy_from_slice(&map.encode().unwrap());
    let launch = Launch::new([1; 3], [1; 3], vec![x.to_le_bytes().into()]);
    let report = machine
        .launch(&module.kernel("k").unwrap(), &launch)
        .unwrap();
    if let Some(fault) = report.fault {
        return Err(fault.into());
    }
    let words = machine.buffer(x).unwrap().as_chunks().0.iter();
    Ok(words.map(|&word| u32::from_le_bytes(word)).collect())
}

fn matrix(sizes: [u64; 2], tile: [u32; 2]) -> TensorMap {
    TensorMap::tiled(TensorElement::U32, 0, &sizes, &tile)
}

fn wait_for(bytes: u32) -> String {
    format!(
        "mbarrier.arrive.expect_tx.shared.b64 _, [landed], {bytes};
        wait: mbarrier.try_wait.parity.shared.b64 %p0, [landed], 0; @!%p0 bra wait;"
    )
}

#[test]
fn a_swizzled_tile_comes_back_in_order_through_a_constant_map() {
    let map = TensorMap {
        swizzle: Swizzle::Bytes128,
        ..matrix([32, 16], [32, 8])
    };
    let body = format!(
        "mov.u32 %r0, 0; mov.u32 %r1, 8; {LOAD} [tile], [%map, {{%r0, %r1}}], [landed]; {}
        {STORE} [%map, {{%r0, %r0}}], [tile];",
        wait_for(1024)
    );
    assert_eq!(
        with_constant_map(512, map, &body),
        Ok(each(512, |word| word % 256 + 256))
    );
}

#[test]
fn a_map_can_be_made_from_zeroed_shared_memory() {
    let edits = [
        "global_address.b1024.b64 [%d0], %data",
        "rank.b1024.b32 [%d0], 1",
        "box_dim.b1024.b32 [%d0], 0, 8",
        "box_dim.b1024.b32 [%d0], 1, 2",
        "global_dim.b1024.b32 [%d0], 0, 12",
        "global_dim.b1024.b32 [%d0], 1, 2",
        "global_stride.b1024.b64 [%d0], 0, 64",
        "element_stride.b1024.b32 [%d0], 0, 1",
        "element_stride.b1024.b32 [%d0], 1, 1",
        "elemtype.b1024.b32 [%d0], 7",
        "interleave_layout.b1024.b32 [%d0], 0",
        "swizzle_mode.b1024.b32 [%d0], 0",
        "fill_mode.b1024.b32 [%d0], 1",
    ];
    let edits = edits
        .map(|edit| format!("@%p1 tensormap.replace.tile.{edit};"))
        .concat();
    let body = format!(
        "setp.eq.u32 %p1, %t, 0; cvta.shared.u64 %d0, draft; cvta.global.u64 %d1, map;
        mad.wide.u32 %d2, %t, 4, %d0; st.u32 [%d2], 0; bar.warp.sync -1;
        {edits} bar.warp.sync -1;
        tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [map], [draft], 128;
        @!%p1 exit;
        tensormap.replace.tile.global_dim.global.b1024.b32 [map], 0, 14;
        mbarrier.init.shared.b64 [landed], 1; {LOAD} [tile], [%d1, {{8, 0}}], [landed]; {}
        cp.async.bulk.global.shared::cta.bulk_group [%data], [tile], 64;
        cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;",
        wait_for(64)
    );
    let variables =
        format!("{TILE} .shared .align 128 .b8 draft[128]; .global .align 128 .b8 map[128];");
    let result = kernel(&variables, &body)
        .with(each(32, |word| word))
        .result();
    let nan = 0x7ff7_7ff7;
    assert_eq!(result[..8], [8, 9, 10, 11, 12, 13, nan, nan]);
    assert_eq!(result[8..16], [24, 25, 26, 27, 28, 29, nan, nan]);
}

#[test]
fn a_ragged_store_overwrites_padding_but_stops_at_the_end_of_its_buffer() {
    let map = TensorMap {
        strides: vec![48],
        ..matrix([5, 2], [16, 2])
    };
    let body = format!("st.bulk.shared::cta [tile], 128, 0; {STORE} [%map, {{0, 0}}], [tile];");
    let kept = |word: u32| if (8..12).contains(&word) { word } else { 0 };
    assert_eq!(with_constant_map(17, map, &body), Ok(each(17, kept)));
}

#[test]
fn a_fault_names_its_cause() {
    use FaultKind::{Illegal, Misaligned, OutOfBounds, Unsupported};
    let load = |operands: &str| format!("{LOAD} {operands}, [landed];");
    let cases = [
        (load("[tile+64], [%map, {0, 0}]"), Misaligned, "multiple of 128"),
        (load("[tile+1920], [%map, {0, 0}]"), OutOfBounds, "256 bytes at offset 1920 of `tile`"),
        (load("[tile], [%map, {2, 0}]"), Illegal, "starts at 2 in dimension 0"),
        (load("[tile], [%map, {0, 14}]"), OutOfBounds, "sizes and strides lead there"),
        (load("[tile], [%d0, {0, 0}]"), OutOfBounds, "reads its map there"),
        (format!("{STORE} [%map, {{0, -1}}], [tile];"), Illegal, "only a load can have a negative"),
        (
            format!("st.global.v2.u64 [%data], {{-1, -1}}; {}", load("[tile], [%data, {0, 0}]")),
            Illegal,
            "bytes at offset 0 of `x` are no tensor map",
        ),
        (
            format!(".local .align 64 .b8 own[128]; cvta.local.u64 %d0, own; {}", load("[tile], [%d0, {0, 0}]")),
            Illegal,
            "__grid_constant__",
        ),
        (
            "cp.reduce.async.bulk.tensor.1d.global.shared::cta.add.bulk_group [%map, {0}], [tile];".to_owned(),
            Illegal,
            "the copy is 1d, and its tensor map is 2d",
        ),
        (
            "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%data], [tile], 128;".to_owned(),
            Illegal,
            "all 32 threads",
        ),
        (
            format!("{LOAD}.tile::gather4 [tile], [%map, {{0, 0, 1, 2, 3}}], [landed];"),
            Unsupported,
            "`.tile::gather4`",
        ),
        (
            "tensormap.replace.tile.swizzle_mode.global.b1024.b32 [%data], 4;".to_owned(),
            Unsupported,
            "`.swizzle_mode` 4",
        ),
    ];
    for (body, kind, cause) in cases {
        let body = format!("mov.u64 %d0, 0; {body}");
        let fault = with_constant_map(256, matrix([32, 16], [32, 2]), &body).unwrap_err();
        assert!(
            fault.kind == kind && fault.message.contains(cause),
            "{body}: {fault:?}"
        );
    }
}

#[test]
fn a_refusal_names_every_broken_limit() {
    let map = TensorMap {
        address: 8,
        ..matrix([25, 16], [6, 300])
    };
    let broken = map.encode().unwrap_err().broken;
    let causes = [
        "address 0x8",
        "a stride of 112",
        "dimension 1 is 300",
        "multiple of 4 elements",
    ];
    assert_eq!(broken.len(), causes.len(), "{broken:?}");
    for (sentence, cause) in broken.iter().zip(causes) {
        assert!(sentence.contains(cause), "{sentence}");
    }
    for rank in [0, 6] {
        let map = TensorMap::tiled(TensorElement::U8, 0, &vec![16; rank], &vec![16; rank]);
        assert!(
            map.encode()
                .unwrap_err()
                .to_string()
                .contains("1 to 5 dimensions")
        );
    }
}
