//! The listings here are of an invented instruction set, in the manual's notation.

use itertools::Itertools;

use super::*;

fn rules(text: &str) -> Vec<Rule> {
    let (rules, unread) = parse(text);
    assert!(unread.is_empty(), "{unread:?}");
    rules
}

fn spellings(rule: &Rule) -> Vec<String> {
    rule.grid
        .iter()
        .map(|slot| &slot.values)
        .multi_cartesian_product()
        .map(|parts| parts.iter().join(""))
        .collect()
}

fn operands(text: &str) -> String {
    rules(text)[0].operands.iter().join("")
}

#[test]
fn options_and_names_multiply() {
    let rules = rules("mix{.hot}{.a.b}.size d, a; // stirs\n.size = { .s,\n          .m };");
    let expected = [
        "mix.s",
        "mix.m",
        "mix.a.b.s",
        "mix.a.b.m",
        "mix.hot.s",
        "mix.hot.m",
        "mix.hot.a.b.s",
        "mix.hot.a.b.m",
    ];
    assert_eq!(spellings(&rules[0]), expected);
    assert_eq!(rules[0].to_string(), "mix{.hot}{.a.b}.size d, a");
}

#[test]
fn suffixes_join_their_qualifier() {
    let cases: [(&str, &[&str]); 7] = [
        ("pour.cup{::tall};", &["pour.cup", "pour.cup::tall"]),
        (
            "pour{.cup{::tall}};",
            &["pour", "pour.cup", "pour.cup::tall"],
        ),
        (
            "pour.to;\n.to = { .cup{::a, ::b}, .jug::{c, d} }",
            &[
                "pour.cup",
                "pour.cup::a",
                "pour.cup::b",
                "pour.jug::c",
                "pour.jug::d",
            ],
        ),
        ("pour.{1d,2d};", &["pour.1d", "pour.2d"]),
        (
            "pour.how;\n.how = { .via::tap::speed }\n::tap = { ::hot }\n::speed = { ::slow, ::fast* }",
            &["pour.via::hot::slow", "pour.via::hot::fast"],
        ),
        (
            "pour.cup{::side};\n::side = { ::x, ::y };",
            &["pour.cup", "pour.cup::x", "pour.cup::y"],
        ),
        (
            "pour.a.b.r::2:4;\n.a.b = { .one.two };",
            &["pour.one.two.r::2:4"],
        ),
    ];
    for (text, expected) in cases {
        assert_eq!(spellings(&rules(text)[0]), expected, "{text}");
    }
}

#[test]
fn values_may_be_untidy() {
    let rule =
        &rules("op.mode;\n op = { bake, boil };\n.mode = .other = { none, low, , .mode .high** };")
            [0];
    assert_eq!(rule.grid[0].values, ["bake", "boil"]);
    assert_eq!(rule.grid[1].values, ["", ".low", ".mode", ".high"]);
}

#[test]
fn a_name_is_only_a_whole_qualifier() {
    assert_eq!(
        spellings(&rules("fry.pan::big.pan;\n.pan = { .pan::small }")[0]),
        ["fry.pan::big.pan::small"]
    );
}

#[test]
fn a_name_within_a_single_value_keeps_its_slot() {
    let rule = &rules("fry.done;\n.done = { .bell{.tone} }\n.tone = { .low, .high }")[0];
    assert_eq!(
        rule.grid
            .iter()
            .map(|slot| slot.name.as_str())
            .collect_vec(),
        ["", "done", "tone"]
    );
}

#[test]
fn a_name_comes_from_its_own_group_then_an_earlier_then_a_later() {
    let rules =
        rules("a.x.z;\n.x = {.one}\nb.x;\n.x = {.two}\nc.x;\n.z = {.late}\nd.x;\n.x = {.four}");
    assert_eq!(
        rules.iter().flat_map(spellings).collect_vec(),
        ["a.one.late", "b.two", "c.two", "d.four"]
    );
}

#[test]
fn wrapped_lines_join_and_captions_are_passed_over() {
    let rules = rules(
        "Large pots:\n.q4 whole type\n-----\nstew.a\n   {.b}.c\n   [p],\n   x\nstew.d y\n@p stew.e z;",
    );
    assert_eq!(
        rules.iter().map(Rule::to_string).collect_vec(),
        ["stew.a{.b}.c [p], x", "stew.d y", "stew.e z"]
    );
    assert_eq!(rules.iter().map(|rule| rule.line).collect_vec(), [4, 8, 9]);
}

#[test]
fn braces_are_options_or_vectors_by_their_commas() {
    assert_eq!(
        operands("x d[|p], [a, {b,} c] {, e-f , g};"),
        "d{|p}, [a, {b, }c]{, e_f, g}"
    );
    assert_eq!(
        operands("x {a, _}, { mask }, {!}c, 16, v + i, (r);"),
        "{a, _}, {mask, }{!}c, 16, v+i, (r)"
    );
    assert_eq!(
        rules("x {a, _}, { mask }, c;")[0]
            .operands
            .iter()
            .filter(|piece| matches!(piece, ptxgen_isa_model::Pattern::Optional(_)))
            .count(),
        1
    );
}

