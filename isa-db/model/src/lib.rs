//! The types that every other part of ptxgen speaks in, and pure functions on them. It does no I/O.

pub mod describe;
pub mod expr;
pub mod lookup;
pub mod manifest;
pub mod probe;

mod clause;
mod contract;
mod digest;
mod factor;
mod floors;
mod form;
mod isa;
mod lowering;
mod manual;
mod operand;
mod proof;
mod rule;
mod spelling;
mod statement;
mod target;
mod targets;
mod verdict;
mod version;
mod vocabulary;

pub use clause::{Clause, Reach, Requirement};
pub use contract::{Contract, Disposition};
pub use digest::{digest, short_digest};
pub use factor::{factor, unfactor};
pub use floors::{Floor, Floors};
pub use form::{Evidence, Form, RuleId};
pub use isa::Isa;
pub use lowering::{Lowering, LoweringClass, Lowerings};
pub use manual::{Manual, Problem, Release, Section, SectionKind, Source};
pub use operand::{Direction, Operand, Selector, Signature, Space, Symbol, Usage, Values};
pub use proof::{Outcome, Proof, Run};
pub use rule::{OperandPattern, Pattern, Rule, Slot};
pub use spelling::Spelling;
pub use target::{Flavor, Target};
pub use targets::{Rename, TargetInfo, Targets};
pub use verdict::{Assembler, Verdict};
pub use version::Version;
pub use vocabulary::{CuratedError, TypeInfo, Vocabulary, read_curated_file};

/// Text that does not spell the value it was given for.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not {expected}")]
pub struct ParseError {
    pub text: String,
    pub expected: String,
}

impl ParseError {
    pub fn new(text: &str, expected: impl Into<String>) -> Self {
        Self {
            text: text.to_owned(),
            expected: expected.into(),
        }
    }
}

/// Serialises a type as the text of its `Display` and `FromStr`.
#[doc(hidden)]
#[macro_export]
macro_rules! serde_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?
                    .parse()
                    .map_err(serde::de::Error::custom)
            }
        }
    };
}

/// Declares an enum of words that read the same in Rust, JSON, TOML, SQL and on the command line.
#[doc(hidden)]
#[macro_export]
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$variant_meta])* $variant,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::ParseError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                match text {
                    $($word => Ok(Self::$variant),)*
                    _ => Err($crate::ParseError::new(text, format!("one of {}", [$($word),*].join(", ")))),
                }
            }
        }

        $crate::serde_as_text!($name);
    };
}
