//! The [`Curated`] rules, which hold what only the manual's prose says. [`expand`] joins them with a manual's grids
//! into the forms of an ISA, and a [`review`] keeps them to the forms that they were written for.

pub mod curated;
pub mod expand;
pub mod review;

pub use curated::{Curated, Review};
