//! The names of functions, modules and parameters.

use std::sync::{LazyLock, OnceLock};

use heck::ToSnakeCase;
use itertools::Itertools;
use ptxgen_isa_model::{Disposition, Form};
use regex::Regex;

/// A line of `shapes.txt`.
struct ShapeWord {
    word: &'static str,
    opcodes: Vec<&'static str>,
    patterns: Vec<&'static str>,
    /// Compiled on first use, so that naming one form stays quick.
    compiled: OnceLock<Vec<Regex>>,
}

static SHAPE_WORDS: LazyLock<Vec<ShapeWord>> = LazyLock::new(|| {
    let read = |line: &'static str| {
        let mut columns = line.split_whitespace();
        let (word, opcodes) = (columns.next()?, columns.next()?.split(',').collect());
        Some(ShapeWord {
            word,
            opcodes,
            patterns: columns.collect(),
            compiled: OnceLock::new(),
        })
    };
    include_str!("shapes.txt")
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(read)
        .collect()
});

impl ShapeWord {
    fn matches(&self, form: &str) -> bool {
        let compile =
            |pattern: &&str| Regex::new(pattern).expect("shapes.txt holds regular expressions");
        let patterns = self
            .compiled
            .get_or_init(|| self.patterns.iter().map(compile).collect());
        patterns[0].is_match(form) && !patterns[1..].iter().any(|unless| unless.is_match(form))
    }
}

/// The words that follow the spelling in a form's name. They depend on its spelling and its shape alone.
pub fn shape_words(form: &Form) -> Vec<&'static str> {
    let lines = SHAPE_WORDS
        .iter()
        .filter(|line| line.opcodes.contains(&form.spelling.opcode()))
        .collect_vec();
    if lines.is_empty() {
        return Vec::new();
    }
    let text = format!("{} {}", form.spelling, form.signature.shape());
    lines
        .into_iter()
        .filter(|line| line.matches(&text))
        .map(|line| line.word)
        .collect()
}

/// The path of a strict form's function: `ptx::add_s32`, or `ptx::sreg::tid_x`.
pub fn function_path(form: &Form) -> Option<String> {
    let module = if form.spelling.is_special_register() {
        "sreg::"
    } else {
        ""
    };
    (form.disposition == Disposition::Strict)
        .then(|| format!("ptx::{module}{}", function_name(form)))
}

pub(super) fn function_name(form: &Form) -> String {
    identifier(
        &std::iter::once(form.spelling.as_str())
            .chain(shape_words(form))
            .join("_"),
    )
}

/// A parameter's name. It never ends in a digit, so that a register's number can follow it.
pub(super) fn parameter_name(operand: &str) -> String {
    let name = identifier(&operand.to_snake_case());
    if name.ends_with(|c: char| c.is_ascii_digit()) {
        name + "_"
    } else {
        name
    }
}

/// Snake case that starts no word at a capital, as `.NaN` and `.L2::256B` are single words.
pub(super) fn identifier(text: &str) -> String {
    let name = crate::templates::escape::identifier(text).to_ascii_lowercase();
    if RESERVED.split_whitespace().contains(name.as_str()) {
        name + "_"
    } else {
        name
    }
}

/// Rust's keywords, and the names that bodies and modules use.
const RESERVED: &str =
    "_ abstract as async await become box break const continue crate do dyn else enum extern false final
    fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super trait
    true try type typeof unsafe unsized use virtual where while yield
    all carry converge host pending registers within";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spelling_in_snake_case_keeps_its_words() {
        assert_eq!(
            identifier("ld.global.L2::256B.v4.f32"),
            "ld_global_l2_256b_v4_f32"
        );
        assert_eq!(identifier("min.NaN.f16x2"), "min_nan_f16x2");
        assert_eq!(identifier("%tid.x"), "tid_x");
        assert_eq!(identifier("match"), "match_");
        assert_eq!(parameter_name("dstMem"), "dst_mem");
    }

    #[test]
    fn every_line_of_the_shape_words_has_a_pattern() {
        assert!(SHAPE_WORDS.iter().all(|line| !line.matches("")));
    }
}
