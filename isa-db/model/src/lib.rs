//! The types that every other part of ptxgen speaks in, and pure functions on them. It does no I/O.

pub mod cuda;
pub mod describe;
pub mod descriptor;
pub mod expr;
pub mod fragment;
pub mod gpus;
pub mod handling;
pub mod layout;
pub mod lookup;
pub mod manifest;
pub mod portable;
pub mod probe;
pub mod timing;
pub mod wording;

mod binding;
mod clause;
mod contract;
mod digest;
mod evidence;
mod factor;
mod floors;
mod form;
mod group;
mod isa;
mod lowering;
mod manual;
mod measurements;
mod operand;
mod origin;
mod proof;
mod rule;
mod spelling;
mod standing;
mod statement;
mod target;
mod targets;
mod text;
mod verdict;
mod version;
mod vocabulary;

pub use binding::Unbindable;
pub use clause::{Clause, Reach, Requirement};
pub use contract::{Contract, Disposition};
pub use digest::{digest, short_digest};
pub use evidence::{BindingHashes, mark_outdated, set_proofs};
pub use factor::{factor, unfactor};
pub use floors::{Floor, Floors};
pub use form::{Evidence, Form, RuleId};
pub use group::{GroupId, Groups, PerGroup};
pub use isa::Isa;
pub use lowering::{Lowering, LoweringClass, Lowerings};
pub use manual::{Manual, Problem, Release, Section, SectionKind, Source, Toolkit};
pub use measurements::{Arrival, LayoutRun, Measurements, Record};
pub use operand::{Direction, Operand, OperandKind, Selector, Signature, Symbol, Usage, Values};
pub use origin::public_origin;
pub use portable::space::Space;
pub use proof::{Outcome, Proof, Run};
pub use rule::{OperandPattern, Pattern, Rule, Slot};
pub use spelling::Spelling;
pub use standing::Standing;
pub use target::{Flavor, Target};
pub use targets::{Destination, Rename, TargetInfo, Targets};
pub use text::ParseError;
pub use verdict::{Assembler, Judge, Verdict};
pub use version::Version;
pub use vocabulary::{CuratedError, TypeInfo, Vocabulary, read_curated_file};

/// The name and the text of each file of [`portable`].
pub const PORTABLE_SOURCES: [(&str, &str); 8] = [
    ("assembly.rs", include_str!("portable/assembly.rs")),
    ("binding.rs", include_str!("portable/binding.rs")),
    ("likeness.rs", include_str!("portable/likeness.rs")),
    ("miss.rs", include_str!("portable/miss.rs")),
    ("mod.rs", include_str!("portable/mod.rs")),
    ("notation.rs", include_str!("portable/notation.rs")),
    ("order.rs", include_str!("portable/order.rs")),
    ("space.rs", include_str!("portable/space.rs")),
];
