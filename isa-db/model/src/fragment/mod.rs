//! Fragment layouts: which thread and register hold each element of a matrix.

mod formula;
mod layout;
mod rules;

pub use formula::{Formula, Term, Variable};
pub use layout::{Cell, Fragment, FragmentEvidence, Fragments, Selector};
pub use rules::{FragmentError, FragmentRules, Subject};
