//! What a message of ptxas blames.

const WRONG_SPELLING: [&str; 4] = [
    "Unknown symbol '%",
    "Unknown modifier",
    "Illegal modifier",
    "Not a name of any known instruction",
];

/// The words, in lower case, of a ptxas that lacked memory, a file or another resource.
const SHORTAGES: [&str; 20] = [
    "allocation failure",
    "bad_alloc",
    "cannot allocate",
    "cannot open",
    "could not be opened",
    "could not open",
    "could not read",
    "error while loading shared libraries",
    "failed to open",
    "failed to write",
    "input/output error",
    "memory exhausted",
    "no space left",
    "out of dynamic memory",
    "out of memory",
    "permission denied",
    "quota exceeded",
    "read-only file system",
    "resource temporarily unavailable",
    "too many open files",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// ptxas lacked a resource, and so judged nothing.
    Machine,
    /// The module's `.version` is later than any that this ptxas knows.
    Version,
    /// The opcode or a qualifier is wrong, so no choice of operands can help.
    Spelling,
    Other,
}

impl Cause {
    /// Classifies one message, or several that were joined.
    pub fn of(message: &str) -> Self {
        let lower_case = message.to_lowercase();
        if SHORTAGES.iter().any(|words| lower_case.contains(words)) {
            Self::Machine
        } else if message.contains("Unsupported .version") {
            Self::Version
        } else if WRONG_SPELLING.iter().any(|words| message.contains(words)) {
            Self::Spelling
        } else {
            Self::Other
        }
    }
}
