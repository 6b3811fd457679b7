//! Finds the parameters of kernels and the types of constants in the debug information.

use std::collections::{BTreeMap, BTreeSet, HashMap};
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
    for (name, function) in kernels_in(ir, metadata) {
        let signature = function.child("type").map(|it| it.children("types"));
        let mut parameters = Vec::new();
        for (position, declared) in signature.into_iter().flatten().enumerate() {
            let variable = variables.get(&(function.id, position));
            let name = variable.map(|it| it.name()).unwrap_or_default();
            parameters.push(parameter(position, &name, declared, layouts));
        }
        kernels.insert(name, parameters);
    }
    kernels
}

/// The names of the crates that define a module's kernels.
pub(super) fn crates_of_kernels(ir: &str) -> BTreeSet<String> {
    let metadata = Metadata::read(ir);
    let outermost = kernels_in(ir, &metadata).filter_map(|(_, function)| function.scopes().last());
    outermost.map(Node::name).collect()
}

/// Each kernel's name in the PTX, and its node.
fn kernels_in<'a>(
    ir: &'a str,
    metadata: &'a Metadata<'a>,
) -> impl Iterator<Item = (String, Node<'a>)> {
    let is_kernel = |line: &&str| line.starts_with("define ") && line.contains(" ptx_kernel ");
    ir.lines().filter(is_kernel).filter_map(|line| {
        let number = line.rsplit_once("!dbg !")?.1.split(' ').next()?;
        Some((
            ptx_name(first_symbol(line)?),
            Node::numbered(number, metadata)?,
        ))
    })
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
