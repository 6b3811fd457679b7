//! What `check` and `run` can say of a place.

use serde::Serialize;
use strum::{EnumString, IntoStaticStr, VariantArray};

/// How grave a finding or a notice is. The gravest sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    /// Something may not hold, was not checked, or is only worth knowing.
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// The kind of a finding. Each has its explanation in a file of `codes/`.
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
    Unloadable,
    Partial,
    NoGpuCode,
    OutOfBounds,
    Misaligned,
    Trap,
    Deadlock,
    Illegal,
    Unsupported,
    Limit,
    Inexact,
    Race,
    Proxy,
    InFlight,
    Divergence,
    Mbarrier,
    Uninitialized,
    Address,
}

impl Code {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether only `run` reports the code.
    pub fn is_of_a_launch(self) -> bool {
        matches!(
            self,
            Self::OutOfBounds
                | Self::Misaligned
                | Self::Trap
                | Self::Deadlock
                | Self::Illegal
                | Self::Unsupported
                | Self::Limit
                | Self::Inexact
                | Self::Divergence
                | Self::Uninitialized
        )
    }

    /// Whether the code is for a fault that does not stop a launch.
    pub fn is_hazard(self) -> bool {
        matches!(
            self,
            Self::Race
                | Self::Proxy
                | Self::InFlight
                | Self::Divergence
                | Self::Mbarrier
                | Self::Uninitialized
                | Self::Address
        )
    }

    /// The usual severity in `check`, where a hazard is a warning because no launch has shown it.
    pub fn severity_in_check(self) -> Severity {
        if self.is_hazard() {
            Severity::Warning
        } else {
            self.severity()
        }
    }

    /// The usual severity. A finding that is not certain has a lower one.
    pub fn severity(self) -> Severity {
        match self {
            Self::Unknown
            | Self::Emulated
            | Self::Traps
            | Self::Deprecated
            | Self::Advisory
            | Self::Volatile
            | Self::Clobber
            | Self::Partial
            | Self::NoGpuCode
            | Self::Scope => Severity::Warning,
            Self::Unresolved | Self::Inexact => Severity::Note,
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
            severity: code.severity_in_check(),
            code,
            message,
            subject: subject.map(str::to_owned),
            offsets: offsets.to_vec(),
        }
    }
}
