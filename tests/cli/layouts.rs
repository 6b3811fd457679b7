//! `layout` and `descriptor`. The expected places are from the manual's figures and tables.

use std::collections::HashMap;

use itertools::{Itertools, iproduct};
use ptxgen_isa_model::descriptor::DESCRIPTORS;
use ptxgen_isa_model::fragment::FragmentEvidence;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::*;

const MMA: &str = "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32";
const SPARSE: &str = "mma.sp.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32";
const WGMMA: &str = "wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16";

fn answers(line: &str) -> Vec<Value> {
    json_lines(
        ptxgen(tempdir().unwrap().path())
            .args(line.split(' '))
            .arg("--format=json"),
    )
}

#[track_caller]
fn refuses(line: &str, words: &[&str]) {
    assert_has(
        &fails(ptxgen(tempdir().unwrap().path()).args(line.split(' '))),
        words,
    );
}

#[test]
fn every_matrix_register_has_a_layout_that_holds_each_element_once() {
    let starts = [
        "mma.",
        "wgmma.mma",
        "ldmatrix",
        "stmatrix",
        "movmatrix",
        "tcgen05.ld",
        "tcgen05.st",
    ];
    let mut by_name = HashMap::new();
    for form in ISA.forms.iter().filter(|form| {
        starts
            .iter()
            .any(|it| form.spelling.as_str().starts_with(it))
    }) {
        let fragments = form.fragments.as_ref().unwrap();
        let is_on_hopper = form.floors.get("sm_90a".parse().unwrap()).is_some();
        assert_eq!(
            fragments.evidence() == FragmentEvidence::Validated,
            is_on_hopper,
            "{}",
            form.spelling
        );
        for operand in &form.signature.operands {
            let name = operand.name.as_str();
            let Some((_, fragment)) = fragments.operands.iter().find(|(it, _)| it == name) else {
                let is_scalar = name.ends_with("_desc")
                    || name.contains("_id_")
                    || ["scale_d", "taddr"].contains(&name);
                assert!(
                    is_scalar || !operand.is_register(),
                    "{} {name}",
                    form.spelling
                );
                continue;
            };
            assert_eq!(
                fragment.elements.div_ceil(fragment.per_register()),
                u32::from(operand.count),
                "{} {name}",
                form.spelling
            );
            assert_eq!(*by_name.entry(&fragment.name).or_insert(fragment), fragment);
        }
    }
    for fragment in by_name.into_values() {
        let places =
            iproduct!(0..fragment.matrices, 0..fragment.rows, 0..fragment.columns).collect_vec();
        for choice in fragment
            .selectors
            .iter()
            .map(|it| fragment.choices(it))
            .multi_cartesian_product()
        {
            let cells = fragment.cells(|name| {
                choice[fragment
                    .selectors
                    .iter()
                    .position(|it| it.operand == name)
                    .unwrap()]
            });
            let held = cells
                .iter()
                .map(|cell| (cell.matrix, cell.row, cell.column))
                .sorted();
            assert!(held.eq(places.iter().copied()), "{}", fragment.name);
        }
    }
}

#[test]
fn json_has_a_line_for_each_operand_and_follows_the_flags() {
    let whole = answers(&format!("layout {MMA}"));
    let sizes = whole.iter().map(|it| {
        json!([
            it["operand"],
            it["rows"],
            it["columns"],
            it["cells"].as_array().unwrap().len()
        ])
    });
    assert_eq!(
        Value::from_iter(sizes),
        json!([
            ["a", 16, 16, 256],
            ["b", 16, 8, 128],
            ["c", 16, 8, 128],
            ["d", 16, 8, 128]
        ])
    );
    assert_eq!(
        whole[0]["cells"][1],
        json!({"thread": 0, "register": 0, "element": 1, "row": 0, "column": 1})
    );
    assert_eq!(whole[0]["checks"], json!(["gpu", "cute"]));

    let cells = |line: String| answers(&format!("layout {line}"))[0]["cells"].take();
    assert_eq!(
        cells(format!("{MMA} --operand B --at 11,7")),
        json!([{"thread": 29, "register": 1, "element": 1, "row": 11, "column": 7}])
    );
    assert_eq!(
        cells(format!("{WGMMA} --operand d --thread 127"))[7],
        json!({"thread": 127, "register": 7, "element": 0, "row": 63, "column": 15})
    );
    assert_eq!(
        cells(format!("{SPARSE} --operand e --select f=3 --at 8,0"))[0]["thread"],
        3
    );
    assert_eq!(
        cells("ldmatrix.sync.aligned.x4.m8n8.shared.b16 --operand p --thread 19".to_owned()),
        json!([{"thread": 19, "register": 0, "element": 0, "row": 3, "column": 0, "matrix": 2}])
    );
    let later =
        &answers("layout mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f32.e2m1.e4m3.f32")[0];
    assert_eq!(later["evidence"], "cross-checked");
    assert_has(later["layout"]["about"].as_str().unwrap(), &["bits 2 to 5"]);
}

