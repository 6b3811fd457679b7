//! The `asm!` of a form, and the conversions around it.
//!
//! `asm!` has registers of 16, 32 and 64 bits only. A predicate, a byte or 128 bits go through a register that is
//! declared in a block around the statement.

use itertools::Itertools;
use ptxgen_isa_model::{Contract, Direction, Form, Operand, Usage};

use super::interface::{Interface, constant_name, tuple};
use super::value::Value;

/// Holes in [`Body::run`], which a named function leaves empty and `ptx!` may fill. `$spelling` is one more.
pub(super) const OPTIONAL_HOLES: [&str; 3] = ["$guard", "$end", "$operands"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Body {
    /// The statements, up to and with the `asm!`.
    pub run: String,
    /// The expression for the results. Empty if there are none.
    pub result: String,
    /// How each operand's first register stands in the `asm!` string: `{1}`.
    pub places: Vec<String>,
}

/// Whether the form's flag is a borrow. The hardware keeps that inverted, so only a subtraction can set or read it.
pub(super) fn borrows(form: &Form) -> bool {
    (form.contract.carry_in || form.contract.carry_out) && form.spelling.opcode().starts_with("sub")
}

impl Body {
    pub fn of(form: &Form, interface: &Interface) -> Self {
        let contract = &form.contract;
        let mut asm = Asm::default();
        let operands = form.signature.operands.iter().zip(&interface.names);
        let registers = operands
            .map(|(operand, name)| asm.operand(operand, name, contract))
            .collect_vec();
        asm.carry(contract, borrows(form));

        let statement =
            form.statement(|operand, _, element| registers[operand][usize::from(element)].clone());
        let statement = format!(
            "$guard{}$end",
            statement.replacen(form.spelling.as_str(), "$spelling", 1)
        );
        let mut text = asm
            .before
            .iter()
            .chain([&statement])
            .chain(&asm.after)
            .join(" ");
        if !asm.before.is_empty() {
            text = format!("{{ {text} }}");
        }
        let (note, fence) = if contract.convergent {
            ("/* collective $spelling */ ", "converge(); ")
        } else {
            ("", "")
        };
        let operands: String = asm
            .operands
            .iter()
            .flat_map(|operand| [operand, ", "])
            .collect();
        let (lets, options) = (
            asm.lets.concat(),
            options(contract, !asm.results.is_empty()),
        );
        let run = format!(
            "{lets}{fence}asm!(\"{note}{}\", {operands}$operandsoptions({options})); {fence}{}",
            escape(&text),
            asm.stores.concat()
        );

        let result = match tuple(&asm.results) {
            _ if contract.diverges => "core::hint::unreachable_unchecked()".to_owned(),
            _ if asm.results.is_empty() => String::new(),
            results if interface.is_pending => format!("pending({results})"),
            results => results,
        };
        let places = registers
            .iter()
            .map(|each| each.first().map(|first| escape(first)).unwrap_or_default())
            .collect();
        Self {
            run: run.trim_end().to_owned(),
            result,
            places,
        }
    }
}

/// Doubles PTX's own braces, and turns `<1>`, which stands for an operand until then, into `{1}`.
fn escape(text: &str) -> String {
    text.replace('{', "{{")
        .replace('}', "}}")
        .replace('<', "{")
        .replace('>', "}")
}

fn options(contract: &Contract, has_results: bool) -> String {
    let acts = contract.writes
        || contract.effects
        || contract.convergent
        || contract.asynchronous
        || contract.diverges;
    let memory = match (contract.reads, contract.writes) {
        (_, true) => None,
        (true, false) => Some("readonly"),
        (false, false) => Some("nomem"),
    };
    (!acts && has_results)
        .then_some("pure")
        .into_iter()
        .chain(memory)
        .chain(["nostack"])
        .join(", ")
}

#[derive(Default)]
struct Asm {
    /// Rust statements before the `asm!`.
    lets: Vec<String>,
    /// And after it.
    stores: Vec<String>,
    /// PTX statements around the form's own.
    before: Vec<String>,
    after: Vec<String>,
    operands: Vec<String>,
    results: Vec<String>,
    temporaries: usize,
}

impl Asm {
    /// Binds an operand, and gives the text of each of its registers.
    fn operand(&mut self, operand: &Operand, name: &str, contract: &Contract) -> Vec<String> {
        let value = Value::of(operand);
        if operand.sink == Usage::Must {
            return Vec::new();
        } else if operand.immediate == Usage::Must {
            return (0..operand.count)
                .map(|n| self.constant(operand, &constant_name(name, operand, n)))
                .collect();
        }
        let numbered = (0..operand.count)
            .map(|n| format!("{name}{n}"))
            .collect_vec();
        if operand.direction == Direction::Both && contract.asynchronous {
            // By value, as a reference to each would cost the borrow checker seconds.
            let unpacked = numbered
                .iter()
                .map(|element| format!("mut {element}"))
                .join(",");
            self.lets
                .push(format!("let [{unpacked}] = *registers({name}); "));
            self.stores
                .push(format!("*registers({name}) = [{}]; ", numbered.join(",")));
            let tie =
                |element: &String| self.bind("inout", operand.bits, &value.to_primitive(element).1);
            return numbered.iter().map(tie).collect();
        }

        let elements = if operand.vector {
            numbered
        } else {
            vec![name.to_owned()]
        };
        if operand.vector && operand.direction != Direction::Out {
            self.lets
                .push(format!("let [{}] = {name}; ", elements.join(",")));
        }
        let mut results = Vec::new();
        // A pure form may be undefined if its vectors name one register twice, as they would for two equal values.
        let distinct = operand.vector && contract.is_pure();
        let register = |element: &String| {
            let (register, result) = self.register(operand, &value, element, distinct);
            results.extend(result);
            register
        };
        let registers = elements.iter().map(register).collect();
        if operand.direction != Direction::In {
            let variables = elements
                .iter()
                .flat_map(|element| outputs(operand, element))
                .collect_vec();
            let carrier = carrier(operand, &value);
            self.lets.push(match &variables[..] {
                [only] => format!("let {only}: {carrier}; "),
                _ => format!(
                    "let [{}]: [{carrier}; {}]; ",
                    variables.join(","),
                    variables.len()
                ),
            });
            self.results.push(if operand.vector {
                format!("[{}]", results.join(","))
            } else {
                results.concat()
            });
        }
        registers
    }

    /// Binds one register. Gives its text, and the expression for its value if it is a result.
    fn register(
        &mut self,
        operand: &Operand,
        value: &Value,
        name: &str,
        distinct: bool,
    ) -> (String, Option<String>) {
        let (reads, writes) = (
            operand.direction != Direction::Out,
            operand.direction != Direction::In,
        );
        let (primitive, input) = value.to_primitive(name);
        let (carrier, outputs) = (carrier(operand, value), outputs(operand, name));
        let is_direct = matches!(operand.bits, 16..=64);
        let is_cast = !is_direct || operand.bits != value.bits();
        let cast = |text: &str, to: &str| {
            if is_cast {
                format!("{text} as {to}")
            } else {
                text.to_owned()
            }
        };
        let result = match &outputs[..] {
            _ if operand.bits == 1 => format!("{} != 0", outputs[0]),
            [low, high] => format!("{low} as u128 | ({high} as u128) << 64"),
            _ => cast(&outputs[0], &primitive),
        };
        let result = writes.then(|| value.around(&result));

        // Always `out`, never `lateout`: a block may write a result before it has read its last input.
        if is_direct {
            let (direction, text) = match (reads, writes) {
                (true, false) if distinct => ("inout", format!("{} => _", cast(&input, &carrier))),
                (true, false) => ("in", cast(&input, &carrier)),
                (true, true) => (
                    "inout",
                    format!("{} => {}", cast(&input, &carrier), outputs[0]),
                ),
                (false, _) => ("out", outputs[0].clone()),
            };
            return (self.bind(direction, operand.bits, &text), result);
        }
        let temporary = self.temporary(&if operand.bits == 1 {
            "pred".to_owned()
        } else {
            format!("b{}", operand.bits)
        });
        if reads {
            let statement = match operand.bits {
                1 => format!(
                    "setp.ne.u32 {temporary}, {}, 0;",
                    self.bind("in", 32, &cast(&input, &carrier))
                ),
                8 => format!(
                    "cvt.u8.u16 {temporary}, {};",
                    self.bind("in", 16, &cast(&input, &carrier))
                ),
                _ => {
                    let halves = [input.clone(), format!("({input} >> 64)")];
                    let [low, high] =
                        halves.map(|half| self.bind("in", 64, &cast(&half, &carrier)));
                    format!("mov.b128 {temporary}, {{{low}, {high}}};")
                }
            };
            self.before.push(statement);
        }
        if writes {
            let statement = match operand.bits {
                1 => format!(
                    "selp.u32 {}, 1, 0, {temporary};",
                    self.bind("out", 32, &outputs[0])
                ),
                8 => format!(
                    "cvt.u16.u8 {}, {temporary};",
                    self.bind("out", 16, &outputs[0])
                ),
                _ => {
                    let halves = outputs
                        .iter()
                        .map(|half| self.bind("out", 64, half))
                        .join(", ");
                    format!("mov.b128 {{{halves}}}, {temporary};")
                }
            };
            self.after.push(statement);
        }
        (temporary, result)
    }

    fn constant(&mut self, operand: &Operand, name: &str) -> String {
        self.operands.push(match &operand.range {
            Some(range) if operand.bits > 1 => {
                format!(
                    "const within({name} as _, &{:?}, \"{name} must be in {range}\")",
                    range.runs()
                )
            }
            _ if operand.bits == 1 => format!("const {name} as u8"),
            _ => format!("const {name}"),
        });
        format!("<{}>", self.operands.len() - 1)
    }

    /// Sets the flag from a parameter and reads it into a result, so that none is left over from another statement.
    fn carry(&mut self, contract: &Contract, borrows: bool) {
        if contract.carry_in {
            let (unused, carry) = (self.temporary("b32"), self.bind("in", 32, "carry as u32"));
            self.before.push(match borrows {
                true => format!("sub.cc.u32 {unused}, 0, {carry};"),
                false => format!("add.cc.u32 {unused}, {carry}, 0xffffffff;"),
            });
        }
        if contract.carry_out {
            self.lets.push("let carry_out: u32; ".to_owned());
            let carry = self.bind("out", 32, "carry_out");
            self.after.push(format!(
                "{}.u32 {carry}, 0, 0;",
                if borrows { "subc" } else { "addc" }
            ));
            self.results.push("carry_out != 0".to_owned());
        }
    }

    fn bind(&mut self, direction: &str, bits: u16, expression: &str) -> String {
        self.operands
            .push(format!("{direction}(reg{bits}) {expression}"));
        format!("<{}>", self.operands.len() - 1)
    }

    fn temporary(&mut self, ptx_type: &str) -> String {
        let name = format!("ptx_{}", self.temporaries);
        self.temporaries += 1;
        self.before.push(format!(".reg .{ptx_type} {name};"));
        name
    }
}

/// The type in which a value enters or leaves the `asm!`.
fn carrier(operand: &Operand, value: &Value) -> String {
    match operand.bits {
        1 => "u32".to_owned(),
        8 => "u16".to_owned(),
        128 => "u64".to_owned(),
        bits if bits == value.bits() => value.to_primitive("").0,
        bits => format!("u{bits}"),
    }
}

/// The variables that the `asm!` writes one register into.
fn outputs(operand: &Operand, name: &str) -> Vec<String> {
    match (operand.bits, operand.direction) {
        (128, _) => vec![format!("{name}_low"), format!("{name}_high")],
        (_, Direction::Both) => vec![format!("{name}_out")],
        _ => vec![name.to_owned()],
    }
}
