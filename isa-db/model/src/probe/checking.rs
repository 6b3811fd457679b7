//! Modules for ptxas's checker, with one statement a line.

use itertools::Itertools;

use super::operands::{CLASSES, Counts, Statement, declarations};
use super::{Change, Header, Module, Setting, Variation};
use crate::{Form, Usage};

/// A form as one line of a checking module. It is the same on every target and in every version.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    pub text: String,
    pub setting: Setting,
    /// Whether it has a sink. Where ptxas allows none, it stops reading at that line.
    pub has_sink: bool,
    counts: Counts,
}

impl Line {
    /// With a register for every operand that can be one.
    pub fn new(form: &Form) -> Self {
        Self::build(form, None)
    }

    pub fn varied(form: &Form, variation: &Variation) -> Self {
        Self::build(form, Some(variation))
    }

    fn build(form: &Form, variation: Option<&Variation>) -> Self {
        let Statement {
            text,
            mut counts,
            declaration,
            label,
            ..
        } = Statement::new(form, variation);
        // The widest registers have a floor of their own, which must fall on this line alone.
        let mut widest = Counts::default();
        std::mem::swap(
            &mut widest[CLASSES.len() - 1],
            &mut counts[CLASSES.len() - 1],
        );
        let before = declarations(widest).chain(declaration).collect_vec();
        let text = match (&before[..], label) {
            ([], None) => text,
            _ => format!(
                "{{ {} }}",
                before
                    .iter()
                    .map(String::as_str)
                    .chain([text.as_str()])
                    .chain(label)
                    .join(" ")
            ),
        };
        let has_sink = variation.is_some_and(|variation| variation.change == Change::Sink)
            || form
                .signature
                .operands
                .iter()
                .any(|operand| operand.sink == Usage::Must);
        Self {
            text,
            setting: Setting::of(form),
            has_sink,
            counts,
        }
    }
}

/// A module of lines in the order given, with a function for each run of one [`Setting`].
///
/// Its registers hold nothing, so it is for `ptxas -arch=compute_XX`, which generates no code.
pub fn checking_module(header: Header, lines: &[&Line]) -> Module {
    let mut module = Module::new(header, lines.iter().map(|line| &line.setting));
    for (index, run) in lines.chunk_by(|a, b| a.setting == b.setting).enumerate() {
        module.open(&format!("probe{index}"), &run[0].setting, &[]);
        let most = |most: Counts, line: &&Line| {
            std::array::from_fn(|class| most[class].max(line.counts[class]))
        };
        declarations(run.iter().fold(Counts::default(), most))
            .for_each(|declaration| module.line(&declaration));
        run.iter()
            .for_each(|line| module.form([line.text.as_str()]));
        module.line("}");
    }
    module
}
