//! Environment variables.

use std::ffi::OsString;

/// An empty variable counts as unset.
pub fn get(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}
