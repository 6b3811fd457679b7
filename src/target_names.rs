//! Targets as people type them.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use ptxgen_isa_db::gpus::GPUS;
use ptxgen_isa_db::{Destination, Manual, ParseError, Target, Version};

use crate::output::{note, printable};

/// A command may resolve one name several times.
static EXPLAINED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// The target that `text` names. If that is by a GPU's name, a note says which.
pub fn resolve(text: &str, manual: &Manual) -> Result<Target, ParseError> {
    Ok(destination(text, manual, None)?.target)
}

/// As [`resolve`], but a GPU stands for the target that it has at `version`.
pub fn destination(
    text: &str,
    manual: &Manual,
    version: Option<Version>,
) -> Result<Destination, ParseError> {
    let destination = manual.targets.destination(text, version)?;
    let mut explained = EXPLAINED.lock().unwrap_or_else(PoisonError::into_inner);
    if destination.is_gpu && explained.insert(text.to_owned()) {
        let name = match GPUS.named(text)[..] {
            [gpu] => gpu.name,
            _ => text,
        };
        note(&format!("{} means {}", printable(name), destination.target));
    }
    Ok(destination)
}
