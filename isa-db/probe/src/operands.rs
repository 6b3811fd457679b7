//! Chooses a register, a constant or a name for each operand of a statement.

use itertools::Itertools;
use ptxgen_binding::space::Space;
use ptxgen_isa_model::arrangement::Decoration;
use ptxgen_isa_model::handling::HANDLING;
use ptxgen_isa_model::{Direction, Form, Operand, OperandKind, Symbol, Usage, Values};

use super::setting::special_register;

/// The widths of registers, each with its type and the start of its names.
pub(super) const CLASSES: [(u16, &str, &str); 6] = [
    (1, "pred", "%p"),
    (8, "b8", "%c"),
    (16, "b16", "%h"),
    (32, "b32", "%r"),
    (64, "b64", "%d"),
    (128, "b128", "%q"),
];

/// How many registers of each of [`CLASSES`] are in use.
pub(super) type Counts = [u16; CLASSES.len()];

pub(super) fn declarations(counts: Counts) -> impl Iterator<Item = String> {
    let used = CLASSES
        .into_iter()
        .zip(counts)
        .filter(|&(_, count)| count > 0);
    used.map(|((_, kind, prefix), count)| format!(".reg .{kind} {prefix}<{count}>;"))
}

/// One operand written in another way than the plainest.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variation {
    /// The operand's index.
    pub operand: usize,
    pub change: Change,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    Immediate(i64),
    /// `_` for the operand, or for its first register.
    Sink,
    Negation,
    /// A suffix, with its dot.
    Selector(String),
}

impl Variation {
    /// What a form's operands are said to allow: immediates at both ends of each run of their
    /// range, sinks, negations and every selector.
    pub fn all(form: &Form) -> Vec<Self> {
        let changes = |operand: &Operand| {
            let ends =
                |&(first, last, step): &(i64, i64, i64)| [first, last - (last - first) % step];
            let immediates = match (operand.immediate, &operand.range) {
                (Usage::Never, _) => Vec::new(),
                (_, Some(range)) => range.runs().iter().flat_map(ends).dedup().collect(),
                (_, None) => vec![ANY_IMMEDIATE],
            };
            let selectors = operand
                .selector
                .iter()
                .flat_map(|selector| selector.suffixes());
            (immediates.into_iter().map(Change::Immediate))
                .chain((operand.sink == Usage::May).then_some(Change::Sink))
                .chain(operand.negation.map(|_| Change::Negation))
                .chain(selectors.map(Change::Selector))
                .collect_vec()
        };
        let operands = form.signature.operands.iter().enumerate();
        operands
            .flat_map(|(operand, facts)| {
                changes(facts)
                    .into_iter()
                    .map(move |change| Self { operand, change })
            })
            .collect()
    }
}

/// The constant for an operand that takes any.
const ANY_IMMEDIATE: i64 = 1;

pub(super) struct Register {
    pub name: String,
    /// The index of its operand.
    pub operand: usize,
    pub bits: u16,
    pub direction: Direction,
}

/// A form's statement, in which no register stands twice.
#[derive(Default)]
pub(super) struct Statement {
    pub text: String,
    pub registers: Vec<Register>,
    pub counts: Counts,
    /// A declaration that has to come before it in its block.
    pub declaration: Option<String>,
    /// The label that it branches to, which has to follow it in its block.
    pub label: Option<&'static str>,
}

impl Statement {
    pub fn new(form: &Form, variation: Option<&Variation>) -> Self {
        Self::write(form, variation, false)
    }

    /// The statement with the constants that real code has.
    pub fn as_used(form: &Form) -> Self {
        Self::write(form, None, true)
    }

    fn write(form: &Form, variation: Option<&Variation>, is_as_used: bool) -> Self {
        let mut statement = Self::default();
        let write_element = |index: usize, operand: &Operand, element: u16| {
            let varied = variation.filter(|variation| variation.operand == index);
            let change = varied.map(|variation| &variation.change);
            if is_as_used && let Some(usual) = HANDLING.usual_constant(form, operand) {
                return usual.to_owned();
            }
            match (change, operand.kind()) {
                (Some(Change::Sink), _) if element == 0 => "_".to_owned(),
                (Some(&Change::Immediate(value)), _) => constant(operand, value),
                (_, OperandKind::Symbol(symbol)) => statement.name(form, operand, symbol),
                (_, OperandKind::Constant) => constant(
                    operand,
                    operand.range.as_ref().map_or(ANY_IMMEDIATE, Values::first),
                ),
                _ => statement.register(index, operand),
            }
        };
        let decoration = |index: usize| {
            let varied = variation.filter(|variation| variation.operand == index);
            decoration(
                &form.signature.operands[index],
                varied.map(|variation| &variation.change),
            )
        };
        let text = form.decorated_statement(write_element, decoration);
        Self { text, ..statement }
    }

