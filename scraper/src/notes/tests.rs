//! The instruction `zap` and the sentences about it are made up.

use itertools::Itertools;
use ptxgen_isa_model::expr::Candidate;
use ptxgen_isa_model::{
    Manual, OperandPattern, Pattern, Release, Rename, Requirement, Rule, SectionKind, Slot, Source,
    TargetInfo, Version,
};
use ptxgen_isa_rules::Curated;
use ptxgen_isa_rules::expand::documented_floors;

use super::*;

const VOCABULARY: &str = include_str!("../../../data/curated/vocabulary.toml");
const PHRASES: &str = r#"[[block]]
sections = ["zap"]
phrases = [{ text = "wide zaps", means = "vec > 1" }, { text = "folklore", means = "0" }]"#;

fn version(text: &str) -> Version {
    text.parse().unwrap()
}

fn manual() -> Manual {
    let targets = "13 1.2,20 2.0,80 7.0,89 7.8,90 7.8,90a 8.0,100 8.6,100f 8.8,100a 8.6,101a 8.6,103a 8.8,110a 9.0";
    let info = |text: &str| {
        let (name, since) = text.split_once(' ').unwrap();
        let renamed = (name == "101a").then(|| Rename {
            to: "110a".parse().unwrap(),
            since: version("9.0"),
        });
        let family = if ["101a", "110a"].contains(&name) {
            "11"
        } else {
            &name[..2]
        }
        .to_owned();
        TargetInfo {
            target: name.parse().unwrap(),
            family,
            since: version(since),
            renamed,
        }
    };
    let releases = "1.2 2.0 7.0 7.8 8.0 8.1 8.6 8.8 9.0 9.4".split(' ');
    Manual {
        version: version("9.4"),
        source: Source {
            origin: String::new(),
            sha256: String::new(),
            url: String::new(),
        },
        releases: releases
            .map(|text| Release {
                version: version(text),
                cuda: Vec::new(),
                drivers: Default::default(),
            })
            .collect(),
        targets: Targets::new(targets.split(',').map(info).collect()),
        sections: Vec::new(),
    }
}

fn section() -> Section {
    let slots = [
        ("", "zap,unzap"),
        ("sem.scope", ",.weak.cta,.strong.sys"),
        ("rnd", ",.rn,.rz"),
        ("ss", ",.global,.shared,.shared::cta,.shared::cluster"),
        ("", ",.cast::cluster,.cast::cluster::all"),
        ("vec", ",.v2"),
        ("dtype", ".f16,.f32,.b64"),
        ("atype", ".f16,.f32,.e4m3"),
    ];
    let slot = |(name, values): (&str, &str)| Slot {
        name: name.into(),
        values: values.split(',').map_into().collect(),
    };
    let operands = vec![Pattern::Operand(OperandPattern {
        name: "extra_in".into(),
        ..OperandPattern::default()
    })];
    Section {
        kind: SectionKind::Instruction,
        anchor: "zap".into(),
        number: "1.1".into(),
        category: "made-up".into(),
        names: vec!["zap".into(), "unzap".into()],
        deprecated: false,
        summary: None,
        rules: vec![Rule {
            line: 1,
            grid: slots.map(slot).into(),
            operands,
        }],
        clauses: Vec::new(),
    }
}

/// A line is a paragraph, and one that starts with `-` is a list item; `--` nests.
fn blocks(lines: &[&str]) -> Vec<Block> {
    let run = |run: &[&str]| {
        if !run[0].starts_with('-') {
            return Block::Paragraph(run[0].to_owned());
        }
        let inner = run.iter().map(|line| &line[1..]).collect_vec();
        Block::List(
            inner
                .chunk_by(|_, next| next.starts_with('-'))
                .map(blocks)
                .collect(),
        )
    };
    lines
        .chunk_by(|a, b| a.starts_with('-') && b.starts_with('-'))
        .map(run)
        .collect()
}

