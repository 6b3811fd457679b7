//! What a kernel crate has itself, so that the builder must not add it.

use cargo_metadata::diagnostic::Diagnostic;
use serde::{Deserialize, Serialize};

use super::messages::{is_bare, is_error};

/// Only rustc can tell, by refusing a second one. So the answer is kept for the next build.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SuppliedByCrate {
    pub panic_handler: bool,
    /// Whether the crate has `#![feature(abi_ptx)]`.
    pub abi_feature: bool,
}

impl SuppliedByCrate {
    /// Learns from one of rustc's errors. An error about something else causes no second run.
    pub fn corrected_by(mut self, error: &Diagnostic) -> Self {
        if is_error(error, "E0152", "panic_impl") {
            self.panic_handler = true;
        } else if is_bare(error) && error.message.contains("#[panic_handler]") {
            self.panic_handler = false;
        } else if is_error(error, "E0636", "abi_ptx")
            || is_error(error, "duplicate_features", "abi_ptx")
        {
            self.abi_feature = true;
        } else if is_error(error, "E0658", "ptx-kernel") {
            self.abi_feature = false;
        }
        self
    }
}
