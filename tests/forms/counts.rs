use std::collections::BTreeSet;

use ptxgen_isa_model::{Disposition, Evidence};

use crate::{ISA, forms_of};

#[test]
fn the_known_counts_hold() {
    for (opcode, count) in [("set", 3144), ("spcompress", 28), ("spdecompress", 143)] {
        let spellings: BTreeSet<_> = ISA
            .forms
            .iter()
            .map(|form| &form.spelling)
            .filter(|spelling| spelling.opcode() == opcode)
            .collect();
        assert_eq!(spellings.len(), count, "{opcode}");
    }
}

#[test]
fn what_ptxas_takes_and_the_prose_forbids_is_no_form() {
    for spelling in [
        "st.global.v8.b16",
        "st.global.v8.u8",
        "ld.global.v8.s16",
        "ld.global.nc.v8.b8",
    ] {
        assert!(forms_of(spelling).is_empty(), "{spelling}");
    }
    assert_eq!(forms_of("st.global.v8.b32").len(), 1);
    let scaled = |spelling| {
        forms_of(spelling)
            .iter()
            .any(|form| form.signature.names().contains("scale_input_d"))
    };
    assert!(
        scaled("tcgen05.mma.cta_group::1.kind::f16")
            && !scaled("tcgen05.mma.cta_group::1.kind::i8")
    );
}

#[test]
fn every_candidate_is_judged_and_every_form_in_scope_is_reviewed_and_assembles() {
    let unjudged = ISA.candidates().filter(|form| form.verdict.is_none());
    assert_eq!(
        unjudged
            .map(|form| form.syntax())
            .take(20)
            .collect::<Vec<_>>(),
        [""; 0],
        "run scripts/rebuild-snapshot"
    );
    assert!(
        ISA.refused
            .iter()
            .all(|form| form.verdict.as_ref().unwrap().message.is_some())
    );
    let in_scope = ISA
        .forms
        .iter()
        .chain(&ISA.registers)
        .filter(|form| form.disposition != Disposition::OutOfScope);
    let short = in_scope.filter(|form| {
        form.disposition == Disposition::RawOnly || form.evidence() < Evidence::Assembles
    });
    assert_eq!(
        short.map(|form| form.syntax()).take(20).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn only_an_instruction_of_over_1500_forms_leaves_some_to_the_macro() {
    for forms in ISA.forms.chunk_by(|a, b| a.rule.section == b.rule.section) {
        let has = |disposition| forms.iter().any(|form| form.disposition == disposition);
        let anchor = &ISA.section(&forms[0]).anchor;
        assert!(
            !has(Disposition::Generic) || (forms.len() > 1500 && has(Disposition::Strict)),
            "{anchor}"
        );
    }
}
