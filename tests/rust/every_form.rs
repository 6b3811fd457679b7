use std::collections::BTreeSet;

use itertools::Itertools;
use ptxgen_gpu_plan::call::{Call, Route};
use ptxgen_gpu_plan::kernel::Kernel;
use ptxgen_isa_model::{Disposition, Form};
use ptxgen_probe::Header;
use rayon::prelude::*;

use crate::support::*;
use crate::{PTXAS, build_kernels};

const KERNELS_IN_A_MODULE: usize = 100;

/// One of a few builds that between them have every form, since each costs a build of the wrappers.
pub fn home(form: &Form) -> Header {
    let few = [
        ("90a", "9.5"),
        ("107a", "9.5"),
        ("120a", "9.5"),
        ("100a", "9.5"),
        ("75", "6.3"),
        ("72", "6.2"),
        ("20", "3.1"),
    ];
    let mut few = few.into_iter().map(|(target, version)| Header {
        target: target.parse().unwrap(),
        version: version.parse().unwrap(),
    });
    few.find(|header| form.floors.allows(header.target, header.version))
        .unwrap_or_else(|| panic!("no build has {}", form.syntax()))
}

/// The opcodes that have a named function whose [`home`] is `header`.
pub fn opcodes_at_home(header: Header) -> BTreeSet<&'static str> {
    let named = ISA
        .forms
        .iter()
        .filter(|form| form.disposition == Disposition::Strict);
    let at_home = named.filter(|form| home(form) == header);
    at_home.map(|form| form.spelling.opcode()).collect()
}

#[test]
fn the_functions_and_the_macro_s_forms_of_every_rule_compile_and_assemble() {
    let in_scope = ISA
        .forms
        .iter()
        .chain(&ISA.registers)
        .filter(|form| form.disposition <= Disposition::Generic)
        .collect_vec();
    let mut strict = in_scope.clone();
    strict.retain(|form| form.disposition == Disposition::Strict);
    let named = sample(&strict, 3, |form| form.rule)
        .into_iter()
        .map(|form| (form, Route::Function));
    let by_macro = sample(&in_scope, 2, |form| form.rule)
        .into_iter()
        .map(|form| (form, Route::Macro));
    let calls = named.chain(by_macro).map(|(form, route)| {
        Call::new(form, route, false).unwrap_or_else(|| panic!("{}", form.syntax()))
    });
    let calls = calls.sorted_by_cached_key(|call| {
        (
            call.form.rule.section,
            call.form.spelling.has(".cta_group::2"),
        )
    });
    let builds = calls
        .into_group_map_by(|call| home(call.form))
        .into_iter()
        .map(|(header, calls)| (header, Kernel::pack(calls)));
    let builds = builds.sorted_by_key(|(header, _)| *header).collect_vec();
    let modules = builds.iter().flat_map(|(header, kernels)| {
        kernels
            .chunks(KERNELS_IN_A_MODULE)
            .map(|some| (*header, some))
    });

    modules
        .enumerate()
        .par_bridge()
        .for_each(|(index, (header, kernels))| {
            let module = build_kernels(&format!("forms-{index}"), kernels, header);
            let statements = module.ptx.split([' ', '\t', ';']).counts();
            for call in kernels.iter().flat_map(|kernel| &kernel.calls) {
                assert!(
                    statements.contains_key(call.form.spelling.as_str()),
                    "{} was optimised away",
                    call.form.syntax()
                );
            }
            let chip = PTXAS
                .architecture(header.target, &ISA.manual.targets)
                .unwrap();
            module
                .assemble(&PTXAS, chip)
                .unwrap_or_else(|error| panic!("forms-{index}: {error}"));
        });
}

#[test]
fn only_control_flow_the_stack_and_what_rust_cannot_write_are_out_of_scope() {
    for form in ISA
        .forms
        .iter()
        .filter(|form| form.disposition == Disposition::OutOfScope)
    {
        assert!(form.reason.is_some(), "{}", form.syntax());
    }
    let wholly = ISA
        .forms
        .iter()
        .into_group_map_by(|form| form.spelling.opcode());
    let wholly = wholly.into_iter().filter(|(_, forms)| {
        forms
            .iter()
            .all(|form| form.disposition == Disposition::OutOfScope)
    });
    assert_eq!(
        wholly.map(|it| it.0).sorted().join(" "),
        "alloca bra brx call ret stackrestore stacksave"
    );
}
