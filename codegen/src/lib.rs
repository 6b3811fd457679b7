//! Generates Rust crates, tables and fixtures from ptxgen's model.

pub mod coverage;
pub mod fixtures;
pub mod output;
pub mod rust;
pub mod templates;
