//! What the caller of a form sees: its parameters and its results.

use itertools::Itertools;
use ptxgen_isa_model::{Direction, Disposition, Form, Operand, Space, Usage, Values};

use super::names::{function_path, parameter_name, shape_words};
use super::value::Value;

/// Why a form cannot be written in inline assembly.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unbindable {
    #[error("its operand `{0}` is a name")]
    Symbol(String),
    #[error("no Rust type can hold its operand `{0}`")]
    Type(String),
    #[error("it holds text that is not PTX")]
    Text,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Value,
    /// A const generic of a function.
    Constant,
    /// `&mut Accumulator`.
    Accumulator,
    /// The part of the result that is written: a `Selector` for a function, and a suffix for `ptx!`.
    Selector,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    pub passing: Passing,
    /// As a function declares it.
    pub rust_type: String,
    /// Its place in the signature. The carry has none.
    pub operand: Option<usize>,
}

/// A form's parameters and results, each in the order of the statement, with a carry last.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Interface {
    pub parameters: Vec<Parameter>,
    /// Each result's name and type.
    pub results: Vec<(String, String)>,
    pub result_type: String,
    /// Whether the results come in a `Pending`.
    pub is_pending: bool,
    /// Whether a result is an address, which then points to the same `T` as the parameters.
    pub(super) has_pointee: bool,
    /// Each operand's name in Rust.
    pub(super) names: Vec<String>,
}

impl Interface {
    pub fn of(form: &Form) -> Result<Self, Unbindable> {
        check(form)?;
        let (operands, contract) = (&form.signature.operands, &form.contract);
        let is_result =
            |operand: &Operand| operand.direction != Direction::In && operand.is_register();
        let has_pointee = operands
            .iter()
            .any(|one| is_result(one) && one.space.is_some_and(|s| s != Space::Tensor));
        let pointee = if has_pointee { "T" } else { "impl Sized" };
        let names = distinct_names(operands);

        let (mut parameters, mut results) = (Vec::new(), Vec::new());
        for (index, (operand, name)) in operands.iter().zip(&names).enumerate() {
            let element = |is_result| Value::of(operand).name(pointee, is_result);
            let whole = |is_result| match operand.vector {
                true => format!("[{}; {}]", element(is_result), operand.count),
                false => element(is_result),
            };
            let mut pass = |name, passing, rust_type| {
                parameters.push(Parameter {
                    name,
                    passing,
                    rust_type,
                    operand: Some(index),
                });
            };
            if operand.sink == Usage::Must {
                continue;
            } else if operand.immediate == Usage::Must {
                (0..operand.count).for_each(|n| {
                    pass(
                        constant_name(name, operand, n),
                        Passing::Constant,
                        element(false),
                    )
                });
                continue;
            } else if operand.direction == Direction::Both && contract.asynchronous {
                let rust_type = format!("&mut Accumulator<{}, {}>", element(false), operand.count);
                pass(name.clone(), Passing::Accumulator, rust_type);
                continue;
            }
            if operand
                .selector
                .as_ref()
                .is_some_and(|selector| selector.required)
            {
                pass(
                    format!("{name}_part"),
                    Passing::Selector,
                    "Selector".to_owned(),
                );
            }
            if operand.direction != Direction::Out {
                pass(name.clone(), Passing::Value, whole(false));
            }
            if operand.direction != Direction::In {
                results.push((name.clone(), whole(true)));
            }
        }
        if contract.carry_in {
            let (name, rust_type) = ("carry".to_owned(), "bool".to_owned());
            parameters.push(Parameter {
                name,
                passing: Passing::Value,
                rust_type,
                operand: None,
            });
        }
        if contract.carry_out {
            results.push(("carry".to_owned(), "bool".to_owned()));
        }

        let is_pending = contract.asynchronous && !results.is_empty();
        let result_type = match tuple(results.iter().map(|(_, rust_type)| rust_type)) {
            _ if contract.diverges => "!".to_owned(),
            plain if is_pending => format!("Pending<{plain}>"),
            plain => plain,
        };
        Ok(Self {
            parameters,
            results,
            result_type,
            is_pending,
            has_pointee,
            names,
        })
    }

    /// A call of the function at `path`, with the text that `argument` gives for each parameter.
    pub fn function_call(
        &self,
        path: &str,
        mut argument: impl FnMut(&Parameter) -> String,
    ) -> String {
        let (constants, values): (Vec<_>, Vec<_>) = self
            .parameters
            .iter()
            .partition(|p| p.passing == Passing::Constant);
        let generics = match constants.into_iter().map(&mut argument).join(", ") {
            none if none.is_empty() => none,
            constants => format!(
                "::<{}{constants}>",
                if self.has_pointee { "_, " } else { "" }
            ),
        };
        format!(
            "{path}{generics}({})",
            values.into_iter().map(argument).join(", ")
        )
    }

