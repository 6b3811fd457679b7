//! `check` and `census` against ptxas and nvcc.

mod alternatives;
mod baselines;
mod binaries;
mod cases;
mod census;
mod compile_commands;
mod conditions;
mod configuration;
mod constraints;
mod files;
mod floors;
mod growth;
mod hazards;
mod inline;
mod libraries;
mod loading;
mod mutants;
mod operands;
mod oracle;
mod project;
mod reports;
mod rules;
mod scripts;
#[path = "../support/mod.rs"]
mod support;
mod usage;
