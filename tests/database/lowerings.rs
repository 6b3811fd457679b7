//! The lowerings that release 0.1.0 stored.

use std::sync::Arc;

use ptxgen_isa_model::{Arrival, Form, LoweringClass, Record};

use crate::{emulated, part, target};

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
        for lowering in Arc::make_mut(form.lowering.as_mut().unwrap()).values_mut() {
            lowering.is_outdated = is_outdated;
        }
    }
    let records: Vec<Record> = stored.candidates().map(Record::of).collect();
    let (merged, _) = today.with_records(&records, Arrival::Kept);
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
