//! The hazards that `check` finds, in each format and under each way of steering it.

use std::fs;

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::oracle::*;
use crate::support::*;

const EARLY_LOAD: &str = include_str!("../diagnostics/modules/race.ptx");

#[test]
fn a_hazard_gives_its_source_line_and_its_other_statement_in_json_and_sarif() {
    let report = check_modules(&[EARLY_LOAD]).remove(0);
    assert_eq!(summary(&report), ["10:3 warning race"]);
    let source = |line: u32| json!([{ "file": "k.cu", "line": line, "column": 3 }]);
    let other = json!({ "line": 12, "spelling": "griddepcontrol.wait", "source": source(11) });
    let diagnostic = &report["diagnostics"][0];
    assert_eq!(
        (&diagnostic["source"], &diagnostic["other"]),
        (&source(12), &other)
    );

    let folder = tempdir().unwrap();
    fs::write(folder.path().join("k.ptx"), EARLY_LOAD).unwrap();
    let log =
        json_lines(ptxgen(folder.path()).args(["check", "k.ptx", "--format=sarif"])).remove(0);
    let related = log["runs"][0]["results"][0]["relatedLocations"].as_array();
    let place = |it: &Value| {
        let place = &it["physicalLocation"];
        json!([
            place["artifactLocation"]["uri"],
            place["region"]["startLine"]
        ])
    };
    let places: Vec<Value> = related.unwrap().iter().map(place).collect();
    assert_eq!(places, [json!(["k.cu", 12]), json!(["k.ptx", 12])]);
}

#[test]
fn flags_comments_and_baselines_steer_a_hazard() {
    let folder = tempdir().unwrap();
    let check = |flags: &[&str]| {
        let mut command = ptxgen(folder.path());
        command.args(["check", "k.ptx"]).args(flags);
        command
    };
    fs::write(folder.path().join("k.ptx"), EARLY_LOAD).unwrap();
    assert_has(
        &fails(&mut check(&["--deny=race"])),
        &["k.ptx:10:3: error:"],
    );
    assert_has(&succeeds(&mut check(&["--allow=race"])), &["0 warnings"]);
    succeeds(&mut check(&["--write-baseline=known.json"]));
    assert_has(
        &succeeds(&mut check(&["--baseline=known.json"])),
        &["0 warnings"],
    );

    let allowed = |at: &str| EARLY_LOAD.replace(at, &format!("{at} // ptxgen: allow(race)"));
    for report in check_modules(&[allowed("v, [p];"), allowed("wait;")]) {
        assert_eq!(summary(&report), [""; 0]);
    }
}
