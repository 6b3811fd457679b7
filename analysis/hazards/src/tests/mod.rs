use std::fs;
use std::path::Path;

use itertools::Itertools;

use crate::{Hazard, Site, find};

/// The words in capitals that `cases.txt` uses. `$1` and `$2` are what follows one in parentheses.
const SHORTHANDS: [(&str, &str); 9] = [
    (
        "STORE ",
        "cp.async.bulk.global.shared::cta.bulk_group [dst], ",
    ),
    (
        "LOAD ",
        "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes ",
    ),
    (
        "AWAIT",
        "{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [$1], $2; @!p bra AGAIN; }",
    ),
    ("NEXT", "add.u32 i, i, 1; setp.lt.u32 p, i, n; @p bra LOOP;"),
    (
        "STAGE",
        "and.b32 s, i, 1; bfe.u32 c, i, 1, 1; mov.u32 b, tile; mad.lo.u32 b, s, 2048, b; \
         mov.u32 u, full; mad.lo.u32 u, s, 8, u; mov.u32 w, empty; mad.lo.u32 w, s, 8, w;",
    ),
    (
        "DESCRIBE",
        "mov.u32 v, $1; and.b32 v, v, 0x3ffff; shr.u32 v, v, 4; cvt.u64.u32 x, v; or.b64 x, x, 0x1000080000;",
    ),
    (
        "MULTIPLY",
        "wgmma.fence.sync.aligned; \
         wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d0, d1, d2, d3}, x, x, 1, 1, 1, 0, 0;",
    ),
    (
        "ALLOCATE",
        "tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [slot], 512; bar.sync 0; ld.shared.u32 e, [slot];",
    ),
    (
        "CLUSTER_SYNC",
        "barrier.cluster.arrive; barrier.cluster.wait;",
    ),
];

fn expanded(line: &str) -> String {
    let Some((word, text)) = SHORTHANDS.iter().find(|(word, _)| line.contains(word)) else {
        return line.to_owned();
    };
    let (before, mut after) = line.split_once(word).unwrap();
    let mut text = text.to_string();
    if let Some((arguments, rest)) = after.strip_prefix('(').and_then(|it| it.split_once(')')) {
        for (name, argument) in ["$1", "$2"].into_iter().zip(arguments.split(", ")) {
            text = text.replace(name, argument);
        }
        after = rest;
    }
    format!("{before}{text}{after}")
}

fn module(case: &str) -> String {
    let case = case.lines().map(expanded).join("\n");
    let (functions, body) = case.split_once("KERNEL\n").unwrap_or(("", &case));
    let target = if case.contains("tcgen05") {
        "sm_100a"
    } else {
        "sm_90a"
    };
    let prelude = include_str!("prelude.ptx").replace("TARGET", target);
    prelude
        .replace("FUNCTIONS", functions)
        .replace("BODY", body)
}

/// Each case's name and module.
fn cases() -> Vec<(&'static str, String)> {
    let cases = include_str!("cases.txt").split("\n--- ").skip(1);
    let named = cases.map(|case| case.split_once('\n').unwrap());
    named.map(|(name, case)| (name, module(case))).collect()
}

fn summary(text: &str) -> Vec<String> {
    let words = |hazard: Hazard| {
        let severity = if hazard.is_tolerated {
            "note"
        } else {
            "warning"
        };
        format!("{}: {severity} {}", hazard.site.line, hazard.kind.code())
    };
    find(text).into_iter().map(words).collect()
}

