//! The bindings of the whole ISA, and the curated files that they depend on.

use ptxgen_binding::notation;
use ptxgen_codegen::rust::dead_shape_words;
use ptxgen_isa_model::handling::HANDLING;
use ptxgen_isa_model::{Isa, PerGroup};

use crate::support::*;

#[test]
fn every_binding_reads_back_from_the_notation_of_the_macro_tables() {
    let mut checked = PerGroup::default();
    for form in ISA.forms.iter().chain(&ISA.registers) {
        checked.get(form, || {
            if let Some(binding) = form.wrapped_binding() {
                let line = notation::write(&binding);
                assert_eq!(notation::read(&line), Some(binding), "{line}");
            }
        });
    }
}

#[test]
fn every_rule_of_handling_and_of_names_matches_a_form() {
    assert_eq!(HANDLING.dead_rules(&ISA), [""; 0]);
    assert_eq!(dead_shape_words(&ISA), [""; 0]);
}

#[test]
fn a_rule_whose_forms_are_gone_is_reported() {
    let mut forms = ISA.forms.clone();
    forms.retain(|form| !["subc", "fence", "setp"].contains(&form.spelling.opcode()));
    forms.extend(ISA.registers.iter().cloned());
    let isa = Isa::new(ISA.manual.clone(), forms);
    assert_eq!(
        HANDLING.dead_rules(&isa),
        ["handling.toml, `borrows`: subc"]
    );
    assert_eq!(dead_shape_words(&isa), ["names.toml, `pair`: setp"]);
}
