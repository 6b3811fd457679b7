//! One function's part of a stack.

use std::collections::BTreeSet;

use ptxgen_syntax::{Content, FunctionHead, StateSpace};

use crate::module::calls::Reach;
use crate::module::tree::{Function, Variable};

/// All the registers that a thread can have.
const MOST_SAVED_BYTES: u64 = 256 * 4;

/// A return address, and the padding that aligns a frame.
const CALL_BYTES: u32 = 24;

#[derive(Debug, Clone, Default)]
pub(super) struct Frame {
    pub bytes: u32,
    /// The bytes that ptxas may add, for the registers that it saves or spills.
    pub allowance: u32,
    pub returns: bool,
    pub direct_callees: BTreeSet<String>,
    /// The functions that its calls through pointers can reach.
    pub indirect_callees: BTreeSet<String>,
    /// The functions whose addresses it takes, as `write!` does of each argument's `fmt`.
    pub addressed: BTreeSet<String>,
    pub role: Role,
    /// Whether it runs only to format a value.
    pub only_formats: bool,
    /// Whether it is the `write_fmt` of a `Write`. That is in every vtable, but `core` never calls it from there.
    pub is_write_fmt: bool,
}

/// A function's part in formatting. Every `fmt` is called by pointer and may call another so, which
/// looks like a cycle in all formatting. Only the values that each one formats tell a real cycle.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    None,
    /// A part of `core::fmt`, or of a `Write` that takes the text.
    Machinery,
    /// The `fmt` of a type.
    Formatter,
    /// The `fmt` of a reference to a trait object, which can lead to that of any type.
    Dynamic,
}

impl Role {
    /// Reads a path such as `<kernels::Point as core::fmt::Display>::fmt`.
    fn of(path: &str) -> Self {
        let implementer = path.trim_start_matches(['<', '&']);
        if path == "ptxgen_formatters::derived::write_fields" {
            Self::Machinery
        } else if !path.contains("core::fmt::") {
            Self::None
        } else if implementer.starts_with("core::fmt::") || !path.ends_with(">::fmt") {
            Self::Machinery
        } else if implementer.starts_with("dyn ") {
            Self::Dynamic
        } else {
            Self::Formatter
        }
    }
}

impl Frame {
    pub fn of<'a>(function: &Function<'a>, reach: &Reach<'a>) -> Self {
        let addressed = reach.addressed_by(function.name()).into_iter();
        let mut frame = Self {
            addressed: addressed.map(String::from).collect(),
            role: Role::of(&function.rust_name()),
            is_write_fmt: function.name().contains("9write_fmt"),
            ..Self::default()
        };
        for variable in function.body.variables_in(StateSpace::Local) {
            let bytes = variable
                .length()
                .unwrap_or(0)
                .try_into()
                .unwrap_or(u32::MAX);
            frame.bytes = frame.bytes.saturating_add(bytes);
        }
        let registers = function.body.variables_in(StateSpace::Reg);
        let register_bytes = registers.map(Variable::bytes).fold(0, u64::saturating_add);
        frame.allowance = register_bytes.min(MOST_SAVED_BYTES) as u32 + CALL_BYTES;
        for step in &function.body.steps {
            frame.returns |= step.opcode() == "ret";
            if let Some(callee) = step.callee()
                && reach.functions.contains_key(callee)
            {
                frame.direct_callees.insert(callee.to_owned());
            }
        }
        for prototype in &function.body.prototypes {
            for callee in reach
                .addressed
                .iter()
                .filter_map(|it| reach.functions.get(it))
            {
                if parameter_types(&callee.head).eq(parameter_types(prototype)) {
                    frame.indirect_callees.insert(callee.name().to_owned());
                }
            }
        }
        frame
    }
}

/// The types of a function's result and parameters.
fn parameter_types(head: &FunctionHead<'_>) -> impl Iterator<Item = Content> {
    let parameters = head.results.iter().chain(&head.parameters);
    parameters.map(|parameter| parameter.specifiers.content)
}
