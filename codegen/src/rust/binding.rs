//! A form's interface and body, written as a named function or as a line of the table.

use std::sync::Arc;

use heck::ToUpperCamelCase;
use itertools::Itertools;
use ptxgen_isa_model::{Contract, Direction, Disposition, Form, Signature};
use rustc_hash::FxHashMap;

use super::body::{Body, OPTIONAL_HOLES, borrows};
use super::interface::{Interface, Passing, is_plain};

/// All that forms with the same operands and contract share.
pub(super) struct Binding {
    signature: Arc<Signature>,
    contract: Arc<Contract>,
    pub interface: Interface,
    body: Body,
}

/// Makes each binding once. A binding holds what its key points to, so no address is reused.
#[derive(Default)]
pub(super) struct Bindings(FxHashMap<(*const Signature, *const Contract, bool), Arc<Binding>>);

impl Bindings {
    /// `None` for a form that neither a function nor `ptx!` takes.
    pub fn of(&mut self, form: &Form) -> Option<Arc<Binding>> {
        if form.disposition > Disposition::Generic || !is_plain(form.spelling.as_str(), "_.:%") {
            return None;
        }
        let key = (
            Arc::as_ptr(&form.signature),
            Arc::as_ptr(&form.contract),
            borrows(form),
        );
        if let Some(binding) = self.0.get(&key) {
            return Some(binding.clone());
        }
        let interface = Interface::of(form).ok()?;
        let body = Body::of(form, &interface);
        let binding = Binding {
            signature: form.signature.clone(),
            contract: form.contract.clone(),
            interface,
            body,
        };
        Some(self.0.entry(key).or_insert(Arc::new(binding)).clone())
    }
}

/// The variant of `Selector` for a suffix.
pub(crate) fn selector_name(suffix: &str) -> String {
    super::names::identifier(suffix).to_upper_camel_case()
}

impl Binding {
    /// A function's declaration after `pub`.
    pub fn declaration(&self, name: &str) -> String {
        let (generics, parameters) = self.interface.declarations(true);
        let generics = if generics.is_empty() {
            generics
        } else {
            format!("<{generics}>")
        };
        let safety = if self.contract.is_safe() {
            ""
        } else {
            "unsafe "
        };
        let result = match self.interface.result_type.as_str() {
            "()" => String::new(),
            result => format!(" -> {result}"),
        };
        format!("{safety}fn {name}{generics}({parameters}){result}")
    }

    /// With the hole `$spelling`.
    pub fn function_body(&self) -> String {
        let run = OPTIONAL_HOLES
            .iter()
            .fold(self.body.run.clone(), |run, hole| run.replace(hole, ""));
        let body = format!("{} {}", run, self.body.result)
            .trim_end()
            .to_owned();
        let selected = self
            .interface
            .parameters
            .iter()
            .filter(|parameter| parameter.passing == Passing::Selector);
        selected
            .filter_map(|parameter| Some((&parameter.name, parameter.operand?)))
            .fold(body, |body, (name, index)| {
                let place = &self.body.places[index];
                let arm = |suffix: String| {
                    let body = body.replace(place, &format!("{place}{suffix}"));
                    format!("Selector::{} => {{ {body} }}", selector_name(&suffix))
                };
                let suffixes = self.signature.operands[index]
                    .selector
                    .iter()
                    .flat_map(|selector| selector.suffixes());
                format!(
                    "match {name} {{ {} _ => panic!() }}",
                    suffixes.map(arm).join(" ")
                )
            })
    }

    /// The fields that the macro crate's `binding.rs` reads, after the shape's words.
    pub fn table_line(&self) -> String {
        let (generics, parameters) = self.interface.declarations(false);
        let given = self
            .interface
            .parameters
            .iter()
            .filter(|parameter| parameter.passing != Passing::Selector);
        let given = given.map(|parameter| {
            let kind = match (parameter.passing, parameter.operand) {
                (Passing::Constant, _) => "constant",
                (_, Some(index)) if self.is_address(index) => "address",
                _ => "value",
            };
            self.slot(kind, &parameter.name, parameter.operand)
        });
        let masked = self
            .signature
            .operands
            .iter()
            .position(|one| one.direction == Direction::Out && one.selector.is_some());
        let mask = masked.map(|index| self.slot("result", &self.interface.names[index], masked));
        let safety = if self.contract.is_safe() {
            "safe"
        } else {
            "unsafe"
        };
        let slots = mask.into_iter().chain(given).join(",");
        [
            safety,
            &slots,
            &generics,
            &parameters,
            &self.interface.result_type,
            &self.body.result,
            &self.body.run,
        ]
        .join("\t")
    }

    fn is_address(&self, index: usize) -> bool {
        self.signature.operands[index].space.is_some() && self.signature.is_dereferenced(index)
    }

    fn slot(&self, kind: &str, name: &str, operand: Option<usize>) -> String {
        let Some(index) = operand else {
            return format!("{kind} {name} _");
        };
        let operand = &self.signature.operands[index];
        let mut words = vec![kind, name, &self.body.places[index]];
        // Rust's `!` already does what PTX's does.
        words.extend((operand.negation == Some('-')).then_some("-"));
        if let Some(selector) = &operand.selector {
            words.extend(selector.required.then_some("required"));
            words.extend(selector.values.iter().map(String::as_str));
        }
        words.join(" ")
    }
}