#[test]
fn the_other_outputs_have_the_layouts() {
    let folder = tempdir().unwrap();
    let run = |arguments: &[&str]| succeeds(ptxgen(folder.path()).args(arguments));
    let picture = run(&["layout", MMA, "--operand=d", "--thread=5", "--format=svg"]);
    assert_eq!(
        (
            picture.matches(">T5<").count(),
            picture.matches("hsl(").count()
        ),
        (4, 4)
    );
    assert_has(
        &run(&["show", WGMMA]),
        &["`ptxgen layout wgmma.", "b_desc: `ptxgen descriptor wgmma`"],
    );
    assert_has(
        &run(&["show", "tcgen05.mma.cta_group::1.kind::i8"]),
        &["idesc: `ptxgen descriptor i8`"],
    );
    let sql = format!(
        "SELECT column_formula, evidence FROM layouts WHERE spelling = '{MMA}' AND operand = 'b'"
    );
    assert_eq!(
        run(&["sql", &sql, "--format=plain"]),
        "thread / 4\tvalidated\n"
    );

    run(&["emit", "json", "--opcode=movmatrix", "--out=."]);
    let export: Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("json/isa.json")).unwrap())
            .unwrap();
    assert_eq!(export["instructions"][0]["groups"][0]["layout_set"], 0);
    assert_eq!(
        export["layout_sets"][0]["operands"],
        json!({"a": 0, "d": 0})
    );
    assert_eq!(
        export["layouts"][0]["terms"]["row"],
        json!([{"variable": "thread", "divisor": 4, "modulus": null, "scale": 1}])
    );
}

#[test]
fn a_question_without_an_answer_says_why() {
    refuses(
        "layout wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32",
        &["opaque", "unspecified"],
    );
    refuses("layout add.s32", &["no matrix"]);
    refuses(
        &format!("layout {WGMMA} --operand b"),
        &["choose from a, d", "ptxgen descriptor wgmma"],
    );
    refuses(&format!("layout {MMA} --thread 32"), &["0 to 31"]);
    refuses(
        &format!("layout {MMA} --operand d --at 0,8"),
        &["d is 16 × 8"],
    );
    refuses(&format!("layout {SPARSE} --select f=4"), &["0..=3"]);
    refuses(&format!("layout {MMA} --select f=0"), &["no selector"]);
}

#[test]
fn a_descriptor_differs_by_target() {
    let value = |line: &str| answers(&format!("descriptor {line}"))[0]["value"].take();
    assert_eq!(value("mxf4 m=128 n=8 --target sm_100a"), "0x08820480");
    assert_eq!(value("mxf4 m=128 n=8 k=128 --target sm_107a"), "0x08821488");
    assert_eq!(value("kind::mxf4 m=128 n=8 k=128 sparse=1"), "0x08820484");
    assert_eq!(
        value("tcgen05 start=0x40400 --target sm_107f"),
        "0x0000400000004040"
    );
    refuses(
        "descriptor tcgen05 start=0x40400 --target sm_100a",
        &["only on sm_107f"],
    );
    refuses(
        "descriptor mxf4 m=128 n=8 k=96 --target sm_100a",
        &["k=96", "sm_103a"],
    );
    refuses("descriptor i8 0 --target sm_90a", &["sm_90a has no `i8`"]);
    for kind in &DESCRIPTORS.kinds {
        let mut forms = ISA.forms.iter();
        let form = forms.find(|form| form.spelling.as_str() == kind.form);
        let floors = form.unwrap().floors.iter();
        let first = floors.map(|(_, floor)| floor.min).min().unwrap();
        // mxf4nvf4 came one version before the `.block16` of its form.
        let is_earlier = kind.name == "mxf4nvf4" && kind.since < first;
        assert!(kind.since == first || is_earlier, "{}: {first}", kind.name);
        let masks = kind.fields().into_iter().map(|field| field.place(u64::MAX));
        assert!(
            masks
                .array_combinations()
                .all(|[one, other]| one & other == 0),
            "{}",
            kind.name
        );
    }
}

