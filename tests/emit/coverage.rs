//! The committed tables, crate and fixtures, against the database's views.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use itertools::Itertools;
use ptxgen_isa_model::{Disposition, Evidence, Target};
use regex::Regex;

use crate::support::*;

fn sql(statement: &str) -> Vec<String> {
    succeeds(ptxgen(&scratch("empty")).args(["sql", statement, "--format=plain"]))
        .lines()
        .map(str::to_owned)
        .collect()
}

#[test]
fn the_tables_the_database_and_the_crate_agree_both_ways() {
    let surface = fs::read_to_string(root().join("generated/coverage/surface.md"))
        .unwrap()
        .replace(',', "");
    let (row, cell) = (
        Regex::new(r"(?m)^\| \[9\.7[\d.]+\]\(\S+#(\S+)\).*").unwrap(),
        Regex::new(r"(\d+)&nbsp;([\w-]+)").unwrap(),
    );
    let cells = |row: regex::Captures<'_>| {
        cell.captures_iter(&row[0])
            .map(|found| format!("{}\t{}\t{}", &row[1], &found[2], &found[1]))
            .collect_vec()
    };
    let counts = |column| {
        sql(&format!(
            "SELECT instruction, {column}, count(*) FROM forms GROUP BY 1, 2"
        ))
    };
    assert!(
        row.captures_iter(&surface)
            .flat_map(cells)
            .sorted()
            .eq(["disposition", "evidence"]
                .into_iter()
                .flat_map(counts)
                .sorted())
    );

    let sources = files_in(&root().join("generated/ptx/src/opcodes"))
        .into_values()
        .map(|text| String::from_utf8(text).unwrap())
        .join("");
    // A function's documentation starts with its statement.
    let functions =
        Regex::new(r"\n\n/// `([^ ;`]+).*\n(?:[/#].*\n)+pub (?:unsafe )?fn (\w+)").unwrap();
    let named: BTreeMap<&str, &str> = functions
        .captures_iter(&sources)
        .map(|found| found.extract().1)
        .map(|[spelling, name]| (name, spelling))
        .collect();
    let strict = sql("SELECT spelling FROM forms WHERE disposition = 'strict'");
    assert!(
        named
            .values()
            .copied()
            .sorted()
            .eq(strict.iter().map(String::as_str).sorted())
    );

    let reference = fs::read_to_string(root().join("generated/coverage/reference.md")).unwrap();
    let shown = Regex::new(r"`ptx::(\w+)`")
        .unwrap()
        .captures_iter(&reference)
        .map(|found| found[1].to_owned())
        .collect_vec();
    assert_eq!(
        shown.len(),
        sql("SELECT DISTINCT instruction FROM forms WHERE disposition = 'strict'").len()
    );
    assert!(shown.iter().all(|name| named.contains_key(name.as_str())));
}

#[test]
fn the_fixtures_cover_every_rule_and_qualifier() {
    let manifest: ptxgen_isa_model::manifest::Manifest =
        serde_json::from_slice(&fs::read(root().join("generated/fixtures/manifest.json")).unwrap())
            .unwrap();
    let accepted = manifest
        .fixtures
        .iter()
        .filter(|fixture| fixture.expect == ptxgen_isa_model::manifest::Expect::Accept);
    let spellings: BTreeSet<&str> = accepted
        .flat_map(|fixture| &fixture.cases)
        .map(|case| case.spelling.as_str())
        .collect();
    let parts = |only_fixtures: bool| {
        let forms = ISA
            .forms
            .iter()
            .filter(|form| !only_fixtures || spellings.contains(form.spelling.as_str()));
        forms
            .flat_map(|form| form.spelling.words().map(|part| (form.rule, part)))
            .collect::<BTreeSet<_>>()
    };
    assert!(parts(true) == parts(false));
}

#[test]
fn a_gpu_has_proved_most_of_each_instruction_and_every_other_form_has_its_reason() {
    let target: Target = "90a".parse().unwrap();
    let forms = ISA
        .forms
        .iter()
        .filter(|form| {
            form.disposition <= Disposition::Generic
                && form.floors.allows(target, ISA.manual.version)
        })
        .collect_vec();
    let sections = forms
        .chunk_by(|a, b| a.rule.section == b.rule.section)
        .collect_vec();
    let share = |least: Evidence| {
        let shares = sections.iter().map(|section| {
            section
                .iter()
                .filter(|form| form.evidence() >= least)
                .count() as f64
                / section.len() as f64
        });
        shares.sum::<f64>() / sections.len() as f64
    };
    let shares = [share(Evidence::Executes), share(Evidence::Validated)];
    assert!(
        shares[0] >= 0.9 && shares[1] >= 0.8,
        "{shares:?}: a changed binding needs a new run, as docs/gpu.md says"
    );
    assert!(forms.iter().all(|form| {
        form.proof.as_ref().is_some_and(|proof| {
            proof.reason.is_some() || proof.evidence() == Some(Evidence::Validated)
        })
    }));
}

#[test]
fn a_changed_binding_takes_a_form_s_evidence_away() {
    let mut isa = ptxgen_isa_model::Isa::new(
        ISA.manual.clone(),
        ISA.forms
            .iter()
            .filter(|form| form.spelling.as_str() == "sub.s32")
            .cloned()
            .collect(),
    );
    assert_eq!(isa.forms[0].evidence(), Evidence::Validated);
    std::sync::Arc::make_mut(&mut isa.forms[0].signature)
        .operands
        .swap(0, 1);
    let proof = isa.forms[0].proof.clone().unwrap();
    ptxgen_isa_store::measurements::set_proof(&mut isa.forms[0], proof);
    assert_eq!(isa.forms[0].evidence(), Evidence::Assembles);
}
