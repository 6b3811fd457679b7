//! What `check` can say of a place.

use serde::Serialize;
use strum::{EnumString, IntoStaticStr, VariantArray};

/// How grave a finding or a notice is. The gravest sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    /// Something may not hold, was not checked, or is only worth knowing.
    Note,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Code {
    Syntax,
    Unavailable,
    Forbidden,
    Operands,
    Unknown,
    Emulated,
    Traps,
    Deprecated,
    Spelling,
    Undeclared,
    Declaration,
    Kernel,
    Advisory,
    Constraint,
    Volatile,
    Clobber,
    Scope,
    Unresolved,
}

impl Code {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Syntax => "The text is not PTX.",
            Self::Unavailable => "The target or the version lacks this.",
            Self::Forbidden => "The manual rules this out, or ptxas takes it on no target.",
            Self::Operands => "No form of the spelling takes these operands.",
            Self::Unknown => "This is newer than the data, and was not checked.",
            Self::Emulated => "The target emulates this with many instructions.",
            Self::Traps => "The target compiles this to a trap.",
            Self::Deprecated => "This is deprecated, or no longer documented.",
            Self::Spelling => "No form has this spelling.",
            Self::Undeclared => "Nothing declares this name.",
            Self::Declaration => "PTX does not allow this declaration or directive.",
            Self::Kernel => "The kernel as a whole breaks a rule or a limit.",
            Self::Advisory => "ptxas takes this, but it may be slow, ignored or wrong.",
            Self::Constraint => "The operand list of the asm statement does not suit its text.",
            Self::Volatile => "The compiler can drop or merge this statement, which has effects.",
            Self::Clobber => "The compiler is not told that this statement uses memory.",
            Self::Scope => "This name is declared twice if the statement is inlined twice.",
            Self::Unresolved => "The source computes this, so it was not checked.",
        }
    }

    fn severity(self) -> Severity {
        match self {
            Self::Unknown
            | Self::Emulated
            | Self::Traps
            | Self::Deprecated
            | Self::Advisory
            | Self::Volatile
            | Self::Clobber
            | Self::Scope => Severity::Warning,
            Self::Unresolved => Severity::Note,
            _ => Severity::Error,
        }
    }
}

/// Something to say of some places in a module.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    /// The spelling or name that it is about.
    pub subject: Option<String>,
    pub offsets: Vec<usize>,
}

impl Finding {
    pub fn new(code: Code, subject: Option<&str>, message: String, offsets: &[usize]) -> Self {
        Self {
            severity: code.severity(),
            code,
            message,
            subject: subject.map(str::to_owned),
            offsets: offsets.to_vec(),
        }
    }
}
