//! The modules of named functions: one for each opcode, and one for the special registers.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use ptxgen_binding::rust::asm::{self, Site};
use ptxgen_binding::rust::interface::Interface;
use ptxgen_binding::rust::{body, names};
use ptxgen_isa_model::{Disposition, Manual};
use ptxgen_isa_rules::expand::Written;
use ptxgen_meaning::ordering::StatedOrdering;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::about::About;
use super::names::{function_name, spelling_to_identifier};
use super::wrapper::Wrapper;
use crate::templates::escape::prose;

/// A Safety section that would take more bytes than this in one module is written once, as a macro.
/// That keeps the crate small enough to commit.
const MOST_REPEATED_BYTES: usize = 10_000;

/// A function's name, and its form.
pub(super) type Named<'a> = (String, &'a Wrapper<'a>);

/// Which function goes in which module.
#[derive(Default)]
pub(super) struct Functions<'a> {
    /// The functions of each opcode, by the module's name.
    pub opcodes: BTreeMap<String, Vec<Named<'a>>>,
    pub registers: Vec<Named<'a>>,
    /// The forms whose name an earlier form has. Only a manual newer than `names.toml` has any.
    pub clashes: Vec<String>,
}

impl<'a> Functions<'a> {
    pub fn new(wrappers: &'a [Wrapper<'a>]) -> Self {
        let mut functions = Self::default();
        let mut taken = FxHashSet::default();
        for wrapper in wrappers {
            let form = wrapper.form;
            if form.disposition != Disposition::Strict {
                continue;
            }
            let (name, is_register) = (function_name(form), form.spelling.is_special_register());
            if !taken.insert((name.clone(), is_register)) {
                functions.clashes.push(form.syntax());
            } else if is_register {
                functions.registers.push((name, wrapper));
            } else {
                let module = spelling_to_identifier(form.spelling.opcode());
                let listed = functions.opcodes.entry(module).or_default();
                listed.push((name, wrapper));
            }
        }
        functions
    }

    pub fn count(&self) -> usize {
        self.registers.len() + self.opcodes.values().map(Vec::len).sum::<usize>()
    }
}

/// The context of `functions.rs.tera`.
#[derive(Serialize)]
pub(super) struct Module<'a> {
    /// `None` for the special registers.
    opcode: Option<&'a str>,
    sections: Vec<ManualSection<'a>>,
    shared_safety: Vec<SharedSafety>,
    accumulator_macros: Vec<AccumulatorMacro>,
    functions: Vec<Function<'a>>,
}

/// A macro that gives the link to a section of the manual, and the Ordering section that follows it.
///
/// One macro has both, so that the ordering adds no line to each of thousands of functions.
#[derive(Serialize)]
struct ManualSection<'a> {
    name: String,
    number: &'a str,
    link: String,
    ordering: Vec<String>,
}

/// A macro that gives the Safety section of many functions.
#[derive(Serialize)]
struct SharedSafety {
    name: String,
    sentences: Vec<String>,
}

#[derive(Serialize)]
struct AccumulatorMacro {
    name: String,
    count: u16,
}

#[derive(Serialize)]
struct Function<'a> {
    statement: String,
    about: About,
    /// The name of a [`ManualSection`].
    section: String,
    safety: Vec<String>,
    /// The name of a [`SharedSafety`] that stands for `safety`.
    shared_safety: Option<String>,
    /// The spelling, unless that is the function's name, which rustdoc refuses as an alias.
    alias: Option<&'a str>,
    gate: &'a str,
    declaration: String,
    body: Vec<String>,
}

impl<'a> Module<'a> {
    pub fn new(listed: &'a [Named<'a>], manual: &'a Manual) -> Self {
        let spelling = listed.first().map(|(_, wrapper)| &wrapper.form.spelling);
        let instruction = spelling.filter(|spelling| !spelling.is_special_register());
        let mut sections = Vec::new();
        let mut functions = Vec::new();
        for (name, wrapper) in listed {
            let section = manual.section(wrapper.form.rule);
            let ordering = StatedOrdering::of(wrapper.form).map_or(Vec::new(), |it| it.sentences);
            let section = section_macro(
                &section.number,
                manual.link(section),
                ordering,
                &mut sections,
            );
            functions.push(Function::new(name, wrapper, section, manual));
        }
        Self {
            opcode: instruction.map(|spelling| spelling.opcode()),
            sections,
            shared_safety: share_long_safety(&mut functions),
            accumulator_macros: accumulator_macros(listed),
            functions,
        }
    }
}

