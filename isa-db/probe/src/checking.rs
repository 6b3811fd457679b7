//! Modules for ptxas's checker, with one statement a line.

use itertools::Itertools;
use ptxgen_isa_model::{Form, OperandKind};
use serde::Serialize;

use crate::module::{FunctionHead, Header, Module, Preamble};
use crate::operands::{CLASSES, Change, Counts, Statement, Variation, declarations};
use crate::setting::Setting;

/// A form as one line of a checking module. It is the same on every target and in every version.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    pub text: String,
    pub setting: Setting,
    /// Whether the statement has a sink. Where ptxas allows none, it stops reading at that line.
    pub has_sink: bool,
    counts: Counts,
}

impl Line {
    /// The line with a register for every operand that can be one.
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
                .any(|operand| operand.kind() == OperandKind::Sink);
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
#[derive(Debug, Clone, Serialize)]
pub struct Outline<'a> {
    pub preamble: Preamble,
    pub functions: Vec<Function<'a>>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Function<'a> {
    pub head: FunctionHead,
    pub statements: Vec<&'a str>,
}

impl<'a> Outline<'a> {
    pub fn new(header: Header, lines: &[&'a Line]) -> Self {
        let mut functions = Vec::new();
        for (index, run) in lines.chunk_by(|a, b| a.setting == b.setting).enumerate() {
            let mut most = Counts::default();
            for line in run {
                most = std::array::from_fn(|class| most[class].max(line.counts[class]));
            }
            let name = format!("probe{index}");
            let mut head = FunctionHead::new(&name, &run[0].setting, &[], header.version);
            head.declarations.extend(declarations(most));
            let statements = run.iter().map(|line| line.text.as_str()).collect();
            functions.push(Function { head, statements });
        }
        Self {
            preamble: Preamble::new(header, lines.iter().map(|line| &line.setting)),
            functions,
        }
    }
}

/// The text of an [`Outline`].
pub fn checking_module(header: Header, lines: &[&Line]) -> Module {
    let outline = Outline::new(header, lines);
    let mut module = Module::new(&outline.preamble);
    for function in &outline.functions {
        module.open(&function.head);
        for statement in &function.statements {
            module.form([*statement]);
        }
        module.line("}");
    }
    module
}
