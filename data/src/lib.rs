//! The curated rules and the measured snapshot, as text. Other crates parse them.

/// A file's path within its folder, and its text.
pub type File = (&'static str, &'static str);

/// The files of `curated/`, sorted by path.
pub static CURATED: &[File] = include!(concat!(env!("OUT_DIR"), "/curated.rs"));

/// The files of `snapshot/`, sorted by path.
pub static SNAPSHOT: &[File] = include!(concat!(env!("OUT_DIR"), "/snapshot.rs"));

/// The text of `expansion.sha256`, which holds a hash of the forms that these files expand to.
pub const EXPANSION_HASH: &str = include_str!("../expansion.sha256");

/// The text of one file of `curated/`.
///
/// # Panics
///
/// If there is no such file. Callers name their files by constants.
pub fn curated(name: &str) -> &'static str {
    let file = CURATED.iter().find(|(path, _)| *path == name);
    file.expect("the file is in data/curated/").1
}
