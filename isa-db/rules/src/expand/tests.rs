//! Expansion of a manual with one invented instruction.

use itertools::Itertools;
use ptxgen_binding::space::Space;
use ptxgen_isa_model::{
    Clause, Disposition, Form, Isa, Manual, OperandPattern, Pattern, Problem, Reach, Release,
    Requirement, Rule, Section, SectionKind, Slot, Source, TargetInfo, Targets, Version,
};

use super::expand;
use crate::curated::Curated;

const VOCABULARY: &str = "
    mnemonics = []
    ordered = []
    operations = []
    spaces = { global = 'global', shared = 'shared::cta' }
    [types]
    u16 = { bits = 16, constants = true }
    u32 = { bits = 32, constants = true }
    u64 = { bits = 64, constants = true }
";

const PURE: &str = "contracts = [{ is = ['pure'] }]";
const TYPED: &str =
    "operands = [{ names = 'd', direction = 'out' }, { names = 'd a', type = 'type' }]";

fn version(text: &str) -> Version {
    text.parse().unwrap()
}

/// `grid` has a word for each slot, with `|` between its values. An operand with `?` is optional.
fn rule(grid: &str, operands: &str) -> Rule {
    let slot = |values: &str| Slot {
        name: String::new(),
        values: values.split('|').map(str::to_owned).collect(),
    };
    let mut patterns = Vec::new();
    for (index, word) in operands.split(' ').enumerate() {
        let mut pieces = Vec::from_iter((index > 0).then(|| Pattern::Text(", ".to_owned())));
        pieces.push(Pattern::Operand(OperandPattern {
            name: word.trim_end_matches('?').to_owned(),
            ..OperandPattern::default()
        }));
        if word.ends_with('?') {
            patterns.push(Pattern::Optional(pieces));
        } else {
            patterns.extend(pieces);
        }
    }
    Rule {
        line: 1,
        grid: grid.split(' ').map(slot).collect(),
        operands: patterns,
    }
}

fn manual(rules: Vec<Rule>, clauses: Vec<Clause>) -> Manual {
    let target = |(name, since): (&str, &str)| TargetInfo {
        target: name.parse().unwrap(),
        family: String::new(),
        since: version(since),
        renamed: None,
    };
    let release = |text| Release {
        version: version(text),
        cuda: Vec::new(),
        drivers: Default::default(),
    };
    let targets = [("sm_70", "6.0"), ("sm_80", "7.0"), ("sm_90", "7.8")];
    Manual {
        version: version("8.0"),
        source: Source {
            origin: String::new(),
            sha256: String::new(),
            url: String::new(),
        },
        releases: ["6.0", "7.0", "7.1", "7.8", "8.0"].map(release).into(),
        targets: Targets::new(targets.map(target).into()),
        sections: vec![Section {
            kind: SectionKind::Instruction,
            anchor: "stir".to_owned(),
            number: "1".to_owned(),
            category: "kitchen".to_owned(),
            names: vec!["stir".to_owned()],
            deprecated: false,
            summary: None,
            rules,
            clauses,
        }],
    }
}

/// `keys` are those of the section's curated block.
fn expand_with(manual: Manual, keys: &[&str]) -> (Isa, Vec<Problem>) {
    let file = format!("[[block]]\nsections = ['stir']\n{}", keys.join("\n"));
    let files = [
        ("vocabulary.toml", VOCABULARY),
        ("families/kitchen.toml", &file),
    ];
    expand(manual, &Curated::parse(files).unwrap())
}

fn forms(rules: Vec<Rule>, keys: &[&str]) -> Vec<Form> {
    let (isa, problems) = expand_with(manual(rules, Vec::new()), keys);
    assert_eq!(problems, []);
    isa.forms
}

fn statements(forms: &[Form]) -> Vec<String> {
    forms.iter().map(Form::syntax).sorted().collect()
}

#[test]
fn a_grid_gives_every_combination_that_is_not_forbidden() {
    let forbid = "forbid = [{ when = '.fast && bits(type) == 16', why = 'Too narrow.' }]";
    let rules = vec![rule("stir |.fast .u16|.u32", "d a")];
    assert_eq!(
        statements(&forms(rules, &[TYPED, PURE, forbid])),
        ["stir.fast.u32 d, a", "stir.u16 d, a", "stir.u32 d, a"]
    );
}