    /// A call of `ptx!`, likewise. For a [`Passing::Selector`], `argument` gives the suffix.
    pub fn macro_call(
        &self,
        form: &Form,
        mut argument: impl FnMut(&Parameter) -> String,
    ) -> String {
        let words: String = shape_words(form)
            .iter()
            .flat_map(|word| [" +", word])
            .collect();
        let mut operands = self
            .parameters
            .iter()
            .map(|parameter| match parameter.passing {
                Passing::Selector => format!(" => {:?}", argument(parameter)),
                _ => format!(", {}", argument(parameter)),
            });
        format!(
            "ptx::ptx!(\"{}{words}\"{})",
            form.spelling,
            operands.join("")
        )
    }

    /// The generic parameters, and the others with or without a selector, as a function declares them.
    pub(super) fn declarations(&self, with_selector: bool) -> (String, String) {
        let declare = |wanted: &dyn Fn(Passing) -> bool| {
            let parameters = self
                .parameters
                .iter()
                .filter(|parameter| wanted(parameter.passing));
            parameters
                .map(|parameter| format!("{}: {}", parameter.name, parameter.rust_type))
                .collect_vec()
        };
        let constants = declare(&|passing| passing == Passing::Constant)
            .into_iter()
            .map(|one| format!("const {one}"));
        let values = declare(&|passing| {
            passing != Passing::Constant && (with_selector || passing != Passing::Selector)
        });
        (
            self.has_pointee
                .then(|| "T".to_owned())
                .into_iter()
                .chain(constants)
                .join(", "),
            values.join(", "),
        )
    }
}

/// One line of Rust that uses a form, unless it is out of scope.
pub fn call(form: &Form) -> Option<String> {
    let interface = match (form.disposition, Interface::of(form)) {
        (Disposition::OutOfScope, _) => return None,
        (Disposition::Strict | Disposition::Generic, Ok(interface)) => interface,
        _ => {
            return Some(format!(
                "unsafe {{ ptx::ptx_raw!({:?}, ..) }};",
                format!("{} ..;", form.spelling)
            ));
        }
    };
    let path = function_path(form);
    let argument = |parameter: &Parameter| {
        let operand = parameter
            .operand
            .map(|index| &form.signature.operands[index]);
        let only = operand
            .and_then(|operand| operand.range.as_ref())
            .and_then(Values::only);
        let suffix =
            operand.and_then(|operand| operand.selector.as_ref()?.suffixes().into_iter().next());
        match (parameter.passing, only, suffix) {
            (Passing::Constant, Some(value), _) => value.to_string(),
            (Passing::Accumulator, ..) => format!("&mut {}", parameter.name),
            (Passing::Selector, _, Some(suffix)) if path.is_none() => suffix,
            _ => parameter.name.clone(),
        }
    };
    let mut call = match &path {
        Some(path) => interface.function_call(path, argument),
        None => interface.macro_call(form, argument),
    };
    if !form.contract.is_safe() {
        call = format!("unsafe {{ {call} }}");
    }
    let pattern = match interface.is_pending {
        true => "pending".to_owned(),
        false => tuple(interface.results.iter().map(|(name, _)| name)),
    };
    Some(if pattern == "()" {
        format!("{call};")
    } else {
        format!("let {pattern}: {} = {call};", interface.result_type)
    })
}

/// The items as a tuple, or the only one as it is.
pub(super) fn tuple(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let items = items.into_iter().collect_vec();
    if let [only] = &items[..] {
        only.to_string()
    } else {
        format!("({})", items.iter().join(", "))
    }
}

pub(super) fn constant_name(name: &str, operand: &Operand, element: u16) -> String {
    let name = name.to_ascii_uppercase();
    if operand.count > 1 || name == "T" {
        format!("{name}{element}")
    } else {
        name
    }
}

fn distinct_names(operands: &[Operand]) -> Vec<String> {
    let mut names = Vec::new();
    for operand in operands {
        let mut name = parameter_name(&operand.name);
        while names.contains(&name) {
            name.push('_');
        }
        names.push(name);
    }
    names
}

/// Whether text from a page can stand as it is in an `asm!` string and in the table.
pub(super) fn is_plain(text: &str, punctuation: &str) -> bool {
    text.chars()
        .all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

fn check(form: &Form) -> Result<(), Unbindable> {
    let operands = &form.signature.operands;
    let mut selectors = operands
        .iter()
        .flat_map(|operand| &operand.selector)
        .flat_map(|selector| &selector.values);
    if !(is_plain(form.spelling.as_str(), "_.:%")
        && is_plain(&form.signature.layout, "#,[]{}|+ ")
        && operands
            .iter()
            .all(|operand| is_plain(&operand.value_type, "_"))
        && selectors.all(|selector| is_plain(selector, "_.:[]-")))
    {
        return Err(Unbindable::Text);
    }
    for operand in operands
        .iter()
        .filter(|operand| operand.sink != Usage::Must)
    {
        let is_integer = matches!(
            Value::of(operand),
            Value::Bool | Value::Integer { bits: ..=64, .. }
        );
        if operand.symbol.is_some() {
            return Err(Unbindable::Symbol(operand.name.clone()));
        } else if operand.bits > 128 || (operand.immediate == Usage::Must && !is_integer) {
            return Err(Unbindable::Type(operand.name.clone()));
        }
    }
    Ok(())
}
