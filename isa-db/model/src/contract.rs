use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::words;

/// What a compiler may assume of a form.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Contract {
    /// The form reads memory.
    pub reads: bool,
    /// The form writes memory, or orders other accesses to it.
    pub writes: bool,
    /// The form has another effect, or its result can change between runs: it is never dropped or merged.
    pub effects: bool,
    /// The form acts together with other threads, so the set that reaches it must not change.
    pub convergent: bool,
    /// The form goes on after the statement; registers that it writes are not ready before a wait.
    pub asynchronous: bool,
    /// The form never returns.
    pub diverges: bool,
    /// The form reads the carry flag.
    pub carry_in: bool,
    /// The form writes the carry flag.
    pub carry_out: bool,
    /// What the caller must uphold, a sentence each. Empty if the form is safe to call.
    pub safety: Vec<String>,
    /// Whether a curated rule covers the form.
    pub reviewed: bool,
}

impl Contract {
    /// The contract of a form that nobody has reviewed.
    pub fn most_cautious() -> Self {
        Self {
            reads: true,
            writes: true,
            effects: true,
            convergent: true,
            safety: vec![
                "This form is unreviewed: uphold all that its section of the manual asks."
                    .to_owned(),
            ],
            ..Self::default()
        }
    }

    /// Whether the results depend on the operands alone, and nothing else happens.
    pub fn is_pure(&self) -> bool {
        !(self.reads
            || self.writes
            || self.effects
            || self.convergent
            || self.asynchronous
            || self.diverges)
    }

    pub fn is_safe(&self) -> bool {
        self.safety.is_empty()
    }
}

/// How Rust reaches a form.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Disposition {
    /// A named, typed function, and `ptx!`.
    Strict,
    /// `ptx!`, typed, under a reviewed contract.
    Generic,
    /// `ptx_raw!`, under the most cautious contract.
    RawOnly,
    /// Not at all.
    OutOfScope,
}
words!(Disposition);
