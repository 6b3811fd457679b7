//! The syntax of PTX.

mod spelling;

pub use spelling::{Spelling, SpellingRef};
