//! The names that the harness keeps for itself, and the paths that an output may use.

/// What the name of a ledger starts with.
pub(super) const LEDGER_PREFIX: &str = ".ptxgen-";
/// What the name of a file ends with until it is renamed.
const STAGED_SUFFIX: &str = ".ptxgen-new";

/// Which of a path's contents a staged file holds.
#[derive(Debug, Clone, Copy)]
pub(super) enum Stage {
    /// The ledger of both the old files and the new, which stands while they are being replaced.
    Interim,
    Final,
}

/// Where the contents of `path` wait to be renamed. The name has no random part, so that the next
/// run finds what a killed one left.
pub(super) fn staged_path(path: &str, stage: Stage) -> String {
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let tag = match stage {
        Stage::Interim => ".both",
        Stage::Final => "",
    };
    format!("{folder}.{name}{tag}{STAGED_SUFFIX}")
}

/// Whether `path` leads down from a folder on every system, and is none of the harness's own names.
pub(super) fn stays_inside(path: &str) -> bool {
    path.split('/').all(|part| {
        !matches!(part, "" | "." | "..")
            && !part.contains(|c: char| c.is_control() || matches!(c, '\\' | ':'))
            && !part.starts_with(LEDGER_PREFIX)
            && !part.ends_with(STAGED_SUFFIX)
    })
}