    fn register(&mut self, index: usize, operand: &Operand) -> String {
        let class = CLASSES
            .iter()
            .position(|&(bits, ..)| bits >= operand.bits)
            .unwrap_or(CLASSES.len() - 1);
        let (bits, _, prefix) = CLASSES[class];
        let name = format!("{prefix}{}", self.counts[class]);
        self.counts[class] = self.counts[class].saturating_add(1);
        self.registers.push(Register {
            name: name.clone(),
            operand: index,
            bits,
            direction: operand.direction,
        });
        name
    }

    fn name(&mut self, form: &Form, operand: &Operand, symbol: Symbol) -> String {
        let arrangement = form.signature.tree();
        let (gives, takes) = (
            arrangement.has_call_result(),
            arrangement.has_call_arguments(),
        );
        let when = |condition: bool, text: &'static str| if condition { text } else { "" };
        let callee = format!("callee{}{}", when(gives, "_giving"), when(takes, "_taking"));
        // A call can pass a register, as it could in every version.
        if symbol == Symbol::FunctionParameter && arrangement.has_parentheses() {
            return self.register(
                0,
                &Operand {
                    bits: 32,
                    ..operand.clone()
                },
            );
        }
        let mut declare = |declaration: String| {
            self.declaration = Some(format!("targets: {declaration};"));
            "targets"
        };
        let name = match symbol {
            Symbol::Variable => variable(form, operand),

            Symbol::FunctionParameter if results(form).next().is_some() => "argument",
            Symbol::FunctionParameter => "result",
            Symbol::Function => &callee,
            Symbol::Kernel => "other_kernel",
            Symbol::SpecialRegister => special_register(operand.bits),
            Symbol::Label => "onward",
            Symbol::MetadataLabel => "event",
            Symbol::LabelList => declare(".branchtargets onward".to_owned()),
            Symbol::FunctionList => declare(format!(".calltargets {callee}")),
            Symbol::Prototype => declare(format!(
                ".callprototype {}_{}",
                when(gives, "(.reg .b32 _) "),
                when(takes, " (.reg .b32 _)")
            )),
        };
        if matches!(symbol, Symbol::Label | Symbol::LabelList) {
            self.label = Some("onward:");
        }
        name.to_owned()
    }
}

fn results(form: &Form) -> impl Iterator<Item = &Operand> {
    form.signature
        .operands
        .iter()
        .filter(|operand| operand.direction != Direction::In)
}

fn variable(form: &Form, operand: &Operand) -> &'static str {
    match operand.space {
        Some(Space::Shared | Space::SharedCluster | Space::Tensor) => "shared_variable",
        Some(Space::Local) => "local_variable",
        Some(Space::Const) => "const_variable",
        Some(Space::Param) => "param_variable",
        // A global address does not fit a narrow register.
        None if results(form).any(|result| result.bits < 64) => "shared_variable",
        Some(Space::Global | Space::Generic) | None => "global_variable",
    }
}

fn constant(operand: &Operand, value: i64) -> String {
    match operand.value_type.as_str() {
        "f32" => format!("0f{:08X}", (value as f32).to_bits()),
        "f64" => format!("0d{:016X}", (value as f64).to_bits()),
        _ => value.to_string(),
    }
}

fn decoration(operand: &Operand, change: Option<&Change>) -> Decoration {
    let mut decoration = Decoration::default();
    if let Some(selector) = operand
        .selector
        .as_ref()
        .filter(|selector| selector.required)
    {
        decoration.suffix = selector.suffixes().into_iter().next();
    }
    match change {
        Some(Change::Selector(suffix)) => decoration.suffix = Some(suffix.clone()),
        Some(Change::Negation) => decoration.sign = operand.negation,
        Some(Change::Immediate(_) | Change::Sink) => decoration.suffix = None,
        None => {}
    }
    decoration
}

/// A form's statement as real code has it. `register` names each register, given the operand's index and the register's
/// within it.
pub fn usual_statement(form: &Form, mut register: impl FnMut(usize, u16) -> String) -> String {
    let element = |index: usize, operand: &Operand, element: u16| match HANDLING
        .usual_constant(form, operand)
    {
        Some(usual) => usual.to_owned(),
        None if operand.is_register() => register(index, element),
        None => constant(
            operand,
            operand.range.as_ref().map_or(ANY_IMMEDIATE, Values::first),
        ),
    };
    form.decorated_statement(element, |index| {
        decoration(&form.signature.operands[index], None)
    })
}