struct Bench {
    curated: Curated,
    manual: Manual,
}

impl Bench {
    fn new() -> Self {
        let curated = Curated::parse([
            ("vocabulary.toml", VOCABULARY),
            ("families/notes.toml", PHRASES),
        ])
        .unwrap();
        Self {
            curated,
            manual: manual(),
        }
    }

    fn read_blocks(&self, blocks: &[Block]) -> (Vec<Clause>, Vec<Problem>) {
        let (notes, curation) = (
            Notes {
                ptx_isa: &[],
                target_isa: blocks,
            },
            self.curated.of("zap", version("9.4")),
        );
        read(
            &section(),
            &notes,
            &self.manual.targets,
            &curation,
            &self.curated.vocabulary,
        )
    }

    fn read(&self, text: &str) -> (Vec<Clause>, Vec<Problem>) {
        self.read_blocks(&blocks(&text.lines().map(str::trim).collect_vec()))
    }

    /// `statement` is a spelling, and the names of its operands.
    fn floors(&self, clauses: &[Clause], statement: &str) -> String {
        let mut words = statement.split(' ');
        let spelled = Candidate::spelled(words.next().unwrap());
        let candidate = Candidate {
            operands: words.collect(),
            ..spelled
        };
        let floors = documented_floors(clauses, &candidate, &self.manual, &self.curated.vocabulary);
        floors
            .iter()
            .map(|(target, floor)| format!("{}:{floor}", target.short()))
            .join(" ")
    }
}

fn floors(text: &str, statement: &str) -> String {
    let bench = Bench::new();
    let (clauses, problems) = bench.read(text);
    assert_eq!(problems, [], "{text}");
    bench.floors(&clauses, statement)
}

#[test]
fn a_subject_picks_the_forms_that_it_names_and_no_others() {
    let cases = [
        ("`unzap`", "unzap.f16.f16", "zap.f16.f16"),
        ("`zap{.rnd}.f16.f32`", "zap.f16.f32", "zap.f32.f16"),
        ("`zap.rnd.{f16/f32}.f32`", "zap.rz.f32.f32", "zap.f32.f32"),
        ("`zap.f32.f16.{rn, rz}`", "zap.rn.f32.f16", "zap.rn.f32.f32"),
        (
            "`zap.rn{.f16/.b64}{.e4m3}`",
            "zap.rn.b64.e4m3",
            "zap.rn.b64.f32",
        ),
        (
            "The `.scope` qualifier",
            "zap.strong.sys.f16.f16",
            "zap.f16.f16",
        ),
        (
            "Scope qualifier, `.rz` modifier, and wide zaps",
            "zap.v2.f16.f16",
            "zap.rn.f16.f16",
        ),
        (
            "Sub-qualifier `::cluster`",
            "zap.shared::cluster.f16.f16",
            "zap.cast::cluster.f16.f16",
        ),
        (
            "`::cta` on `.shared`",
            "zap.shared::cta.f16.f16",
            "zap.shared.f16.f16",
        ),
        (
            "`.cast::cluster`",
            "zap.cast::cluster.f16.f16",
            "zap.cast::cluster::all.f16.f16",
        ),
        (
            "`.cast::*`",
            "zap.cast::cluster::all.f16.f16",
            "zap.f16.f16",
        ),
        (
            "`.rn` and `.rz` with `.e4m3`/`.b64` types",
            "zap.rn.b64.f16",
            "zap.rn.f16.f16",
        ),
        (
            "`.global` and 16-bit `zap.shared`",
            "zap.shared.f32.f16",
            "zap.shared.f16.f32",
        ),
        (
            "{`.f16`, `.b64`} destination formats",
            "zap.f16.f32",
            "zap.f32.f16",
        ),
        (
            "Operand `extra-in` without `.rnd`",
            "zap.f16.f16 extra_in",
            "zap.rn.f16.f16 extra_in",
        ),
        (
            "`.v2` with values from `2` to `4`",
            "zap.v2.f16.f16 3",
            "zap.v2.f16.f16 5",
        ),
    ];
    for (subject, named, other) in cases {
        let text = format!("{subject} requires `sm_103a`.");
        assert_eq!(floors(&text, named), "103a:8.8", "{subject}");
        assert_eq!(floors(&text, other), floors("", other), "{subject}");
    }
}

