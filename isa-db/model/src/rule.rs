use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize};
use serde_untagged::UntaggedEnumVisitor;

use super::{Selector, Values};

/// A rule's place in its manual: indices into `Manual::sections` and `Section::rules`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleId {
    pub section: usize,
    pub rule: usize,
}

/// One line of a Syntax block.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    /// The rule's line in the section's Syntax text, from 1; or [`Self::DROPPED_LINE`].
    pub line: usize,
    /// The first slot holds the opcodes.
    pub grid: Vec<Slot>,
    pub operands: Vec<Pattern>,
}

/// One place in a spelling.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    /// The manual's name for it, without a dot. Empty where the line spells the values out.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The text that may stand there: `.rn`, `.xorsign.abs`, or nothing if the slot is optional.
    pub values: Vec<String>,
}

/// A piece of a rule's operand list.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Pattern {
    /// Punctuation.
    Text(String),
    /// Pieces that are all there or all left out.
    Optional(Vec<Pattern>),
    Operand(OperandPattern),
}

/// What a Syntax line itself says of an operand.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OperandPattern {
    /// With `_` for the manual's hyphens. A sink is `_`, and a number is `literal`.
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub negation: Option<char>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<Selector>,
    /// The constants that it is limited to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub values: Option<Values>,
    /// The declared type, which only special registers have.
    #[serde(default, rename = "type", skip_serializing_if = "Option::is_none")]
    pub value_type: Option<String>,
    /// The declared vector length, which only special registers have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<u16>,
}

impl Slot {
    pub fn is_optional(&self) -> bool {
        self.values.iter().any(String::is_empty)
    }

    /// The values other than nothing.
    pub fn choices(&self) -> impl Iterator<Item = &str> {
        self.values
            .iter()
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    }
}

impl Rule {
    /// The `line` of a rule that only an earlier manual has.
    pub const DROPPED_LINE: usize = 0;

    pub fn is_documented(&self) -> bool {
        self.line != Self::DROPPED_LINE
    }

    /// Whether the two differ in their place alone.
    pub fn reads_as(&self, other: &Self) -> bool {
        self.grid == other.grid && self.operands == other.operands
    }

    pub fn opcodes(&self) -> impl Iterator<Item = &str> {
        self.grid.first().into_iter().flat_map(Slot::choices)
    }

    /// Every operand, optional or not.
    pub fn operand_patterns(&self) -> Vec<&OperandPattern> {
        self.operands.iter().flat_map(Pattern::operands).collect()
    }
}

impl Pattern {
    pub fn operands(&self) -> Vec<&OperandPattern> {
        match self {
            Self::Text(_) => Vec::new(),
            Self::Optional(pieces) => pieces.iter().flat_map(Self::operands).collect(),
            Self::Operand(operand) => vec![operand],
        }
    }
}

/// The derived one would try each variant in turn, which every command would pay for at its start.
impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .string(|text| Ok(Self::Text(text.to_owned())))
            .seq(|pieces| pieces.deserialize().map(Self::Optional))
            .map(|fields| fields.deserialize().map(Self::Operand))
            .deserialize(deserializer)
    }
}

/// In the manual's notation: `add{.sat}.type d, a, b`.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, slot) in self.grid.iter().enumerate() {
            let text = match (slot.choices().count(), slot.name.as_str()) {
                (1, _) => slot.choices().join(""),
                (_, "") => format!("({})", slot.choices().join("|")),
                (_, name) if index == 0 => name.to_owned(),
                (_, name) => format!(".{name}"),
            };
            if slot.is_optional() {
                write!(f, "{{{text}}}")?
            } else {
                f.write_str(&text)?
            }
        }
        if !self.operands.is_empty() {
            write!(f, " {}", self.operands.iter().join(""))?;
        }
        Ok(())
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Optional(pieces) => write!(f, "{{{}}}", pieces.iter().join("")),
            Self::Operand(operand) => {
                if let Some(sign) = operand.negation {
                    write!(f, "{{{sign}}}")?;
                }
                match operand.values.as_ref().and_then(Values::only) {
                    Some(value) => write!(f, "{value}")?,
                    None => f.write_str(&operand.name)?,
                }
                match &operand.selector {
                    Some(selector) if selector.required => write!(f, ".{}", selector.name),
                    Some(selector) => write!(f, "{{.{}}}", selector.name),
                    None => Ok(()),
                }
            }
        }
    }
}
