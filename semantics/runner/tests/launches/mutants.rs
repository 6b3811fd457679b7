//! Whatever the module, the launch or the bits, a launch ends within its limits and does not panic.
//!
//! A module is either a compiler's, or a few statements of the fixtures with odd values in their registers. Some are then
//! damaged. No module is checked first, so the runner also meets what ptxas would refuse.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use itertools::Itertools;
use ptxgen_launch::Limits;
use ptxgen_launch::tensor::{Swizzle, TensorElement, TensorMap};
use ptxgen_runner::{Error, Launch, Machine, Report};
use rayon::prelude::*;

const LIMITS: Limits = Limits {
    steps: 20_000,
    memory_bytes: 32 << 20,
};
const BUFFER_BYTES: usize = 8192;

const PROLOGUE: &str = ".version 9.0\n.target sm_90a\n.address_size 64
.extern .func (.param .b32 r) vprintf(.param .b64 format, .param .b64 values);
.extern .func (.param .b64 r) malloc(.param .b64 size);
.extern .func free(.param .b64 block);
.global .align 32 .b8 global_variable[128] = {37, 42, 46, 42, 102, 37, 108, 108, 120, 37, 115, 37, 99, 10};
.const .align 32 .b8 const_variable[128];
.extern .shared .align 16 .b8 dynamic[];
.func callee { .local .b8 frame[64]; st.local.u8 [frame], 1; call callee; }
.func callee_taking(.reg .b32 a) { bar.sync a; }
.func (.reg .b32 d) callee_giving { mov.b32 d, 1; }
.func (.reg .b32 d) callee_giving_taking(.reg .b32 a) { shfl.sync.bfly.b32 d, a, 1, 31, -1; }
.entry k(.param .u64 data, .param .align 64 .b8 param_variable[128]) {
.reg .pred %p<8>, %first; .reg .b8 %c<16>; .reg .b16 %h<16>;
.reg .b32 %r<160>, %t, %own, %tile, %full; .reg .b64 %d<64>, %data, %map, %wide;
.local .align 32 .b8 local_variable[128];
.shared .align 1024 .b8 shared_variable[16384];
.shared .align 8 .b64 full;
ld.param.u64 %data, [data]; cvta.param.u64 %map, param_variable; mov.u32 %t, %tid.x;
mov.u32 %tile, shared_variable; mov.u32 %full, full; mad.lo.u32 %own, %t, 16, %tile; cvt.u64.u32 %wide, %t;
setp.eq.u32 %first, %t, 0; @%first mbarrier.init.shared.b64 [full], 32; bar.sync 0;
TOP:
";

/// The fixtures have no loops, and no calls of the driver's functions.
const OTHER_STATEMENTS: [&str; 10] = [
    "@%p0 bra TOP;",
    "@%p0 bra END;",
    "@%p0 exit;",
    "{ WAIT: mbarrier.try_wait.parity.shared.b64 %p0, [full], 0; @!%p0 bra WAIT; }",
    "{ SPIN: atom.global.cas.b32 %r0, [%data], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra SPIN; }",
    "{ cp.async.wait_all; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; }",
    "{ wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; }",
    "{ .param .b64 a, b; .param .b32 r; st.param.b64 [a], %d0; st.param.b64 [b], %d1; call (r), vprintf, (a, b); }",
    "{ .param .b64 a, r; st.param.b64 [a], %d0; call (r), malloc, (a); ld.param.b64 %d1, [r]; }",
    "{ .param .b64 a; st.param.b64 [a], %d1; call free, (a); }",
];

const NUMBERS: &str = "0 0 1 1 2 3 4 8 15 16 16 31 32 33 64 128 255 256 1024 4096 65535 1048575 0x7fffffff \
    0x80000000 0xfffffff0 0xffffffff -1 -16 0x100000000 0x7fffffffffffffff 0x8000000000000000 0xfffffffffffffff0";

fn number(random: &mut Rng) -> &'static str {
    random.choice(NUMBERS.split(' ').collect_vec()).unwrap()
}

fn modules_in(folder: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let paths = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let is_module = |path: &PathBuf| path.extension().is_some_and(|it| it == "ptx");
    let paths = paths.filter(is_module).sorted();
    paths.map(|it| fs::read_to_string(it).unwrap()).collect()
}

