//! A form of every rule of the manual, with one operand changed.

use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;
use ptxgen_isa_model::{Form, Target};
use ptxgen_probe::{Header, Line, checking_module};
use ptxgen_ptxas::Arch;
use rayon::prelude::*;
use regex::Regex;

use crate::oracle::*;
use crate::support::*;

const TARGETS: [&str; 6] = ["100a", "90a", "107a", "120a", "103a", "110a"];
const TYPES: [&str; 14] = [
    "pred", "b8", "b16", "u16", "f16", "b32", "u32", "s32", "f32", "f16x2", "b64", "u64", "f64",
    "b128",
];
const OTHERS: [&str; 8] = ["0", "1", "-1", "300", "0f3F800000", "1.5", "%laneid", "_"];
/// ptxas stops at some errors, so it is quicker on small modules.
const LINES_IN_A_MODULE: usize = 40;

/// Returns the statement with one element replaced, dropped, doubled, or put in braces or brackets.
fn mutate(form: &Form, random: &mut Rng) -> Option<Line> {
    static ELEMENT: std::sync::LazyLock<Regex> =
        std::sync::LazyLock::new(|| Regex::new(r"[ \[{(|](-?[%\w]+(?:\+1)?)").unwrap());
    let mut line = Line::new(form);
    let start = line.text.rfind(form.spelling.as_str())? + form.spelling.as_str().len();
    let end = start + line.text[start..].find(';')?;
    let elements = ELEMENT
        .captures_iter(&line.text[start..end])
        .map(|found| found.get(1).unwrap().range());
    // Of a long vector only the ends are taken, so that the other operands get their share.
    let is_inner = |at: usize| {
        line.text[start + at..end]
            .split(['{', '}'])
            .next()
            .unwrap()
            .matches(',')
            .count()
            > 0
            && line.text[start..start + at].ends_with(", ")
            && line.text[start..start + at].rfind('{') > line.text[start..start + at].rfind('}')
    };
    let place = random.choice(
        elements
            .filter(|place| !is_inner(place.start))
            .collect_vec(),
    )?;
    let mut place = start + place.start..start + place.end;
    let (old, mut declaration) = (&line.text[place.clone()], String::new());
    let ranges = form
        .signature
        .operands
        .iter()
        .filter_map(|operand| operand.range.as_ref());
    let near_ranges = ranges
        .flat_map(|range| range.runs())
        .flat_map(|&(first, last, step)| [first - step, first + 1, last + step]);
    let new = match (random.usize(..16), random.choice(near_ranges.collect_vec())) {
        (0, _) if line.text[..place.start].ends_with(", ") => {
            place.start -= ", ".len();
            String::new()
        }
        (1, _) => format!("{old}, {old}"),
        (2, _) => format!("{{{old}}}"),
        (3, _) => format!("[{old}]"),
        (4..=6, Some(value)) => value.to_string(),
        (4..=8, _) => random.choice(OTHERS)?.to_owned(),
        _ => {
            declaration = format!(".reg .{} %m; ", random.choice(TYPES)?);
            "%m".to_owned()
        }
    };
    line.text.replace_range(place, &new);
    line.text = format!("{{ {declaration}{} }}", line.text);
    Some(line)
}

#[test]
fn check_refuses_what_ptxas_refuses_of_every_rule_with_one_operand_changed() {
    let (version, mut random) = (ISA.manual.version, Rng::with_seed(16));
    let target_of = |form: &Form| {
        let mut targets = TARGETS.iter().map(|name| name.parse::<Target>().unwrap());
        targets.find(|&target| form.floors.allows(target, version))
    };
    let by_rule = ISA
        .forms
        .iter()
        .filter(|form| target_of(form).is_some())
        .into_group_map_by(|form| form.rule);
    // A kernel's own faults, such as two sizes of group, are not the operands'.
    let mut by_setting = BTreeMap::<_, Vec<Line>>::new();
    for (_, forms) in by_rule.into_iter().sorted_by_key(|(rule, _)| *rule) {
        for _ in 0..if exhaustive() { 100 } else { 10 } {
            let form = *random.choice(&forms).unwrap();
            if let Some(line) = mutate(form, &mut random) {
                by_setting
                    .entry((target_of(form).unwrap(), line.setting.clone()))
                    .or_default()
                    .push(line);
            }
        }
    }
    let batches = by_setting.iter().flat_map(|((target, _), lines)| {
        lines.chunks(LINES_IN_A_MODULE).map(|lines| {
            (
                Header {
                    target: *target,
                    version,
                },
                lines,
            )
        })
    });
    let batches = batches.collect_vec();
    let modules = batches
        .iter()
        .map(|(header, lines)| checking_module(*header, &lines.iter().collect_vec()))
        .collect_vec();
    let reports = check_modules(&modules.iter().map(|module| &module.text).collect_vec());

    let judge = |index: usize| {
        let ((header, lines), module) = (batches[index], &modules[index]);
        let write = |lines: &[&Line]| checking_module(header, lines);
        let refusals = PTXAS
            .sift(lines, Arch::Virtual(header.target), write, |_, _| Ok(()))
            .unwrap();
        let mut refusals = BTreeMap::from_iter(refusals);
        let mut trials = Vec::new();
        for (place, line) in lines.iter().enumerate() {
            let is_here = |error: &&serde_json::Value| {
                module.form_at(error["line"].as_u64().unwrap() as usize) == Some(place)
            };
            let check = errors(&reports[index])
                .find(is_here)
                .map(|error| message(error).to_owned());
            let mut ptxas = refusals.remove(&place);
            // Some faults, such as a narrow address, show only when it makes machine code.
            if ptxas.is_none() && check.is_some() {
                let assembled = assemble(&write(&[line]).text, header.target);
                ptxas = refusal(&assembled);
            }
            trials.push(Trial {
                mutant: line.text.clone(),
                ptxas,
                check,
            });
        }
        trials
    };
    let trials: Vec<Trial> = (0..batches.len()).into_par_iter().flat_map(judge).collect();
    assert_agreement(&trials);
}
