//! `data/curated/names.toml`: the words that tell the forms of one spelling apart.

use std::sync::{LazyLock, OnceLock};

use ptxgen_isa_model::{Form, Isa, built_in_file};
use regex::Regex;
use serde::Deserialize;

const FILE: &str = "names.toml";

static NAMES: LazyLock<Names> = LazyLock::new(|| built_in_file(FILE));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Names {
    words: Vec<ShapeWord>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ShapeWord {
    word: String,
    opcodes: Vec<String>,
    when: Pattern,
    unless: Option<Pattern>,
}

/// A regular expression. It is compiled on first use, so that naming one form stays quick.
#[derive(Deserialize)]
#[serde(transparent)]
struct Pattern {
    text: String,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

impl Pattern {
    fn matches(&self, subject: &str) -> bool {
        let compile = || Regex::new(&self.text).expect("the tests compile every pattern");
        self.compiled.get_or_init(compile).is_match(subject)
    }
}

impl ShapeWord {
    fn is_for(&self, form: &Form) -> bool {
        let opcode = form.spelling.opcode();
        self.opcodes.iter().any(|listed| listed == opcode)
    }

    fn matches(&self, subject: &str) -> bool {
        let is_excepted = |unless: &Pattern| unless.matches(subject);
        self.when.matches(subject) && !self.unless.as_ref().is_some_and(is_excepted)
    }
}

/// The text that the patterns are matched against.
fn subject(form: &Form) -> String {
    format!("{} {}", form.spelling, form.signature.shape())
}

/// The words that follow the spelling in a form's name. They depend on its spelling and its shape
/// alone.
pub fn shape_words(form: &Form) -> Vec<&'static str> {
    let mut rules: Vec<&ShapeWord> = NAMES.words.iter().filter(|it| it.is_for(form)).collect();
    if !rules.is_empty() {
        let subject = subject(form);
        rules.retain(|rule| rule.matches(&subject));
    }
    rules.into_iter().map(|rule| rule.word.as_str()).collect()
}

/// Each word and opcode of `names.toml` that names no form of `isa`.
pub fn dead_shape_words(isa: &Isa) -> Vec<String> {
    let mut dead = Vec::new();
    for rule in &NAMES.words {
        for opcode in &rule.opcodes {
            let mut forms = isa.forms.iter().filter(|it| it.spelling.opcode() == opcode);
            if !forms.any(|form| rule.matches(&subject(form))) {
                dead.push(format!("{FILE}, `{}`: {opcode}", rule.word));
            }
        }
    }
    dead
}
