//! What a form needs around it: derived from its operands, or read from `needs.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::expr::glob;
use crate::model::{Form, Symbol};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Needs {
    special_registers: BTreeMap<String, String>,
    need: Vec<Need>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Need {
    spellings: String,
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

static NEEDS: LazyLock<Needs> =
    LazyLock::new(|| toml::from_str(include_str!("needs.toml")).expect("needs.toml is part of the source"));

pub(super) fn needs(form: &Form) -> impl Iterator<Item = &'static Need> {
    NEEDS.need.iter().filter(|need| glob(&need.spellings, form.spelling.as_str()))
}

pub(super) fn special_register(bits: u16) -> &'static str {
    let of_width = |bits: u16| NEEDS.special_registers.get(&bits.to_string());
    of_width(bits).or_else(|| of_width(32)).map_or("", String::as_str)
}

/// The kind of function that a form has to stand in. Forms of one setting can share one.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Setting {
    /// A device function, and not a kernel.
    pub(super) function: bool,
    /// The module declares variables and functions for operands to name.
    pub(super) names: bool,
    pub(super) directives: Vec<&'static str>,
    apart: Vec<&'static str>,
}

impl Setting {
    pub fn of(form: &Form) -> Self {
        let symbols = || form.signature.operands.iter().filter_map(|operand| operand.symbol);
        let mut setting = Self {
            function: symbols().any(|symbol| symbol == Symbol::FunctionParameter),
            names: symbols().any(|symbol| {
                matches!(symbol, Symbol::Variable | Symbol::Function | Symbol::Kernel | Symbol::FunctionList)
            }),
            ..Self::default()
        };
        for need in needs(form) {
            setting.directives.extend(need.directive.as_deref());
            setting.apart.extend(need.apart.then_some(need.spellings.as_str()));
        }
        setting
    }
}
