//! The codes' explanations: their examples, `--explain`, and the page that is made from them.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use ptxgen_check::check::Code;
use rayon::prelude::*;

use crate::docs::shell;
use crate::support::*;

const INTRODUCTION: &str = "\
<!-- Made from analysis/check/codes/ by `PTXGEN_BLESS=1 cargo test --test cli codes::`. -->

# The codes of `check` and `run`

Each diagnostic of [`ptxgen check`](check.md) and [`ptxgen run`](run.md) ends with a code.
`ptxgen check --explain CODE` prints the code's section of this page. The table gives the usual severity;
what `check` cannot be sure of is a note, whatever its code. A hazard, such as `proxy`, is an error in `run` and a
warning in `check`.

| Code | Severity | Meaning |
|---|---|---|
";

/// Writes the files of a section into `folder`, and returns the section's commands if it has any.
fn write_files<'a>(section: &'a str, folder: &Path) -> Option<&'a str> {
    let mut commands = None;
    for block in section.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if language == "sh" {
            commands = Some(text);
        } else {
            let (_, name) = text.lines().next().unwrap().split_once(' ').unwrap();
            fs::write(folder.join(name), text).unwrap();
        }
    }
    commands
}

#[test]
fn each_example_gives_its_code_and_each_fix_is_clean() {
    Code::ALL.par_iter().for_each(|code| {
        let (name, folder) = (code.name(), tempfile::tempdir().unwrap());
        let folder = folder.path();
        let (_, rest) = code.explanation().split_once("## Example").unwrap();
        let (example, fix) = rest.split_once("## Fix").unwrap();

        let commands = write_files(example, folder).unwrap();
        let printed = text_of(&shell(folder, commands).output().unwrap());
        let severity = format!(" {}: ", code.severity().name());
        let shows_code = |it: &str| it.contains(&severity) && it.ends_with(&format!(" [{name}]"));
        assert!(printed.lines().any(shows_code), "{name}:\n{printed}");

        let commands = write_files(fix, folder).unwrap_or(commands);
        let printed = succeeds(&mut shell(folder, commands));
        for other in Code::ALL {
            let tag = format!(" [{}]\n", other.name());
            assert!(!printed.contains(&tag), "the fix of {name}:\n{printed}");
        }
    });
}

#[test]
fn explain_needs_no_path_and_lists_the_codes_for_a_wrong_one() {
    let printed = succeeds(ptxgen(root()).args(["check", "--explain", "clobber"]));
    let expected = [
        "clobber (warning)",
        Code::Clobber.meaning(),
        "Example",
        "Fix",
    ];
    assert_has(&printed, &expected);
    let refusal = fails(ptxgen(root()).args(["check", "--explain", "clober"]));
    assert_has(&refusal, &["clobber", "unresolved"]);
}

#[test]
fn the_page_of_codes_is_made_from_their_explanations() {
    let codes = Code::ALL.iter();
    let codes = codes.sorted_by_key(|code| (code.severity(), code.name()));
    let (mut table, mut sections) = (INTRODUCTION.to_owned(), String::new());
    for code in codes {
        let (name, severity) = (code.name(), code.severity().name());
        table += &format!(
            "| [`{name}`](#{name}) | {severity} | {} |\n",
            code.meaning()
        );
        let text = code.explanation().replace("\n## ", "\n### ");
        sections += &format!("\n## {name}\n\n{text}");
    }
    let (page, path) = (table + &sections, root().join("docs/check-codes.md"));
    if std::env::var_os("PTXGEN_BLESS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == page,
        "docs/check-codes.md is stale; run this test with PTXGEN_BLESS=1"
    );
}
