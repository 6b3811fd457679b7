//! `check` and `census` against ptxas and nvcc.

mod cases;
mod census;
mod conditions;
mod floors;
mod inline;
mod libraries;
mod loading;
mod mutants;
mod operands;
mod oracle;
mod reports;
mod rules;
#[path = "../support/mod.rs"]
mod support;