/// The statements of the fixtures, in a group for each instruction.
fn families() -> Vec<Vec<String>> {
    let mut families = BTreeMap::<_, Vec<String>>::new();
    for module in modules_in("../../generated/fixtures/at-floor") {
        for line in module.lines() {
            if !line.starts_with(['.', '/']) && line.contains(';') {
                // The instructions that use memory have the most to go wrong, and so get more groups.
                let words = if line.contains('[') { 4 } else { 1 };
                let key = line.split(['.', ' ']).take(words).join(".");
                families.entry(key).or_default().push(line.to_owned());
            }
        }
    }
    let is_refused = |key: &str| {
        let opcodes = ["tcgen05", "multimem", "fabric", "su", "tex", "tld4", "txq"];
        opcodes.iter().any(|it| key.starts_with(it)) && key != "sub"
    };
    families.retain(|key, _| !is_refused(key));
    families.into_values().collect()
}

/// A statement that gives a register an address, a descriptor or an odd number.
fn setting(register: &str, is_address: bool, random: &mut Rng) -> String {
    let (number, bits) = (number(random), random.u64(..));
    let choice = if is_address {
        random.u8(..7)
    } else {
        random.u8(..16)
    };
    match (&register[..2], choice) {
        ("%p", 0..8) => format!("setp.lt.u32 {register}, %t, {number};"),
        ("%p", _) => format!("setp.ne.u32 {register}, %t, {number};"),
        ("%r", 0..3) => format!("mov.u32 {register}, %tile;"),
        ("%r", 3..5) => format!("mov.u32 {register}, %full;"),
        ("%r", 5) => format!("mov.u32 {register}, %own;"),
        ("%r", 6) => format!("add.u32 {register}, %tile, {number};"),
        ("%r", 7) => format!("mov.u32 {register}, {};", bits as u32),
        ("%r", 8) => format!("mul.lo.u32 {register}, %t, {number};"),
        ("%r", _) => format!("mov.u32 {register}, {number};"),
        ("%d", 0 | 1) => format!("mov.u64 {register}, %data;"),
        ("%d", 2) => format!("mov.u64 {register}, %map;"),
        ("%d", 3) => format!("cvta.shared.u64 {register}, full;"),
        ("%d", 4) => format!("cvta.shared.u64 {register}, shared_variable;"),
        ("%d", 5) => format!("mad.lo.u64 {register}, %wide, {number}, %data;"),
        ("%d", 6) => format!("cvta.local.u64 {register}, local_variable;"),
        ("%d", 7) => format!("cvta.global.u64 {register}, global_variable;"),
        ("%d", 8) => format!("mov.u64 {register}, {bits};"),
        ("%d", 9..13) => format!("mov.u64 {register}, {};", bits & 0xc00e_0031_0031_0000 | 64),
        ("%d", _) => format!("mov.u64 {register}, {number};"),
        ("%h", _) => format!("mov.u16 {register}, {number};"),
        _ => String::new(),
    }
}

fn program(families: &[Vec<String>], random: &mut Rng) -> String {
    let mut text = PROLOGUE.to_owned();
    for _ in 0..random.usize(1..5) {
        let family = random.choice(families).unwrap();
        let statement = match random.u8(..4) {
            0 => random.choice(OTHER_STATEMENTS).unwrap(),
            _ => random.choice(family).unwrap(),
        };
        let words = statement.split(|it: char| !it.is_alphanumeric() && it != '%');
        let is_register = |it: &&str| it.len() > 2 && it[2..].parse::<u8>().is_ok();
        for register in words.filter(|it| it.starts_with('%')).filter(is_register) {
            let is_address = statement.contains(&format!("[{register}"));
            text += &setting(register, is_address, random);
        }
        let has_guard = !statement.starts_with(['{', '@']) && random.u8(..4) == 0;
        text += &format!("\n{}{statement}\n", if has_guard { "@%first " } else { "" });
    }
    text + "END: ret;\n}\n"
}

