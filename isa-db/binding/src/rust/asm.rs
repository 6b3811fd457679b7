//! The `asm!` of a binding.

use super::{names, types};
use crate::assembly::{Access, Assembly, Element, Link, Snippet, Subject};
use crate::binding::{Binding, BoundOperand, Role, Value, describe_range};

/// Where a function stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Site {
    /// The function is in a module of named functions.
    Module,
    /// The function is in what `ptx!` expands to, among the user's own macros.
    Expansion,
}

impl Site {
    /// What stands before the name of one of the crate's macros.
    pub fn macro_prefix(self) -> &'static str {
        match self {
            Self::Module => "",
            Self::Expansion => "self::",
        }
    }
}

/// Up to this many accumulators are written out in a named function.
const MOST_LISTED_ACCUMULATORS: u16 = 8;

/// The operand whose registers a macro of the module links, in place of the function itself.
pub fn wide_accumulator(binding: &Binding, site: Site) -> Option<usize> {
    let is_wide = |operand: &BoundOperand| {
        operand.role == Role::Accumulator
            && operand.bits == 32
            && operand.count > MOST_LISTED_ACCUMULATORS
    };
    match site {
        Site::Module => binding.operands.iter().position(is_wide),
        Site::Expansion => None,
    }
}

/// The name of that macro.
pub fn accumulator_macro(count: u16) -> String {
    format!("asm_with_{count}_accumulators")
}

/// The call of `asm!`, or of an [`accumulator_macro`], without a semicolon.
pub fn call(binding: &Binding, spelling: &str, site: Site) -> String {
    let assembly = Assembly::of(binding);
    let wide = wide_accumulator(binding, site);
    let is_wide = |link: &Link| match link.subject {
        Subject::Element(element) => Some(element.operand) == wide,
        _ => false,
    };

    // The place of each link among the operands that are listed.
    let mut places = Vec::new();
    let mut operands = Vec::new();
    for link in &assembly.links {
        places.push(operands.len());
        if !is_wide(link) {
            operands.push(operand(binding, link));
        }
    }
    operands.push(format!("options({})", options(binding)));
    let operands = operands.join(", ");

    let print = |snippets: &[Snippet]| template(snippets, spelling, &places);
    // The builder finds collectives in a module by this comment.
    let mark = if binding.effects.convergent {
        format!("/* collective {spelling} */ ")
    } else {
        String::new()
    };
    let text = &assembly.text;
    let is_wide_snippet = |snippet: &Snippet| match snippet {
        Snippet::Link(index) => is_wide(&assembly.links[*index]),
        _ => false,
    };
    let first = text.iter().position(is_wide_snippet);
    let last = text.iter().rposition(is_wide_snippet);
    if let (Some(wide), Some(first), Some(last)) = (wide, first, last) {
        let BoundOperand { name, count, .. } = &binding.operands[wide];
        let (before, after) = (print(&text[..first]), print(&text[last + 1..]));
        let shared = accumulator_macro(*count);
        return format!("{shared}!(\"{mark}{before}\", {name}, \"{after}\", {operands})");
    }
    let prefix = site.macro_prefix();
    format!("{prefix}asm!(\"{mark}{}\", {operands})", print(text))
}

/// The variables that the `asm!` writes one element of a result into.
pub fn output_variables(operand: &BoundOperand, index: u16) -> Vec<String> {
    let name = names::element(operand, index);
    if operand.bits == 128 {
        vec![format!("{name}_low"), format!("{name}_high")]
    } else if operand.role == Role::InputOutput {
        vec![format!("{name}_out")]
    } else {
        vec![name]
    }
}

/// The snippets as they stand in the template string.
fn template(snippets: &[Snippet], spelling: &str, places: &[usize]) -> String {
    let mut template = String::new();
    for snippet in snippets {
        match snippet {
            Snippet::Text(text) => {
                for letter in text.chars() {
                    template.push(letter);
                    if matches!(letter, '{' | '}') {
                        template.push(letter);
                    }
                }
            }
            Snippet::Selector(suffix) => template += suffix,
            Snippet::Spelling => template += spelling,
            Snippet::Link(index) => template += &format!("{{{}}}", places[*index]),
            Snippet::Temporary(number) => template += &format!("ptx_{number}"),
            Snippet::Guard => template += names::GUARD,
        }
    }
    template
}

/// One operand of the `asm!`.
fn operand(binding: &Binding, link: &Link) -> String {
    let (input, output) = expressions(binding, link.subject);
    let class = format!("reg{}", link.bits);
    match link.access {
        Access::Constant => format!("const {input}"),
        Access::Read => format!("in({class}) {input}"),
        Access::ReadApart => format!("inout({class}) {input} => _"),
        // Never `lateout`, which could share a register with an input.
        Access::Write => format!("out({class}) {output}"),
        Access::ReadWrite if input == output => format!("inout({class}) {input}"),
        Access::ReadWrite => format!("inout({class}) {input} => {output}"),
    }
}

/// What a link reads, if it reads, and the variable that it writes, if it writes.
fn expressions(binding: &Binding, subject: Subject) -> (String, String) {
    let parts = |Element { operand, index }: Element| {
        let operand = &binding.operands[operand];
        let name = names::element(operand, index);
        (operand, name, output_variables(operand, index))
    };
    match subject {
        Subject::Element(element) => {
            let (operand, name, mut outputs) = parts(element);
            let input = match (operand.role, types::carrier(operand)) {
                (Role::Constant, _) => constant(operand, &name),
                (Role::Accumulator, _) => name,
                (_, Some(carrier)) => format!("{} as {carrier}", types::unwrap(operand, &name)),
                (_, None) => types::unwrap(operand, &name),
            };
            (input, outputs.remove(0))
        }
        Subject::LowHalf(element) => {
            let (operand, name, mut outputs) = parts(element);
            let whole = types::unwrap(operand, &name);
            (format!("{whole} as u64"), outputs.remove(0))
        }
        Subject::HighHalf(element) => {
            let (operand, name, mut outputs) = parts(element);
            let whole = types::unwrap(operand, &name);
            (format!("({whole} >> 64) as u64"), outputs.remove(1))
        }
        Subject::Offset(index) => (names::offset(&binding.operands[index]), String::new()),
        Subject::Carry => (
            format!("{} as u32", names::CARRY_IN),
            names::CARRY_OUT.to_owned(),
        ),
        Subject::Guard => (format!("{} as u32", names::GUARD), String::new()),
    }
}

/// A const parameter, checked against its range.
fn constant(operand: &BoundOperand, name: &str) -> String {
    let runs = &operand.range;
    if operand.value == Value::Predicate {
        format!("{name} as u8")
    } else if runs.is_empty() {
        name.to_owned()
    } else {
        let range = describe_range(runs);
        format!("within({name} as _, &{runs:?}, \"{name} must be in {range}\")")
    }
}

fn options(binding: &Binding) -> String {
    let effects = binding.effects;
    let has_results = binding.carry.writes || binding.operands.iter().any(BoundOperand::is_result);
    let mut options = Vec::new();
    if has_results && !effects.must_run() {
        options.push("pure");
    }
    match (effects.reads_memory, effects.writes_memory) {
        (false, false) => options.push("nomem"),
        (true, false) => options.push("readonly"),
        (_, true) => {}
    }
    options.push("nostack");
    options.join(", ")
}
