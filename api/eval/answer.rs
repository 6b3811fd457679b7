//! What `eval` answers.

use std::fmt;

use itertools::Itertools;
use ptxgen_forms::number::{Element, Format, Rounding, Type};
use ptxgen_forms::{Port, Remark, RemarkKind};
use ptxgen_isa_model::Target;
use ptxgen_meaning::trust::Evidence;
use serde::ser::{Serialize, SerializeMap, Serializer};

#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Evaluation {
    /// The spelling, with its qualifiers in the manual's order.
    pub spelling: String,
    /// The results in the statement's order. A carry that is written comes last.
    pub results: Vec<Output>,
    /// Whether these are the very bits that a GPU gives. If not, a note says why.
    pub exact: bool,
    pub evidence: Evidence,
    /// The target whose tensor cores computed a matrix product.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    /// Whether PTX leaves this result open. A note says why.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub open: bool,
    /// What else a user should know about the result, in whole sentences.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// One result of a form.
#[derive(Debug, Clone, PartialEq)]
pub struct Output {
    /// The manual's name for the operand, or `carry`.
    pub name: &'static str,
    pub holders: Holders,
    /// The bits that each holder has.
    pub registers: Vec<Bits>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holders {
    Thread,
    /// The 32 threads of a warp, from lane 0 up.
    Warp,
    /// The elements of a matrix, row by row.
    Matrix {
        columns: usize,
    },
}

/// The contents of a register, or of a vector of registers. They display as one hexadecimal number, in which the first
/// register is lowest.
#[derive(Debug, Clone, PartialEq)]
pub struct Bits {
    /// What one register holds.
    pub value_type: Type,
    pub registers: Vec<u128>,
}

/// One lane as a number. A predicate is 0 or 1, and untyped bits are unsigned.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lane {
    Unsigned(u128),
    Signed(i64),
    /// An f64 holds every value of every format exactly.
    Float(f64),
}

impl Evaluation {
    pub(super) fn add_remark(&mut self, remark: Remark) {
        self.open |= remark.kind != RemarkKind::Departs;
        if remark.kind == RemarkKind::Varies {
            self.exact = false;
            self.evidence = Evidence::Documented;
        }
        if !self.notes.iter().any(|note| note == remark.text) {
            self.notes.push(remark.text.to_owned());
        }
    }
}

impl Bits {
    /// Reads a port's registers from its words.
    pub(super) fn of_words(port: &Port, words: &[u64]) -> Self {
        let joined = |words: &[u64]| {
            let high_to_low = words.iter().rev();
            high_to_low.fold(0, |high, &low| high << 64 | u128::from(low))
        };
        let words_in_a_register = port.words() / port.registers;
        Self {
            value_type: port.value_type,
            registers: words.chunks(words_in_a_register).map(joined).collect(),
        }
    }

    /// The bits with their lanes, as in `0x7e38 (1.0, 448.0)`. A predicate is just 0 or 1.
    pub fn described(&self) -> String {
        let lanes = self.lanes().iter().join(", ");
        match self.value_type.element {
            Element::Predicate => lanes,
            _ => format!("{self} ({lanes})"),
        }
    }

    /// The lanes of all the registers, from the low lane up.
    pub fn lanes(&self) -> Vec<Lane> {
        let value_type = self.value_type;
        let mut lanes = Vec::new();
        for &register in &self.registers {
            if value_type.lanes == 1 {
                lanes.push(Lane::new(value_type, register));
                continue;
            }
            for index in 0..value_type.lanes {
                let bits = value_type.lane(register as u64, index);
                lanes.push(Lane::new(value_type, bits.into()));
            }
        }
        lanes
    }
}

impl Lane {
    /// Reads the bits of one lane.
    pub fn new(value_type: Type, bits: u128) -> Self {
        match value_type.element {
            Element::Predicate | Element::Bits | Element::Unsigned => Self::Unsigned(bits),
            Element::Signed => Self::Signed(value_type.integer().extend(bits as u64) as i64),
            Element::Float(_) | Element::S2f6 => {
                let value = value_type.value(bits as u64);
                Self::Float(f64::from_bits(
                    Format::F64.round(value, Rounding::NearestEven),
                ))
            }
        }
    }
}

impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = self.value_type.bits().div_ceil(4) as usize;
        f.write_str("0x")?;
        for register in self.registers.iter().rev() {
            write!(f, "{register:0digits$x}")?;
        }
        Ok(())
    }
}

/// A float has the fewest digits that give the same f64.
impl fmt::Display for Lane {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsigned(value) => write!(f, "{value}"),
            Self::Signed(value) => write!(f, "{value}"),
            Self::Float(value) if value.is_nan() => f.write_str("nan"),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}

/// Writes one line, such as `d = 0x7e38 (1.0, 448.0)`. Threads that differ are listed from lane 0 up.
impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |all: &[Bits]| format!("[{}]", all.iter().map(Bits::described).join(", "));
        write!(f, "{} = ", self.name)?;
        match (self.holders, self.registers.iter().all_equal_value()) {
            (Holders::Thread, Ok(bits)) => f.write_str(&bits.described()),
            (Holders::Warp, Ok(bits)) => write!(f, "{} in every thread", bits.described()),
            (Holders::Matrix { columns }, _) => {
                write!(
                    f,
                    "[{}]",
                    self.registers.chunks(columns).map(list).join(", ")
                )
            }
            (_, Err(_)) => f.write_str(&list(&self.registers)),
        }
    }
}

impl Serialize for Bits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// JSON has no NaN and no infinity, so those are the strings `nan`, `inf` and `-inf`.
impl Serialize for Lane {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Unsigned(value) => serializer.serialize_u128(value),
            Self::Signed(value) => serializer.serialize_i64(value),
            Self::Float(value) if value.is_finite() => serializer.serialize_f64(value),
            Self::Float(_) => serializer.collect_str(self),
        }
    }
}

impl Serialize for Output {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(Some(3))?;
        fields.serialize_entry("name", self.name)?;
        let lanes = |all: &[Bits]| all.iter().flat_map(Bits::lanes).collect_vec();
        match self.holders {
            Holders::Thread => {
                fields.serialize_entry("bits", &self.registers.first())?;
                fields.serialize_entry("values", &lanes(&self.registers))?;
            }
            Holders::Warp => {
                fields.serialize_entry("bits", &self.registers)?;
                fields.serialize_entry("values", &lanes(&self.registers))?;
            }
            Holders::Matrix { columns } => {
                let rows = self.registers.chunks(columns);
                fields.serialize_entry("bits", &rows.clone().collect_vec())?;
                fields.serialize_entry("values", &rows.map(lanes).collect_vec())?;
            }
        }
        fields.end()
    }
}
