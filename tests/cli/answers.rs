use std::collections::BTreeSet;

use serde_json::json;

use crate::support::*;

fn run(args: &str) -> String {
    succeeds(ptxgen(&scratch("empty")).args(args.split(' ')))
}

fn spellings(filters: &str) -> BTreeSet<String> {
    run(&format!("query --format=plain {filters}"))
        .lines()
        .map(str::to_owned)
        .collect()
}

#[test]
fn needs_is_what_no_inherited_target_has() {
    let has = |form: &ptxgen_isa_model::Form, target: &str| {
        form.floors.get(target.parse().unwrap()).is_some()
    };
    let bases = ["107", "103f", "100f", "103", "100", "90", "75", "50", "13"];
    let wanted = ISA
        .forms
        .iter()
        .filter(|form| has(form, "107f") && !bases.iter().any(|base| has(form, base)));
    let wanted: BTreeSet<String> = wanted.map(|form| form.spelling.to_string()).collect();
    assert!(wanted.contains("add.rn.f32x2.f16x2.f32x2") && spellings("--needs 10.7f") == wanted);
    assert_has(
        &run("query --needs sm_107f --opcode add"),
        &["sm_107f from PTX 9.4; also on sm_107a"],
    );
}

#[test]
fn filters_combine_and_every_format_has_the_same_forms() {
    let fp8 = "--match cvt.rn.satfinite.e4m3x2.f32 --target sm_89";
    assert_eq!(
        [format!("{fp8} --cuda 12.0"), format!("{fp8} --cuda 12.1")]
            .map(|filters| spellings(&filters).len()),
        [0, 1]
    );
    assert_eq!(
        spellings("--since 9.3 --category integer-arithmetic --opcode clmad,mad").len(),
        2
    );
    assert_has(
        &run("query --match shfl.up.b32 --target 70"),
        &["removed after 6.3"],
    );
    let rows: Vec<serde_json::Value> =
        serde_json::from_str(&run("query --opcode shfl.sync --format json")).unwrap();
    assert_eq!(
        (
            rows.len(),
            run("query --opcode shfl.sync --format csv").lines().count()
        ),
        (8, 9)
    );
    assert_eq!(run("query --opcode shfl.sync --count"), "8\n");
    assert_has(
        &fails(ptxgen(root()).args(["query", "--target", "sm_91a"])),
        &["nearest", "sm_90a"],
    );
}

#[test]
fn show_answers_each_line_in_order_and_fails_at_the_end_for_an_unknown_one() {
    let folder = tempfile::tempdir().unwrap();
    let questions = [
        "cvt.satfinite.rn.e4m3x2.f32",
        "cvt.rn.satfinite.f32.e4m3x2",
        "shfl.sync.up.b32",
    ];
    std::fs::write(folder.path().join("in"), questions.join("\r\n")).unwrap();
    let show = || {
        let mut command = ptxgen(folder.path());
        command
            .args(["show", "--format=json", "-"])
            .stdin(std::fs::File::open(folder.path().join("in")).unwrap());
        command
    };
    let answers = json_lines(&mut show());
    assert!(answers.iter().map(|answer| &answer["query"]).eq(&questions));
    assert_eq!(
        (
            &answers[0]["forms"][0]["floors"]["sm_89"],
            &answers[1]["forms"]
        ),
        (&json!("8.1"), &json!([]))
    );
    assert_eq!(answers[2]["forms"][1]["operands"][1]["direction"], "out");
    fails(&mut show());
}

#[test]
fn show_takes_statements_instructions_and_registers_and_explains_a_near_miss() {
    let statement =
        succeeds(ptxgen(root()).args(["show", "@!%p1 shfl.sync.up.b32 %r1|%p2, %r2, 1, 0, -1;"]));
    assert_has(&statement, &["shfl_sync_up_b32_pred(a, b, c, membermask)"]);
    assert!(!statement.contains("shfl_sync_up_b32(") && !statement.contains('\x1b'));
    assert_has(
        &run("show cvt.rn.satfinite.e4m3x2.f32"),
        &[
            "sm_90 and later from PTX 7.8; sm_89 from 8.1",
            "11.8 for PTX 7.8",
        ],
    );
    assert_has(
        &run("show add"),
        &[
            "(integer-arithmetic)",
            "(floating-point)",
            ".rnd = .rn .rz .rm .rp",
        ],
    );
    assert_has(&run("show %laneid"), &["ptx::sreg::laneid()"]);
    assert_has(
        &fails(ptxgen(root()).args(["show", "ld.global.L2::256b.u32"])),
        &["no qualifier `.L2::256b`", "ld.global.L2::256B.u32"],
    );
}

#[test]
fn targets_and_info_say_what_the_manual_does() {
    assert_has(
        &run("targets SM_107F"),
        &["sm_107f sm_10x 9.4 13.4 sm_103f sm_107"],
    );
    assert_has(
        &run("info"),
        &[
            "the built-in snapshot",
            "stand-in",
            "ptxas 13.5.37",
            "instructions 223",
        ],
    );
}
