//! What the measurements of floors and of lowerings both start from.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use ptxgen_isa_model::Isa;

use crate::database::Database;
use crate::filters::Filters;

#[derive(Debug, Clone, Default)]
pub struct VerifyRequest {
    pub filters: Filters,
    /// The ptxas to ask. The default is on `PATH`, under `CUDA_HOME` or where pip put it.
    pub ptxas: Option<PathBuf>,
    /// Whether to measure again what this ptxas, or a newer one, has measured already.
    pub force: bool,
}

impl VerifyRequest {
    pub(super) fn load(&self, database: &Database) -> Result<Isa> {
        let isa = database.load(&self.filters)?;
        ensure!(
            isa.candidates().next().is_some(),
            "no form matches the filters; try them with `ptxgen query`"
        );
        Ok(isa)
    }
}
