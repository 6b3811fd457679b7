//! The [`Curated`] rules, which hold what only the manual's prose says. [`expand`] joins them with a manual's grids
//! into the forms of an ISA.

pub mod curated;
pub mod expand;

pub use curated::Curated;
