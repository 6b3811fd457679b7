//! What a spelling computes, as far as addresses and conditions are made with it.

use ptxgen_syntax::{Class, SpellingRef, Type};

use crate::values::{Integer, Operator, Origin};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Computation {
    pub operation: Operation,
    /// The type of the inputs.
    pub integer: Integer,
}

impl Computation {
    pub const UNKNOWN: Self = Self::untyped(Operation::Unknown);
    /// A move whose value is not packed from halves, or whose halves cannot be followed.
    pub const MOVE: Self = Self::untyped(Operation::Move);
    pub const SPILL: Self = Self::untyped(Operation::Spill);

    const fn untyped(operation: Operation) -> Self {
        let integer = Integer::PREDICATE;
        Self { operation, integer }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operation {
    /// Copies a register, packs several, or unpacks one.
    Move,
    Convert(Integer),
    /// A `cvta`. An address that is not shared gets this origin.
    ChangeSpace(Option<Origin>),
    /// A `mapa`.
    MapToPeer,
    Add,
    Subtract,
    Negate,
    Not,
    /// Multiplies, and adds any third input.
    Multiply(Half),
    Binary(Operator),
    /// A `setp`, with the operator that joins any third input.
    Compare(Comparison, Option<Operator>),
    Select,
    ExtractBits,
    Elect,
    /// A `shfl` that reads one lane.
    Broadcast,
    /// A load of what is fixed for the launch.
    ReadParameter,
    /// A store to local memory.
    Spill,
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Half {
    Low,
    High,
    Both,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

fn integer_named(name: &str) -> Option<Integer> {
    let Type { class, bits } = Type::named(name).filter(|it| !it.is_float() && it.bits <= 64)?;
    Some(Integer::new(bits.into(), class == Class::Signed))
}

pub(super) fn computation(spelling: SpellingRef<'_>) -> Option<Computation> {
    if spelling.opcode() == "st" && spelling.has(".local") {
        return Some(Computation::SPILL);
    }
    let words: Vec<&str> = spelling.qualifier_names().collect();
    let (last, qualifiers) = words.split_last()?;
    let integer = match (spelling.opcode(), integer_named(last)) {
        (_, Some(integer)) => integer,
        ("mov", None) => return Some(Computation::MOVE),
        ("elect", None) => Integer::WORD,
        _ => return None,
    };
    let is_in = |space: &str| qualifiers.iter().any(|it| it.starts_with(space));
    let operation = match (spelling.opcode(), qualifiers) {
        ("mov", []) => Operation::Move,
        ("cvt", [to]) => Operation::Convert(integer_named(to)?),
        ("cvta", _) if is_in("shared") => Operation::ChangeSpace(None),
        ("cvta", _) if is_in("global") => Operation::ChangeSpace(Some(Origin::Global)),
        ("cvta", _) => Operation::ChangeSpace(Some(Origin::Private)),
        ("mapa", _) => Operation::MapToPeer,
        ("add", []) => Operation::Add,
        ("sub", []) => Operation::Subtract,
        ("neg", []) => Operation::Negate,
        ("not", []) => Operation::Not,
        ("mul" | "mad" | "mul24" | "mad24", ["lo"]) => Operation::Multiply(Half::Low),
        ("mul" | "mad", ["hi"]) => Operation::Multiply(Half::High),
        ("mul" | "mad", ["wide"]) => Operation::Multiply(Half::Both),
        ("setp", [test]) => Operation::Compare(comparison(test)?, None),
        ("setp", [test, join]) => Operation::Compare(comparison(test)?, Some(operator(join)?)),
        ("selp", []) => Operation::Select,
        ("bfe", []) => Operation::ExtractBits,
        ("elect", _) => Operation::Elect,
        ("shfl", [.., "idx"]) => Operation::Broadcast,
        ("ld", _) if is_in("param") || is_in("const") => Operation::ReadParameter,
        (opcode, []) => Operation::Binary(operator(opcode)?),
        _ => return None,
    };
    Some(Computation { operation, integer })
}

fn comparison(name: &str) -> Option<Comparison> {
    Some(match name {
        "eq" => Comparison::Equal,
        "ne" => Comparison::Unequal,
        "lt" | "lo" => Comparison::Less,
        "le" | "ls" => Comparison::AtMost,
        "gt" | "hi" => Comparison::Greater,
        "ge" | "hs" => Comparison::AtLeast,
        _ => return None,
    })
}

fn operator(name: &str) -> Option<Operator> {
    Some(match name {
        "and" => Operator::And,
        "or" => Operator::Or,
        "xor" => Operator::Xor,
        "shl" => Operator::ShiftLeft,
        "shr" => Operator::ShiftRight,
        "div" => Operator::Divide,
        "rem" => Operator::Remainder,
        "min" => Operator::Least,
        "max" => Operator::Greatest,
        _ => return None,
    })
}
