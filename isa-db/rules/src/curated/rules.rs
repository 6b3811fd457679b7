//! The shape of a family's file. `data/curated/README.md` explains each field.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Deserialize;
use strum::{IntoStaticStr, VariantArray};

use ptxgen_isa_model::expr::{Expr, glob};
use ptxgen_isa_model::{Direction, Disposition, Symbol, Usage, Values, Version, words};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct File {
    pub prefix: String,
    pub summaries: BTreeMap<String, String>,
    pub block: Vec<Block>,
}

/// Rules that hold for some sections.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Block {
    #[serde(skip)]
    pub file: String,
    /// Anchors, in which `*` is any text.
    pub sections: Vec<String>,
    /// The first version of the manual that the block is for.
    pub since: Option<Version>,
    /// The last version of the manual that the block is for.
    pub until: Option<Version>,
    /// Why the sections have no forms.
    pub notation: Option<String>,
    pub errata: Vec<Entry<Erratum>>,
    pub phrases: Vec<Entry<Phrase>>,
    pub forbid: Vec<Entry<Reasoned>>,
    pub operands: Vec<Entry<OperandRule>>,
    pub contracts: Vec<Entry<ContractRule>>,
    pub dispositions: Vec<Entry<DispositionRule>>,
    pub refused: Vec<Entry<Reasoned>>,
}

impl Block {
    pub(super) fn speaks_of(&self, anchor: &str) -> bool {
        self.sections.iter().any(|pattern| glob(pattern, anchor))
    }

    pub(super) fn is_for(&self, version: Version) -> bool {
        self.since.is_none_or(|since| since <= version)
            && self.until.is_none_or(|until| version <= until)
    }

    /// Whether the block has rules for expansion, and not only for reading the page.
    pub(super) fn shapes_forms(&self) -> bool {
        !(self.forbid.is_empty()
            && self.operands.is_empty()
            && self.contracts.is_empty()
            && self.dispositions.is_empty())
    }

    /// Each rule that has matched nothing, with its kind and the text that shows which it is.
    pub(super) fn unused(&self) -> Vec<String> {
        fn of<T>(kind: &str, entries: &[Entry<T>], text: fn(&T) -> Option<&str>) -> Vec<String> {
            let unused = (1..).zip(entries);
            let unused = unused.filter(|(_, entry)| !entry.used.load(Ordering::Relaxed));
            let name = |(number, entry): (usize, &Entry<T>)| match text(entry) {
                Some(text) => format!("entry {number} of `{kind}`, for `{text}`"),
                None => format!("entry {number} of `{kind}`"),
            };
            unused.map(name).collect()
        }
        [
            of("errata", &self.errata, |rule| rule.find.as_deref()),
            of("phrases", &self.phrases, |rule| Some(&rule.text)),
            of("forbid", &self.forbid, |rule| Some(rule.when.as_str())),
            of("operands", &self.operands, |rule| Some(&rule.names)),
            of("contracts", &self.contracts, |rule| {
                rule.when.as_ref().map(Expr::as_str)
            }),
            of("dispositions", &self.dispositions, |rule| {
                rule.when.as_ref().map(Expr::as_str)
            }),
            of("refused", &self.refused, |rule| Some(rule.when.as_str())),
        ]
        .concat()
    }
}

/// A rule that remembers whether it ever matched, so that dead rules can be found.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub struct Entry<T> {
    rule: T,
    #[serde(skip)]
    used: AtomicBool,
}

impl<T> Entry<T> {
    /// The rule, noting that it matched.
    pub fn used(&self) -> &T {
        self.used.store(true, Ordering::Relaxed);
        &self.rule
    }
}

impl<T> Deref for Entry<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.rule
    }
}

/// A mend to a section's Syntax text.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Erratum {
    /// The text to replace wherever it stands, with any white space for a space.
    /// Without it, `replace` is added as a group of its own at the end.
    pub find: Option<String>,
    pub replace: String,
    pub why: String,
}

/// What some words in the notes mean.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Phrase {
    pub text: String,
    pub means: Expr,
}

/// Some candidates, and what is to be said of them.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reasoned {
    pub when: Expr,
    pub why: String,
}

/// Some facts about the operands of some names.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OperandRule {
    /// Separated by spaces.
    pub names: String,
    pub when: Option<Expr>,
    pub present: Option<Expr>,
    pub direction: Option<Direction>,
    #[serde(rename = "type")]
    pub value_type: Option<Expr>,
    pub count: Option<Expr>,
    pub vector: Option<Expr>,
    pub space: Option<Expr>,
    pub immediate: Option<Usage>,
    pub range: Option<Values>,
    pub sink: Option<Usage>,
    pub symbol: Option<Symbol>,
    /// Takes away the selector that the Syntax shows.
    pub no_selector: Option<bool>,
    pub why: Option<String>,
}

impl OperandRule {
    pub fn speaks_of(&self, operand: &str) -> bool {
        self.names.split_whitespace().any(|name| name == operand)
    }
}

/// One part of a contract.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Trait {
    Pure,
    Reads,
    Writes,
    Effects,
    Convergent,
    Asynchronous,
    Diverges,
    CarryIn,
    CarryOut,
}
words!(Trait);

/// A form's contract is the sum of the rules that match it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ContractRule {
    pub when: Option<Expr>,
    #[serde(default)]
    pub is: Vec<Trait>,
    pub safety: Option<String>,
    pub why: Option<String>,
}

/// Why some forms with a contract are not strict.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DispositionRule {
    pub when: Option<Expr>,
    pub is: Disposition,
    pub why: String,
}
