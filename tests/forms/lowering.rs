use itertools::Itertools;
use ptxgen_isa_model::{Form, Target};

use crate::support::*;
use crate::{CURATED, ISA, forms_of};

const INT4: &str = "mma.sync.aligned.m8n8k32.row.col.satfinite.s32.s4.s4.s32";
const XOR: &str = "mma.sync.aligned.m8n8k128.row.col.s32.b1.b1.s32.xor.popc";
const AND: &str = "mma.sync.aligned.m8n8k128.row.col.s32.b1.b1.s32.and.popc";
const FP8: &str = "mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32";
const QUADS: &str = "mma.sync.aligned.m8n8k4.row.col.f16.f16.f16.f16";
const SCALED: &str =
    "mma.sync.aligned.m16n8k32.row.col.kind::mxf8f6f4.block_scale.f32.e4m3.e4m3.f32.ue8m0";
const GET: &str = "fabric.try_get.async.shared::cta.mbarrier::complete_tx::bytes.mbarrier::report::fabric.relaxed.sys.b128";
const ATOM: &str = "fabric.try_atom.async.shared::cta.mbarrier::complete_tx::16B.mbarrier::report::fabric.relaxed.sys.and.b32";
const ALL: &str = "75 89 90 100 120";

/// Read off nvdisasm's listings apart from this program: targets, class, least and most instructions, and an opcode.
const TABLE: &[(&str, &str, &str, [u64; 2], &str)] = &[
    (INT4, "75 80 89", "native", [1, 1], "IMMA.8832.S4.S4.SAT"),
    (INT4, "90", "emulated", [74, 74], "IMMA.8816.S8.S8"),
    (INT4, "100", "emulated", [74, 74], "IMMA.16816.S8.S8"),
    (INT4, "107 120", "emulated", [66, 66], "IMMA.16816.S8.S8"),
    (XOR, "75 80 89", "native", [1, 1], "BMMA.88128.XOR.POPC"),
    (XOR, "90", "emulated", [6, 6], "BMMA.88128.AND.POPC"),
    (XOR, "100 107 120", "emulated", [59, 61], "IMMA.16832.U8.U8"),
    (AND, "80 89 90", "native", [1, 1], "BMMA.88128.AND.POPC"),
    (AND, "100 107 120", "emulated", [27, 27], "IMMA.16832.U8.U8"),
    (FP8, "89 120", "native", [1, 1], "QMMA.16832.F32.E4M3.E4M3"),
    (FP8, "90 100 107", "emulated", [18, 18], "HMMA.16816.F32"),
    (QUADS, "75", "native", [2, 2], "HMMA"),
    // With the same operands in every lane, ptxas drops the shuffles and leaves about 41.
    (QUADS, "89 90 100 120", "emulated", [121, 122], "SHFL"),
    (
        "wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32",
        ALL,
        "native",
        [2, 4],
        "HMMA",
    ),
    (
        "add.s32",
        "75 80 86 87 88 89 90 100 103 107 110 120 121",
        "native",
        [1, 1],
        "",
    ),
    ("sin.approx.f32", ALL, "sequence", [2, 2], "MUFU.SIN"),
    ("vadd4.u32.u32.u32", ALL, "sequence", [5, 5], ""),
    (
        "vabsdiff4.u32.u32.u32",
        "75 89 90 100",
        "native",
        [1, 1],
        "VABSDIFF4",
    ),
    ("vabsdiff4.u32.u32.u32", "120", "sequence", [3, 3], ""),
    ("div.rn.f32", ALL, "sequence", [8, 12], "MUFU.RCP"),
    ("div.u32", ALL, "emulated", [15, 18], ""),
    ("ld.global.v4.f32", ALL, "native", [1, 1], "LDG"),
    ("ld.const.u32", ALL, "native", [1, 1], "LDC"),
    ("st.shared.v2.b16", ALL, "native", [1, 1], "STS"),
    ("mov.b32", ALL, "native", [0, 1], ""),
    ("shfl.sync.up.b32", ALL, "native", [1, 1], "SHFL"),
    ("atom.global.add.u32", ALL, "native", [1, 1], "ATOMG"),
    // With the constants and the uniform operands that real code has.
    (
        "mbarrier.init.shared::cta.b64",
        "90a 100 120",
        "sequence",
        [4, 4],
        "SYNCS.EXCH",
    ),
    ("bar.sync", ALL, "native", [1, 1], "BAR.SYNC"),
    (
        "tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32",
        "100a 100f",
        "sequence",
        [13, 20],
        "UTCATOMSWS",
    ),
    ("%clusterid.x", "90", "sequence", [19, 20], "MUFU.RCP"),
    (SCALED, "120a 121f", "native", [1, 1], "QMMA.SF"),
    (
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes",
        "90a",
        "native",
        [1, 1],
        "UTMALDG",
    ),
    (GET, "120 121a", "traps", [1, 1], "BPT.TRAP"),
    (GET, "100", "sequence", [2, 4], "UBLKCP"),
    (ATOM, "100 120", "emulated", [13, 30], "ATOMG"),
    ("trap", ALL, "native", [1, 1], "BPT.TRAP"),
];

