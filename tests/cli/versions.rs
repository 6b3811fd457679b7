//! The built-in versions, and what the commands say of the one that answers.

use std::fs;
use std::process::Command;

use itertools::Itertools;
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::page::{STIR, page};
use crate::support::*;

fn run(folder: &TempDir, line: &str) -> String {
    succeeds(ptxgen(folder.path()).args(line.split(' ')))
}

/// What `check` finds in a module for sm_107f, and what ptxas prints; ptxas must take it.
fn check_and_assemble(version: &str, items: &str) -> (Vec<String>, String) {
    let folder = tempdir().unwrap();
    let module = format!(".version {version}\n.target sm_107f\n.address_size 64\n{items}\n");
    fs::write(folder.path().join("k.ptx"), module).unwrap();
    let ptxas = Command::new(tool("ptxas"))
        .current_dir(&folder)
        .args(["-arch=sm_107f", "k.ptx"])
        .output()
        .unwrap();
    assert!(ptxas.status.success(), "{ptxas:?}");
    let report: Value = serde_json::from_str(&run(&folder, "check --format=json k.ptx")).unwrap();
    let findings = report["diagnostics"].as_array().unwrap().iter();
    let findings = findings.filter(|it| it["code"] != "emulated");
    let messages = findings.map(|it| it["message"].as_str().unwrap().to_owned());
    (messages.collect(), String::from_utf8(ptxas.stderr).unwrap())
}

#[test]
fn each_built_in_version_answers_and_the_newest_is_the_default() {
    let folder = tempdir().unwrap();
    for (flag, version, instructions) in [
        ("", "9.5", 223),
        (" --isa=9.4", "9.4", 221),
        (" --isa=9.2", "9.2", 198),
    ] {
        let wanted = [
            format!("isa {version}"),
            format!("instructions {instructions}"),
        ];
        assert_has(
            &run(&folder, &format!("info{flag}")),
            &[&wanted[0], &wanted[1]],
        );
        let unmeasured = "SELECT count(*) FROM forms WHERE disposition = 'raw-only' OR (evidence = 'spelled' AND disposition != 'out-of-scope')";
        let mut sql = ptxgen(folder.path());
        sql.args(["sql", "--format=plain", unmeasured]);
        assert_eq!(succeeds(sql.args(flag.split_whitespace())), "0\n");
    }
    assert!(files_in(folder.path()).is_empty());
}

#[test]
fn sql_that_asks_for_a_version_is_told_which_one_the_built_in_views_hold() {
    let folder = tempdir().unwrap();
    let notes = |arguments: &[&str]| {
        let output = ptxgen(folder.path()).arg("sql").args(arguments).output();
        String::from_utf8(output.unwrap().stderr).unwrap()
    };
    let of_9_4 = "SELECT origin FROM manuals WHERE isa = '9.4'";
    assert_has(&notes(&[of_9_4]), &["PTX ISA 9.5", "--isa"]);
    assert_eq!(notes(&[of_9_4, "--isa=9.4"]), "");
    assert_eq!(notes(&["SELECT origin FROM manuals"]), "");
}

#[test]
fn the_difference_of_9_4_and_9_5_has_only_what_9_5_brought() {
    let changes = run(&tempdir().unwrap(), "diff 9.4 9.5");
    assert_has(
        &changes,
        &[
            "trace.mark",
            "tensormap.query",
            "%locality_domain_id",
            ".metadata_section",
            "fabric.wait.sync_restrict::reads",
        ],
    );
    for older in [
        ".language",
        ".minperctamemory",
        ".loc_intermediate",
        ".nv_intermediate",
    ] {
        assert!(!changes.contains(older), "{older} in:\n{changes}");
    }
}

#[test]
fn a_dropped_form_that_ptxas_takes_is_known_and_marked() {
    let folder = tempdir().unwrap();
    let dropped = ISA.forms.iter();
    let dropped = dropped.filter(|form| !ISA.manual.rule(form.rule).is_documented());
    let dropped = dropped.map(|form| form.spelling.as_str()).collect_vec();
    assert_eq!(dropped.len(), 42);
    assert!(
        dropped
            .iter()
            .all(|it| it.starts_with("st.async") && it.contains(".cluster"))
    );

    let spelling = dropped.iter().find(|it| it.ends_with("bytes.b32")).unwrap();
    let show = |isa: &str| run(&folder, &format!("show {spelling} --isa={isa}"));
    assert_has(&show("9.5"), &["no longer documented"]);
    assert!(!show("9.2").contains("no longer documented"));
    let kernel = format!(".entry k() {{ .reg .b32 r; .reg .b64 d; {spelling} [d], r, [d]; }}");
    assert_eq!(
        check_and_assemble("9.5", &kernel).0,
        [format!("`{spelling}` is no longer documented")]
    );
}

