//! Targets as people type them.

use ptxgen_isa_model::gpus::GPUS;
use ptxgen_isa_model::{Destination, Manual, ParseError, Target, Version};

use crate::notices::Notices;
use crate::words::printable;

/// The target that `text` names. If that is by a GPU's name, a note says which.
pub fn resolve(text: &str, manual: &Manual, notices: &Notices) -> Result<Target, ParseError> {
    Ok(destination(text, manual, None, notices)?.target)
}

/// As [`resolve`], but a GPU stands for the target that it has at `version`.
pub fn destination(
    text: &str,
    manual: &Manual,
    version: Option<Version>,
    notices: &Notices,
) -> Result<Destination, ParseError> {
    let destination = manual.targets.destination(text, version)?;
    if destination.is_gpu {
        let name = match GPUS.named(text)[..] {
            [gpu] => gpu.name,
            _ => text,
        };
        notices.note(format!("{} means {}", printable(name), destination.target));
    }
    Ok(destination)
}
