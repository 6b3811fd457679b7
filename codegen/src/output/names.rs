//! The names that the harness keeps for itself, and the paths that an output may use.

/// What the name of a ledger starts with.
pub(super) const LEDGER_PREFIX: &str = ".ptxgen-";
/// What the name of a file ends with until it is renamed.
pub(super) const STAGED_SUFFIX: &str = ".ptxgen-new";

/// Whether `path` leads down from a folder on every system, and is none of the harness's own names.
pub(super) fn stays_inside(path: &str) -> bool {
    path.split('/').all(|part| {
        !matches!(part, "" | "." | "..")
            && !part.contains(|c: char| c.is_control() || matches!(c, '\\' | ':'))
            && !part.starts_with(LEDGER_PREFIX)
            && !part.ends_with(STAGED_SUFFIX)
    })
}
