//! The paths that the environment names.

use std::path::PathBuf;

/// The folder for files that can be made again. It may not exist yet.
pub fn cache_folder() -> Option<PathBuf> {
    path_in("PTXGEN_CACHE").or_else(|| Some(dirs::cache_dir()?.join("ptxgen")))
}

/// The path in an environment variable. An empty variable counts as unset.
pub fn path_in(variable: &str) -> Option<PathBuf> {
    let value = std::env::var_os(variable)?;
    (!value.is_empty()).then(|| value.into())
}
