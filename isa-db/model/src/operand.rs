use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{ParseError, serde_as_text, words};

words! {
    Direction {
        In = "in",
        Out = "out",
        Both = "both",
    }
}

words! {
    /// Whether an operand can be written in some other way than as a register.
    Usage {
        Never = "never",
        May = "may",
        Must = "must",
    }
}

words! {
    /// The state space that an address points into.
    Space {
        Generic = "generic",
        Global = "global",
        Shared = "shared::cta",
        SharedCluster = "shared::cluster",
        Local = "local",
        Const = "const",
        Param = "param",
        Tensor = "tmem",
    }
}

words! {
    /// What an operand names, when it is a name and not a value.
    Symbol {
        /// A variable in the operand's state space; a global one if it has none.
        Variable = "variable",
        /// A `.param` variable of a device function or of a call.
        FunctionParameter = "function-parameter",
        Function = "function",
        Kernel = "kernel",
        SpecialRegister = "special-register",
        Label = "label",
        /// A `.branchtargets` list.
        LabelList = "label-list",
        /// A `.calltargets` list.
        FunctionList = "function-list",
        /// A `.callprototype`.
        Prototype = "prototype",
    }
}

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

impl Operand {
    /// Whether it is held in registers, as opposed to a constant, a sink or a name.
    pub fn is_register(&self) -> bool {
        self.immediate != Usage::Must && self.sink != Usage::Must && self.symbol.is_none()
    }
}

/// A suffix on an operand, such as the `.b0` of `a.b0`. On an address it follows the bracket.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Selector {
    /// The manual's name for it.
    pub name: String,
    /// Each with its dot. `[0-7]` stands for one digit of that range.
    pub values: Vec<String>,
    pub required: bool,
}

impl Selector {
    /// Every suffix that it takes, with the digit ranges written out. ptxas reads `.b1024` as a type, so it is never one.
    pub fn suffixes(&self) -> Vec<String> {
        fn expand(pattern: &str) -> Vec<String> {
            let Some((head, tail)) = pattern.split_once('[') else {
                return vec![pattern.to_owned()];
            };
            let [low, b'-', high, b']', ..] = *tail.as_bytes() else {
                return Vec::new();
            };
            let tails = expand(&tail[4..]);
            (low..=high)
                .cartesian_product(&tails)
                .map(|(digit, tail)| format!("{head}{}{tail}", digit as char))
                .collect()
        }
        self.values
            .iter()
            .flat_map(|pattern| expand(pattern))
            .filter(|suffix| suffix != ".b1024")
            .collect()
    }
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
        let run = |run: &str| -> Option<(i64, i64, i64)> {
            let (range, step) = run.split_once("by").unwrap_or((run, "1"));
            let (first, last) = range.split_once("..=").unwrap_or((range, range));
            let [first, last, step] =
                [first, last, step].map(|number| number.trim().parse::<i64>().ok());
            Some((first?, last?, step?)).filter(|&(first, last, step)| first <= last && step > 0)
        };
        let runs: Option<Vec<_>> = text.split(',').map(run).collect();
        runs.map(Self).ok_or_else(|| {
            ParseError::new(text, "a set of integers such as `4, 8` or `24..=256 by 8`")
        })
    }
}

impl fmt::Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut runs = self.0.iter().map(|&(first, last, step)| match step {
            _ if first == last => first.to_string(),
            1 => format!("{first}..={last}"),
            _ => format!("{first}..={last} by {step}"),
        });
        f.write_str(&runs.join(", "))
    }
}

serde_as_text!(Values);

/// A form's operands, and how they are laid out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    /// The operand list with a `#` for each operand: `#|#, [#, #]`.
    pub layout: String,
    pub operands: Vec<Operand>,
}
