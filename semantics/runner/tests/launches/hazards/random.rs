//! Seeded kernels of loads, stores and barriers, whose races are also found by comparing every pair of accesses.

use fastrand::Rng;
use itertools::Itertools;
use ptxgen_runner::HazardKind;

use crate::support::kernel;

const THREADS: u32 = 64;
const BYTES: u32 = 1024;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Load,
    Store,
    Atomic,
}

/// One thread's access, with the numbers of the barriers before it.
struct Access {
    thread: u32,
    kind: Kind,
    bytes: std::ops::Range<u32>,
    block_barriers: u32,
    warp_barriers: u32,
}

impl Access {
    fn races_with(&self, other: &Self) -> bool {
        let is_near = |size: u32| self.thread / size == other.thread / size;
        let is_ordered = is_near(1)
            || is_near(32) && self.warp_barriers != other.warp_barriers
            || is_near(THREADS) && self.block_barriers != other.block_barriers;
        let conflicts = self.kind != other.kind || self.kind == Kind::Store;
        conflicts
            && !is_ordered
            && self.bytes.start < other.bytes.end
            && other.bytes.start < self.bytes.end
    }
}

/// A statement in which a run of threads access places at even distances, or in groups, or in a scrambled order.
fn statement(
    random: &mut Rng,
    space: &str,
    threads: u32,
    barriers: [u32; 2],
    accesses: &mut Vec<Access>,
) -> String {
    let kind = [Kind::Load, Kind::Load, Kind::Store, Kind::Atomic][random.usize(..4)];
    let size = if kind == Kind::Atomic {
        4
    } else {
        1 << random.u32(0..4)
    };
    let (first, count) = (
        random.u32(..threads),
        [1, 2, 5, 16, 32, 64][random.usize(..6)],
    );
    let (shift, scramble) = (
        [0, 0, 0, 1, 4][random.usize(..5)],
        [0, 0, 1, 5][random.usize(..4)],
    );
    let (stride, start) = (
        [1, 1, 2, 3, 33, u32::MAX][random.usize(..6)],
        random.u32(..BYTES),
    );
    for thread in first..threads.min(first + count) {
        let offset = (thread >> shift ^ scramble)
            .wrapping_mul(stride)
            .wrapping_add(start)
            .wrapping_mul(size)
            % BYTES;
        let [block_barriers, warp_barriers] = barriers;
        accesses.push(Access {
            thread,
            kind,
            bytes: offset..offset + size,
            block_barriers,
            warp_barriers,
        });
    }
    let bits = 8 * size;
    let access = match kind {
        Kind::Load => format!("ld.{space}.u{bits} %d2, [%d1]"),
        Kind::Store => format!("st.{space}.u{bits} [%d1], %own"),
        Kind::Atomic => format!("red.{space}.add.u32 [%d1], 1"),
    };
    format!(
        "shr.u32 %r0, %i, {shift}; xor.b32 %r0, %r0, {scramble}; mad.lo.u32 %r0, %r0, {stride}, {start}; mul.lo.u32 %r0, %r0, {size};
        rem.u32 %r0, %r0, {BYTES}; mad.wide.u32 %d1, %r0, 1, %d0; sub.u32 %r1, %i, {first}; setp.lt.u32 %p0, %r1, {count}; @%p0 {access};\n"
    )
}

#[test]
fn a_race_is_found_exactly_if_there_is_one() {
    let cases = if std::env::var_os("PTXGEN_EXHAUSTIVE").is_some() {
        50_000
    } else {
        1_500
    };
    let mut racy = 0;
    for seed in 0..cases {
        let mut random = Rng::with_seed(seed);
        let (space, base, blocks) = if random.bool() {
            ("shared", "s", 1)
        } else {
            ("global", "%data", 2)
        };
        let (mut body, mut barriers, mut accesses) =
            (format!("mov.u64 %d0, {base};"), [0; 2], Vec::new());
        for _ in 0..random.u32(2..12) {
            match random.u32(..6) {
                0 => (body, barriers) = (body + "bar.sync 0;", barriers.map(|it| it + 1)),
                1 => (body, barriers[1]) = (body + "bar.warp.sync -1;", barriers[1] + 1),
                _ => {
                    body += &statement(
                        &mut random,
                        space,
                        blocks * THREADS,
                        barriers,
                        &mut accesses,
                    )
                }
            }
        }
        let has_race = accesses
            .iter()
            .array_combinations()
            .any(|[one, other]| one.races_with(other));
        let kernel = kernel(".shared .align 16 .b8 s[1024];", &body)
            .on(blocks, THREADS)
            .with(vec![0; 256]);
        let hazards = kernel.hazards(seed % 4);
        assert_eq!(
            hazards.iter().any(|it| it.kind == HazardKind::Race),
            has_race,
            "seed {seed}: {body}\n{hazards:?}"
        );
        racy += u64::from(has_race);
    }
    assert!(
        (cases / 4..cases * 3 / 4).contains(&racy),
        "{racy} of {cases} have a race"
    );
}
