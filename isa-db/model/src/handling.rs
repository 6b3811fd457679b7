//! `data/curated/handling.toml`: what code must know of some instructions, given a form alone.
//!
//! The file is compiled in, and explains its own keys.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use ptxgen_binding::binding::expand_selector;
use serde::Deserialize;

use crate::expr::glob;
use crate::{Form, Isa, Operand, Section, Selector, Usage, built_in_file};

pub static HANDLING: LazyLock<Handling> = LazyLock::new(|| built_in_file(Handling::FILE));

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Handling {
    pub borrows: Vec<Borrow>,
    pub matrix_instructions: Vec<MatrixInstructions>,
    pub unreadable_selectors: Vec<UnreadableSelector>,
    usages: Vec<RealUse>,
    pub probes: Probes,
}

/// An opcode whose carry flag is a borrow.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Borrow {
    pub opcode: String,
    pub why: String,
}

/// Instructions that multiply, load, store or move matrices.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MatrixInstructions {
    /// A pattern for a name in the title of their sections.
    pub name: String,
}

/// A suffix that the manual's pattern gives, and that ptxas misreads.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnreadableSelector {
    pub suffix: String,
    pub why: String,
}

/// How real code uses some forms.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RealUse {
    spellings: Vec<String>,
    #[serde(default)]
    constants: BTreeMap<String, String>,
    #[serde(default)]
    pub uniform: Vec<String>,
    #[serde(default)]
    pub is_sequence: bool,
    #[serde(rename = "why")]
    _why: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Probes {
    /// By width in bits.
    pub special_registers: BTreeMap<String, String>,
    pub uniform_operands: Vec<String>,
    pub settings: Vec<ProbeSetting>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProbeSetting {
    pub spellings: String,
    with: Option<String>,
    pub option: Option<String>,
    pub directive: Option<String>,
    #[serde(default)]
    pub apart: bool,
    #[serde(rename = "why")]
    _why: String,
}

impl Section {
    /// Whether the section's instruction multiplies, loads, stores or moves matrices.
    pub fn is_matrix(&self) -> bool {
        HANDLING
            .matrix_instructions
            .iter()
            .any(|rule| rule.matches(self))
    }
}

impl Selector {
    /// Every suffix that it takes and that ptxas can read, with the digit ranges written out.
    pub fn suffixes(&self) -> Vec<String> {
        let mut suffixes: Vec<String> = self
            .values
            .iter()
            .flat_map(|pattern| expand_selector(pattern))
            .collect();
        suffixes.retain(|suffix| {
            !HANDLING
                .unreadable_selectors
                .iter()
                .any(|rule| rule.suffix == *suffix)
        });
        suffixes
    }
}

impl Borrow {
    pub fn matches(&self, form: &Form) -> bool {
        (form.contract.carry_in || form.contract.carry_out) && form.spelling.opcode() == self.opcode
    }
}

impl MatrixInstructions {
    pub fn matches(&self, section: &Section) -> bool {
        section.names.iter().any(|name| glob(&self.name, name))
    }
}

impl UnreadableSelector {
    fn matches(&self, form: &Form) -> bool {
        let selectors = form
            .signature
            .operands
            .iter()
            .flat_map(|operand| &operand.selector);
        let mut patterns = selectors.flat_map(|selector| &selector.values);
        patterns.any(|pattern| expand_selector(pattern).contains(&self.suffix))
    }
}

impl ProbeSetting {
    pub fn matches(&self, form: &Form) -> bool {
        glob(&self.spellings, form.spelling.as_str())
            && self
                .with
                .as_ref()
                .is_none_or(|name| has_operand(form, name))
    }
}

fn has_operand(form: &Form, name: &str) -> bool {
    form.signature
        .operands
        .iter()
        .any(|operand| operand.name == name)
}

impl Handling {
    pub const FILE: &str = "handling.toml";

    pub fn usages_of(&self, form: &Form) -> impl Iterator<Item = &RealUse> {
        let matches = |rule: &&RealUse| {
            rule.spellings
                .iter()
                .any(|it| glob(it, form.spelling.as_str()))
        };
        self.usages.iter().filter(matches)
    }

    /// The constant that real code writes for an operand that could also be a register.
    pub fn usual_constant(&self, form: &Form, operand: &Operand) -> Option<&str> {
        if operand.immediate != Usage::May {
            return None;
        }
        let mut usages = self.usages_of(form);
        usages.find_map(|rule| Some(rule.constants.get(&operand.name)?.as_str()))
    }

    /// The rules that match nothing in `isa`, or that name a spelling which it lacks.
    pub fn dead_rules(&self, isa: &Isa) -> Vec<String> {
        let mut dead = Vec::new();
        let mut expect = |key: &str, subject: &str, matches: &dyn Fn(&Form) -> bool| {
            if !isa.forms.iter().chain(&isa.registers).any(matches) {
                dead.push(format!("{}, `{key}`: {subject}", Self::FILE));
            }
        };
        for rule in &self.borrows {
            expect("borrows", &rule.opcode, &|form| rule.matches(form));
        }
        for rule in &self.matrix_instructions {
            expect("matrix_instructions", &rule.name, &|form| {
                rule.matches(isa.section(form))
            });
        }
        for rule in &self.unreadable_selectors {
            expect("unreadable_selectors", &rule.suffix, &|form| {
                rule.matches(form)
            });
        }
        for pattern in self.usages.iter().flat_map(|rule| &rule.spellings) {
            expect("usages", pattern, &|form| {
                glob(pattern, form.spelling.as_str())
            });
        }
        for name in self.probes.special_registers.values() {
            expect("special_registers", name, &|form| {
                form.spelling.as_str() == name
            });
        }
        for name in &self.probes.uniform_operands {
            expect("uniform_operands", name, &|form| has_operand(form, name));
        }
        for rule in &self.probes.settings {
            expect("settings", &rule.spellings, &|form| rule.matches(form));
        }
        dead
    }
}
