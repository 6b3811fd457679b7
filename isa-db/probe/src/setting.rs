//! What a form needs around it: derived from its operands, or curated.

use ptxgen_isa_model::handling::HANDLING;
use ptxgen_isa_model::{Direction, Form, Operand, Symbol};

/// Whether real kernels give all the threads of a warp the same value of an operand.
pub(super) fn is_uniform(form: &Form, index: usize) -> bool {
    let (operands, contract) = (&form.signature.operands, &form.contract);
    let leads_brackets = form
        .signature
        .tree()
        .square_brackets_led_by(index)
        .is_some();
    let is_handle = leads_brackets && operands[index].space.is_none();
    let is_scalar_input = |operand: &Operand| operand.direction == Direction::In && !operand.vector;
    let only_steers = contract.convergent && operands.iter().all(is_scalar_input);
    contract.asynchronous
        || is_handle
        || only_steers
        || HANDLING
            .probes
            .uniform_operands
            .contains(&operands[index].name)
}

pub(super) fn special_register(bits: u16) -> &'static str {
    let of_width = |bits: u16| HANDLING.probes.special_registers.get(&bits.to_string());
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
    /// The module declares a `.metadata_label`.
    pub(super) metadata: bool,
    pub(super) directives: Vec<&'static str>,
    apart: Vec<&'static str>,
}

impl Setting {
    /// Whether ptxas can refuse what stands before the statement, and so blame no form.
    pub fn has_floors(&self) -> bool {
        self.function || self.metadata || !self.directives.is_empty()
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
            metadata: symbols().any(|symbol| symbol == Symbol::MetadataLabel),
            ..Self::default()
        };
        for rule in HANDLING
            .probes
            .settings
            .iter()
            .filter(|rule| rule.matches(form))
        {
            setting.option = setting.option.or(rule.option.as_deref());
            setting.directives.extend(rule.directive.as_deref());
            if rule.apart {
                setting.apart.push(&rule.spellings);
            }
        }
        setting
    }
}
