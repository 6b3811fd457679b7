//! Finds the parameters of kernels and the types of constants in the debug information.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use ptxgen_interface::{Parameter, TypeId};
use regex::Regex;

use super::layouts::Layouts;
use super::node::Node;
use crate::ir::{Metadata, first_symbol, ptx_name};

/// The starts that `#[kernel]` gives a parameter's name. The first also wraps its type in a `MaybeUninit`.
static RENAMING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(ptx_reference_\d+_?)?(?:ptx_parameter_\d+_)?").expect("the pattern is valid")
});

/// The type that `constant!` gives a name. Its arguments are the variable's type and a struct of the variable's name.
const CONSTANT: &str = "ptx::kernel::constant::Constant";

pub(super) fn of_kernels<'a>(
    ir: &'a str,
    metadata: &'a Metadata<'a>,
    layouts: &mut Layouts<'a>,
) -> BTreeMap<String, Vec<Parameter>> {
    let variables = parameter_variables(metadata);
    let mut kernels = BTreeMap::new();
    for line in ir.lines() {
        if line.starts_with("define ")
            && line.contains(" ptx_kernel ")
            && let Some(symbol) = first_symbol(line)
            && let Some((_, rest)) = line.rsplit_once("!dbg !")
            && let Some(function) = Node::numbered(rest.trim_end_matches([' ', '{']), metadata)
            && let Some(signature) = function.child("type")
        {
            let mut parameters = Vec::new();
            for (position, declared) in signature.children("types").into_iter().enumerate() {
                let variable = variables.get(&(function.id, position));
                let name = variable.map(|it| it.name()).unwrap_or_default();
                parameters.push(parameter(position, &name, declared, layouts));
            }
            kernels.insert(ptx_name(symbol), parameters);
        }
    }
    kernels
}

/// The variable of each parameter, by the node of its function and its position from 0.
fn parameter_variables<'a>(metadata: &'a Metadata<'a>) -> HashMap<(&'a str, usize), Node<'a>> {
    let mut variables = HashMap::new();
    for variable in Node::all_with("!DILocalVariable(", metadata) {
        if let Some(number @ 1..) = variable.number("arg")
            && let Some(function) = variable.scopes().find(|it| it.has("!DISubprogram("))
        {
            variables.insert((function.id, number as usize - 1), variable);
        }
    }
    variables
}

/// The parameter as the user wrote it.
fn parameter<'a>(
    position: usize,
    mut name: &str,
    mut declared: Node<'a>,
    layouts: &mut Layouts<'a>,
) -> Parameter {
    if let Some(renaming) = RENAMING.captures(name) {
        name = &name[renaming[0].len()..];
        if renaming.get(1).is_some()
            && let [wrapped] = declared.type_arguments()[..]
        {
            declared = wrapped;
        }
    }
    Parameter {
        name: match name {
            "" => format!("parameter_{position}"),
            _ => name.to_owned(),
        },
        type_id: layouts.add(declared),
    }
}

pub(super) fn of_constants<'a>(
    metadata: &'a Metadata<'a>,
    layouts: &mut Layouts<'a>,
) -> BTreeMap<String, TypeId> {
    let mut values = BTreeMap::new();
    for node in Node::all_with("name: \"Constant<", metadata) {
        if node.definition() == CONSTANT
            && let [value, variable] = node.type_arguments()[..]
        {
            values.insert(variable.name(), value);
        }
    }
    // The types are numbered in the order of the names, which is the same in every build.
    let values = values.into_iter();
    values
        .map(|(name, value)| (name, layouts.add(value)))
        .collect()
}
