//! The folders that are compiled into the program. The member crates are handed their files.

use include_dir::{Dir, DirEntry, include_dir};
use ptxgen_isa_db::curated::CuratedError;
use ptxgen_isa_db::review::{Review, Reviewed};
use ptxgen_isa_db::snapshot::Snapshot;
use ptxgen_isa_db::{Curated, Vocabulary};

static CURATED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/data/curated");
static SNAPSHOT: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/data/snapshot");
static MIGRATIONS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/migrations");
static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/templates");

/// Names the data and the code that this build expands a manual by.
pub const RULES: &str = env!("PTXGEN_RULES");

/// A file's path within its folder, and its text.
pub type File = (&'static str, &'static str);

pub fn curated_files() -> Vec<File> {
    files(&CURATED)
}

pub fn snapshot_files() -> Vec<File> {
    files(&SNAPSHOT)
}

pub fn migration_files() -> Vec<File> {
    files(&MIGRATIONS)
}

pub fn template_files() -> Vec<File> {
    let mut templates = files(&TEMPLATES);
    templates.push((
        "rust/ptx/src/math/remainder.rs",
        ptxgen_toolchain::build::REMAINDER_SOURCE,
    ));
    templates.sort_unstable_by_key(|&(path, _)| path);
    templates
}

pub fn curated() -> Result<Curated, CuratedError> {
    Ok(Curated::parse(curated_files())?.with_review(review))
}

pub fn reviewed() -> Result<Reviewed, CuratedError> {
    let file = CURATED.get_file(Reviewed::FILE);
    Reviewed::parse(
        file.and_then(|file| file.contents_utf8())
            .unwrap_or_default(),
    )
}

/// A manual that the snapshot lacks counts as not reviewed.
fn review() -> Review {
    const TESTED: &str = "the built-in files are valid";
    let snapshot = Snapshot::new(snapshot_files());
    let reviewed = reviewed().expect(TESTED);
    let manuals = reviewed
        .versions()
        .filter_map(|it| snapshot.manual_of(it).ok());
    Review::new(
        manuals.collect(),
        Curated::parse(curated_files()).expect(TESTED),
    )
}

/// The vocabulary alone, which is far quicker to read than all the curated rules.
pub fn vocabulary() -> Result<Vocabulary, CuratedError> {
    let text = CURATED
        .get_file(Vocabulary::FILE)
        .and_then(|file| file.contents_utf8());
    Vocabulary::parse(text.ok_or(CuratedError::NoVocabulary)?)
}

/// The text files under `folder`, sorted by path.
fn files(folder: &'static Dir<'static>) -> Vec<File> {
    let of_entry = |entry: &'static DirEntry<'static>| match entry {
        DirEntry::Dir(inner) => files(inner),
        DirEntry::File(file) => file
            .path()
            .to_str()
            .zip(file.contents_utf8())
            .into_iter()
            .collect(),
    };
    let mut files: Vec<File> = folder.entries().iter().flat_map(of_entry).collect();
    files.sort_unstable_by_key(|&(path, _)| path);
    files
}