#[test]
fn selectors_and_constants_belong_to_their_operand() {
    let text = "x d.lane, a{.pick}, [p]{.far}, n;\n.lane = {.l0, .l1}\n.pick = .qxy, where x,y are from { 0, ..., 2 };\n  .pick defaults to .q10\nn = { 4, 8 }";
    let rules = rules(text);
    let [d, a, p, n] = rules[0].operand_patterns()[..] else {
        panic!()
    };
    assert!(d.selector.as_ref().unwrap().required);
    assert_eq!(
        a.selector.as_ref().unwrap().suffixes(),
        [
            ".q00", ".q01", ".q02", ".q10", ".q11", ".q12", ".q20", ".q21", ".q22"
        ]
    );
    assert_eq!(p.selector.as_ref().unwrap().values, [".far"]);
    assert_eq!(n.values.as_ref().unwrap().to_string(), "4, 8");
}

#[test]
fn a_mechanical_typo_gives_the_rules_of_the_clean_text() {
    let clean = "mix.a{.hot}.cup::tall.size d, a{.pick};\nmix.b.size;\n.size = { .s, .m };\n.pick = { .x, .y };";
    let typos = [
        ("{.hot}", ".{.hot}"),
        ("{.hot}", ".{hot}"),
        ("{.hot}", "{.hot.}"),
        ("{.hot}", "{..hot}"),
        ("{.hot}", " { . hot } "),
        ("{.hot}", "{.hot}."),
        ("mix.a", "mix..a"),
        ("mix.a", "mix .a"),
        ("mix.a", "mix. a"),
        ("::tall", " :: tall"),
        (".size d", ".size. d"),
        (".size d", ". size d"),
        ("d, a{", "d ,a {"),
        ("mix.b.size;", "mix.b. size ;"),
        ("mix.b.size;", "mix.b.size.;;"),
        ("};\nmix.b", "}\n    mix.b"),
        (".size;\n", ".size\n"),
        (".size =", ". size ="),
        (".size =", "..size. ="),
        ("{ .s, .m };", "{ . s., ..m }."),
    ];
    for (right, wrong) in typos {
        assert!(clean.contains(right), "{right}");
        assert_eq!(rules(&clean.replace(right, wrong)), rules(clean), "{wrong}");
    }
}

#[test]
fn a_bad_line_is_reported_and_the_others_are_kept() {
    let bad = [
        "x.{.a,.b} d;",
        "x. a;",
        "x{.a d;",
        "x.type d;",
        "x d e;",
        "x [a, b;",
        "x d,, a;",
        "X d;",
        "x.a<b> d;",
        "these are words",
        ".s = 4;",
        "x.a::;",
    ];
    for line in bad {
        let (rules, unread) = parse(&format!("ok a;\n{line}\nok b;"));
        assert_eq!(
            (
                rules.len(),
                unread.iter().map(|unread| unread.line).collect_vec()
            ),
            (2, vec![2]),
            "{line}"
        );
    }
    assert_eq!(parse("x.a;\n.a = {.b}\n.a = {.c}").1.len(), 1);
}

#[test]
fn definitions_that_explode_are_refused() {
    let doubling: String = (0..40)
        .map(|n| format!(".n{n} = {{ .n{0}.n{0}, .a.n{0} }}\n", n + 1))
        .collect();
    assert_eq!(parse(&format!("x.n0;\n{doubling}")).1.len(), 1);
    assert_eq!(
        parse(&format!("x{}.a{};", "{".repeat(5000), "}".repeat(5000)))
            .1
            .len(),
        1
    );
}

#[test]
fn mangled_text_gives_only_plain_qualifiers() {
    let seed = "op{.a{::b, ::c}}.t.{x,y} d[|p], {!}a{.s}, [m, {k,} c]{, z-z};\nop = { f, g }\n.t = { none, .u{.s} }\n.s = .hxy, where x,y are from { 0, 1 };";
    let noise: Vec<char> = "{}[]().,:;|=*_ \n0aé\"<".chars().collect();
    let mut random = fastrand::Rng::with_seed(7);
    let mut read = 0;
    for _ in 0..5000 {
        let mut text: Vec<char> = seed.chars().collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..text.len());
            let (end, noise) = (at + random.usize(0..2), random.choice(&noise).copied());
            text.splice(at..end, if random.bool() { noise } else { None });
        }
        for spelling in parse(&String::from_iter(text)).0.iter().flat_map(spellings) {
            assert!(
                spelling
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "._:".contains(c)),
                "{spelling}"
            );
            read += 1;
        }
    }
    assert!(read > 5000);
}
