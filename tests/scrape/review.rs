//! Manuals that differ from the reviewed ones: the 9.5 page before its review, and edited copies of it.

use std::fs;
use std::process::Command;

use itertools::Itertools;
use ptxgen::builtin;
use ptxgen_isa_model::{Disposition, Form, Version};
use ptxgen_isa_rules::expand::expand;
use ptxgen_isa_rules::review::unreviewed_changes;
use ptxgen_isa_rules::{Curated, Review};
use ptxgen_isa_store::snapshot::Snapshot;
use ptxgen_scraper::read_manual;
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::support::*;

fn page_of_9_5() -> String {
    fs::read_to_string(manual("9.5")).unwrap()
}

#[track_caller]
fn edited(page: &str, edits: &[(&str, &str)]) -> String {
    let mut page = page.to_owned();
    for (from, to) in edits {
        assert!(page.contains(from), "no {from:?}");
        page = page.replace(from, to);
    }
    page
}

/// `scrape --strict` of the 9.5 page with some edits, as the manual of 9.6.
fn scrape_as_9_6(folder: &TempDir, edits: &[(&str, &str)]) -> Command {
    let page = edited(&as_9_6(&page_of_9_5(), "sm_90"), edits);
    fs::write(folder.path().join("page.html"), page).unwrap();
    let mut command = ptxgen(folder.path());
    command.args(["scrape", "--isa=9.6", "--from=page.html", "--strict"]);
    command
}

fn run(folder: &TempDir, line: &str) -> String {
    succeeds(ptxgen_with_tools(folder.path()).args(line.split(' ')))
}

fn forms(folder: &TempDir, spelling: &str) -> Vec<Value> {
    let mut answer = json_lines(ptxgen(folder.path()).args(["show", "--format=json", spelling]));
    serde_json::from_value(answer[0]["forms"].take()).unwrap()
}

#[test]
#[cfg_attr(not(has_manuals), ignore = "PTXGEN_MANUALS is not set")]
fn typos_a_renamed_operand_and_a_minifier_are_no_change() {
    let folder = tempdir().unwrap();
    let edits = [
        (
            "cvt.rn{.relu}.f16x2.f8x2type",
            "cvt.rn.{.relu}.f16x2.f8x2type",
        ),
        ("popc.type  d, a;", "popc..type  d , a"),
        ("clz.type  d, a;", "clz .type  d, a;"),
        ("timeHint", "suspendTimeHint"),
        ("</body>", ""),
        ("</html>", ""),
    ];
    let mut scrape = scrape_as_9_6(&folder, &edits);
    succeeds(&mut scrape);
    for filter in ["", " --disposition=strict", " --evidence=validated"] {
        let count = |isa: &str| run(&folder, &format!("query --count --isa={isa}{filter}"));
        assert_eq!(count("9.6"), count("9.5"), "{filter}");
    }
    assert_eq!(run(&folder, "query --count --disposition=raw-only"), "0\n");
}

#[test]
#[cfg_attr(not(has_manuals), ignore = "PTXGEN_MANUALS is not set")]
fn a_new_or_changed_form_is_named_and_inherits_nothing() {
    let folder = tempdir().unwrap();
    let edits = [
        ("popc.type  d, a;", "popc{.sat}.type  d, a;"),
        ("clz.type  d, a;", "clz.type  d, a, b;"),
        ("brev.type  d, a;", "brev.type  a, d;"),
        ("bfe.type  d, a, b, c;", "bfe.u32  d, a, b, c;"),
        ("{, attributeOverrideInfo}", "{, attributes}{, more}"),
        ("miscellaneous-instructions-nanosleep", "a-nap"),
    ];
    let mut scrape = scrape_as_9_6(&folder, &edits);
    assert_has(
        &fails(&mut scrape),
        &[
            "(integer-arithmetic-instructions-popc) has changed its Syntax since PTX ISA 9.5",
            "(integer-arithmetic-instructions-clz) has changed its Syntax",
            "(integer-arithmetic-instructions-brev) has changed its Syntax",
            "(integer-arithmetic-instructions-bfe) has changed its Syntax",
            "(a-nap) is new",
            "(miscellaneous-instructions-nanosleep) is gone",
            "a curated rule no longer matches: fabric.toml",
        ],
    );
    for (spelling, disposition) in [
        ("popc.b32", "strict"),
        ("popc.sat.b32", "raw-only"),
        ("clz.b32", "raw-only"),
        ("brev.b32", "raw-only"),
    ] {
        let found = forms(&folder, spelling);
        let found = found.iter().map(|form| &form["disposition"]).collect_vec();
        assert_eq!(found, [disposition], "{spelling}");
    }
    let summary = CURATED.summary("integer-arithmetic-instructions-popc");
    assert_has(&run(&folder, "show popc.b32"), &[summary.unwrap()]);
    assert!(!run(&folder, "show popc.sat.b32").contains(summary.unwrap()));

    assert_eq!(forms(&folder, "bfe.u32")[0]["documented"], true);
    assert_eq!(forms(&folder, "bfe.s64")[0]["documented"], false);
}

