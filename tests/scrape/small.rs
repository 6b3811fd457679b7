use std::io::Write;
use std::process::Command;

use tempfile::{TempDir, tempdir};

use crate::page::{STIR, page};
use crate::support::{fails, ptxgen, succeeds};

fn scrape(folder: &TempDir, version: &str, bytes: impl AsRef<[u8]>) -> Command {
    std::fs::write(folder.path().join("page.html"), bytes).unwrap();
    let mut command = ptxgen(folder.path());
    command.args(["scrape", "--isa", version, "--from", "page.html"]);
    command
}

fn lines(folder: &TempDir, args: &[&str]) -> Vec<String> {
    succeeds(ptxgen(folder.path()).args(args))
        .lines()
        .map(str::to_owned)
        .collect()
}

fn database(folder: &TempDir) -> Vec<u8> {
    std::fs::read(folder.path().join("ptxgen.db")).unwrap()
}

#[test]
fn the_notes_become_floors() {
    let folder = tempdir().unwrap();
    succeeds(scrape(&folder, "9.1", page("9.1", STIR)).arg("--strict"));
    let support = |spelling: &str| {
        let sql = format!(
            "SELECT target || ' ' || min_version || coalesce('-' || max_version, '') FROM form_support \
             WHERE spelling = '{spelling}' ORDER BY 1"
        );
        lines(&folder, &["sql", "--format", "plain", &sql]).join(", ")
    };
    assert_eq!(
        support("stir.u32"),
        "sm_100 8.8, sm_100a 8.8, sm_100f 8.8, sm_103 8.8, sm_103f 8.8, sm_80 7.0"
    );
    assert_eq!(
        support("stir.fast.f32"),
        "sm_100a 9.0, sm_100f 9.0, sm_103f 9.0"
    );
    assert!(support("whisk.b32").ends_with("sm_70 6.0, sm_80 7.0-8.8"));
    assert_eq!(
        lines(
            &folder,
            &["query", "--needs", "sm_100f", "--format", "plain"]
        ),
        ["stir.f32", "stir.fast.f32"]
    );
    assert_eq!(
        lines(
            &folder,
            &[
                "query",
                "--cuda",
                "11.1",
                "--category",
                "kitchen",
                "--format",
                "plain"
            ]
        ),
        ["stir.u32", "whisk.b32"]
    );
}

#[test]
fn forms_that_no_contract_covers_are_raw_only() {
    let folder = tempdir().unwrap();
    succeeds(&mut scrape(&folder, "9.1", page("9.1", STIR)));
    assert_eq!(lines(&folder, &["query", "--count"]), ["6"]);
    assert_eq!(
        lines(&folder, &["query", "--disposition", "raw-only", "--count"]),
        ["6"]
    );
}

#[test]
fn scraping_twice_changes_nothing() {
    let folder = tempdir().unwrap();
    succeeds(&mut scrape(&folder, "9.1", page("9.1", STIR)));
    let before = database(&folder);
    assert!(succeeds(&mut scrape(&folder, "9.1", page("9.1", STIR))).contains("Nothing changed"));
    assert!(database(&folder) == before);
}

#[test]
fn one_file_holds_several_versions_and_the_newest_answers() {
    let folder = tempdir().unwrap();
    succeeds(&mut scrape(
        &folder,
        "9.3",
        page("9.3", &STIR.replace(".u32", ".u32, .s32")),
    ));
    succeeds(&mut scrape(&folder, "9.1", page("9.1", STIR)));
    assert_eq!(
        lines(&folder, &["query", "--opcode", "stir", "--count"]),
        ["6"]
    );
    assert_eq!(
        lines(
            &folder,
            &["query", "--opcode", "stir", "--count", "--isa", "9.1"]
        ),
        ["4"]
    );
}

#[test]
fn an_unread_line_is_reported_and_the_rest_is_kept() {
    let page = page("9.1", &format!("stir.{{{{x}}}} &lt;script&gt;;\n{STIR}"));
    let folder = tempdir().unwrap();
    let report = fails(scrape(&folder, "9.1", &page).arg("--strict"));
    assert!(
        report.contains("section 9.7.1.1 (kitchen-stir), Syntax line 1"),
        "{report}"
    );
    assert_eq!(
        lines(&folder, &["query", "--opcode", "stir", "--count"]),
        ["4"]
    );
    succeeds(&mut scrape(&folder, "9.1", &page));
}

#[test]
fn a_grid_past_the_limit_is_reported() {
    let folder = tempdir().unwrap();
    let page = page("9.1", &format!("{STIR}\nstir{} d;", "{.o}".repeat(40)));
    assert!(fails(scrape(&folder, "9.1", page).arg("--strict")).contains("candidates"));
}

#[test]
fn a_wrong_page_is_refused_and_the_database_is_untouched() {
    let good = page("9.1", STIR);
    let cases = [
        (good[..good.len() - 100].to_owned(), "cut short"),
        (page("9.3", STIR), "PTX ISA 9.3, not 9.1"),
        (
            "<html><title>Soup</title></html>".to_owned(),
            "no PTX manual",
        ),
        (
            good.replace("id=\"instructions\"", "id=\"soup\""),
            "lacks the instructions",
        ),
        (good.replace("<body>", &"<div>".repeat(100_000)), "nest"),
        ("%PDF-1.7".to_owned(), "a PDF"),
        (
            format!("From: <Saved by Blink>\r\nMIME-Version: 1.0\r\n\r\n{good}"),
            "web archive",
        ),
        ("\x7fELF".to_owned(), "a cubin"),
        (String::new(), "empty"),
    ];
    let folder = tempdir().unwrap();
    fails(&mut scrape(&folder, "9.1", &cases[0].0));
    assert!(!folder.path().join("ptxgen.db").exists());
    succeeds(&mut scrape(&folder, "9.1", &good));
    let before = database(&folder);
    for (bytes, cause) in cases {
        let error = fails(&mut scrape(&folder, "9.1", bytes));
        assert!(error.contains(cause), "{error}");
        assert!(database(&folder) == before, "{cause}");
    }
}

/// A browser writes out its own tree, with what the page's scripts have added.
fn as_a_browser_saves(page: &str) -> String {
    page.replace(
        "<html>",
        "<!-- saved from url=(0021)https://example.test/ -->\n<html class=\"js\">",
    )
    .replace("href=\"#", "href=\"https://example.test/#")
    .replace(
        "<table>",
        "<div class=\"wy-table-responsive\"><table><tbody>",
    )
    .replace("</table>", "</tbody></table></div>")
    .replace("<pre>", "<pre id=\"codecell0\">")
    .replace(
        "</pre>",
        "</pre><button class=\"copybtn\"><svg><title>Copy to clipboard</title></svg></button>",
    )
}

#[test]
fn other_encodings_of_a_page_give_the_same_database() {
    let clean = page("9.1", STIR);
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}")
            .encode_utf16()
            .flat_map(bytes)
            .collect::<Vec<u8>>()
    };
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(clean.as_bytes()).unwrap();
    let variants = [
        clean.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{clean}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        gzip.finish().unwrap(),
        as_a_browser_saves(&clean).into_bytes(),
    ];
    let folder = tempdir().unwrap();
    succeeds(&mut scrape(&folder, "9.1", &clean));
    for (index, bytes) in variants.iter().enumerate() {
        assert!(
            succeeds(&mut scrape(&folder, "9.1", bytes)).contains("Nothing changed"),
            "variant {index}"
        );
    }
}
