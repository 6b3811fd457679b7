//! The forms of sm_90a, against what a GPU did.

use std::fmt::Write;

use itertools::Itertools;

use crate::support::{each, kernel};

const TILE_BYTES: u32 = 32768;

fn noise(place: u32) -> u32 {
    let mut bits = (place + 1).wrapping_mul(0x9e37_79b1);
    bits = (bits ^ bits >> 15).wrapping_mul(0x85eb_ca6b);
    bits ^ bits >> 13
}

/// The module for a recorded line, and the size of its buffer. `<a4>` stands for the registers `%a0` to `%a3`, which have
/// 64 bits if their letter is a capital. They are loaded before the statements, and stored after them.
fn recorded_module(line: &str) -> (String, u32) {
    let (mut loads, mut statements, mut stores, mut end) =
        (String::new(), String::new(), String::new(), TILE_BYTES);
    for (place, piece) in line.split(['<', '>']).enumerate() {
        if place % 2 == 0 {
            statements += piece;
            continue;
        }
        let (letter, count): (_, u32) = (&piece[..1], piece[1..].parse().unwrap());
        let (bits, own) = if piece.starts_with(char::is_uppercase) {
            (64, "%wide_own")
        } else {
            (32, "%own")
        };
        writeln!(loads, ".reg .b{bits} %{letter}<{count}>;").unwrap();
        for number in 0..count {
            writeln!(loads, "ld.global.b{bits} %{letter}{number}, [{own}+{end}];").unwrap();
            writeln!(
                stores,
                "st.global.b{bits} [{own}+{end}], %{letter}{number};"
            )
            .unwrap();
            end += 128 * bits / 8;
        }
        let names = (0..count).map(|number| format!("%{letter}{number}"));
        write!(statements, "{{{}}}", names.format(", ")).unwrap();
    }
    if line.contains("wgmma") {
        statements = statements.replace("wgmma.mma", "wgmma.fence.sync.aligned; wgmma.mma");
        statements += "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;";
    }
    let text = include_str!("kernel.ptx")
        .replace("STATEMENTS", &(loads + &statements + &stores))
        .replace(
            "WRITES_GLOBAL",
            if line.contains("%global") { "1" } else { "0" },
        );
    (text, end)
}

#[test]
fn every_kind_of_form_gives_the_bytes_that_a_gpu_gave() {
    let lines = include_str!("h200.txt").lines();
    let lines = lines.filter(|line| !line.starts_with('#')).collect_vec();
    assert!(lines.len() > 250);
    let mut wrong = Vec::new();
    for (digest, line) in lines.iter().filter_map(|line| line.split_once(' ')) {
        let (text, bytes) = recorded_module(line);
        // These bits make a number near 1 in every float format.
        let is_float = !["s32", "load", "store", "matrix"]
            .iter()
            .any(|it| line.contains(it));
        let word = |place| {
            if is_float {
                noise(place) & 0x83bb_83bb | 0x3c00_3c00
            } else {
                noise(place)
            }
        };
        let mut launch = kernel("", "").on(1, 128).with(each(bytes / 4, word));
        launch.text = text;
        let (report, words) = launch.try_seed(0).unwrap();
        let terms = (0..)
            .zip(words)
            .map(|(place, word)| u64::from(word) * u64::from(noise(place) | 1));
        if format!("{:016x}", terms.fold(0, u64::wrapping_add)) != digest {
            wrong.push(format!("{line} {:?}", report.fault.map(|it| it.message)));
        }
    }
    assert!(
        wrong.is_empty(),
        "{} differ:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
}
