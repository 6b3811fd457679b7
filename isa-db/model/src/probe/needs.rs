//! What a form needs around it: derived from its operands, or read from `needs.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::expr::glob;
use crate::{Direction, Form, Symbol};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Needs {
    special_registers: BTreeMap<String, String>,
    uniform_operands: Vec<String>,
    need: Vec<Need>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Need {
    spellings: String,
    with: Option<String>,
    option: Option<String>,
    directive: Option<String>,
    #[serde(default)]
    apart: bool,
    #[serde(default)]
    pub before: Vec<String>,
    #[serde(default)]
    pub after: Vec<String>,
    #[serde(rename = "why")]
    _why: String,
}

static NEEDS: LazyLock<Needs> = LazyLock::new(|| {
    toml::from_str(include_str!("needs.toml")).expect("needs.toml is part of the source")
});

pub(super) fn needs(form: &Form) -> impl Iterator<Item = &'static Need> {
    let has = |name: &String| {
        form.signature
            .operands
            .iter()
            .any(|operand| operand.name == *name)
    };
    NEEDS.need.iter().filter(move |need| {
        glob(&need.spellings, form.spelling.as_str()) && need.with.as_ref().is_none_or(has)
    })
}

/// Whether real kernels give all the threads of a warp the same value of an operand.
pub(super) fn is_uniform(form: &Form, index: usize) -> bool {
    let (operands, contract) = (&form.signature.operands, &form.contract);
    let in_brackets = form
        .signature
        .layout
        .split('#')
        .nth(index)
        .is_some_and(|before| before.ends_with('['));
    let is_handle = in_brackets && operands[index].space.is_none();
    let only_steers = contract.convergent
        && operands
            .iter()
            .all(|own| own.direction == Direction::In && !own.vector);
    contract.asynchronous
        || is_handle
        || only_steers
        || NEEDS.uniform_operands.contains(&operands[index].name)
}

pub(super) fn special_register(bits: u16) -> &'static str {
    let of_width = |bits: u16| NEEDS.special_registers.get(&bits.to_string());
    of_width(bits)
        .or_else(|| of_width(32))
        .map_or("", String::as_str)
}

/// The kind of function that a form has to stand in. Forms of one setting can share one.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Setting {
    /// What follows the target in `.target`. Forms that differ in it cannot share a module.
    pub option: Option<&'static str>,
    /// A device function, and not a kernel.
    pub(super) function: bool,
    /// The module declares variables and functions for operands to name.
    pub(super) names: bool,
    pub(super) directives: Vec<&'static str>,
    apart: Vec<&'static str>,
}

impl Setting {
    /// Whether ptxas can refuse the function's head, and so blame no form.
    pub fn has_floors(&self) -> bool {
        self.function || !self.directives.is_empty()
    }

    pub fn of(form: &Form) -> Self {
        let symbols = || {
            form.signature
                .operands
                .iter()
                .filter_map(|operand| operand.symbol)
        };
        let mut setting = Self {
            function: symbols().any(|symbol| symbol == Symbol::FunctionParameter),
            names: symbols().any(|symbol| {
                matches!(
                    symbol,
                    Symbol::Variable | Symbol::Function | Symbol::Kernel | Symbol::FunctionList
                )
            }),
            ..Self::default()
        };
        for need in needs(form) {
            setting.option = setting.option.or(need.option.as_deref());
            setting.directives.extend(need.directive.as_deref());
            setting
                .apart
                .extend(need.apart.then_some(need.spellings.as_str()));
        }
        setting
    }
}
