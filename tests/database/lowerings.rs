//! The lowerings that release 0.1.0 stored.

use std::process::Command;
use std::sync::Arc;

use ptxgen_isa_model::{Form, LoweringClass};
use ptxgen_isa_store::store::{Selection, StoreError};

use crate::{create, emulated, load, open, part, succeeds, target};

#[test]
fn a_built_in_lowering_replaces_an_outdated_one_and_no_other() {
    let today = part(&["popc", "ld"]);
    let mut stored = today.clone();
    let cases = [
        ("popc.b32", true, LoweringClass::Native),
        ("popc.b64", false, LoweringClass::Emulated),
        ("ld.global.cs.L2::64B.u8", true, LoweringClass::Emulated),
    ];
    for (spelling, is_outdated, _) in cases {
        let form = stored
            .forms
            .iter_mut()
            .find(|it| it.spelling.as_str() == spelling)
            .unwrap();
        *form = emulated(form.clone(), "sm_80");
        if is_outdated {
            let lowerings = Arc::make_mut(form.lowering.as_mut().unwrap());
            lowerings.get_mut(&target("sm_80")).unwrap().count = 9999;
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ptxgen.db");
    create(&path, &[&stored]);
    let script = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
    let mark = "UPDATE lowering SET outdated = 1 WHERE count = 9999";
    succeeds(
        Command::new("python3")
            .args(["-c", script])
            .arg(&path)
            .arg(mark),
    );

    let mut store = open(&path);
    let expand = |_: &_, _: Option<&_>| Ok::<_, StoreError>(today.clone());
    store.expand_again("later rules", expand).unwrap();
    let merged = load(&mut store, today.manual.version, Selection::default());
    for (spelling, _, class) in cases {
        let form: &Form = merged
            .forms
            .iter()
            .find(|it| it.spelling.as_str() == spelling)
            .unwrap();
        assert_eq!(
            form.lowering.as_ref().unwrap()[&target("sm_80")].class,
            class,
            "{spelling}"
        );
    }
}
