use std::collections::BTreeMap;
use std::process::Command;

use itertools::Itertools;
use ptxgen_isa_model::{Floor, Form, Target};
use ptxgen_probe::{Header, Line, Variation, checking_module};
use rayon::prelude::*;
use regex::Regex;

use crate::support::{exhaustive, sample, tool};
use crate::{ISA, forms_of};

/// ptxas's time grows faster than a module's length.
const LINES_IN_A_MODULE: usize = 2_000;

/// Whether ptxas takes each line, asked with none of `verify`'s shortcuts.
fn accepted(header: Header, lines: &[&Line]) -> Vec<bool> {
    lines
        .par_chunks(LINES_IN_A_MODULE)
        .flat_map_iter(|some| accepted_together(header, some))
        .collect()
}

fn accepted_together(header: Header, lines: &[&Line]) -> Vec<bool> {
    let chip = match ISA.manual.targets.current_name(header.target) {
        old if old.number < 75 => "75".to_owned(),
        current => current.short(),
    };
    let (error, folder) = (
        Regex::new(r"k.ptx, line (\d+); (?:error|fatal)").unwrap(),
        tempfile::tempdir().unwrap(),
    );
    let mut verdicts = vec![true; lines.len()];
    for mut open in (0..lines.len())
        .into_group_map_by(|&index| lines[index].setting.option)
        .into_values()
    {
        while !open.is_empty() {
            let module = checking_module(
                header,
                &open.iter().map(|&index| lines[index]).collect_vec(),
            );
            std::fs::write(folder.path().join("k.ptx"), &module.text).unwrap();
            let mut ptxas = Command::new(tool("ptxas"));
            let output = ptxas
                .current_dir(&folder)
                .args([&format!("-arch=compute_{chip}"), "-w", "k.ptx"])
                .output()
                .unwrap();
            if output.status.success() {
                break;
            }
            let log = String::from_utf8_lossy(&output.stderr);
            let refused = error
                .captures_iter(&log)
                .filter_map(|found| module.form_at(found[1].parse().unwrap()));
            assert!(
                refused.map(|place| verdicts[open[place]] = false).count() > 0,
                "{header:?}: {log}"
            );
            open.retain(|&index| verdicts[index]);
        }
    }
    verdicts
}

#[test]
fn stored_floors_equal_ptxas_across_targets_and_versions() {
    let all = ISA
        .forms
        .iter()
        .chain(&ISA.registers)
        .chain(&ISA.refused)
        .collect_vec();
    let forms = sample(&all, 2, |form| form.rule.section);
    let lines = forms.iter().map(|form| Line::new(form)).collect_vec();
    let headers = ISA.manual.targets.iter().flat_map(|info| {
        ISA.manual
            .versions()
            .filter(|&version| version >= info.since)
            .map(|version| Header {
                target: info.target,
                version,
            })
    });
    let wrong = |header: Header| {
        let verdicts = accepted(header, &lines.iter().collect_vec());
        let stored = |form: &Form| {
            form.verdict
                .as_ref()
                .unwrap()
                .floors
                .allows(header.target, header.version)
        };
        forms
            .iter()
            .zip(verdicts)
            .filter(|(form, verdict)| stored(form) != *verdict)
            .map(|(form, _)| {
                (
                    form.syntax(),
                    format!("{} at {}", header.target, header.version),
                )
            })
            .collect_vec()
    };
    let mut headers = headers.collect_vec();
    if !exhaustive() {
        fastrand::Rng::with_seed(94).shuffle(&mut headers);
        headers.truncate(headers.len() / 3);
    }
    let wrong: Vec<_> = headers.into_par_iter().flat_map(wrong).collect();
    assert!(
        wrong.is_empty(),
        "{} cells, such as {:#?}",
        wrong.len(),
        wrong
            .iter()
            .unique_by(|cell| &cell.0)
            .take(10)
            .collect_vec()
    );
}

#[test]
fn floors_that_people_have_got_wrong_hold() {
    const TARGETS: &str = "75 80 86 89 90 90a 100 100f 100a 103a 107 107f 107a 110a 120 120f 120a";
    const LATER: &str = "8.6 8.8 8.6 8.8 9.4 9.4 9.4 9.0 8.7 8.8 8.7";
    let copy = |space| format!("cp.async.bulk.shared::{space}.global.mbarrier::complete_tx::bytes");
    for (spelling, row) in [
        (
            "cvt.rn.satfinite.e2m1x2.f32",
            "- - - - - - - 8.8 8.6 8.8 - 9.4 9.4 9.0 - 8.8 8.7",
        ),
        ("cvt.rn.satfinite.e4m3x2.f32", "- - - 8.1 7.8 8.0"),
        ("cvt.f32.bf16", "- 7.1 7.1 7.8 7.8 8.0"),
        ("cvt.ftz.f32.bf16", "- - - - 7.8 8.0"),
        (&copy("cta"), "- - - - 8.6 8.6"),
        (&copy("cluster"), "- - - - 8.0 8.0"),
        (
            "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32",
            "- 7.0 7.1 7.8 7.8 8.0",
        ),
        ("atom.cas.b128", "- - - - 8.3 8.3"),
        (
            "wgmma.fence.sync.aligned",
            "- - - - - 8.0 - - - - - - - - - - -",
        ),
        (
            "add.rn.f32x2.f16x2.f32x2",
            "- - - - - - - - - - - 9.4 9.4 - - - -",
        ),
        (
            "spcompress.b8.b2.sp::2:4.x1",
            "- - - - - - - - - - - - 9.4 - - - -",
        ),
    ] {
        let floor = |target: &str| {
            forms_of(spelling)[0]
                .floors
                .get(target.parse().unwrap())
                .map_or("-".into(), |floor| floor.to_string())
        };
        let wanted = row.split(' ').chain(LATER.split(' ')).take(17).join(" ");
        assert_eq!(
            TARGETS.split(' ').map(floor).join(" "),
            wanted,
            "{spelling}"
        );
    }
    assert_eq!(
        forms_of("shfl.up.b32")[0].floors.get("70".parse().unwrap()),
        "6.0-6.3".parse().ok()
    );
}

