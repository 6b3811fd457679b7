//! The snapshot's text and a store of it give the same answers, and neither waits in silence.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use itertools::Itertools;
use ptxgen::builtin;
use ptxgen_isa_model::{Isa, LoweringClass, Version};
use ptxgen_isa_rules::Curated;
use ptxgen_isa_store::snapshot::{PartialReader, load_version};
use ptxgen_isa_store::store::{CandidateKind, Selection, Store};
use ptxgen_lookup::neighbours;
use ptxgen_lookup::wording::WORDING;
use tempfile::tempdir;

use crate::support::*;
use crate::{load, schema};

fn reader(version: Version) -> PartialReader<'static> {
    let curated = || anyhow::Ok(Curated::parse(builtin::curated_files())?);
    let reviewed = builtin::reviewed().unwrap();
    PartialReader::new(builtin::snapshot(), version, &reviewed, curated).unwrap()
}

fn texts(texts: &[&str]) -> Vec<String> {
    texts.iter().map(ToString::to_string).collect()
}

#[test]
fn the_parts_of_each_version_add_up_to_its_whole_expansion() {
    for version in builtin::reviewed().unwrap().versions {
        let whole = load_version(builtin::snapshot_files(), &CURATED, version).unwrap();
        let reader = reader(version);
        assert!(
            *reader.manual() == whole.manual,
            "PTX ISA {version}: see `sections_with_dropped_forms` in data/curated/review.toml"
        );
        let mut candidates = Vec::new();
        for opcode in whole.candidates().map(|it| it.spelling.opcode()).unique() {
            let selection = Selection {
                prefixes: texts(&[opcode]),
                ..Selection::default()
            };
            let part = reader.load(&selection).unwrap().unwrap();
            candidates.extend(part.candidates().cloned());
        }
        assert!(
            Isa::new(whole.manual.clone(), candidates) == whole,
            "{version}"
        );
    }
}

#[test]
fn each_kind_of_question_has_the_same_answer_from_the_text_and_from_a_store() {
    let spelled = |spellings| Selection {
        spellings: Some(spellings),
        ..Selection::default()
    };
    let starting = |prefixes: &[&str], globs: Vec<String>| Selection {
        prefixes: texts(prefixes),
        globs,
        ..Selection::default()
    };
    let near = neighbours("ld.globl.nc.v4.f32", 2, &ISA.manual).unwrap();
    let mut selections = vec![
        spelled(Vec::new()),
        spelled(texts(&[
            "",
            ".",
            "no.such",
            "ld.f32.global",
            "%tid.x",
            "add..s32",
        ])),
        spelled(near.into_iter().collect()),
        starting(
            &["cp.async.bulk", "st.async", "mad.lo.cc", "ad", "%pm0"],
            Vec::new(),
        ),
        starting(&[], texts(&["*.cluster*.b64", "*::cta.*f16x2", "popc.b32"])),
        Selection {
            kinds: vec![CandidateKind::Refusal, CandidateKind::SpecialRegister],
            ..starting(&["atom", "%tid"], Vec::new())
        },
        Selection {
            lowering: vec![LoweringClass::Sequence, LoweringClass::Emulated],
            ..starting(&["mma", "atom"], Vec::new())
        },
    ];
    let words = WORDING.everyday.iter();
    selections.extend(words.map(|word| starting(&[], word.globs())));
    let candidates = ISA.candidates().collect_vec();
    let forms = sample(&candidates, 1, |form| form.rule.section);
    selections.push(spelled(
        forms.iter().map(|it| it.spelling.to_string()).collect(),
    ));
    // One spelling, and the relatives that `show` asks for, narrow a grid the most.
    let count = if exhaustive() { 100 } else { 25 };
    for form in forms.iter().step_by(forms.len() / count) {
        let (spelling, vocabulary) = (form.spelling.as_str(), &CURATED.vocabulary);
        let alike = vocabulary.operation(spelling).replace('.', "*.") + "*";
        selections.push(spelled(texts(&[spelling])));
        selections.push(Selection {
            lowering: LoweringClass::ALL.to_vec(),
            ..starting(&[vocabulary.mnemonic(spelling)], vec![alike])
        });
    }

    let version = ISA.manual.version;
    let (reader, mut store) = (reader(version), Store::in_memory(&schema()).unwrap());
    store.save_built_in(&ISA, "").unwrap();
    for selection in selections {
        let stored = load(&mut store, version, selection.clone());
        assert!(
            reader.load(&selection).unwrap() == Some(stored),
            "{selection:?}"
        );
    }
}

#[test]
fn show_and_check_make_no_cache() {
    let folder = tempdir().unwrap();
    let module = root().join("tests/check/modules/triton-sm_90a.ptx");
    let run = |args: &[&str]| {
        let mut command = ptxgen(folder.path());
        command.env("PTXGEN_CACHE", "cache").args(args);
        command
    };
    succeeds(&mut run(&[
        "show",
        "ld.global.nc.v4.f32",
        "redux",
        "tma",
        "ptx::add_s32",
    ]));
    succeeds(&mut run(&["check", module.to_str().unwrap()]));
    let advice = fails(&mut run(&["show", "ld.globl.nc.v4.f32", "lod.u32"]));
    assert_has(&advice, &["ld.global.nc.v4.f32"]);
    assert!(!folder.path().join("cache").exists());
}

#[test]
fn a_command_says_that_it_waits_for_a_locked_database_and_then_answers() {
    let folder = tempdir().unwrap();
    create(&folder.path().join("ptxgen.db"), &[&part(&["add"])]);
    let script = "import sqlite3; db = sqlite3.connect('ptxgen.db'); db.execute('BEGIN EXCLUSIVE'); print(flush=True); input()";
    let mut holder = Command::new("python3");
    holder.args(["-c", script]).current_dir(folder.path());
    let holder = holder.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut holder = holder.spawn().unwrap();
    BufReader::new(holder.stdout.take().unwrap()).lines().next();

    let mut show = ptxgen(folder.path());
    show.args(["show", "add.s32"]).stdout(Stdio::null());
    let mut show = show.stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(show.stderr.take().unwrap()).lines();
    let first = said.next().unwrap().unwrap();
    holder.kill().unwrap();
    holder.wait().unwrap();
    assert_has(&first, &["Waiting for ptxgen.db"]);
    assert!(show.wait().unwrap().success());
}
