//! What the caller of a form sees: its parameters and its results.

use super::{names, types};
use crate::binding::{Binding, BoundOperand, Role, Value};
use crate::space::Space;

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
    /// The type, as a function declares it.
    pub rust_type: String,
    /// The operand's place in the signature. The carry has none.
    pub operand: Option<usize>,
}

/// A form's parameters and results, each in the order of the statement, with a carry last.
///
/// Offsets follow the other constants, and a guard comes after all.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Interface {
    pub parameters: Vec<Parameter>,
    /// Each result's name and type.
    pub results: Vec<(String, String)>,
    pub result_type: String,
    /// Whether the results come in a `Pending`.
    pub is_pending: bool,
    /// Whether a result is an address, which then points to the same `T` as the parameters.
    pub has_pointee: bool,
    is_unsafe: bool,
}

impl Interface {
    pub fn new(binding: &Binding) -> Self {
        let has_pointee = binding.operands.iter().any(returns_typed_address);
        let pointee = if has_pointee {
            names::POINTEE
        } else {
            "impl Sized"
        };
        let mut results = Vec::new();
        for operand in binding.operands.iter().filter(|it| it.is_result()) {
            let rust_type = types::of_operand(operand, pointee, true);
            results.push((operand.name.clone(), rust_type));
        }
        if binding.carry.writes {
            results.push((names::CARRY_IN.to_owned(), "bool".to_owned()));
        }
        Self {
            parameters: parameters(binding, pointee),
            result_type: result_type(binding, &results),
            is_pending: binding.effects.asynchronous && !results.is_empty(),
            results,
            has_pointee,
            is_unsafe: binding.effects.is_unsafe,
        }
    }

    /// A function's declaration, from after `pub` to before its body.
    pub fn declaration(&self, function: &str) -> String {
        let (mut generics, mut values) = (Vec::new(), Vec::new());
        if self.has_pointee {
            generics.push(names::POINTEE.to_owned());
        }
        for parameter in &self.parameters {
            let declared = format!("{}: {}", parameter.name, parameter.rust_type);
            if parameter.passing == Passing::Constant {
                generics.push(format!("const {declared}"));
            } else {
                values.push(declared);
            }
        }
        let safety = if self.is_unsafe { "unsafe " } else { "" };
        let mut declaration = format!("{safety}fn {function}");
        if !generics.is_empty() {
            declaration += &format!("<{}>", generics.join(", "));
        }
        declaration += &format!("({})", values.join(", "));
        if self.result_type != "()" {
            declaration += &format!(" -> {}", self.result_type);
        }
        declaration
    }

    /// A call of the function at `path`, with the text that `argument` gives for each parameter.
    pub fn function_call(
        &self,
        path: &str,
        mut argument: impl FnMut(&Parameter) -> String,
    ) -> String {
        let (mut generics, mut values) = (Vec::new(), Vec::new());
        for parameter in &self.parameters {
            if parameter.passing == Passing::Constant {
                generics.push(argument(parameter));
            } else {
                values.push(argument(parameter));
            }
        }
        let mut call = path.to_owned();
        if !generics.is_empty() {
            let pointee = if self.has_pointee { "_, " } else { "" };
            call += &format!("::<{pointee}{}>", generics.join(", "));
        }
        call + &format!("({})", values.join(", "))
    }
}

/// Whether the caller picks the operand's selector with an argument.
pub fn takes_selector_argument(operand: &BoundOperand) -> bool {
    let is_variable = operand.is_result() || operand.role == Role::Input;
    is_variable && operand.allowed.requires_selector && operand.modifiers.selector.is_none()
}

fn returns_typed_address(operand: &BoundOperand) -> bool {
    operand.is_result() && matches!(operand.value, Value::Address(space) if space != Space::Tensor)
}

fn parameters(binding: &Binding, pointee: &str) -> Vec<Parameter> {
    let mut parameters = Vec::new();
    let mut pass = |name: String, passing, rust_type: String, operand| {
        parameters.push(Parameter {
            name,
            passing,
            rust_type,
            operand,
        });
    };
    for (index, operand) in binding.operands.iter().enumerate() {
        let (name, index) = (operand.name.clone(), Some(index));
        let element_type = types::of_element(operand, pointee, false);
        if takes_selector_argument(operand) {
            let name = names::selector(operand);
            pass(name, Passing::Selector, "Selector".to_owned(), index);
        }
        match operand.role {
            Role::Sink | Role::Output => {}
            Role::Constant => {
                for name in names::elements(operand) {
                    pass(name, Passing::Constant, element_type.clone(), index);
                }
            }
            Role::Accumulator => {
                let rust_type = format!("&mut Accumulator<{element_type}, {}>", operand.count);
                pass(name, Passing::Accumulator, rust_type, index);
            }
            Role::Input | Role::InputOutput => {
                let rust_type = types::of_operand(operand, pointee, false);
                pass(name, Passing::Value, rust_type, index);
            }
        }
    }
    for (index, operand) in binding.operands.iter().enumerate() {
        if operand.modifiers.offset {
            let name = names::offset(operand);
            pass(name, Passing::Constant, "i32".to_owned(), Some(index));
        }
    }
    for (is_passed, name) in [
        (binding.carry.reads, names::CARRY_IN),
        (binding.guarded, names::GUARD),
    ] {
        if is_passed {
            pass(name.to_owned(), Passing::Value, "bool".to_owned(), None);
        }
    }
    parameters
}

fn result_type(binding: &Binding, results: &[(String, String)]) -> String {
    if binding.effects.diverges && !binding.guarded {
        return "!".to_owned();
    }
    if results.is_empty() {
        return "()".to_owned();
    }
    let each: Vec<String> = results.iter().map(|(_, it)| it.clone()).collect();
    let mut rust_type = types::tuple(&each);
    if binding.effects.asynchronous {
        rust_type = format!("Pending<{rust_type}>");
    }
    if binding.guarded {
        rust_type = format!("Option<{rust_type}>");
    }
    rust_type
}