#[test]
#[cfg_attr(not(has_manuals), ignore = "PTXGEN_MANUALS is not set")]
fn verify_finds_the_operands_of_a_new_instruction_and_refuses_no_guess() {
    let folder = tempdir().unwrap();
    let edits = [
        ("miscellaneous-instructions-trace-mark", "a-new-section"),
        ("popc.type  d, a;", "popc{.sat}.type  d, a;"),
    ];
    let mut scrape = scrape_as_9_6(&folder, &edits);
    fails(&mut scrape);
    let verify = "verify --force --opcode=trace,popc --disposition=raw-only";
    assert_has(&run(&folder, verify), &["no verdict", "0 are refused"]);
    assert_eq!(forms(&folder, "popc.sat.b32")[0]["ptxas"], Value::Null);

    let with_payload = forms(&folder, "trace.mark.b32")
        .into_iter()
        .find(|form| form["syntax"].as_str().unwrap().ends_with("id, payload"))
        .unwrap();
    assert_eq!(with_payload["disposition"], "raw-only");
    assert_eq!(with_payload["evidence"], "assembles");
    assert_eq!(with_payload["floors"]["sm_107f"], "9.5");

    let module = ".version 9.5\n.target sm_107f\n.entry k() {\n.reg .b32 r;\ntrace.mark 1;\ntrace.mark.b32 1, r;\n}\n";
    fs::write(folder.path().join("k.ptx"), module).unwrap();
    assert_has(&run(&folder, "check k.ptx"), &["0 errors"]);
}

/// Today's rules without those that only 9.5 needs, and with none retired by it.
fn rules_before_9_5() -> Curated {
    let without_9_5 = |text: &str| {
        let blocks = text.split("[[block]]\n");
        let mut blocks = blocks.filter(|block| !block.contains("\nsince = \"9.5\""));
        blocks.join("[[block]]\n").replace("until = \"9.4\"\n", "")
    };
    let files = builtin::curated_files().into_iter();
    let files = files
        .map(|(name, text)| (name, without_9_5(text)))
        .collect_vec();
    Curated::parse(files.iter().map(|(name, text)| (*name, text.as_str()))).unwrap()
}

fn review_before_9_5() -> Review {
    let snapshot = Snapshot::new(builtin::snapshot_files());
    let manuals = [2, 4].map(|minor| snapshot.manual_of(Version::new(9, minor)).unwrap());
    Review::new(manuals.into(), rules_before_9_5())
}

#[test]
#[cfg_attr(not(has_manuals), ignore = "PTXGEN_MANUALS is not set")]
fn before_its_review_the_9_5_page_is_loud_and_has_no_new_strict_form() {
    let page = page_of_9_5();
    let curated = rules_before_9_5().with_review(review_before_9_5);
    let (manual, unread) = read_manual(&page, Version::new(9, 5), "a page", &curated).unwrap();
    let (isa, unexpanded) = expand(manual, &curated);
    assert_has(
        &[unread, unexpanded].concat().iter().join("\n"),
        &["nothing defines `.sem_alias`"],
    );
    assert_has(
        &unreviewed_changes(&isa, &curated).join("\n"),
        &[
            "trace-mark) is new",
            "membar) has changed its Syntax",
            "no longer matches: fabric.toml",
        ],
    );
    assert!(
        isa.candidates()
            .all(|form| !form.spelling.as_str().contains("_alias"))
    );

    let key = |form: &Form| {
        let spelling = CURATED.vocabulary.order_key(form.spelling.as_str());
        (spelling, form.signature.shape())
    };
    let old_manual = Snapshot::new(builtin::snapshot_files()).manual_of(Version::new(9, 4));
    let (old, _) = expand(old_manual.unwrap(), &CURATED);
    let old: std::collections::HashSet<_> = old.candidates().map(key).collect();
    let new = isa.candidates().filter(|form| !old.contains(&key(form)));
    let dispositions = new.map(|form| form.disposition).counts();
    assert_eq!(dispositions.keys().collect_vec(), [&Disposition::RawOnly]);
}