#[test]
fn the_notes_alone_give_ptxas_s_floors_for_95_percent_of_each_instruction_on_average() {
    let current = |floors: &ptxgen_isa_model::Floors| {
        floors
            .iter()
            .filter(|(target, _)| target.number >= 75)
            .collect::<BTreeMap<Target, Floor>>()
    };
    let share = |forms: &[Form]| {
        forms
            .iter()
            .filter(|form| current(&form.documented) == current(&form.floors))
            .count() as f64
            / forms.len() as f64
    };
    let shares = ISA
        .forms
        .chunk_by(|a, b| a.rule.section == b.rule.section)
        .map(share)
        .collect_vec();
    let mean = shares.iter().sum::<f64>() / shares.len() as f64;
    assert!(mean >= 0.95, "{mean}");
}

#[test]
fn ptxas_takes_the_immediates_sinks_negations_and_selectors_that_operands_claim() {
    let all = ISA
        .forms
        .iter()
        .filter(|form| form.disposition < ptxgen_isa_model::Disposition::OutOfScope)
        .collect_vec();
    let forms = sample(&all, 1, |form| form.rule);
    let home = |form: &&Form| {
        let (target, floor) = form.floors.iter().last().unwrap();
        Header {
            target,
            version: floor.max.unwrap_or(ISA.manual.version),
        }
    };
    let is_exempt = |text: &str| {
        // The range of `src_size` ends at the largest `cp_size`, and the probe takes the smallest.
        text.contains("], 4, 16")
            // This value has a floor of its own, which the tests of `check` hold against ptxas.
            || (text.contains(".swizzle_mode") && text.ends_with(" 4;"))
    };
    let refused = |(header, forms): (Header, Vec<&Form>)| {
        let varied = |form: &Form| {
            let all = Variation::all(form);
            let step = if exhaustive() {
                1
            } else {
                all.len().div_ceil(40).max(1)
            };
            all.iter()
                .step_by(step)
                .map(|variation| Line::varied(form, variation))
                .collect_vec()
        };
        let lines = forms
            .into_iter()
            .flat_map(varied)
            .filter(|line| !is_exempt(&line.text))
            .collect_vec();
        let verdicts = accepted(header, &lines.iter().collect_vec());
        lines
            .into_iter()
            .zip(verdicts)
            .filter(|(_, is_accepted)| !is_accepted)
            .map(|(line, _)| line.text)
            .collect_vec()
    };
    let refused: Vec<String> = forms
        .into_iter()
        .into_group_map_by(home)
        .into_par_iter()
        .flat_map(refused)
        .collect();
    assert!(
        refused.is_empty(),
        "{}: {:#?}",
        refused.len(),
        &refused[..refused.len().min(40)]
    );
}

#[test]
fn overridden_sizes_take_only_zero_coordinates_and_b1024_is_no_selector() {
    let header = Header {
        target: "107a".parse().unwrap(),
        version: ISA.manual.version,
    };
    let tensor = |rank: u8, kind: &str| {
        format!(
            "cp.async.bulk.prefetch.tensor.{rank}d.L2.global.override::global_address.override::{kind}"
        )
    };
    for (spelling, claimed, wrong) in [
        (tensor(1, "global_dim"), "{0}", "{1}"),
        (tensor(2, "global_dim_stride"), "{0, 0}", "{1, 1}"),
        ("vadd4.u32.u32.u32".to_owned(), ".b1023", ".b1024"),
    ] {
        let form = forms_of(&spelling)[0];
        let lines = Variation::all(form)
            .iter()
            .map(|variation| Line::varied(form, variation))
            .collect_vec();
        let ends = |line: &Line, text: &str| {
            line.text.contains(&format!("{text}]")) || line.text.contains(&format!("%r1{text}"))
        };
        assert!(!lines.iter().any(|line| ends(line, wrong)), "{spelling}");
        let right = lines
            .iter()
            .find(|line| ends(line, claimed))
            .expect(&spelling);
        let mut changed = right.clone();
        changed.text = right.text.replace(claimed, wrong);
        assert_eq!(
            accepted(header, &[right, &changed]),
            [true, false],
            "{spelling}"
        );
    }
}
