//! `data/curated/timing.toml`, which is compiled in and explains its own keys.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::expr::glob;
use crate::{Form, built_in_file};

pub static TIMING_RULES: LazyLock<TimingRules> = LazyLock::new(|| built_in_file(TimingRules::FILE));

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TimingRules {
    skips: Vec<Skip>,
    needs: Vec<Needs>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Skip {
    spellings: Vec<String>,
    unless: Option<String>,
    why: String,
}

/// What a form's benchmark needs.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Needs {
    spellings: Vec<String>,
    pub is_shared: bool,
    pub thread_bytes: Option<u32>,
    pub spreads: bool,
    pub is_serial: bool,
    pub is_latency_only: bool,
    pub is_one_address_a_warp: bool,
    pub values: BTreeMap<String, u64>,
    pub setup: Vec<String>,
    pub before: Vec<String>,
    pub after: Vec<String>,
}

fn matches(patterns: &[String], form: &Form) -> bool {
    patterns
        .iter()
        .any(|pattern| glob(pattern, form.spelling.as_str()))
}

impl TimingRules {
    pub const FILE: &str = "timing.toml";

    /// Why a form has no benchmark, if it has none.
    pub fn skip_reason(&self, form: &Form) -> Option<&str> {
        let fits =
            |rule: &&Skip| matches(&rule.spellings, form) && !matches(rule.unless.as_slice(), form);
        self.skips.iter().find(fits).map(|rule| rule.why.as_str())
    }

    pub fn needs_of(&self, form: &Form) -> Needs {
        let mut all = Needs::default();
        for rule in self
            .needs
            .iter()
            .filter(|rule| matches(&rule.spellings, form))
        {
            all.is_shared |= rule.is_shared;
            all.thread_bytes = all.thread_bytes.or(rule.thread_bytes);
            all.spreads |= rule.spreads;
            all.is_serial |= rule.is_serial;
            all.is_latency_only |= rule.is_latency_only;
            all.is_one_address_a_warp |= rule.is_one_address_a_warp;
            all.values.extend(rule.values.clone());
            all.setup.extend(rule.setup.clone());
            all.before.extend(rule.before.clone());
            all.after.extend(rule.after.clone());
        }
        all
    }

    /// The patterns that match none of `forms`.
    pub fn dead_patterns<'a>(&self, forms: impl Iterator<Item = &'a Form> + Clone) -> Vec<&str> {
        let skips = self.skips.iter().flat_map(|rule| &rule.spellings);
        let patterns = skips.chain(self.needs.iter().flat_map(|rule| &rule.spellings));
        let is_dead = |pattern: &&String| {
            !forms
                .clone()
                .any(|form| glob(pattern, form.spelling.as_str()))
        };
        patterns.filter(is_dead).map(String::as_str).collect()
    }
}
