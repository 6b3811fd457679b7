//! How a function calls a form, in no particular language.

use crate::space::Space;

/// What the caller of a form passes and gets, and the statement in between.
///
/// A binding leaves the spelling open, so the forms of a group have one binding.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Binding {
    pub operands: Vec<BoundOperand>,
    pub statement: Vec<Piece>,
    pub carry: Carry,
    pub effects: Effects,
    /// Whether the statement runs only if a predicate from the caller is true.
    pub guarded: bool,
}

/// A part of a statement.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Piece {
    Text(String),
    Spelling,
    /// An index into [`Binding::operands`].
    Operand(usize),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct BoundOperand {
    pub name: String,
    pub role: Role,
    pub value: Value,
    /// The width of one register: 1 for a predicate, else 8 to 128.
    pub bits: u16,
    /// The number of registers or constants.
    pub count: u16,
    /// Whether the registers stand in braces, and so are passed as an array.
    pub vector: bool,
    /// Whether the operand stands alone in square brackets.
    pub dereferenced: bool,
    /// The values that a constant may have. Empty if it may have any.
    pub range: Vec<Run>,
    pub allowed: AllowedModifiers,
    pub modifiers: Modifiers,
}

/// What an operand is to the caller.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Input,
    Output,
    /// A parameter, and a result too.
    InputOutput,
    /// Registers that the form goes on writing after its statement. They are passed by reference.
    Accumulator,
    /// A value that is known at compile time.
    Constant,
    /// `_`, which the caller does not see.
    Sink,
}

/// What one register holds.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Value {
    Predicate,
    Unsigned,
    Signed,
    Float,
    /// The bits of a PTX type that most languages lack, such as `f16x2`.
    Opaque(String),
    Address(Space),
}

impl Value {
    /// What a register of `bits` holds for a PTX type.
    pub fn of_type(ptx_type: &str, bits: u16) -> Self {
        if bits == 1 {
            return Self::Predicate;
        }
        match (ptx_type.strip_suffix(&bits.to_string()), bits) {
            (Some("b" | "u"), _) => Self::Unsigned,
            (Some("s"), _) => Self::Signed,
            (Some("f"), 32..) => Self::Float,
            _ => Self::Opaque(ptx_type.to_owned()),
        }
    }
}

/// The integers from a first to a last, in steps.
pub type Run = (i64, i64, i64);

/// The ways in which a caller may write an operand, besides the plain one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct AllowedModifiers {
    pub minus: bool,
    /// The selectors' patterns, each with its dot. `[0-7]` stands for one digit of that range.
    pub selectors: Vec<String>,
    pub requires_selector: bool,
}

/// How one call writes an operand.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    pub minus: bool,
    pub selector: Option<String>,
    /// Whether a constant from the caller is added to the address.
    pub offset: bool,
}

/// The carry flag, which is passed and returned as a predicate.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Carry {
    pub reads: bool,
    pub writes: bool,
    /// The hardware keeps a borrow inverted, so only a subtraction can set or read one.
    pub is_borrow: bool,
}

/// What a form does besides giving its results. The fields are those of its contract.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Effects {
    pub reads_memory: bool,
    pub writes_memory: bool,
    pub others: bool,
    pub convergent: bool,
    pub asynchronous: bool,
    pub diverges: bool,
    /// Whether the caller has something to uphold.
    pub is_unsafe: bool,
}

/// Inline assembly has registers of 16, 32 and 64 bits only. Any other is declared in a block
/// around the statement, and a bridge moves its value in or out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bridge {
    /// Zero or not, in 32 bits.
    Predicate,
    /// A byte in the low half of 16 bits.
    Byte,
    /// 128 bits as two times 64.
    Halves,
}

impl Bridge {
    /// The width of the registers of inline assembly that it uses.
    pub fn carrier_bits(self) -> u16 {
        match self {
            Self::Predicate => 32,
            Self::Byte => 16,
            Self::Halves => 64,
        }
    }
}

impl Effects {
    /// Whether the statement must run even if nothing uses its results.
    pub fn must_run(self) -> bool {
        self.writes_memory || self.others || self.convergent || self.asynchronous || self.diverges
    }

    pub fn is_pure(self) -> bool {
        !self.must_run() && !self.reads_memory
    }
}

impl BoundOperand {
    /// Whether the statement reads its registers.
    pub fn is_read(&self) -> bool {
        matches!(
            self.role,
            Role::Input | Role::InputOutput | Role::Accumulator
        )
    }

    /// Whether the function returns it.
    pub fn is_result(&self) -> bool {
        matches!(self.role, Role::Output | Role::InputOutput)
    }

    pub fn takes_offset(&self) -> bool {
        self.dereferenced && matches!(self.value, Value::Address(_))
    }

    pub fn bridge(&self) -> Option<Bridge> {
        match self.bits {
            1 => Some(Bridge::Predicate),
            8 => Some(Bridge::Byte),
            128 => Some(Bridge::Halves),
            _ => None,
        }
    }

    /// The width of the value that the caller sees. An address can be narrower or wider than its
    /// register.
    pub fn value_bits(&self) -> u16 {
        match self.value {
            Value::Address(space) => space.address_bits(),
            _ => self.bits,
        }
    }
}

/// The suffixes that a selector's pattern stands for: `.b[0-1]` gives `.b0` and `.b1`.
pub fn expand_selector(pattern: &str) -> Vec<String> {
    let Some((head, rest)) = pattern.split_once('[') else {
        return vec![pattern.to_owned()];
    };
    let [low, b'-', high, b']', ..] = *rest.as_bytes() else {
        return Vec::new();
    };
    let tails = expand_selector(&rest[4..]);
    let mut suffixes = Vec::new();
    for digit in (low..=high).map(char::from) {
        suffixes.extend(tails.iter().map(|tail| format!("{head}{digit}{tail}")));
    }
    suffixes
}

/// A set of integers as people write it: `4, 8`, `0..=15` or `24..=256 by 8`.
pub fn describe_range(runs: &[Run]) -> String {
    let mut parts = Vec::new();
    for &(first, last, step) in runs {
        if first == last {
            parts.push(first.to_string());
        } else if step == 1 {
            parts.push(format!("{first}..={last}"));
        } else {
            parts.push(format!("{first}..={last} by {step}"));
        }
    }
    parts.join(", ")
}

/// Reads what [`describe_range`] writes.
pub fn parse_range(text: &str) -> Option<Vec<Run>> {
    let mut runs = Vec::new();
    for part in text.split(',') {
        let (ends, step) = part.split_once("by").unwrap_or((part, "1"));
        let (first, last) = ends.split_once("..=").unwrap_or((ends, ends));
        let number = |text: &str| text.trim().parse::<i64>().ok();
        let (first, last, step) = (number(first)?, number(last)?, number(step)?);
        if first > last || step <= 0 {
            return None;
        }
        runs.push((first, last, step));
    }
    Some(runs)
}
