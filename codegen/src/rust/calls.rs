//! Rust that calls a form, for `show`, the explorer and the GPU suite.

use itertools::Itertools;
use ptxgen_binding::rust::interface::{Interface, Parameter, Passing};
use ptxgen_binding::rust::types::tuple;
use ptxgen_isa_model::{Disposition, Form, Values};
use serde::Serialize;

use super::names::{function_module, function_name, named_binding};
use super::shape_words::shape_words;

const MACRO_START: &str = "ptx::ptx!(\"";

/// One line of Rust that uses a form, but for the form's name. Many forms share a pattern.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct CallPattern {
    before: String,
    name: NameInCall,
    after: String,
}

/// How a call names its form.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
enum NameInCall {
    Function,
    Spelling,
}

/// One line of Rust that uses a form, unless the form is out of scope.
pub fn call(form: &Form) -> Option<String> {
    let CallPattern {
        before,
        name,
        after,
    } = CallPattern::of(form)?;
    Some(match name {
        NameInCall::Function => format!("{before}{}{after}", function_name(form)),
        NameInCall::Spelling => format!("{before}{}{after}", form.spelling),
    })
}

/// A call of `ptx!`, with the text that `argument` gives for each parameter. A selector's text is its suffix.
pub fn macro_call(
    interface: &Interface,
    form: &Form,
    argument: impl FnMut(&Parameter) -> String,
) -> String {
    let rest = after_spelling(interface, form, argument);
    format!("{MACRO_START}{}{rest}", form.spelling)
}

/// What follows the spelling in a call of `ptx!`.
fn after_spelling(
    interface: &Interface,
    form: &Form,
    mut argument: impl FnMut(&Parameter) -> String,
) -> String {
    let mut rest = String::new();
    for word in shape_words(form) {
        rest += &format!(" +{word}");
    }
    rest.push('"');
    for parameter in &interface.parameters {
        rest += &match parameter.passing {
            Passing::Selector => format!(" => {:?}", argument(parameter)),
            _ => format!(", {}", argument(parameter)),
        };
    }
    rest + ")"
}

impl CallPattern {
    /// A form that is out of scope has no pattern.
    pub fn of(form: &Form) -> Option<Self> {
        match (form.disposition, named_binding(form)) {
            (Disposition::OutOfScope, _) => None,
            (Disposition::Strict | Disposition::Generic, Ok(binding)) => {
                Some(Self::typed(form, &Interface::new(&binding)))
            }
            _ => Some(Self {
                before: "unsafe { ptx::ptx_raw!(\"".to_owned(),
                name: NameInCall::Spelling,
                after: " ..;\", ..) };".to_owned(),
            }),
        }
    }

    /// The pattern of a named function or of `ptx!`.
    fn typed(form: &Form, interface: &Interface) -> Self {
        let module = function_module(form);
        let argument = |parameter: &Parameter| example_argument(form, parameter, module.is_some());
        let (start, name, rest) = match module {
            Some(module) => (
                module,
                NameInCall::Function,
                interface.function_call("", argument),
            ),
            None => (
                MACRO_START,
                NameInCall::Spelling,
                after_spelling(interface, form, argument),
            ),
        };
        let (open, close) = if form.contract.is_safe() {
            ("", "")
        } else {
            ("unsafe { ", " }")
        };
        Self {
            before: format!("{}{open}{start}", assignment(interface)),
            name,
            after: format!("{rest}{close};"),
        }
    }
}

/// The `let` that takes a call's results, if there are any.
fn assignment(interface: &Interface) -> String {
    if interface.results.is_empty() {
        return String::new();
    }
    let pattern = if interface.is_pending {
        "pending".to_owned()
    } else {
        let results = interface.results.iter();
        tuple(&results.map(|(name, _)| name.clone()).collect_vec())
    };
    format!("let {pattern}: {} = ", interface.result_type)
}

/// The parameter's name, or a value where only a literal will do.
fn example_argument(form: &Form, parameter: &Parameter, for_function: bool) -> String {
    let name = parameter.name.clone();
    let Some(index) = parameter.operand else {
        return name;
    };
    let operand = &form.signature.operands[index];
    match parameter.passing {
        Passing::Constant => {
            let only = operand.range.as_ref().and_then(Values::only);
            only.map_or(name, |value| value.to_string())
        }
        Passing::Accumulator => format!("&mut {name}"),
        Passing::Selector if !for_function => {
            let mut suffixes = operand.selector.iter().flat_map(|it| it.suffixes());
            suffixes.next().unwrap_or(name)
        }
        Passing::Selector | Passing::Value => name,
    }
}
