use std::fs;
use std::sync::Arc;

use ptxgen_isa_model::{Isa, Version};
use ptxgen_isa_store::measurements::{Arrival, Record};
use ptxgen_isa_store::store::{Saved, Selection, Store, StoreError, Unit};

use crate::{SNAPSHOT, create, emulated, judged, load, open, part, ptxgen, schema, succeeds};

fn save(store: &mut Store, isa: &Isa) -> Saved {
    let saved = store.save_scraped(isa, "rules", "a page", |_| Ok::<_, StoreError>(()));
    saved.unwrap()
}

#[test]
fn the_whole_snapshot_loads_as_it_was_saved() {
    let mut store = Store::in_memory(&schema()).unwrap();
    store.save_built_in(&SNAPSHOT, "rules").unwrap();
    assert!(load(&mut store, SNAPSHOT.manual.version, Selection::default()) == *SNAPSHOT);
}

#[test]
fn every_foreign_key_of_the_snapshot_holds() {
    let folder = tempfile::tempdir().unwrap();
    let broken = "SELECT count(*) AS broken FROM pragma_foreign_key_check";
    assert_eq!(
        succeeds(ptxgen(folder.path()).args(["sql", "--format=csv", broken])).trim(),
        "broken\n0"
    );
}

#[test]
fn saving_the_same_again_leaves_the_bytes_alone_and_saving_other_data_replaces_one_version() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.db");
    let (newer, mut older) = (part(&["add", "%tid"]), part(&["mul"]));
    older.manual.version = Version::new(9, 2);
    create(&path, &[&older]);
    let mut store = open(&path);
    assert!(save(&mut store, &newer).has_changed);
    let before = fs::read(&path).unwrap();

    assert!(!save(&mut store, &newer).has_changed);
    assert!(fs::read(&path).unwrap() == before);

    let replacement = part(&["sub"]);
    assert!(save(&mut store, &replacement).has_changed);
    assert!(load(&mut store, newer.manual.version, Selection::default()) == replacement);
    assert!(load(&mut store, older.manual.version, Selection::default()) == older);
}

#[test]
fn an_update_changes_just_the_forms_given_and_the_counts_follow() {
    let isa = part(&["shfl", "add"]);
    let version = isa.manual.version;
    let mut store = Store::in_memory(&schema()).unwrap();
    save(&mut store, &isa);

    let mut expected = isa.clone();
    for round in 0..3 {
        let mut changed = Vec::new();
        for (index, form) in expected.candidates().enumerate().skip(round).step_by(2) {
            let measured = match (index + round) % 3 {
                0 => judged(form, &[]),
                1 => judged(form, &["sm_70=6.0-6.3", "sm_60=5.0"]),
                _ => emulated(judged(form, &["sm_90=7.8"]), "sm_90"),
            };
            changed.push(Record::of(&measured));
        }
        store.record(version, &changed, &[]).unwrap();
        let before = expected.clone();
        (expected, _) = Arrival::Added { built_in_runs: &[] }.merge_into(&changed, expected);
        assert!(expected != before);
        assert!(load(&mut store, version, Selection::default()) == expected);

        let on_sm_90 = Selection {
            target: Some(crate::target("sm_90")),
            ..Selection::default()
        };
        let count = store
            .count(version, Unit::Forms, |_| {
                Ok::<_, StoreError>(on_sm_90.clone())
            })
            .unwrap();
        assert_eq!(
            count as usize,
            load(&mut store, version, on_sm_90).candidates().count()
        );
    }
}

#[test]
fn every_kind_of_measurement_outlasts_a_manual_without_its_form() {
    let built_in = part(&["add", "movmatrix"]);
    let mut measured = built_in.clone();
    let form = measured.forms.last_mut().unwrap();
    *form = emulated(judged(form, &["sm_90=7.8"]), "sm_90");
    let mut run = form.proof.as_ref().unwrap().run.clone();
    Arc::make_mut(&mut run).device = "Mine".to_owned();
    Arc::make_mut(form.proof.as_mut().unwrap()).run = run.clone();
    for timing in Arc::make_mut(form.timing.as_mut().unwrap()).values_mut() {
        timing.run = run.clone();
    }
    let fragments = Arc::make_mut(form.fragments.as_mut().unwrap());
    (fragments.validated_by, fragments.failed_in) = (None, Some(run));
    let wanted = form.clone();

    let mut store = Store::in_memory(&schema()).unwrap();
    save(&mut store, &measured);
    assert_eq!(save(&mut store, &part(&["add"])).set_aside, 1);
    let expand = |_: &_, _: Option<&_>| Ok::<_, StoreError>(part(&["add"]));
    store.expand_again("later rules", expand).unwrap();
    save(&mut store, &built_in);

    let mut stored = load(&mut store, built_in.manual.version, Selection::default());
    let mut form = stored.forms.pop().unwrap();
    // The built-in lowerings of other targets are there too.
    let sm_90 = crate::target("sm_90");
    Arc::make_mut(form.lowering.as_mut().unwrap()).retain(|&target, _| target == sm_90);
    assert_eq!(form, wanted);
}