impl<'a> Function<'a> {
    fn new(name: &str, wrapper: &'a Wrapper<'a>, section: String, manual: &Manual) -> Self {
        let (form, binding) = (wrapper.form, &wrapper.group.binding);
        let spelling = form.spelling.as_str();
        let mut statement = form.syntax();
        if !form.spelling.is_special_register() {
            statement.push(';');
        }
        let mut lines = constant_checks(wrapper);
        lines.extend(body::lines(binding, spelling, Site::Module));
        Self {
            statement,
            about: About::of(wrapper, manual),
            section,
            safety: form.contract.safety.iter().map(|it| prose(it)).collect(),
            shared_safety: None,
            alias: Some(spelling).filter(|spelling| *spelling != name),
            gate: &wrapper.group.gate.name,
            declaration: Interface::new(binding).declaration(name),
            body: lines,
        }
    }
}

/// A line for each value of a constant that has floors of its own.
fn constant_checks(wrapper: &Wrapper<'_>) -> Vec<String> {
    let spelling = wrapper.form.spelling.as_str();
    let mut lines = Vec::new();
    for gated in &wrapper.operand_gates {
        let Written::Constant(value) = gated.written else {
            continue;
        };
        let (gate, value) = (&gated.gate.name, value.to_string());
        for name in names::elements(&wrapper.group.binding.operands[gated.operand]) {
            let check = body::check_constant(Site::Module, gate, spelling, &name, &value);
            lines.push(check);
        }
    }
    lines
}

/// The name of the macro for a section, which is added to `sections` if it is new.
fn section_macro<'a>(
    number: &'a str,
    link: String,
    ordering: Vec<String>,
    sections: &mut Vec<ManualSection<'a>>,
) -> String {
    if let Some(known) = sections
        .iter()
        .find(|it| it.link == link && it.ordering == ordering)
    {
        return known.name.clone();
    }
    let mut name = if ordering.is_empty() {
        spelling_to_identifier(&format!("manual {number}"))
    } else {
        format!("manual_and_ordering_{}", sections.len() + 1)
    };
    while sections.iter().any(|section| section.name == name) {
        name.push('_');
    }
    sections.push(ManualSection {
        name: name.clone(),
        number,
        link,
        ordering,
    });
    name
}

fn share_long_safety(functions: &mut [Function<'_>]) -> Vec<SharedSafety> {
    let uses = functions.iter().map(|it| it.safety.clone()).counts();
    let mut shared: Vec<SharedSafety> = Vec::new();
    for function in functions {
        let bytes: usize = function.safety.iter().map(String::len).sum();
        if bytes * uses[&function.safety] <= MOST_REPEATED_BYTES {
            continue;
        }
        let known = shared.iter().find(|it| it.sentences == function.safety);
        let name = match known {
            Some(known) => known.name.clone(),
            None => {
                let name = format!("safety_{}", shared.len() + 1);
                shared.push(SharedSafety {
                    name: name.clone(),
                    sentences: function.safety.clone(),
                });
                name
            }
        };
        function.shared_safety = Some(name);
    }
    shared
}

fn accumulator_macros(listed: &[Named<'_>]) -> Vec<AccumulatorMacro> {
    let mut counts = BTreeSet::new();
    for (_, wrapper) in listed {
        let binding = &wrapper.group.binding;
        if let Some(index) = asm::wide_accumulator(binding, Site::Module) {
            counts.insert(binding.operands[index].count);
        }
    }
    let with_name = |count| AccumulatorMacro {
        name: asm::accumulator_macro(count),
        count,
    };
    counts.into_iter().map(with_name).collect()
}
