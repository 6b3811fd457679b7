//! Runs ptxgen's GPU suite, and checks its results against references on the CPU.
//!
//! It knows nothing of the database. A reference sees a case's spelling and the manual's names for
//! its operands, and decides from the manual's semantics what to put in and what must come out.

pub mod bundle;
mod control;
#[allow(unsafe_code, reason = "it calls the driver")]
mod cuda;
mod device;
pub mod layouts;
pub mod ordinary;
mod reference;
mod report;
mod runner;
pub mod timing;
mod trial;

pub use runner::main;

/// The text of the file that the kernels share with the runner.
pub const CONTROL_SOURCE: &str = include_str!("control.rs");