#[test]
fn lower_and_the_snapshot_give_the_known_table() {
    let mut wrong = Vec::new();
    let mut random = fastrand::Rng::with_seed(75);
    for &(spelling, targets, class, [least, most], opcode) in TABLE {
        let stored_on = |target: &str| {
            let all = forms_of(spelling)[0].lowering.as_ref();
            serde_json::json!(all.and_then(|all| all.get(&target.parse().unwrap())))
        };
        for target in targets.split(' ') {
            let lowering = stored_on(target);
            let has_count = lowering["count"]
                .as_u64()
                .is_some_and(|count| (least..=most).contains(&count));
            let is_right = lowering["class"] == class
                && has_count
                && lowering["opcodes"].to_string().contains(opcode);
            if !is_right || lowering["slow_path"] != (spelling == "div.rn.f32") {
                wrong.push(format!("{spelling} on {target}: stored {lowering}"));
            }
        }

        let count = if exhaustive() { targets.len() } else { 1 };
        let targets = random.choose_multiple(targets.split(' '), count);
        let measured = json_lines(
            ptxgen_with_tools(root())
                .args(["lower", spelling, "--format=json", "--target"])
                .args(&targets),
        );
        for target in targets {
            let lowering = &measured[0]["lowering"][format!("sm_{target}")];
            let stored = stored_on(target);
            if *lowering != stored {
                wrong.push(format!(
                    "{spelling} on {target}: {lowering}, stored {stored}"
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_strict_form_and_each_operation_and_type_is_measured_on_every_target_from_sm_75() {
    let forms = ptxgen_measure::lower::measured_forms(&ISA, &CURATED.vocabulary);
    let forms = forms
        .into_iter()
        .filter(|form| form.evidence() >= ptxgen_isa_model::Evidence::Assembles);
    let gaps = forms.flat_map(|form| {
        let is_measured = |target| {
            form.lowering
                .as_ref()
                .is_some_and(|all| all.contains_key(&target))
        };
        form.floors
            .iter()
            .filter(move |&(target, _)| {
                target.number >= 75 && !is_measured(target) && !is_unreadable(form, target)
            })
            .map(move |(target, _)| format!("{} {target}", form.syntax()))
    });
    assert_eq!(gaps.take(20).collect_vec(), [""; 0]);
}

#[test]
fn without_cuda_the_stored_lowering_answers_and_an_unmeasured_form_says_so() {
    let without_tools = |args: &[&str]| succeeds(ptxgen(root()).env("PATH", "").args(args));
    assert_has(
        &without_tools(&["lower", INT4, "--target", "9.0"]),
        &["sm_90 emulated 74"],
    );
    assert_has(
        &without_tools(&["show", "ld.global.cs.L2::64B.u8"]),
        &[
            "not measured",
            "nearest measured relative is ld.global.",
            "native, 1 instruction (LDG",
        ],
    );
    assert_has(
        &without_tools(&[
            "query",
            "--lowering=emulated",
            "--target=sm_100",
            "--format=plain",
        ]),
        &[INT4, FP8],
    );
}

/// docs/timings.md gives the causes.
fn is_unreadable(form: &Form, target: Target) -> bool {
    let (spelling, opcode) = (form.spelling.as_str(), form.spelling.opcode());
    let is_image = ["tex", "tld4", "txq", "suld", "sust", "sured", "suq"].contains(&opcode);
    (is_image && target.number == 107)
        || (spelling.starts_with("tex.grad") && target.number >= 90)
        || (opcode == "ldmatrix" && form.spelling.has(".s4"))
        || spelling.starts_with("fabric.try_pullred")
        || (spelling.ends_with("satfinite.f16.f32") && target.number == 75)
}

#[test]
fn code_that_cannot_be_read_is_not_measured() {
    for (spelling, target) in [
        ("ldmatrix.sync.aligned.m8n16.x1.shared.s8.s4", "sm_90a"),
        ("suld.b.1d.b32.trap", "sm_107"),
    ] {
        let answer = json_lines(ptxgen_with_tools(root()).args([
            "lower",
            "--format=json",
            spelling,
            "--target",
            target,
        ]));
        assert_has(
            answer[0]["unavailable"][target].as_str().unwrap(),
            &["not measured"],
        );
        let stored = forms_of(spelling)[0]
            .lowering
            .iter()
            .flat_map(|all| all.keys());
        assert!(!stored.map(ToString::to_string).contains(target));
    }
}

#[test]
fn check_warns_of_a_trap_and_not_of_ordinary_forms() {
    let folder = tempfile::tempdir().unwrap();
    let module = format!(
        ".version 9.5\n.target sm_100\n.address_size 64\n.entry k() {{ .reg .b32 r; .reg .b64 d;
         mbarrier.init.shared::cta.b64 [r], 1; mov.u32 r, %clusterid.x; div.u64 d, d, d;
         {GET} [r], [r, d], 16, [r]; }}"
    );
    std::fs::write(folder.path().join("k.ptx"), module).unwrap();
    let check = |target: &str| {
        let report = json_lines(ptxgen(folder.path()).args([
            "check",
            "--format=json",
            "k.ptx",
            "--target",
            target,
        ]));
        report[0]["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["code"].to_string())
            .join(" ")
    };
    assert_eq!([check("sm_100"), check("sm_120")], ["", "\"traps\""]);
}

/// The mock acts as a ptxas that stops at PTX 8.4.
#[test]
fn an_old_ptxas_says_why_it_cannot_answer() {
    let folder = tempfile::tempdir().unwrap();
    let old = r#"for module; do :; done
        [ -f "$module" ] && grep -Eq '^.version (9|8.[5-8])' "$module" && echo 'ptxas fatal : Unsupported .version' >&2 && exit 255"#;
    script(
        &folder.path().join("old"),
        &format!("{old}\nexec '{}' \"$@\"", tool("ptxas").display()),
    );
    let lower = |spelling: &str| {
        let mut command = ptxgen_with_tools(folder.path());
        command.args(["lower", spelling, "--ptxas=./old"]);
        command
    };
    assert_has(
        &fails(&mut lower("redux.sync.max.f32")),
        &[
            "sm_100a it needs PTX 8.6 (CUDA 12.8)",
            "takes at most 8.4",
            "--ptxas",
        ],
    );
    assert_has(
        &succeeds(&mut lower("popc.b32")),
        &["sm_90 native", "sm_120 it needs PTX 8.7"],
    );
}

#[test]
fn a_full_temporary_folder_is_not_blamed_on_ptxas() {
    let mut lower = ptxgen_with_tools(root());
    succeeds(lower.args(["lower", "popc.b32", "--target=sm_90"]));
    for blocks in [0, 1, 16] {
        let error = fails(&mut with_file_limit(&lower, blocks));
        assert!(
            error.contains("TMPDIR") && !error.contains("does not work"),
            "{error}"
        );
    }
}
