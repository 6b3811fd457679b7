//! The built-in forms against outside oracles: libcu++, CuTe, the manual's examples and ptxas.

mod counts;
mod cuda;
mod cute;
mod examples;
mod floors;
mod libcudacxx;
mod lowering;
mod meanings;
mod order;
mod ordering;
mod ptxas;
mod semantics;
#[path = "../support/mod.rs"]
mod support;
mod timings;
mod verify;

use std::collections::HashMap;
use std::sync::LazyLock;

use ptxgen_isa_model::Form;
use support::{CURATED, ISA};

/// The forms of a spelling, whatever the order of its qualifiers.
fn forms_of(spelling: &str) -> &'static [&'static Form] {
    static BY_KEY: LazyLock<HashMap<String, Vec<&Form>>> = LazyLock::new(|| {
        let mut by_key: HashMap<String, Vec<&Form>> = HashMap::new();
        for form in ISA.forms.iter().chain(&ISA.registers) {
            by_key
                .entry(CURATED.vocabulary.order_key(form.spelling.as_str()))
                .or_default()
                .push(form);
        }
        by_key
    });
    BY_KEY
        .get(&CURATED.vocabulary.order_key(spelling))
        .map_or(&[], Vec::as_slice)
}
