//! How directives are written.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use ptxgen_isa_model::built_in_file;
use serde::{Deserialize, Serialize};

pub static DIRECTIVE_USAGES: LazyLock<DirectiveUsages> =
    LazyLock::new(|| built_in_file(DirectiveUsages::FILE));

#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub struct DirectiveUsages(pub BTreeMap<String, DirectiveUsage>);

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DirectiveUsage {
    pub place: DirectivePlace,
    pub syntax: String,
    pub about: String,
    pub example: String,
    /// Where the manual describes one that has no section of its own.
    #[serde(skip_serializing)]
    pub anchor: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DirectivePlace {
    Header,
    Module,
    Kernel,
    Function,
    Body,
}

impl DirectiveUsages {
    pub const FILE: &str = "directive-usage.toml";
}

impl DirectivePlace {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Header => "at the start of a module",
            Self::Module => "in a module, outside any body",
            Self::Kernel => "between a kernel's parameters and its body",
            Self::Function => "between a function's parameters and its body",
            Self::Body => "in the body of a kernel or a function",
        }
    }
}
