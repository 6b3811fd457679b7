//! A hazard, as a caller gets it.

use std::fmt;

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HazardKind {
    /// A load may run before the grid that writes its data has ended.
    Race,
    /// Two accesses go through different proxies, with no fence between them.
    Proxy,
    /// Memory or a register is used before the asynchronous operation on it is waited for.
    InFlight,
    /// A block may exit while a peer uses its memory, or an mbarrier waits for bytes that never come.
    Mbarrier,
    /// An address is not aligned as its copy or its swizzle needs.
    Address,
}

impl HazardKind {
    /// The code of the diagnostic.
    pub fn code(self) -> &'static str {
        match self {
            Self::Race => "race",
            Self::Proxy => "proxy",
            Self::InFlight => "in-flight",
            Self::Mbarrier => "mbarrier",
            Self::Address => "address",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hazard {
    pub kind: HazardKind,
    /// Whether compilers emit this, and it does no harm on a GPU.
    pub is_tolerated: bool,
    /// The statement at which the hazard shows.
    pub site: Site,
    /// The statement that it conflicts with, if there is one.
    pub other: Option<Site>,
    /// What stands between the two statements in the message.
    pub(crate) claim: String,
    /// What would fix the hazard, with the statement in backquotes.
    pub cure: String,
}

impl Hazard {
    /// Says what is wrong and what fixes it. `place` gives the words for where a statement stands.
    pub fn message(&self, place: impl Fn(&Site) -> String) -> String {
        let named = |site: &Site| format!("`{}` ({})", site.spelling, place(site));
        let other = self.other.as_ref().map(|it| format!(" {}", named(it)));
        let (site, other) = (named(&self.site), other.unwrap_or_default());
        format!("{site} {}{other}; {}", self.claim, self.cure)
    }
}

/// A statement of the module.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Site {
    /// Where the statement's spelling starts in the module, in bytes.
    #[serde(skip)]
    pub offset: usize,
    pub line: usize,
    pub spelling: String,
    /// The line of the statement's `.loc`, and then each line that this is inlined at.
    pub source: Vec<SourceLine>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SourceLine {
    pub file: String,
    pub line: u64,
    pub column: u64,
}

/// Writes words such as `line 12, from a.h:3, inlined at k.cu:40`.
pub fn write_place(f: &mut fmt::Formatter<'_>, line: usize, source: &[SourceLine]) -> fmt::Result {
    write!(f, "line {line}")?;
    for (index, SourceLine { file, line, .. }) in source.iter().enumerate() {
        let words = if index == 0 { "from" } else { "inlined at" };
        write!(f, ", {words} {file}:{line}")?;
    }
    Ok(())
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_place(f, self.line, &self.source)
    }
}
