//! The runner's errors, with the way to raise a limit.

use anyhow::anyhow;
use ptxgen_runner::Error;

use crate::words::printable;

/// What the caller's users set to raise each of the runner's limits.
#[derive(Debug, Clone, Copy)]
pub struct LimitNames {
    pub steps: &'static str,
    pub memory: &'static str,
}

/// The flags of `ptxgen run`.
pub(super) const FLAGS: LimitNames = LimitNames {
    steps: "--max-steps",
    memory: "--max-memory",
};

impl LimitNames {
    pub(super) fn explain(self, error: Error) -> anyhow::Error {
        let message = printable(&error.to_string());
        match error {
            Error::MemoryLimit { .. } => anyhow!("{message}; {} raises the limit", self.memory),
            Error::StepLimit { .. } => anyhow!("{message}; {} raises the limit", self.steps),
            Error::Refused(_) => anyhow!("the launch is refused: {message}"),
            Error::Module { .. } | Error::NoKernel(_) => anyhow!(message),
        }
    }
}

pub(super) fn explained(error: Error) -> anyhow::Error {
    FLAGS.explain(error)
}
