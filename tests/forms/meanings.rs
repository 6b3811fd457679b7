//! The curated meanings and the worked examples, against every built-in form.

use std::collections::HashSet;

use itertools::Itertools;
use ptxgen::eval::EvalRequest;
use ptxgen::{Options, Ptxgen, builtin};
use ptxgen_isa_store::snapshot;
use ptxgen_meaning::examples::{questions, unused_hints};
use ptxgen_meaning::lines::MEANINGS;

use crate::support::*;

#[test]
fn every_operand_and_qualifier_has_one_line_and_every_line_is_used() {
    let mut earlier = Vec::new();
    if exhaustive() {
        for version in builtin::snapshot().versions().unwrap() {
            earlier.push(
                snapshot::load_version(builtin::snapshot_files(), &CURATED, version).unwrap(),
            );
        }
    }
    let forms = earlier.iter().chain([&*ISA]).flat_map(|isa| {
        let forms = isa.forms.iter().chain(&isa.registers);
        forms.map(|form| (form, isa.section(form).anchor.as_str()))
    });
    let faults = MEANINGS.faults(forms);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_hint_for_examples_is_used() {
    let pure = ISA
        .forms
        .iter()
        .filter(|form| !form.contract.reads && !form.contract.writes);
    let unused = unused_hints(&pure.collect_vec());
    assert!(unused.is_empty(), "{}", unused.join("\n"));
}

#[test]
fn each_example_can_be_given_to_eval_as_it_is_shown() {
    let ptxgen = Ptxgen::new(Options::default());
    let sampled = sample(&ISA.forms.iter().collect_vec(), 6, |form| form.rule);
    let computed = sampled
        .into_iter()
        .filter(|form| !questions(form, ISA.manual.rule(form.rule)).is_empty());
    let spellings = computed
        .map(|form| form.spelling.as_str())
        .unique()
        .collect_vec();
    let shown = ptxgen.show(&spellings).unwrap().value;

    let (mut examples, mut faults, mut sections) = (Vec::new(), Vec::new(), HashSet::new());
    for explained in shown.iter().flat_map(|it| &it.forms) {
        let form = &explained.form;
        let asked = questions(form, ISA.manual.rule(form.rule));
        let own = explained.examples();
        // A form with no input, or with only a mask of threads, has one thing to show.
        let fewest = if ["activemask", "elect"].contains(&form.spelling.opcode()) {
            1
        } else {
            2
        };
        if own.len() != asked.len() || !(asked.is_empty() || (fewest..=3).contains(&own.len())) {
            faults.push(format!(
                "{}: {} examples of {asked:?}",
                form.syntax(),
                own.len()
            ));
        }
        sections.insert(form.rule.section);
        examples.extend(own);
    }
    assert!(sections.len() > 100, "{}", sections.len());

    let requests = examples
        .iter()
        .map(|it| EvalRequest::new(&it.arguments[0], it.arguments[1..].to_vec()));
    let answers = ptxgen
        .evaluator()
        .eval(&requests.collect_vec())
        .unwrap()
        .value;
    for (example, answer) in examples.iter().zip(answers) {
        if !answer
            .as_ref()
            .is_ok_and(|it| it.results == example.results)
        {
            faults.push(format!("{:?} gives {answer:?}", example.arguments));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
