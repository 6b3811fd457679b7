use std::collections::BTreeMap;

use ptxgen_isa_model::Form;

use crate::ptxas::{TARGETS, accepted, operands};
use crate::{CURATED, ISA, forms_of};

#[test]
fn two_qualifiers_can_change_places_exactly_when_ptxas_lets_them() {
    let mut by_rule: BTreeMap<_, Vec<&Form>> = BTreeMap::new();
    for form in &ISA.forms {
        by_rule.entry(form.rule).or_default().push(form);
    }
    let mut random = fastrand::Rng::with_seed(3);
    let sample: Vec<&Form> = by_rule
        .into_values()
        .flat_map(|forms| random.choose_multiple(forms, 3))
        .collect();
    let vocabulary = &CURATED.vocabulary;
    let mut wrong = Vec::new();
    for target in TARGETS {
        let has = |form: &Form| {
            TARGETS.into_iter().find(|name| {
                form.floors
                    .allows(name.parse().unwrap(), ISA.manual.version)
            })
        };
        let (mut statements, mut expected) = (Vec::new(), Vec::new());
        for form in sample.iter().filter(|form| has(form) == Some(target)) {
            let Some(operands) = operands(form) else {
                continue;
            };
            let parts: Vec<&str> = form.spelling.words().collect();
            for at in 2..parts.len() {
                let class = vocabulary.order_class(parts[at]);
                // Two of one class make another spelling, which ptxas may well take.
                if class.is_none() || class != vocabulary.order_class(parts[at - 1]) {
                    let mut swapped = parts.clone();
                    swapped.swap(at - 1, at);
                    expected.push(!forms_of(&swapped.join(".")).is_empty());
                    statements.push(format!("{} {operands};", swapped.join(".")));
                }
            }
        }
        assert!(!statements.is_empty(), "{target}");
        let verdicts = accepted(&statements, target).into_iter().zip(expected);
        wrong.extend(
            statements
                .into_iter()
                .zip(verdicts)
                .filter(|(_, (accepted, expected))| accepted != expected),
        );
    }
    assert!(wrong.is_empty(), "(statement, (ptxas, ours)): {wrong:#?}");
}

#[test]
fn no_two_spellings_differ_in_a_free_order_alone() {
    let twins = ISA.forms.iter().filter(|form| {
        forms_of(form.spelling.as_str())
            .iter()
            .any(|other| other.spelling != form.spelling)
    });
    assert_eq!(
        twins
            .map(|form| form.spelling.as_str())
            .take(20)
            .collect::<Vec<_>>(),
        [""; 0]
    );
}
