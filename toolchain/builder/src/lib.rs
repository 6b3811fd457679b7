//! Compiles a Rust kernel crate into one PTX module.
//!
//! ```no_run
//! # use ptxgen_builder::Builder;
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! // In a host crate's build.rs. The program then has `include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx"))`.
//! Builder::new("kernels", "sm_90a".parse()?).build_in_script("kernels.ptx")?;
//! # Ok(()) }
//! ```

mod assembly;
mod builder;
mod cargo;
mod compiler;
mod error;
mod failure;
mod formatters;
mod inputs;
mod ir;
mod messages;
mod module;
mod outputs;
mod pipeline;
mod programs;
mod runtime;
mod settings;
mod sources;
mod supplied;
mod sysroot;
mod types;
mod version;
mod words;

pub use assembly::Assembly;
pub use builder::Builder;
pub use error::BuildError;
pub use inputs::Inputs;
pub use module::Module;
pub use runtime::REMAINDER_SOURCE;
pub use version::default_version;
