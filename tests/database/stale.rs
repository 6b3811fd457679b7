//! Databases that other rules expanded.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use ptxgen_isa_model::{Disposition, Form, Isa, Proof};
use ptxgen_isa_store::store::Store;
use ptxgen_syntax::Spelling;
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::support::*;
use crate::{emulated, judged, open, part, schema};

fn form_mut<'a>(isa: &'a mut Isa, spelling: &str) -> &'a mut Form {
    let mut forms = isa.forms.iter_mut();
    forms.find(|it| it.spelling.as_str() == spelling).unwrap()
}

/// A copy of the snapshot by rules that had mistakes, in which the user has measured and recorded.
fn stale_database() -> TempDir {
    let mut isa = part(&["popc", "clz", "brev", "sad"]);
    let wrong = form_mut(&mut isa, "popc.b32");
    Arc::make_mut(&mut wrong.contract).convergent = true;
    wrong.disposition = Disposition::Generic;
    form_mut(&mut isa, "popc.b64").spelling = Spelling::new("popc.unreal");

    let measured = form_mut(&mut isa, "clz.b32");
    *measured = emulated(judged(measured, &["sm_80=7.1"]), "sm_80");
    let refused = form_mut(&mut isa, "clz.b64");
    *refused = judged(refused, &[]);

    let starved = form_mut(&mut isa, "sad.u32");
    *starved = judged(starved, &[]);
    Arc::make_mut(starved.verdict.as_mut().unwrap()).message =
        Some("Memory allocation failure".to_owned());

    let proof = form_mut(&mut isa, "brev.b32").proof.as_mut().unwrap();
    Arc::make_mut(&mut Arc::make_mut(proof).run).device = "The user's GPU".to_owned();
    let proof = form_mut(&mut isa, "brev.b64").proof.as_mut().unwrap();
    *proof = Arc::new(Proof {
        binding: "000000000000".to_owned(),
        ..Proof::clone(proof)
    });
    Arc::make_mut(&mut Arc::make_mut(proof).run).device = "The user's GPU".to_owned();

    let isa = Isa::new(isa.manual.clone(), isa.candidates().cloned().collect());
    let mut store = Store::in_memory(&schema()).unwrap();
    store.save_built_in(&isa, "other rules").unwrap();
    let folder = tempdir().unwrap();
    assert!(store.copy_to(&folder.path().join("ptxgen.db")).unwrap());
    folder
}

#[track_caller]
fn assert_is_corrected_and_whole(folder: &TempDir) {
    let form = |folder: &TempDir, spelling: &str| -> Value {
        json_lines(ptxgen(folder.path()).args(["show", "--format=json", spelling]))[0]["forms"]
            .get(0)
            .cloned()
            .unwrap_or_default()
    };
    let sql = |query: &str| succeeds(ptxgen(folder.path()).args(["sql", "--format=plain", query]));
    let built_in = tempdir().unwrap();
    for spelling in ["popc.b32", "popc.b64", "popc.unreal", "add.s32", "sad.u32"] {
        assert_eq!(form(folder, spelling), form(&built_in, spelling));
    }

    let measured = form(folder, "clz.b32");
    assert_eq!(measured["ptxas"], "1.2.3");
    assert_eq!(measured["floors"], serde_json::json!({"sm_80": "7.1"}));
    assert_eq!(measured["lowering"]["sm_80"]["count"], 74);
    assert_eq!(
        sql("SELECT spelling FROM refusals WHERE ptxas = '1.2.3'"),
        "clz.b64\n"
    );
    assert_eq!(
        sql("SELECT spelling FROM gpu_results WHERE device GLOB 'The user*' ORDER BY 1"),
        "brev.b32\nbrev.b64\n"
    );
    assert_eq!(form(folder, "brev.b32")["evidence"], "validated");
    assert_eq!(form(folder, "brev.b64")["evidence"], "assembles");
}

#[test]
fn a_read_only_file_answers_from_a_fresh_expansion_and_stays_as_it_is() {
    let folder = stale_database();
    let path = folder.path().join("ptxgen.db");
    fs::set_permissions(path, fs::Permissions::from_mode(0o444)).unwrap();
    let before = files_in(folder.path());
    assert_is_corrected_and_whole(&folder);
    assert!(files_in(folder.path()) == before);
}

#[test]
fn a_write_corrects_the_file_itself() {
    let folder = stale_database();
    succeeds(ptxgen_with_tools(folder.path()).args(["verify", "--force", "--opcode=bfi"]));
    let mut store = open(&folder.path().join("ptxgen.db"));
    assert!(store.is_expanded_by(ptxgen::builtin::RULES).unwrap());
    assert_is_corrected_and_whole(&folder);
}
