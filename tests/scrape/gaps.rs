//! Pages that lack something of the stored or the built-in manual of their version.

use std::fs;
use std::process::Command;

use regex::Regex;
use tempfile::{TempDir, tempdir};

use crate::page::{STIR, page};
use crate::support::*;

fn scrape(folder: &TempDir, version: &str, page: &str) -> Command {
    fs::write(folder.path().join("page.html"), page).unwrap();
    let mut command = ptxgen(folder.path());
    command.args(["scrape", "--isa", version, "--from=page.html"]);
    command
}

fn sql(folder: &TempDir, query: &str) -> String {
    succeeds(ptxgen(folder.path()).args(["sql", "--format=plain", query]))
}

/// Records a failure of a form, whose binding does not matter here.
fn record_failure(folder: &TempDir, version: &str, spelling: &str) {
    let shape = sql(
        folder,
        &format!("SELECT shape FROM forms WHERE spelling = '{spelling}'"),
    );
    let subject =
        serde_json::json!({"spelling": spelling, "shape": shape.trim(), "binding": "fa28480f9247"});
    let results = serde_json::json!({
        "isa": version, "target": "sm_90a", "date": "2026-12-30", "device": "Mine", "driver": "580",
        "caught_planted_swap": true, "cases": [[subject, {"mismatch": "wrong"}]],
    });
    let path = folder.path().join("results.json.gz");
    ptxgen_gpu_bundle::write_compressed(&path, results.to_string().as_bytes()).unwrap();
    succeeds(ptxgen(folder.path()).args(["gpu", "record", "results.json.gz"]));
}

const FAILURES: &str = "SELECT spelling FROM gpu_results WHERE device = 'Mine'";

/// The page without the section that has `anchor`, which has no subsection.
fn without(page: &str, anchor: &str) -> String {
    let start = page.find(&format!("<section id=\"{anchor}\"")).unwrap();
    let (_, after) = page[start..].split_once("</section>").unwrap();
    format!("{}{after}", &page[..start])
}

#[test]
fn a_page_that_lacks_what_is_stored_is_refused_and_force_loses_no_measurement() {
    let (folder, whole) = (tempdir().unwrap(), page("9.1", STIR));
    succeeds(&mut scrape(&folder, "9.1", &whole));
    record_failure(&folder, "9.1", "stir.u32");
    let stored = || fs::read(folder.path().join("ptxgen.db")).unwrap();
    let before = stored();
    for (page, gap) in [
        (
            without(&whole, "kitchen-stir"),
            "1 of the 2 instructions (stir)",
        ),
        (without(&whole, "oven"), "1 of the 1 special registers"),
        (whole.replace(", sm_103f }", " }"), "targets (sm_103f)"),
        (
            whole.replace("<td>PTX ISA 8.8</td>", ""),
            "earlier versions (8.8)",
        ),
        (whole.replace(STIR, ""), "Syntax lines"),
        (whole.replace(STIR, ""), "1 of the 2 instructions (stir)"),
        (
            whole.replace("ISA Notes", "Remarks"),
            "notes on versions and targets",
        ),
    ] {
        assert_has(
            &fails(&mut scrape(&folder, "9.1", &page)),
            &["stored manual", gap],
        );
        assert!(stored() == before, "{gap}");
    }

    let other_type = whole.replace(".u32, .f32", ".f32");
    for (page, flag) in [
        (without(&whole, "kitchen-stir"), Some("--force")),
        (other_type, None),
    ] {
        let output = scrape(&folder, "9.1", &page).args(flag).output().unwrap();
        assert_has(
            &String::from_utf8_lossy(&output.stderr),
            &["1 form", "set aside"],
        );
        assert_eq!(sql(&folder, FAILURES), "");
        assert_has(
            &succeeds(&mut scrape(&folder, "9.1", &page)),
            &["Nothing changed"],
        );
        succeeds(&mut scrape(&folder, "9.1", &whole));
        assert_eq!(sql(&folder, FAILURES), "stir.u32\n");
    }
}

#[test]
#[cfg_attr(not(has_manuals), ignore = "PTXGEN_MANUALS is not set")]
fn a_page_that_lacks_a_built_in_instruction_makes_no_database() {
    let path = manual("9.2");
    let whole = fs::read_to_string(path).unwrap();
    let folder = tempdir().unwrap();
    for (page, gap) in [
        (
            without(&whole, "floating-point-instructions-add"),
            "1 of the 198 instructions (add)",
        ),
        (page("9.2", STIR), "198 of the 198 instructions"),
    ] {
        assert_has(
            &fails(&mut scrape(&folder, "9.2", &page)),
            &["built-in manual", gap],
        );
        assert!(!folder.path().join("ptxgen.db").exists());
    }
}

#[test]
#[cfg_attr(not(has_manuals), ignore = "PTXGEN_MANUALS is not set")]
fn another_edition_of_a_built_in_page_is_stored_and_keeps_every_form_that_was_measured() {
    let path = manual("9.5");
    let whole = fs::read_to_string(path).unwrap();
    let folder = tempdir().unwrap();
    record_failure(&folder, "9.5", "sub.s32");
    let measured = "SELECT count(*) FROM forms WHERE evidence != 'spelled'";
    let before = sql(&folder, measured);

    let moved =
        Regex::new(r#"<section id="((?:fabric|alternate-floating-point)-instructions-)"#).unwrap();
    let mut edition = moved
        .replace_all(&whole, r#"<section id="new-$1"#)
        .into_owned();
    assert!(edition != whole);
    // Other anchors make unreviewed forms, so they are tried apart from the other edits.
    succeeds(&mut scrape(&tempdir().unwrap(), "9.5", &edition));

    edition = without(&whole, "metadata-directives-metadata-section");
    for (from, to) in [
        ("sub.type1        d, a, b;", ""),
        ("clmad.mode.u64", "clmad.lo.u64"),
        ("PTX ISA 9.5</p>", "Next</p>"),
    ] {
        assert!(edition.contains(from), "no {from:?}");
        edition = edition.replace(from, to);
    }
    succeeds(&mut scrape(&folder, "9.5", &edition));
    assert_eq!(sql(&folder, FAILURES), "sub.s32\n");
    assert_eq!(sql(&folder, measured), before);
    assert_has(
        &sql(&folder, "SELECT name FROM directives"),
        &[".metadata_section"],
    );
}