#[test]
fn versions_and_targets_both_limit_a_form() {
    let text = "`zap` was added in PTX ISA 8.1. It is fast.\n`zap` requires target sm100 or higher";
    assert_eq!(
        floors(text, "zap"),
        "100:8.6 100f:8.8 100a:8.6 101a:8.6 103a:8.8 110a:9.0"
    );
    let text =
        "`zap` for `sm_89` introduced in PTX ISA version 8.1.\n`zap` requires `sm_80` or higher.";
    assert!(floors(text, "zap").starts_with("80:7.0 89:8.1 90:7.8 "));
}

#[test]
fn a_nested_list_has_its_own_version_and_exceptions() {
    let text = "`zap` is supported on the following architectures:
        -`sm_101a` (Renamed to `sm_110a` from PTX ISA version 9.0)
        -And is supported on following family-specific architectures from PTX ISA version 9.4 except `.rz`:
        --`sm_100f` or higher in the same family";
    assert_eq!(
        floors(text, "zap"),
        "100f:9.4 100a:9.4 101a:8.6 103a:9.4 110a:9.0"
    );
    assert_eq!(floors(text, "zap.rz"), "101a:8.6 110a:9.0");
    let with_second_list =
        format!("{text}\n`.rz` is supported on the following architectures:\n-`sm_103a`");
    assert_eq!(floors(&with_second_list, "zap.rz"), "103a:9.4");
}

#[test]
fn a_list_item_may_hold_for_some_forms_only() {
    let text = "`.v2` requires:\n-`sm_90a` when destination state space is `.global`.\n-`sm_103a` when `.shared`.";
    assert_eq!(floors(text, "zap.global.v2"), "90a:8.0");
    assert_eq!(floors(text, "zap.shared.v2"), "103a:8.8");
    let text = "For `.v2`,\n-`.rn` requires `sm_90a`.";
    assert_eq!(floors(text, "zap.rn.v2"), "90a:8.0");
    assert_eq!(floors(text, "zap.rn"), floors("", "zap"));
}

#[test]
fn a_removal_ends_the_floor() {
    for text in [
        "`zap` is not supported on `sm_89` or higher starting PTX ISA version 8.0.",
        "From PTX ISA version 8.0 onwards, `.rnd` is required for `zap` for `sm_89` and higher targets.",
    ] {
        assert_eq!(
            floors(text, "zap"),
            "13:1.2 20:2.0 80:7.0 89:7.8-7.8 90:7.8-7.8",
            "{text}"
        );
    }
    let text =
        "`.rz` is deprecated in PTX ISA version 2.0 and is removed from PTX ISA version 7.0.";
    assert_eq!(floors(text, "zap.rz"), "13:1.2-2.0 20:2.0-2.0");
}

#[test]
fn remarks_set_no_floor() {
    let text = "`.rz` is advised to be used with `sm_90a`.\nFolklore has `sm_80` first.";
    assert_eq!(Bench::new().read(text), (Vec::new(), Vec::new()));
}

#[test]
fn a_deprecation_is_a_clause_and_sets_no_floor() {
    let text = "Deprecated in PTX ISA 8.0.";
    let (clauses, problems) = Bench::new().read(text);
    assert_eq!((clauses.len(), problems.len()), (1, 0));
    let version = version("8.0");
    assert_eq!(clauses[0].requires, Requirement::Deprecated { version });
    assert_eq!(floors(text, "zap"), floors("", "zap"));
}

