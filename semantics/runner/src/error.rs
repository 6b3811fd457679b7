//! Why a module cannot be loaded, or a launch cannot start.

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The module is not valid PTX, or the driver could not link it.
    #[error("line {line}: {message}")]
    Module { line: usize, message: String },
    #[error("the module has no kernel `{0}`")]
    NoKernel(String),
    /// A GPU would refuse the launch, for this reason.
    #[error("{0}")]
    Refused(String),
    #[error("{what} would take the memory past the limit of {limit} bytes")]
    MemoryLimit { what: String, limit: u64 },
    #[error("the launch has {warps} warps, and the limit is {limit} steps in all")]
    StepLimit { warps: u128, limit: u64 },
}
