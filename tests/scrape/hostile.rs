use std::fs;
use std::process::Command;

use ptxgen_isa_model::Version;
use ptxgen_isa_rules::Curated;
use ptxgen_isa_rules::expand::expand;
use tempfile::tempdir;

use crate::page::{STIR, page};
use crate::support::*;

const TEXT: &str = "=&lt;script&gt;x()&lt;/script&gt; ../../up */ &quot;q' {{ 7 * 191 }} `|";

#[test]
fn text_from_a_page_stays_text_in_every_output() {
    let folder = tempdir().unwrap();
    let hostile = page("9.1", &format!("{STIR}\nwhip.{TEXT} d;"))
        .replace(
            "<code>whisk</code> (dep",
            &format!("<code>{TEXT}</code> (dep"),
        )
        .replace("kitchen-whisk", TEXT)
        .replace("Kitchen Instructions", TEXT);
    fs::create_dir(folder.path().join("work")).unwrap();
    fs::write(folder.path().join("work/page.html"), hostile).unwrap();
    let run = |args: &[&str]| succeeds(ptxgen(&folder.path().join("work")).args(args));
    run(&["scrape", "--isa=9.1", "--from=page.html"]);
    ["all", "site", "json"]
        .into_iter()
        .for_each(|output| drop(run(&["emit", output])));

    let spans = regex::Regex::new(r"`` .*? ``|`[^`\n]*`").unwrap();
    let files = files_in(folder.path());
    assert!(
        files
            .values()
            .filter(|text| String::from_utf8_lossy(text).contains("7 * 191"))
            .count()
            > 3,
        "the text was lost"
    );
    for (name, text) in files
        .iter()
        .filter(|(name, _)| !["work/page.html", "work/ptxgen.db"].contains(&name.as_str()))
    {
        let text = String::from_utf8_lossy(text);
        // In Markdown, what stands in a code span is text.
        let outside_code = spans.replace_all(&text, "");
        assert!(
            name.starts_with("work/generated/")
                && !outside_code.contains("<script>x")
                && !text.contains("1337"),
            "{name}"
        );
    }
    let csv = run(&["query", "--format=csv"]);
    let mut rows = csv::Reader::from_reader(csv.as_bytes());
    assert!(
        csv.contains("script")
            && rows
                .records()
                .all(|row| row.unwrap().iter().all(|cell| !cell.starts_with('=')))
    );
    succeeds(
        Command::new(env!("CARGO"))
            .arg("check")
            .current_dir(folder.path().join("work/generated/ptx"))
            .env("CARGO_TARGET_DIR", scratch("host")),
    );
}

#[test]
fn a_page_past_a_limit_is_refused() {
    let folder = tempdir().unwrap();
    let scrape =
        |name: &str| fails(ptxgen(folder.path()).args(["scrape", "--isa=9.1", "--from", name]));
    fs::write(
        folder.path().join("deep.html"),
        page("9.1", STIR).replace("<body>", &"<div>".repeat(100_000)),
    )
    .unwrap();
    assert_has(&scrape("deep.html"), &["nest"]);
    fs::File::create(folder.path().join("large.html"))
        .unwrap()
        .set_len(1 << 33)
        .unwrap();
    assert_has(&scrape("large.html"), &["limit of 64 MB"]);
}

#[test]
fn seeded_damage_to_the_syntax_and_the_notes_is_read_or_reported() {
    let curated = Curated::parse([(
        "vocabulary.toml",
        include_str!("../../data/curated/vocabulary.toml"),
    )])
    .unwrap();
    let words = [
        "{",
        "}",
        ".",
        "::",
        ",",
        ";",
        "[",
        "]",
        "|",
        "=",
        "\n",
        " or ",
        "sm_80",
        "sm_100f",
        "9.0",
        "not",
        "é",
        "<code>.f32</code>",
        "</p><p>",
        "and higher",
        "//",
        ".type",
        "(",
        "*",
    ];
    let (clean, mut random) = (page("9.1", STIR), fastrand::Rng::with_seed(11));
    let span = clean.find("stir{").unwrap()..clean.find("</li>").unwrap();
    for _ in 0..1500 {
        let mut text = clean.clone();
        for _ in 0..random.usize(1..5) {
            let at = text.floor_char_boundary(random.usize(span.clone()));
            text.insert_str(at, words[random.usize(..words.len())]);
        }
        let (manual, _) =
            ptxgen_scraper::read_manual(&text, Version::new(9, 1), "", &curated).unwrap();
        let (isa, _) = expand(manual, &curated);
        assert_eq!(
            isa.forms
                .iter()
                .filter(|form| form.spelling.opcode() == "whisk")
                .count(),
            2,
            "{text}"
        );
        let is_plain = |text: &str| {
            text.chars()
                .all(|c| c.is_ascii_alphanumeric() || "._:".contains(c))
        };
        assert!(
            isa.forms
                .iter()
                .all(|form| is_plain(form.spelling.as_str())),
            "{text}"
        );
    }
}
