use ptxgen::snapshot::SnapshotRequest;

use crate::scrape::scrape_into;

#[test]
fn the_version_asked_for_is_written_with_its_new_origin() {
    let folder = tempfile::tempdir().unwrap();
    let (ptxgen, scraped) = scrape_into(folder.path());
    let request = SnapshotRequest {
        out: folder.path().to_owned(),
        origin: Some("An invented page".to_owned()),
    };
    let written = ptxgen.snapshot(request).unwrap().value;
    assert_eq!(written.versions, [scraped.version]);
    let manual = std::fs::read_to_string(folder.path().join("manual.jsonl")).unwrap();
    assert!(manual.contains("An invented page"));
}