#[test]
fn a_deprecated_form_gets_a_warning_where_ptxas_gives_one() {
    let kernel = ".entry k() { fabric.wait.sync_restrict::reads; }";
    for (version, is_deprecated) in [("9.4", false), ("9.5", true)] {
        let (findings, ptxas) = check_and_assemble(version, kernel);
        assert_eq!(ptxas.contains("deprecated"), is_deprecated, "{ptxas}");
        assert_eq!(findings.concat().contains("has no effect"), is_deprecated);
    }
}

#[test]
fn check_takes_the_directives_and_labels_that_ptxas_takes() {
    let module = r#"
        .file 1 "k.py"
        .metadata_section { .metadata_domain 1 .metadata 1 { "stage", .b32 0, .metadata_label "load" } }
        .entry k() .minperctamemory 64 {
            .reg .b32 r; .reg .pred p;
            .loc_intermediate 1 2 3
            mov.u32 r, %locality_domain_id;
            trace.mark.b32 1, r;
            trace.mark 2, load;
            trace.mark.cond.b32 3, !p, r, load;
        }"#;
    assert_eq!(check_and_assemble("9.5", module).0, [""; 0]);
}

#[test]
fn each_command_says_when_the_database_answers_for_an_older_version() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("page.html"), page("9.1", STIR)).unwrap();
    let module = ".version 7.0\n.target sm_80\n.entry k {}\n";
    fs::write(folder.path().join("k.ptx"), module).unwrap();
    let printed = |line: &str| {
        let mut command = ptxgen_with_tools(folder.path());
        let output = command.args(line.split(' ')).output().unwrap();
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap())
    };
    for line in [
        "scrape --isa=9.1 --from=page.html",
        "query",
        "query --count",
        "show stir.u32",
        "check k.ptx",
        "lower stir.u32",
        "targets",
        "info",
        "sql SELECT(1)",
        "census k.ptx",
        "emit json",
        "verify",
        "snapshot --out=snapshot",
    ] {
        let [out, errors] = printed(line);
        assert_eq!(errors.matches("`--isa 9.5`").count(), 1, "{line}: {errors}");
        assert!(!out.contains("--isa"), "{line}: {out}");
    }
    assert_eq!(printed("query --count --isa=9.1")[1], "");
    assert_has(&printed("emit json --isa=9.1").concat(), &["PTX ISA 9.1"]);
}

#[test]
fn snapshot_writes_all_of_its_files_or_none() {
    let folder = tempdir().unwrap();
    let out = folder.path().join("out");
    fs::create_dir_all(out.join("verdicts.tsv")).unwrap();
    for name in ["floors.tsv", "manual.jsonl"] {
        fs::copy(root().join("data/snapshot").join(name), out.join(name)).unwrap();
    }
    let before = files_in(&out);
    let mut snapshot = ptxgen(folder.path());
    snapshot.args(["snapshot", "--isa=9.2", "--out=out"]);
    assert_has(&fails(&mut snapshot), &["verdicts.tsv", "as it was"]);
    assert_eq!(files_in(&out), before);

    fs::remove_dir(out.join("verdicts.tsv")).unwrap();
    assert_has(&fails(&mut with_file_limit(&snapshot, 400)), &["as it was"]);
    assert_eq!(files_in(&out), before);

    // A whole run leaves nothing of a killed one, and can replace its own files.
    assert_is_killed_writing(&snapshot);
    succeeds(&mut snapshot);
    succeeds(&mut snapshot);
    let built_in = files_in(&root().join("data/snapshot"));
    assert!(files_in(&out).keys().eq(built_in.keys()));
}

#[test]
fn snapshot_replaces_no_file_of_the_user() {
    let folder = tempdir().unwrap();
    let names = files_in(&root().join("data/snapshot"));
    let names: Vec<&str> = names.keys().map(String::as_str).collect();
    for name in &names {
        fs::write(folder.path().join(name), "mine").unwrap();
    }
    let before = files_in(folder.path());
    for out in [".", "new/.."] {
        let refusal = fails(ptxgen(folder.path()).args(["snapshot", "--isa=9.2", "--out", out]));
        assert_has(&refusal, &names);
        assert_eq!(files_in(folder.path()), before);
    }
}