#[test]
fn a_form_that_two_rules_give_is_listed_once() {
    let rules = vec![rule("stir .u32", "d a"), rule("stir .u16|.u32", "d a")];
    assert_eq!(
        statements(&forms(rules, &[TYPED, PURE])),
        ["stir.u16 d, a", "stir.u32 d, a"]
    );
}

#[test]
fn an_optional_operand_gives_two_forms_unless_a_rule_says_when_it_is_there() {
    let rules = || vec![rule("stir |.hint .u32", "a b?")];
    let free = "operands = [{ names = 'a b', type = 'type' }]";
    assert_eq!(forms(rules(), &[free, PURE]).len(), 4);
    let tied = "operands = [{ names = 'a b', type = 'type' }, { names = 'b', present = '.hint' }]";
    assert_eq!(
        statements(&forms(rules(), &[tied, PURE])),
        ["stir.hint.u32 a, b", "stir.u32 a"]
    );
}

#[test]
fn widths_counts_and_spaces_follow_the_qualifiers() {
    let operands = "operands = [
        { names = 'd', direction = 'out', type = 'wide(type)', count = 'vec' },
        { names = 'a', space = 'space' },
    ]";
    let rules = vec![rule("stir .global|.shared .v2 .u16", "d a")];
    let found = forms(rules, &[operands, PURE]).into_iter().map(|form| {
        let (result, address) = (&form.signature.operands[0], &form.signature.operands[1]);
        (result.bits, result.count, address.space, address.bits)
    });
    assert_eq!(
        found.collect_vec(),
        [
            (32, 2, Some(Space::Global), 64),
            (32, 2, Some(Space::Shared), 32)
        ]
    );
}

#[test]
fn a_contract_is_the_sum_of_the_entries_that_match() {
    let contracts = "contracts = [
        { is = ['reads'] },
        { when = '.sync', is = ['convergent'], safety = 'All threads must call it.' },
    ]";
    for form in forms(vec![rule("stir |.sync .u32", "d a")], &[TYPED, contracts]) {
        let has_sync = form.spelling.has(".sync");
        assert!(form.contract.reads);
        assert_eq!(form.contract.convergent, has_sync);
        assert_eq!(form.contract.is_safe(), !has_sync);
    }
}

#[test]
fn a_form_without_a_contract_or_with_an_untyped_operand_is_raw_only() {
    let disposition = |operands, keys: &[&str]| {
        let manual = manual(vec![rule("stir .u32", operands)], Vec::new());
        expand_with(manual, keys).0.forms[0].disposition
    };
    assert_eq!(disposition("d a", &[TYPED, PURE]), Disposition::Strict);
    assert_eq!(disposition("d a", &[TYPED]), Disposition::RawOnly);
    assert_eq!(disposition("d a b", &[TYPED, PURE]), Disposition::RawOnly);
}

#[test]
fn two_rules_for_one_field_of_an_operand_are_a_problem() {
    let twice = "operands = [{ names = 'a', type = 'u16' }, { names = 'a', type = 'u32' }]";
    let manual = manual(vec![rule("stir .u32", "a")], Vec::new());
    let (_, problems) = expand_with(manual, &[twice, PURE]);
    assert_eq!(problems.len(), 1);
    assert!(problems[0].message.contains("type"), "{}", problems[0]);
}

#[test]
fn floors_are_where_all_the_clauses_of_a_form_hold() {
    let introduced = Clause {
        when: None,
        requires: Requirement::Introduced {
            version: version("7.1"),
            on: Vec::new(),
        },
    };
    let newer_targets = Clause {
        when: Some(".fast".parse().unwrap()),
        requires: Requirement::Targets(vec![Reach {
            target: "sm_80".parse().unwrap(),
            since: None,
            except: None,
        }]),
    };
    let rules = vec![rule("stir |.fast .u32", "d a")];
    let manual = manual(rules, vec![introduced, newer_targets]);
    let (isa, _) = expand_with(manual, &[TYPED, PURE]);
    let floors = |spelling: &str| {
        let form = isa.forms.iter().find(|it| it.spelling.as_str() == spelling);
        let cells = form.unwrap().floors.iter();
        cells.map(|(on, floor)| format!("{on} {floor}")).join(", ")
    };
    assert_eq!(floors("stir.u32"), "sm_70 7.1, sm_80 7.1, sm_90 7.8");
    assert_eq!(floors("stir.fast.u32"), "sm_80 7.1, sm_90 7.8");
}
