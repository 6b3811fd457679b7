use std::fmt;
use std::str::FromStr;

use ptxgen_binding::binding::{describe_range, parse_range};
use ptxgen_binding::space::Space;
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::{ParseError, serde_as_text, words};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Direction {
    In,
    Out,
    Both,
}
words!(Direction);

/// Whether an operand can be written in some other way than as a register.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Usage {
    Never,
    May,
    Must,
}
words!(Usage);

/// What an operand names, when it is a name and not a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Symbol {
    /// A variable in the operand's state space; a global one if it has none.
    Variable,
    /// A `.param` variable of a device function or of a call.
    FunctionParameter,
    Function,
    Kernel,
    SpecialRegister,
    Label,
    /// A `.branchtargets` list.
    LabelList,
    /// A `.calltargets` list.
    FunctionList,
    /// A `.callprototype`.
    Prototype,
    /// A `.metadata_label`.
    MetadataLabel,
}
words!(Symbol);

/// One operand of a form. Each part of `d|p` or `[map, coords]` is an operand of its own.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Operand {
    pub name: String,
    pub direction: Direction,
    /// The PTX type of what one register holds, without a dot: `f16x2`.
    #[serde(rename = "type")]
    pub value_type: String,
    /// The width of one register: 1 for a predicate, else 8 to 128.
    pub bits: u16,
    /// The number of registers.
    pub count: u16,
    /// Whether its registers are written in braces, as even a single one sometimes is.
    pub vector: bool,
    /// Where it points, if it is an address.
    #[serde(default, with = "crate::space_names::optional")]
    pub space: Option<Space>,
    pub immediate: Usage,
    /// The integers allowed as an immediate, if not all are.
    pub range: Option<Values>,
    /// Whether `_` can stand for it, or for some of its registers.
    pub sink: Usage,
    /// The sign that may precede it: `!` or `-`.
    pub negation: Option<char>,
    pub selector: Option<Selector>,
    pub symbol: Option<Symbol>,
}

/// What stands for an operand in the plainest statement of its form.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum OperandKind {
    /// `_`.
    Sink,
    /// A name.
    Symbol(Symbol),
    Constant,
    /// A register that points into a state space.
    Address(Space),
    Predicate,
    /// A register of data, or a vector of them.
    Register,
}

impl Operand {
    pub fn kind(&self) -> OperandKind {
        if self.sink == Usage::Must {
            OperandKind::Sink
        } else if let Some(symbol) = self.symbol {
            OperandKind::Symbol(symbol)
        } else if self.immediate == Usage::Must {
            OperandKind::Constant
        } else if let Some(space) = self.space {
            OperandKind::Address(space)
        } else if self.bits == 1 {
            OperandKind::Predicate
        } else {
            OperandKind::Register
        }
    }

    /// Whether the operand is held in registers, as opposed to a constant, a sink or a name.
    pub fn is_register(&self) -> bool {
        matches!(
            self.kind(),
            OperandKind::Address(_) | OperandKind::Predicate | OperandKind::Register
        )
    }
}

/// A suffix on an operand, such as the `.b0` of `a.b0`. On an address it follows the bracket.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Selector {
    /// The manual's name for it.
    pub name: String,
    /// The suffixes, each with its dot. `[0-7]` stands for one digit of that range.
    pub values: Vec<String>,
    pub required: bool,
}

/// A set of integers, written `4, 8, 16`, `0..=15` or `24..=256 by 8`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Values(Vec<(i64, i64, i64)>);

impl Values {
    /// Each run as its first value, its last and its step.
    pub fn runs(&self) -> &[(i64, i64, i64)] {
        &self.0
    }

    pub fn contains(&self, value: i64) -> bool {
        self.0.iter().any(|&(first, last, step)| {
            (first..=last).contains(&value) && (value - first) % step == 0
        })
    }

    /// The value written first, which probes and examples use.
    pub fn first(&self) -> i64 {
        self.0[0].0
    }

    /// The value, if there is just one.
    pub fn only(&self) -> Option<i64> {
        matches!(self.0[..], [(first, last, _)] if first == last).then(|| self.first())
    }
}

impl FromStr for Values {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse_range(text).map(Self).ok_or_else(|| {
            ParseError::new(text, "a set of integers such as `4, 8` or `24..=256 by 8`")
        })
    }
}

impl fmt::Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&describe_range(&self.0))
    }
}

serde_as_text!(Values);

/// A form's operands, and how they are arranged.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    /// The operand list as it is stored, with a `#` for each operand: `#|#, [#, #]`. Code reads
    /// [`Self::tree`].
    #[serde(rename = "layout")]
    pub arrangement: String,
    pub operands: Vec<Operand>,
}
