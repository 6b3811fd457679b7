//! What a GPU run's record is worth once a binding has changed.

use std::sync::Arc;

use ptxgen_isa_model::{BindingHashes, Evidence, Form, Proof, Run};
use ptxgen_isa_store::measurements::{Arrival, Measurements, Record, set_proof};
use ptxgen_isa_store::store::Store;

use crate::support::{ISA, assert_has};
use crate::{SNAPSHOT, form_of, part, ptxgen, schema, succeeds};

fn hash(form: &Form) -> String {
    BindingHashes::default().of(form).unwrap().to_owned()
}

fn with_binding(proof: &Proof, binding: &str) -> Arc<Proof> {
    Arc::new(Proof {
        binding: binding.to_owned(),
        outdated: false,
        ..proof.clone()
    })
}

#[test]
fn no_proof_of_the_snapshot_is_outdated() {
    let forms = SNAPSHOT.forms.iter().chain(&SNAPSHOT.registers);
    let proofs: Vec<_> = forms.filter_map(|form| form.proof.as_ref()).collect();
    assert!(proofs.len() > 90_000);
    assert!(proofs.iter().all(|proof| !proof.outdated));
}

#[test]
fn a_new_name_or_safety_sentence_keeps_the_hash() {
    let original = form_of("ld.global.u32");
    let mut renamed = original.clone();
    Arc::make_mut(&mut renamed.signature).operands[1].name = "address".to_owned();
    Arc::make_mut(&mut renamed.contract).safety = vec!["Take care.".to_owned()];
    assert_eq!(hash(&renamed), hash(&original));
}

#[test]
fn a_new_type_range_or_effect_changes_the_hash() {
    let changes: [fn(&mut Form); 4] = [
        |form| Arc::make_mut(&mut form.signature).operands[1].value_type = "s32".to_owned(),
        |form| Arc::make_mut(&mut form.signature).operands[4].range = None,
        |form| Arc::make_mut(&mut form.contract).reads = true,
        |form| Arc::make_mut(&mut form.contract).convergent = true,
    ];
    let original = form_of("lop3.b32");
    for (index, change) in changes.iter().enumerate() {
        let mut changed = original.clone();
        change(&mut changed);
        assert_ne!(hash(&changed), hash(&original), "change {index}");
    }
}

/// Both hashes are in users' databases, so neither may ever stop counting.
#[test]
fn a_run_counts_whether_it_hashed_the_binding_or_the_text_of_release_0_1_0() {
    for (recorded, evidence) in [
        ("fa28480f9247", Evidence::Validated),
        ("eddfb798fb99", Evidence::Validated),
        ("000000000000", Evidence::Assembles),
    ] {
        let mut add = form_of("add.s32");
        let proof = with_binding(add.proof.as_ref().unwrap(), recorded);
        set_proof(&mut add, proof);
        assert_eq!(add.evidence(), evidence, "{recorded}");
    }
}

#[test]
fn every_command_sees_that_a_stored_run_tested_another_binding() {
    let mut isa = part(&["popc"]);
    let stale = &mut isa.forms[0];
    assert_eq!(stale.spelling.as_str(), "popc.b32");
    let mut proof = Proof::clone(stale.proof.as_ref().unwrap());
    Arc::make_mut(&mut proof.run).device = "The user's GPU".to_owned();
    stale.proof = Some(with_binding(&proof, "000000000000"));
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::in_memory(&schema()).unwrap();
    store.save_built_in(&isa, "other rules").unwrap();
    assert!(store.copy_to(&folder.path().join("ptxgen.db")).unwrap());
    let run = |args: &[&str]| succeeds(ptxgen(folder.path()).args(args));

    for (evidence, spelling) in [("assembles", "popc.b32"), ("validated", "popc.b64")] {
        let shown = run(&["show", spelling, "--format=json"]);
        assert_has(&shown, &[&format!("\"evidence\":\"{evidence}\"")]);
        let sql = format!("SELECT evidence FROM forms WHERE spelling = '{spelling}'");
        assert_eq!(run(&["sql", "--format=plain", &sql]).trim(), evidence);
    }
    let validated = ["query", "--opcode=popc", "--evidence=validated"];
    let listed = run(&[&validated[..], &["--format=plain"]].concat());
    assert_eq!(listed.trim(), "popc.b64");
    assert_eq!(run(&[&validated[..], &["--count"]].concat()).trim(), "1");

    run(&["emit", "rust", "--opcode=popc", "--out=."]);
    let module = std::fs::read_to_string(folder.path().join("ptx/src/opcodes/popc.rs")).unwrap();
    let evidence: Vec<_> = module
        .lines()
        .filter_map(|line| line.strip_prefix("/// - Evidence: "))
        .collect();
    assert_eq!(evidence, ["assembles", "validated"]);
}

#[test]
fn a_run_proves_only_the_layouts_that_it_used() {
    let mut moved = form_of("movmatrix.sync.aligned.m8n8.trans.b16");
    let fragments = Arc::make_mut(moved.fragments.as_mut().unwrap());
    fragments.validated_by = None;
    let tested = fragments.fingerprint();
    let run = moved.proof.as_ref().unwrap().run.clone();
    assert!(moved.clone().validate_fragments(&tested, &run));

    let fragments = Arc::make_mut(moved.fragments.as_mut().unwrap());
    Arc::make_mut(&mut fragments.operands[0].1).row = "thread % 8".parse().unwrap();
    assert!(!moved.validate_fragments(&tested, &run));
    assert_eq!(moved.fragments.unwrap().checks(), ["cute"]);
}

#[test]
fn a_user_s_outdated_result_gives_way_only_to_a_built_in_one_that_is_no_older() {
    let form = form_of("sub.s32");
    let built_in = form.proof.as_deref().unwrap();
    for (date, is_kept) in [("2999-01-01", true), ("2000-01-01", false)] {
        let run = Arc::new(Run {
            date: date.to_owned(),
            ..(*built_in.run).clone()
        });
        let mine = Proof {
            run: run.clone(),
            ..built_in.clone()
        };
        let measured = Measurements {
            proof: Some(with_binding(&mine, "000000000000")),
            ..Measurements::default()
        };
        let mut forms = [form.clone()];
        Arrival::Kept.merge(&[Record::new(&form, measured)], &mut forms, &ISA.manual);
        assert_eq!(forms[0].proof.as_ref().unwrap().run == run, is_kept);
    }
}