#[test]
fn a_descriptor_takes_only_the_combinations_of_the_manual() {
    let bytes = "d_type=f32 a_type=e4m3 b_type=e4m3";
    let halves = "d_type=f32 a_type=f16 b_type=f16";
    let integers = "a_type=s8 b_type=s8";
    // The part in braces is valid as its first half, and not as its second.
    for line in [
        "mxf4 m=128 n=8 sparse=1 k=192 --target {sm_107f|sm_103a}".to_owned(),
        "mxf4 m=128 n=8 a_scale_id=1 k={96|64}".to_owned(),
        "mxf4nvf4 m=128 n=8 scale_type=ue8m0 b_scale_id=3 k={96|128}".to_owned(),
        "mxf4 m=256 n={16|8}".to_owned(),
        "mxf4 m=128 n=8 k=128 --isa {9.4|9.2}".to_owned(),
        "ti16 m=64 n=8 --isa {9.4|9.2}".to_owned(),
        "ti16 m={64|128} n=24".to_owned(),
        "ti16 m={128|256} n=48".to_owned(),
        format!("i8 {integers} m=128 n=8 sparse=1 sparsity_selector={{0|1}}"),
        format!("i8 {integers} m=256 n={{32|16}}"),
        format!("f8f6f4 {bytes} m=128 n=8 sparse=1 sparsity_selector={{0|2}}"),
        format!("f8f6f4 {bytes} m=256 n=48 b_transpose={{0|1}}"),
        format!("f16 {halves} m=256 n={{16|24}}"),
        format!("f16 {halves} m=32 n={{64|32}}"),
        format!("f16 {halves} m=32 n=256 sparse={{0|1}}"),
    ] {
        let (start, valid, invalid, end) = line.split(['{', '|', '}']).collect_tuple().unwrap();
        let answer = &answers(&format!("descriptor {start}{valid}{end}"))[0];
        assert_eq!(answer["problems"], json!([]), "{line}");
        refuses(&format!("descriptor {start}{invalid}{end}"), &["error"]);
    }
    let has_ti16 = |isa: &str| {
        let kinds = answers(&format!("descriptor --isa {isa}"));
        kinds.iter().any(|kind| kind["name"] == "ti16")
    };
    assert_eq!([has_ti16("9.2"), has_ti16("9.4")], [false, true]);
}

#[test]
fn a_step_of_96_goes_on_at_the_address_of_the_next_strip() {
    let tile = "descriptor tcgen05 type=e2m1-packed major=k mn=128 step=96 start=1024";
    let answer = &answers(&format!("{tile} swizzle=128B --target sm_103a"))[0];
    // A strip has 128 rows of 128 bytes, and each step reads 48 bytes of a row.
    assert_eq!(
        json!([
            answer["value"],
            answer["tile"]["starts"],
            answer["tile"]["leadings"]
        ]),
        json!([
            "0x4010404004400040",
            [0, 48, 96, 16400, 16448, 16496, 32800, 32848],
            [16384, 16384, 16384, 32768, 32768, 32768, 49152, 49152]
        ])
    );
    refuses(&format!("{tile} swizzle=64B"), &["128B"]);
    refuses(
        &format!("{tile} swizzle=128B --target sm_100a"),
        &["sm_103a"],
    );
}

#[test]
fn safety_conditions_name_the_fences_and_the_order_that_the_manual_asks() {
    let mut checked = 0;
    for form in &ISA.forms {
        let (spelling, mut needed) = (form.spelling.as_str(), Vec::new());
        if spelling.starts_with("clusterlaunchcontrol.try_cancel") {
            needed.push("fence.proxy.async");
        }
        if spelling.starts_with("fabric.try_") {
            needed.extend(["fence.proxy.async", "phase advances"]);
            needed.extend(spelling.contains(".multimem").then_some("as a member"));
            needed.extend(spelling.contains("pullred").then_some("exited"));
        }
        if !needed.is_empty() {
            assert_has(&form.contract.safety.join(" "), &needed);
            checked += 1;
        }
    }
    assert!(checked > 100);
}

#[test]
fn a_wrong_descriptor_is_explained() {
    let decoded = &answers("descriptor f16 0x08c004d0")[0];
    assert_eq!(
        json!([
            decoded["reserved"],
            decoded["fields"]["n"],
            decoded["fields"]["a_type"]
        ]),
        json!([[6, 23], 256, "bf16"])
    );
    refuses(
        "descriptor tcgen05 0x6000000000000000",
        &["`version` has the code 0", "`swizzle` has the code 3"],
    );
    refuses("descriptor f16 0x100000000", &["32 bits"]);
    refuses("descriptor wgmma 0000004000010040", &["0x"]);
    refuses("descriptor wgmma start=8", &["by 16"]);
    refuses("descriptor wgmma lbo=16", &["no field `lbo`", "leading"]);
    refuses("descriptor f16 m=128 n=8", &["d_type", "a_type"]);
    refuses(
        "descriptor f16 m=128 n=8 d_type=f16 a_type=bf16 b_type=bf16",
        &["needs a_type=f16"],
    );
    refuses(
        "descriptor mxf8f6f4 m=128 n=8 a_type=e4m3 b_type=e4m3 k=128",
        &["k=128 needs sparse=true"],
    );
    refuses(
        "descriptor wgmma type=e4m3 major=mn swizzle=128",
        &["bf16, f16"],
    );
    refuses(
        "descriptor wgmma type=f16 major=k swizzle=128 start=512",
        &["multiple of 1024"],
    );
    refuses(
        "descriptor wgmma type=f16 major=k swizzle=none mn=4294967288 k=4294967280",
        &["no shared memory"],
    );
}