#[test]
fn a_table_of_sizes_gives_a_clause_for_each_step() {
    let row = |version: &str, size: &str| {
        vec![
            format!("PTX ISA version {version} and above"),
            size.to_owned(),
        ]
    };
    let bench = Bench::new();
    let (clauses, problems) =
        bench.read_blocks(&[Block::Table(vec![row("8.1", "900"), row("1.2", "100")])]);
    assert_eq!(problems, []);
    assert!(bench.floors(&clauses, "zap.x100").starts_with("13:1.2 "));
    assert!(bench.floors(&clauses, "zap.x101").starts_with("13:8.1 "));
}

#[test]
fn what_cannot_be_read_is_reported_by_line_and_limits_no_form() {
    let bench = Bench::new();
    for note in [
        "Sideways zapping requires `sm_90` or higher.",
        "Integer `zap` requires `sm_90` or higher.",
        "`zing.rn` introduced in PTX ISA version 9.4.",
        "`zap.rn` requires `sm_999`.",
        "`zap.rn` requires `sm_90` on Tuesdays.",
        "`zap.rn` introduced in PTX ISA version 9.4 for `.f16`.",
        "`zap.rn` introduced in a later version.",
        "`zap.rn` is supported on the following architectures:",
        "Zapping came with PTX ISA version 9.4.",
        "And is supported on `sm_90a`.",
    ] {
        let (clauses, problems) = bench.read(&format!("`unzap` was added in PTX ISA 7.0.\n{note}"));
        assert_eq!(clauses.len(), 1, "{note}");
        let places = problems
            .iter()
            .map(|problem| (problem.rubric.as_str(), problem.line))
            .collect_vec();
        assert_eq!(places, [("Target ISA Notes", 2)], "{note}");
    }
}

#[test]
fn a_qualifier_that_no_rule_has_is_reported_and_the_rest_of_its_list_is_kept() {
    let bench = Bench::new();
    let (clauses, problems) = bench.read("`.unheard_of` and `.rz` require `sm_90a`.");
    assert!(
        matches!(&problems[..], [only] if only.message.contains("`.unheard_of`")),
        "{problems:?}"
    );
    assert_eq!(bench.floors(&clauses, "zap.rz"), "90a:8.0");
    assert_eq!(bench.floors(&clauses, "zap.rn"), floors("", "zap"));
}

#[test]
fn mangled_notes_never_panic() {
    let text = "{`.f16`, `.b64`} destination formats (`zap{.rnd}.shared{::cta}.{f16/f32}`) added in PTX ISA 8.1.
        `.v2` with values from `2` … `4` is supported on the following architectures:
        -`sm_101a` (Renamed to `sm_110a`) when `::cta`
        -And is supported on following architectures from PTX ISA version 8.8 except `.rz`/`.rn`:
        --`sm_100f` or higher
        Only `zap.rn` is supported for `sm_1x` targets. In 8.0 and later, `.rnd` is required for 64-bit `zap`.";
    let (bench, mut random) = (Bench::new(), fastrand::Rng::with_seed(2));
    let mut outcomes = std::collections::BTreeSet::new();
    for _ in 0..2000 {
        let mut letters = text.chars().collect_vec();
        for _ in 0..random.usize(1..8) {
            let from = random.usize(..letters.len());
            let piece = letters
                .drain(from..letters.len().min(from + random.usize(1..12)))
                .collect_vec();
            for _ in 0..random.usize(..3) {
                let to = random.usize(..letters.len());
                letters.splice(to..to, piece.iter().copied());
            }
        }
        let (clauses, problems) = bench.read(&String::from_iter(letters));
        bench.floors(&clauses, "zap.rn.v2.f16.f32");
        outcomes.insert((clauses.len(), problems.len()));
    }
    assert!(
        outcomes.len() > 10,
        "the mangling should reach many outcomes: {outcomes:?}"
    );
    assert_eq!(
        bench
            .read(&format!("{} requires sm_90.", "(".repeat(100_000)))
            .1
            .len(),
        1
    );
}
