//! Rust that calls a form, for `show`, the explorer and the GPU suite.

use itertools::Itertools;
use ptxgen_isa_model::{Disposition, Form, Unbindable, Values};

use super::names::{function_path, named_binding};
use super::render::interface::{Interface, Parameter, Passing};
use super::render::types::tuple;
use super::shape_words::shape_words;

impl Interface {
    pub fn of(form: &Form) -> Result<Self, Unbindable> {
        Ok(Self::new(&named_binding(form)?))
    }

    /// A call of the function at `path`, with the text that `argument` gives for each parameter.
    pub fn function_call(
        &self,
        path: &str,
        mut argument: impl FnMut(&Parameter) -> String,
    ) -> String {
        let (constants, values): (Vec<&Parameter>, Vec<&Parameter>) = self
            .parameters
            .iter()
            .partition(|parameter| parameter.passing == Passing::Constant);
        let mut call = path.to_owned();
        if !constants.is_empty() {
            let pointee = if self.has_pointee { "_, " } else { "" };
            let constants = constants.into_iter().map(&mut argument).join(", ");
            call += &format!("::<{pointee}{constants}>");
        }
        call + &format!("({})", values.into_iter().map(argument).join(", "))
    }

    /// A call of `ptx!`, likewise. For a [`Passing::Selector`], `argument` gives the suffix.
    pub fn macro_call(
        &self,
        form: &Form,
        mut argument: impl FnMut(&Parameter) -> String,
    ) -> String {
        let mut words = shape_words(form);
        words.insert(0, form.spelling.as_str());
        let mut call = format!("ptx::ptx!(\"{}\"", words.join(" +"));
        for parameter in &self.parameters {
            call += &match parameter.passing {
                Passing::Selector => format!(" => {:?}", argument(parameter)),
                _ => format!(", {}", argument(parameter)),
            };
        }
        call + ")"
    }
}

/// One line of Rust that uses a form, unless it is out of scope.
pub fn call(form: &Form) -> Option<String> {
    let interface = match (form.disposition, Interface::of(form)) {
        (Disposition::OutOfScope, _) => return None,
        (Disposition::Strict | Disposition::Generic, Ok(interface)) => interface,
        _ => {
            let text = format!("{} ..;", form.spelling);
            return Some(format!("unsafe {{ ptx::ptx_raw!({text:?}, ..) }};"));
        }
    };
    let path = function_path(form);
    let argument = |parameter: &Parameter| example_argument(form, parameter, path.is_some());
    let mut call = match &path {
        Some(path) => interface.function_call(path, argument),
        None => interface.macro_call(form, argument),
    };
    if !form.contract.is_safe() {
        call = format!("unsafe {{ {call} }}");
    }
    if interface.results.is_empty() {
        return Some(format!("{call};"));
    }
    let pattern = if interface.is_pending {
        "pending".to_owned()
    } else {
        let results = interface.results.iter();
        tuple(&results.map(|(name, _)| name.clone()).collect_vec())
    };
    Some(format!(
        "let {pattern}: {} = {call};",
        interface.result_type
    ))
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
