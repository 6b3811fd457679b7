//! The folders that are compiled into the program. The member crates are handed their files.

use include_dir::{Dir, DirEntry, include_dir};
use ptxgen_data::File;
use ptxgen_isa_model::{CuratedError, Vocabulary};
use ptxgen_isa_rules::review::Reviewed;
use ptxgen_isa_rules::{Curated, Review};
use ptxgen_isa_store::snapshot::Snapshot;
use ptxgen_isa_store::store::{Schema, StoreError};

static MIGRATIONS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/migrations");
static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/templates");

/// Names the data and the code that this build expands a manual by.
pub const RULES: &str = env!("PTXGEN_RULES");

pub fn curated_files() -> Vec<File> {
    ptxgen_data::CURATED.to_vec()
}

pub fn snapshot_files() -> Vec<File> {
    ptxgen_data::SNAPSHOT.to_vec()
}

pub fn snapshot() -> Snapshot<'static> {
    Snapshot::new(snapshot_files())
}

pub fn schema() -> Result<Schema, StoreError> {
    Schema::new(files(&MIGRATIONS))
}

pub fn template_files() -> Vec<File> {
    let mut templates = files(&TEMPLATES);
    templates.push((
        "rust/ptx/src/math/remainder.rs",
        ptxgen_builder::REMAINDER_SOURCE,
    ));
    templates.sort_unstable_by_key(|&(path, _)| path);
    templates
}

pub fn curated() -> Result<Curated, CuratedError> {
    Ok(Curated::parse(curated_files())?.with_review(review))
}

pub fn reviewed() -> Result<Reviewed, CuratedError> {
    Reviewed::parse(ptxgen_data::curated(Reviewed::FILE))
}

/// A manual that the snapshot lacks counts as not reviewed.
fn review() -> Review {
    const TESTED: &str = "the built-in files are valid";
    let reviewed = reviewed().expect(TESTED);
    let manuals = reviewed
        .versions
        .iter()
        .filter_map(|&it| snapshot().manual_of(it).ok());
    Review::new(
        manuals.collect(),
        Curated::parse(curated_files()).expect(TESTED),
    )
}

/// The vocabulary alone, which is far quicker to read than all the curated rules.
pub fn vocabulary() -> Result<Vocabulary, CuratedError> {
    Vocabulary::parse(ptxgen_data::curated(Vocabulary::FILE))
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
