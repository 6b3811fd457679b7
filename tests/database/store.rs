use std::fs;

use ptxgen_isa_db::store::{Selection, Store, StoreError, Unit};
use ptxgen_isa_db::{Form, Isa, Version};

use crate::{SNAPSHOT, create, emulated, judged, load, part, ptxgen, schema, succeeds};

#[test]
fn the_whole_snapshot_loads_as_it_was_saved() {
    let mut store = Store::in_memory(&schema()).unwrap();
    assert!(store.save(&SNAPSHOT).unwrap());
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
    create(&path, &[&newer, &older]);
    let before = fs::read(&path).unwrap();

    let mut store = Store::open(&path, &schema()).unwrap();
    assert!(!store.save(&newer).unwrap());
    assert!(fs::read(&path).unwrap() == before);

    let replacement = part(&["sub"]);
    assert!(store.save(&replacement).unwrap());
    assert!(load(&mut store, newer.manual.version, Selection::default()) == replacement);
    assert!(load(&mut store, older.manual.version, Selection::default()) == older);
}

#[test]
fn an_update_changes_just_the_forms_given_and_the_counts_follow() {
    let isa = part(&["shfl", "add"]);
    let version = isa.manual.version;
    let mut store = Store::in_memory(&schema()).unwrap();
    store.save(&isa).unwrap();

    let mut candidates: Vec<Form> = isa.candidates().cloned().collect();
    for round in 0..3 {
        let mut changed = Vec::new();
        for (index, form) in candidates.iter_mut().enumerate().skip(round).step_by(2) {
            *form = match (index + round) % 3 {
                0 => judged(form, &[]),
                1 => judged(form, &["sm_70=6.0-6.3", "sm_60=5.0"]),
                _ => emulated(judged(form, &["sm_90=7.8"]), "sm_90"),
            };
            changed.push(form.clone());
        }
        store.update(version, &changed).unwrap();
        let expected = Isa::new(isa.manual.clone(), candidates.clone());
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
fn an_update_that_names_a_form_not_stored_changes_nothing() {
    let isa = part(&["add"]);
    let mut store = Store::in_memory(&schema()).unwrap();
    store.save(&isa).unwrap();
    let forms = [judged(&isa.forms[0], &[]), part(&["sub"]).forms.remove(0)];
    assert!(matches!(
        store.update(isa.manual.version, &forms),
        Err(StoreError::Changed(_))
    ));
    assert!(load(&mut store, isa.manual.version, Selection::default()) == isa);
}
