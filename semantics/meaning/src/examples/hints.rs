//! `data/curated/meanings/examples.toml`, which explains its own keys.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use ptxgen_forms::Port;
use ptxgen_isa_model::expr::{Candidate, Expr};
use ptxgen_isa_model::{Form, Vocabulary};
use serde::Deserialize;

use crate::{length_as_start, read_file};

pub(super) static HINTS: LazyLock<Hints> = LazyLock::new(|| read_file("examples"));

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Hints {
    pub absent: Vec<String>,
    pub contrasts: BTreeMap<String, Vec<String>>,
    values: Vec<Hint>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Hint {
    instructions: Vec<String>,
    when: Option<Expr>,
    inputs: BTreeMap<String, Vec<String>>,
}

/// The curated values of each input of a form, if it has any.
pub(super) struct InputHints<'a>(pub Vec<Option<&'a [String]>>);

impl InputHints<'_> {
    /// For each example that the hints give, the index of each input's value. A shorter list repeats its last value.
    pub fn choices(&self) -> Vec<Vec<usize>> {
        let lengths = || self.0.iter().map(|it| it.map_or(1, <[String]>::len));
        let choice = |row: usize| lengths().map(|length| row.min(length - 1)).collect();
        (0..lengths().max().unwrap_or(1)).map(choice).collect()
    }
}

impl Hints {
    pub fn of_inputs(&self, form: &Form, inputs: &[Port]) -> InputHints<'_> {
        InputHints(inputs.iter().map(|it| self.values(form, it.name)).collect())
    }

    /// The values that the first hint for an input of a form gives it.
    fn values(&self, form: &Form, input: &str) -> Option<&[String]> {
        let mut hints = self.values.iter();
        let hint = hints.find(|it| it.inputs.contains_key(input) && it.speaks_of(form))?;
        Some(&hint.inputs[input])
    }

    /// The hints that no input of these forms gets, and the contrasts of qualifiers that none of them has.
    pub fn unused(&self, forms: &[&Form]) -> Vec<String> {
        let mut unused = Vec::new();
        for (number, hint) in (1..).zip(&self.values) {
            for (input, values) in &hint.inputs {
                let gets_it = |form: &&Form| {
                    hint.speaks_of(form)
                        && form.signature.operands.iter().any(|it| it.name == *input)
                        && self.values(form, input) == Some(values)
                };
                if !forms.iter().any(gets_it) {
                    unused.push(format!("values {number}: no form uses `{input}`"));
                }
            }
        }
        for name in self.contrasts.keys().chain(&self.absent) {
            let has_it = |form: &&Form| form.spelling.qualifier_names().any(|it| it == name);
            if !forms.iter().any(has_it) {
                unused.push(format!("no form has .{name}"));
            }
        }
        unused
    }
}

impl Hint {
    fn speaks_of(&self, form: &Form) -> bool {
        let starts_it = |start: &String| length_as_start(start, form.spelling.as_str()).is_some();
        let holds = |condition: &Expr| {
            condition.holds(&Candidate::of(form), Vocabulary::built_in()) == Ok(true)
        };
        self.instructions.iter().any(starts_it) && self.when.as_ref().is_none_or(holds)
    }
}
