//! Compilers' modules with one token changed.

use std::fs;
use std::ops::Range;

use fastrand::Rng;
use itertools::Itertools;
use rayon::prelude::*;
use regex::Regex;

use crate::oracle::*;
use crate::support::*;

const TYPES: [&str; 14] = [
    ".b8", ".b16", ".b32", ".b64", ".u8", ".u16", ".u32", ".u64", ".s32", ".s64", ".f16", ".f32",
    ".f64", ".pred",
];
const NUMBERS: [&str; 10] = [
    "0",
    "1",
    "3",
    "-1",
    "17",
    "33",
    "300",
    "70000",
    "1.5",
    "0f3F800000",
];

fn modules() -> Vec<String> {
    let folder = inputs().join("modules");
    let compiled = [
        ("everyday.cu", "-arch=sm_75"),
        ("everyday.cu", "-arch=sm_100"),
        ("tiles.cu", "-arch=sm_90"),
        ("tiles.cu", "-arch=sm_100a"),
    ];
    let compiled = compiled
        .par_iter()
        .map(|(name, flag)| nvcc(&folder.join(name), &[flag, "-lineinfo"]).unwrap());
    let saved = [
        "llvm-sm_70",
        "rustc-sm_80",
        "triton-sm_90a",
        "triton-sm_100a",
    ];
    let saved = saved
        .par_iter()
        .map(|name| fs::read_to_string(folder.join(name).with_extension("ptx")).unwrap());
    compiled.chain(saved).collect()
}

/// Each qualifier counts as a token.
fn tokens(module: &str) -> Vec<Range<usize>> {
    let token = Regex::new(r#"//.*|"[^"]*"|\d[\w.]*|[.%]?[\w$]+(?:::\w+)*|\S"#).unwrap();
    let tokens = token
        .find_iter(module)
        .filter(|token| !token.as_str().starts_with("//"));
    tokens.map(|token| token.range()).collect()
}

/// Chooses what to put in place of a token: nothing, a typo, a double, or another token, mostly of its kind.
fn replacement(token: &str, all: &[&str], random: &mut Rng) -> String {
    let kind = |token: &str| match token.chars().next().unwrap() {
        '0'..='9' => '0',
        'a'..='z' | 'A'..='Z' | '_' | '$' => 'a',
        first @ ('.' | '%') => first,
        _ => ',',
    };
    let alike = all
        .iter()
        .filter(|other| kind(other) == kind(token))
        .collect_vec();
    match random.usize(..10) {
        0 => String::new(),
        1 => format!("{token} {token}"),
        2 => {
            let mut typo = token.to_owned();
            typo.remove(random.usize(..token.len()));
            typo
        }
        3 => random.choice(all).unwrap().to_string(),
        4..=6 if TYPES.contains(&token) => random.choice(TYPES).unwrap().to_owned(),
        4..=6 if kind(token) == '0' => random.choice(NUMBERS).unwrap().to_owned(),
        4 if kind(token) == '%' => random.choice(NUMBERS).unwrap().to_owned(),
        _ => random.choice(alike).unwrap().to_string(),
    }
}

#[test]
fn check_refuses_what_ptxas_refuses_of_compilers_modules_with_one_token_changed() {
    let (modules, mut random) = (modules(), Rng::with_seed(16));
    for report in check_modules(&modules) {
        assert_eq!(errors(&report).collect_vec(), [&serde_json::Value::Null; 0]);
    }
    let (mut texts, mut mutants) = (Vec::new(), Vec::new());
    for module in &modules {
        let places = tokens(module);
        let all = places
            .iter()
            .map(|place| &module[place.clone()])
            .collect_vec();
        // Marks are half of the tokens, and the easiest to get right.
        let words = places
            .iter()
            .filter(|place| place.len() > 1 || module.as_bytes()[place.start].is_ascii_digit());
        let weighted = places
            .iter()
            .chain(words.clone())
            .chain(words)
            .collect_vec();
        for _ in 0..if exhaustive() { 1500 } else { 150 } {
            let place = (*random.choice(&weighted).unwrap()).clone();
            let new = replacement(&module[place.clone()], &all, &mut random);
            let mut text = module.clone();
            text.replace_range(place.clone(), &new);
            let start = text[..place.start].rfind('\n').map_or(0, |at| at + 1);
            let line = text[start..]
                .lines()
                .next()
                .unwrap_or_default()
                .split_whitespace()
                .join(" ");
            mutants.push((
                format!("{line:.200} (`{new}` for `{}`)", &module[place]),
                architecture(module),
            ));
            texts.push(text);
        }
    }
    let trial = |(text, (mutant, target), report)| {
        let assembled = assemble(String::as_str(text), target);
        Trial {
            mutant,
            ptxas: refusal(&assembled),
            check: errors(&report)
                .next()
                .map(|error| message(error).to_owned()),
        }
    };
    let trials: Vec<Trial> = (&texts, mutants, check_modules(&texts))
        .into_par_iter()
        .map(trial)
        .collect();
    assert_agreement(&trials);
}
