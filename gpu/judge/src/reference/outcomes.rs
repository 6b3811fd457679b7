//! The outcomes of a case that is not fully checked.

use anyhow::Result;
use ptxgen_gpu_bundle::Outcome;

pub fn executes(why: &str) -> Result<Outcome> {
    Ok(Outcome::Executes(why.to_owned()))
}

pub fn no_reference() -> Result<Outcome> {
    Ok(Outcome::Skipped(
        "The suite has no reference for it.".to_owned(),
    ))
}
