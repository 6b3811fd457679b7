//! What a kernel crate has itself, so that the builder must not add it.

use serde::{Deserialize, Serialize};

/// Only rustc can tell, by refusing a second one. So the answer is kept for the next build.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SuppliedByCrate {
    pub panic_handler: bool,
    /// `#![feature(abi_ptx)]`.
    pub abi_feature: bool,
}

impl SuppliedByCrate {
    /// Any other error leaves it as it is, and so causes no second run.
    pub fn corrected_by(mut self, error: &str) -> Self {
        if error.contains("duplicate lang item") && error.contains("panic_impl") {
            self.panic_handler = true;
        } else if error.contains("`#[panic_handler]` function required") {
            self.panic_handler = false;
        } else if error.contains("`abi_ptx` has already been") {
            self.abi_feature = true;
        } else if error.contains("\"ptx-kernel\" ABI is experimental") {
            self.abi_feature = false;
        }
        self
    }
}