#[test]
fn each_case_gives_the_hazards_that_it_marks_and_its_fix_gives_none() {
    let mut failures = Vec::new();
    for (name, text) in cases() {
        let marks = (1..).zip(text.lines()).filter_map(|(number, line)| {
            let mark = line.trim_end_matches(" //-").split_once("; // ")?.1;
            Some(format!("{number}: {mark}"))
        });
        let (wanted, found) = (marks.collect_vec(), summary(&text));
        if found != wanted {
            failures.push(format!("{name}: gave {found:?}, and not {wanted:?}"));
        }
        if text.contains("// warning") {
            let lines = text.lines().filter(|line| !line.ends_with("//-"));
            let found = summary(&lines.format("\n").to_string().replace("//+", ""));
            if !found.is_empty() {
                failures.push(format!("{name}: its fix gave {found:?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn each_fixture_that_failed_on_a_gpu_gets_one_warning_and_its_twin_none() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cli/run/hazards");
    let read = |name: String| fs::read_to_string(folder.join(name)).unwrap();
    for (name, wanted, other, cure) in [
        (
            "expect-tx-too-large",
            "23: warning mbarrier",
            Some(24),
            "512 bytes",
        ),
        (
            "peer-block-exits-early",
            "30: warning mbarrier",
            Some(27),
            "`barrier.cluster.wait`",
        ),
        (
            "store-without-proxy-fence",
            "22: warning proxy",
            Some(20),
            "`fence.proxy.async`",
        ),
        (
            "tensor-copy-misaligned",
            "25: warning address",
            None,
            "multiple of 128",
        ),
        (
            "tile-reused-before-wgmma-wait",
            "38: warning in-flight",
            Some(34),
            "`wgmma.wait_group 0`",
        ),
        (
            "wait-before-commit",
            "23: warning in-flight",
            Some(22),
            "`cp.async.commit_group`",
        ),
    ] {
        let text = read(format!("{name}.ptx"));
        assert_eq!(summary(&text), [wanted], "{name}");
        let hazard = find(&text).remove(0);
        assert_eq!(hazard.other.map(|it| it.line), other, "{name}");
        assert!(hazard.cure.contains(cure), "{name}: {}", hazard.cure);
        assert_eq!(find(&read(format!("{name}-fixed.ptx"))), [], "{name}");
    }
}

#[test]
fn a_message_gives_the_source_lines_of_both_statements() {
    let body = ".loc 1 7 3\n st.shared.u32 [a], t;\n.loc 1 9 3\n\
                .loc 2 40 1, function_name name, inlined_at 1 9 3\n STORE [tile], 16;";
    let text = module(body) + ".file 1 \"k.cu\"\n.file 2 \"copy.h\"\n";
    let message = find(&text)[0].message(Site::to_string);
    assert!(
        message.contains("(line 28, from copy.h:40, inlined at k.cu:9)"),
        "{message}"
    );
    assert!(
        message.contains("`st.shared.u32` (line 25, from k.cu:7)"),
        "{message}"
    );
}

#[test]
fn no_mutated_module_panics() {
    let modules = cases().into_iter().map(|(_, text)| text).collect_vec();
    let words = modules.iter().flat_map(|it| it.split([' ', '\n'])).unique();
    let extremes = [
        "-1,",
        "0,",
        "64;",
        "0x8000000000000000;",
        "0x7fffffffffffffff,",
        "{",
        "}",
    ];
    let words = words.chain(extremes).collect_vec();
    let statements = modules
        .iter()
        .flat_map(|it| it.lines())
        .unique()
        .collect_vec();
    let mut random = fastrand::Rng::with_seed(35);
    let mut with_hazards = 0;
    for _ in 0..1500 {
        let mut lines = Vec::from_iter(
            modules[random.usize(..modules.len())]
                .lines()
                .map(String::from),
        );
        for _ in 0..random.usize(1..5) {
            let place = random.usize(10..lines.len());
            match random.u8(..4) {
                0 => lines[place].clear(),
                1 => lines.insert(
                    place,
                    statements[random.usize(..statements.len())].to_owned(),
                ),
                2 => {
                    lines[place] =
                        lines[place].replacen("512", ["-9223372036854775807", "0"][place % 2], 1)
                }
                _ => {
                    let mut parts = lines[place].split(' ').collect_vec();
                    let part = random.usize(..parts.len());
                    parts[part] = words[random.usize(..words.len())];
                    lines[place] = parts.join(" ");
                }
            }
        }
        let text = lines.join("\n");
        for hazard in find(&text) {
            assert!(text[hazard.site.offset..].starts_with(&hazard.site.spelling[..1]));
            with_hazards += 1;
        }
    }
    assert!(with_hazards > 300, "{with_hazards}");
}

/// A search of all paths, or inlining of all calls, would never end on these.
#[test]
fn intricate_programs_are_bounded() {
    let fault = "st.shared.u32 [a], t;\nSTORE [tile], 16;\n";
    let diamond =
        |it| format!("setp.lt.u32 p, n, {it}; @p bra L{it}; ld.shared.u32 v, [other]; L{it}:\n");
    let diamonds: String = (0..3000).map(diamond).collect();
    assert_eq!(find(&module(&(diamonds + fault))).len(), 1);

    for (depth, hazards) in [(8, 1), (200, 0)] {
        let heads: String = (0..depth)
            .map(|it| format!("L{it}: bar.sync 0;\n"))
            .collect();
        let ends = (0..depth)
            .rev()
            .map(|it| format!("ld.u32 v, [z]; setp.eq.u32 p, v, 0; @p bra L{it};\n"));
        let text = module(&(heads + fault + &ends.collect::<String>()));
        assert_eq!(find(&text).len().min(1), hazards);
    }

    let doubling = |it| format!(".func f{it} {{ call f{0}; call f{0}; }}\n", it - 1);
    let functions: String = (1..60).map(doubling).collect();
    let text = module(&format!(
        ".func f0 {{ cp.async.wait_all; }}\n{functions}KERNEL\n{fault}call f59;"
    ));
    assert_eq!(find(&text).len(), 1);
}
