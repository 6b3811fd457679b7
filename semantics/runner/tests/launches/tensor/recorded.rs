//! Compares the runner with what a GPU and its driver did. `record.py` writes the recordings.

use std::fmt::Debug;
use std::str::FromStr;

use itertools::Itertools;
use ptxgen_launch::tensor::{TensorBox, TensorMap};
use ptxgen_runner::{FaultKind, Launch, Machine};

/// The tensor and the two blocks' shared memory, as `copy.ptx` lays them out.
const COMPARED_BYTES: usize = 96 << 10;
const SPARE_BYTES: usize = 1024;

fn list<T: FromStr<Err: Debug>>(text: &str) -> Vec<T> {
    let numbers = text.split_terminator(',');
    numbers.map(|number| number.parse().unwrap()).collect()
}

fn parse_map(text: &str) -> TensorMap {
    let [
        element,
        address,
        sizes,
        strides,
        shape,
        steps,
        interleave,
        swizzle,
        fill,
    ] = text.split(' ').collect_array().unwrap();
    let tensor_box = match shape.split('/').collect_array() {
        Some([counts, lower, upper]) => TensorBox::Im2col {
            lower_corner: list(lower),
            upper_corner: list(upper),
            channels: list(counts)[0],
            pixels: list(counts)[1],
        },
        None => TensorBox::Tiled(list(shape)),
    };
    TensorMap {
        element: element.parse().unwrap(),
        address: address.parse().unwrap(),
        sizes: list(sizes),
        strides: list(strides),
        tensor_box,
        element_strides: list(steps),
        interleave: interleave.parse().unwrap(),
        swizzle: swizzle.parse().unwrap(),
        fill: fill.parse().unwrap(),
    }
}

/// This is the same function as the recorder's.
fn digest(bytes: &[u8]) -> String {
    let mut state = 0u64;
    for &word in bytes.as_chunks().0 {
        state = (state ^ u64::from_le_bytes(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        state ^= state >> 32;
    }
    format!("{:08x}", state as u32)
}

/// The recorder's data, which has many subnormals, NaNs, zeros, infinities and ties.
fn data_word(index: u32) -> u32 {
    let mut word = (index + 1).wrapping_mul(0x9e37_79b1);
    word = (word ^ word >> 15).wrapping_mul(0x85eb_ca6b);
    word ^= word >> 13;
    match word.wrapping_mul(0xc2b2_ae35) >> 28 {
        0..3 => word & 0x80ff_83ff,
        3 => word | 0x7ff0_0000,
        4 => word & 0x8000_8000,
        5 => word & 0x8000_0000 | 0x7f80_0000,
        6 => word & !0x1fff | 0x1000,
        7 => word & 0x800f_ffff,
        _ => word,
    }
}

/// Checks each line, whose last column is the GPU's outcome, and reports all the differences together.
fn compare(recording: &str, outcome: impl Fn(&[&str]) -> String) {
    let lines = recording.lines().collect_vec();
    assert!(lines.len() > 100);
    let mut differences = Vec::new();
    for line in lines {
        let columns = line.split('\t').collect_vec();
        let ours = outcome(&columns);
        if columns.last() != Some(&ours.as_str()) {
            differences.push(format!("{line}\n    the runner gives {ours}"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn a_map_gets_the_verdict_and_the_bytes_that_the_driver_gave() {
    compare(include_str!("maps.tsv"), |columns| {
        let encoded = parse_map(columns[0]).encode();
        encoded.map_or("refused".to_owned(), |bytes| digest(&bytes))
    });
}

#[test]
fn a_copy_moves_the_bytes_that_the_gpu_moved_or_faults_as_it_did() {
    let words = (0..COMPARED_BYTES as u32 / 4).flat_map(|it| data_word(it).to_le_bytes());
    let contents = words.chain([0; SPARE_BYTES]).collect_vec();
    compare(include_str!("copies.tsv"), |columns| {
        let &[map, edits, copy, counted, _] = columns else {
            panic!("a line has five columns");
        };
        let text = include_str!("copy.ptx")
            .replace("EDITS", edits)
            .replace("COPY", copy);
        let mut machine = Machine::default();
        let kernel = machine.load(&text).unwrap().kernel("k").unwrap();
        let data = machine.allocate("data", contents.clone()).unwrap();
        let mut map = parse_map(map);
        map.address += data;
        let arguments = vec![
            map.encode().unwrap().into(),
            data.to_le_bytes().into(),
            list(counted)
                .into_iter()
                .flat_map(u32::to_le_bytes)
                .collect(),
        ];
        let report = machine.launch(&kernel, &Launch::new([2, 1, 1], [32, 1, 1], arguments));
        let (compared, missed) = machine.buffer(data).unwrap().split_at(COMPARED_BYTES);
        match report.unwrap().fault {
            None if missed[..8] == [0; 8] => digest(compared),
            None => "other counts on the mbarriers".to_owned(),
            Some(fault) => match fault.kind {
                FaultKind::Illegal => "illegal".to_owned(),
                FaultKind::Misaligned => "misaligned".to_owned(),
                FaultKind::OutOfBounds => "outside".to_owned(),
                _ => fault.message,
            },
        }
    });
}