/// Changes one word: to an odd number, to another word of the text, or to nothing.
fn damage(text: &mut String, from: usize, random: &mut Rng) {
    let word_at = |offset: usize| {
        let offset = text.floor_char_boundary(offset);
        let is_edge = |it: char| it.is_ascii() && !it.is_alphanumeric() && !"%_$".contains(it);
        let start = text[..offset].rfind(is_edge).map_or(0, |edge| edge + 1);
        start..offset + text[offset..].find(is_edge).unwrap_or(0)
    };
    let mut place = || word_at(random.usize(from.min(text.len() - 1)..text.len()));
    let (mut word, other) = (place(), text[place()].to_owned());
    let kind = random.u8(..4);
    if kind < 2 {
        let places = (0..50).map(|_| word_at(random.usize(..text.len())));
        let mut numbers = places.filter(|it| text[it.clone()].parse::<u64>().is_ok());
        word = numbers.next().unwrap_or(word);
    }
    let new = [number(random), number(random), &other, ""][usize::from(kind)];
    text.replace_range(word, new);
}

fn launch(text: &str, random: &mut Rng) -> Result<Report, Error> {
    let mut machine = Machine::new(LIMITS);
    let module = machine.load(text)?;
    let kernel = module.kernel(random.choice(module.kernel_names()).unwrap_or("k"))?;
    let mask = random.choice([0, 1, 0xff]).unwrap();
    let contents = (0..BUFFER_BYTES).map(|_| random.u8(..) & mask).collect();
    let data = machine.allocate("data", contents)?;

    let rank = random.usize(1..=5);
    let (sizes, tile) = (&[16, 4, 2, 2, 2][..rank], &[8, 4, 2, 1, 2][..rank]);
    let mut map = TensorMap::tiled(TensorElement::F32, data, sizes, tile);
    map.swizzle = random.choice([Swizzle::None, Swizzle::Bytes128]).unwrap();
    let mut map = map.encode().unwrap();
    for _ in 0..random.usize(..3) {
        map[random.usize(..64)] = random.u8(..);
    }
    let mut arguments = Vec::new();
    for parameter in kernel.parameters() {
        arguments.push(match parameter.bytes {
            4 => random.u32(..200).to_le_bytes().into(),
            128 => map.into(),
            bytes => data.to_le_bytes().into_iter().cycle().take(bytes).collect(),
        });
    }

    let blocks = [
        [1, 1, 1],
        [32, 1, 1],
        [33, 1, 1],
        [5, 7, 2],
        [128, 1, 1],
        [128, 1, 1],
    ];
    let block = kernel
        .bounds()
        .required_block
        .or(random.choice(blocks))
        .unwrap();
    let grid = random.choice([[1, 1, 1], [2, 1, 1], [4, 2, 1]]).unwrap();
    let launch = Launch {
        cluster: (grid[0] > 1 && random.bool()).then_some([2, 1, 1]),
        shared_bytes: random.choice([0, 100, 100 << 10]).unwrap(),
        seed: random.u64(..3),
        ..Launch::new(grid, block, arguments)
    };
    machine.launch(&kernel, &launch)
}

#[test]
fn no_module_and_no_launch_makes_the_runner_panic_or_hang() {
    let (families, compiled) = (families(), modules_in("../../tests/check/modules"));
    let is_exhaustive = std::env::var_os("PTXGEN_EXHAUSTIVE").is_some();
    let outcome = |seed: u64| {
        let random = &mut Rng::with_seed(seed);
        let (mut text, from) = match random.u8(..16) {
            0 => (random.choice(&compiled).unwrap().clone(), 0),
            1 => (program(&families, random), 0),
            _ => (program(&families, random), PROLOGUE.len()),
        };
        for _ in 0..random.usize(..4).saturating_sub(1) {
            damage(&mut text, from, random);
        }
        let launched = std::panic::catch_unwind(|| launch(&text, &mut random.clone()));
        let report = launched.unwrap_or_else(|_| panic!("seed {seed}:\n{text}"));
        report.ok().map(|report| report.fault.map(|it| it.kind))
    };
    let seeds = 0..if is_exhaustive { 100_000 } else { 2_000 };
    let outcomes: HashSet<_> = seeds.into_par_iter().map(outcome).collect();
    // Launches are refused, end well, and have nearly every kind of fault.
    assert!(outcomes.len() >= 8, "{outcomes:?}");
}
