//! The runner's errors, with the way to raise a limit.

use anyhow::anyhow;
use ptxgen_runner::Error;

use crate::words::printable;

pub(super) const MORE_STEPS: &str = "--max-steps raises the limit";
pub(super) const MORE_MEMORY: &str = "--max-memory raises the limit";

pub(super) fn explained(error: Error) -> anyhow::Error {
    let message = printable(&error.to_string());
    match error {
        Error::MemoryLimit { .. } => anyhow!("{message}; {MORE_MEMORY}"),
        Error::StepLimit { .. } => anyhow!("{message}; {MORE_STEPS}"),
        Error::Refused(_) => anyhow!("the launch is refused: {message}"),
        Error::Module { .. } | Error::NoKernel(_) => anyhow!(message),
    }
}
