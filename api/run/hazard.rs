//! A hazard of the runner, as the fields of a diagnostic.

use std::fmt;

use ptxgen_check::check::Code;
use ptxgen_hazards::SourceLine;
use ptxgen_runner as runner;
use ptxgen_runner::HazardKind;
use serde::Serialize;

use super::place::{Place, triple};

/// A fault that does not stop the launch. The diagnostic's message says all of this in words.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Hazard {
    /// What is wrong, without the threads and the places.
    pub problem: String,
    /// The access at which the hazard shows. Its line and its spelling are the diagnostic's.
    #[serde(flatten, serialize_with = "without_line_and_spelling")]
    pub access: Access,
    /// The access that it conflicts with, if there is one.
    pub other: Option<Access>,
    /// What would fix the hazard.
    pub cure: String,
}

/// One thread at one statement.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Access {
    /// A noun for what the thread does, such as "write" or "arrival".
    pub action: String,
    pub block: [u32; 3],
    pub thread: [u32; 3],
    pub spelling: String,
    #[serde(flatten)]
    pub place: Place,
}

fn without_line_and_spelling<S: serde::Serializer>(
    access: &Access,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Fields<'a> {
        action: &'a str,
        block: [u32; 3],
        thread: [u32; 3],
        function: &'a str,
        source: &'a [SourceLine],
    }
    let fields = Fields {
        action: &access.action,
        block: access.block,
        thread: access.thread,
        function: &access.place.function,
        source: &access.place.source,
    };
    fields.serialize(serializer)
}

pub(super) fn code_of(kind: HazardKind) -> Code {
    match kind {
        HazardKind::Race => Code::Race,
        HazardKind::Proxy => Code::Proxy,
        HazardKind::InFlight => Code::InFlight,
        HazardKind::Divergence => Code::Divergence,
        HazardKind::Mbarrier => Code::Mbarrier,
        HazardKind::Uninitialized => Code::Uninitialized,
        HazardKind::Address => Code::Address,
    }
}

impl Hazard {
    /// The main access, and then any other.
    pub fn accesses(&self) -> impl Iterator<Item = &Access> {
        [&self.access].into_iter().chain(&self.other)
    }
}

impl From<runner::Hazard> for Hazard {
    fn from(hazard: runner::Hazard) -> Self {
        Self {
            problem: hazard.message,
            access: hazard.access.into(),
            other: hazard.other.map(Access::from),
            cure: hazard.cure,
        }
    }
}

impl From<runner::Participant> for Access {
    fn from(participant: runner::Participant) -> Self {
        Self {
            action: participant.does,
            block: participant.block,
            thread: participant.thread,
            spelling: participant.place.spelling.clone(),
            place: participant.place.into(),
        }
    }
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}", self.problem, self.access)?;
        if let Some(other) = &self.other {
            write!(f, "; {other}")?;
        }
        write!(f, "); {}", self.cure)
    }
}

/// Writes words such as ``write at `st.u32`: block 0,0,0, thread 3,0,0, line 12, from k.cu:40``.
impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (block, thread) = (triple(self.block), triple(self.thread));
        write!(f, "{} at `{}`: ", self.action, self.spelling)?;
        write!(f, "block {block}, thread {thread}, {}", self.place)
    }
}
