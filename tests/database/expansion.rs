//! The name of the rules changes when expansion does, and only then.

#[path = "../../build/rules_hash.rs"]
mod rules_hash;

use std::fs;

use ptxgen::builtin;
use ptxgen_isa_db::expand::expand;
use ptxgen_isa_db::snapshot::{Snapshot, load_version};
use ptxgen_isa_db::store::{Answer, Store, StoreError};
use ptxgen_isa_db::{Version, digest};
use ptxgen_scraper::read_manual;
use serde_json::Value;

use crate::page::{STIR, page};
use crate::schema;
use crate::support::{CURATED, files_in, root};

struct Rows(Vec<Vec<Value>>);

impl Answer for Rows {
    type Error = StoreError;

    fn columns(&mut self, _: &[&str]) -> Result<(), StoreError> {
        Ok(())
    }

    fn row(&mut self, values: Vec<Value>) -> Result<(), StoreError> {
        self.0.push(values);
        Ok(())
    }
}

fn rows(store: &mut Store, sql: &str) -> Vec<Vec<Value>> {
    let mut rows = Rows(Vec::new());
    store.sql(sql, &mut rows).unwrap();
    rows.0
}

/// The built-in manuals cover the reviewed forms, and a small page the scraper and unreviewed forms.
#[test]
fn the_pinned_hash_is_that_of_what_expansion_gives() {
    let mut store = Store::in_memory(&schema()).unwrap();
    for version in Snapshot::new(builtin::snapshot_files()).versions().unwrap() {
        let isa = load_version(builtin::snapshot_files(), &CURATED, version).unwrap();
        store.save_built_in(&isa, "").unwrap();
    }
    let (small, _) = read_manual(&page("9.1", STIR), Version::new(9, 1), "", &CURATED).unwrap();
    store.save_built_in(&expand(small, &CURATED).0, "").unwrap();

    let tables =
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB '_*' ORDER BY 1";
    let mut hashes = String::new();
    for table in rows(&mut store, tables) {
        let all = rows(&mut store, &format!("SELECT * FROM {}", table[0]));
        hashes += &digest(serde_json::to_string(&all).unwrap());
    }
    let hash = digest(hashes);
    let pinned = fs::read_to_string(root().join("data/expansion.sha256")).unwrap();
    assert!(
        pinned.lines().last() == Some(&hash),
        "expansion has changed; if that is meant, make this the last line of data/expansion.sha256:\n{hash}"
    );
}

#[test]
fn only_an_edit_that_expansion_reads_renames_the_rules() {
    let copy = tempfile::tempdir().unwrap();
    for (name, bytes) in files_in(&root().join("data")) {
        let path = copy.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    assert_eq!(rules_hash::of(copy.path()).unwrap(), builtin::RULES);
    for (file, from, to, renames) in [
        ("curated/integer.toml", "\n", "\r\n", false),
        (
            "curated/integer.toml",
            "[[block]]",
            "# A.\n[[block]] # B.",
            false,
        ),
        ("curated/README.md", "the", "a", false),
        ("curated/words.toml", "e", "a", false),
        ("snapshot/runs.tsv", "# Written", "# Made", false),
        ("curated/integer.toml", "prefix = \"", "prefix = \"# ", true),
        ("curated/handling.toml", "sub", "add", true),
        ("snapshot/runs.tsv", "validated", "executes", true),
        ("snapshot/manual.jsonl", "popc", "pop", true),
        ("expansion.sha256", "date.\n", "date.\n0", true),
    ] {
        let path = copy.path().join(file);
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains(from), "{file} has no {from:?}");
        fs::write(&path, text.replace(from, to)).unwrap();
        let hash = rules_hash::of(copy.path()).unwrap();
        assert_eq!(hash != builtin::RULES, renames, "{file}: {to:?}");
        fs::write(&path, text).unwrap();
    }
}
