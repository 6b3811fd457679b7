#[allow(dead_code, reason = "the scraper's tests use the rest")]
#[path = "../scrape/page.rs"]
mod page;

use std::path::Path;
use std::time::Duration;

use ptxgen::scrape::{ScrapeRequest, ScrapeResult};
use ptxgen::{Options, Ptxgen};
use ptxgen_isa_model::Version;

/// Scrapes an invented manual into a database in `folder`.
pub fn scrape_into(folder: &Path) -> (Ptxgen, ScrapeResult) {
    let saved = folder.join("page.html");
    std::fs::write(&saved, page::page("9.1", page::STIR)).unwrap();
    let ptxgen = Ptxgen::new(Options {
        db: Some(folder.join("a.db")),
        isa: Some(Version::new(9, 1)),
    });
    let request = ScrapeRequest {
        from: Some(saved.display().to_string()),
        force: false,
        refresh: false,
        timeout: Duration::from_secs(1),
        docs_url: None,
    };
    let result = ptxgen.scrape(&request).unwrap().value;
    (ptxgen, result)
}

#[test]
fn a_second_scrape_of_a_page_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (_, first) = scrape_into(folder.path());
    assert!(first.has_changed && first.counts.unreviewed_forms > 0);
    assert!(!scrape_into(folder.path()).1.has_changed);
}
