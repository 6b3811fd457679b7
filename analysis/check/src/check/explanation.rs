//! The text of each code, which `--explain`, the docs and SARIF share.
//!
//! A file in `codes/` holds one sentence, the reason, `## Example` and `## Fix`. A test runs the `sh` blocks on the other
//! blocks, whose first lines name their files. The example must give the code, and the fix must not.

use super::Code;

impl Code {
    /// The meaning, the reason, an example and its fix, in Markdown.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Syntax => include_str!("../../codes/syntax.md"),
            Self::Unavailable => include_str!("../../codes/unavailable.md"),
            Self::Forbidden => include_str!("../../codes/forbidden.md"),
            Self::Operands => include_str!("../../codes/operands.md"),
            Self::Unknown => include_str!("../../codes/unknown.md"),
            Self::Emulated => include_str!("../../codes/emulated.md"),
            Self::Traps => include_str!("../../codes/traps.md"),
            Self::Deprecated => include_str!("../../codes/deprecated.md"),
            Self::Spelling => include_str!("../../codes/spelling.md"),
            Self::Undeclared => include_str!("../../codes/undeclared.md"),
            Self::Declaration => include_str!("../../codes/declaration.md"),
            Self::Kernel => include_str!("../../codes/kernel.md"),
            Self::Advisory => include_str!("../../codes/advisory.md"),
            Self::Constraint => include_str!("../../codes/constraint.md"),
            Self::Volatile => include_str!("../../codes/volatile.md"),
            Self::Clobber => include_str!("../../codes/clobber.md"),
            Self::Scope => include_str!("../../codes/scope.md"),
            Self::Unresolved => include_str!("../../codes/unresolved.md"),
            Self::Unloadable => include_str!("../../codes/unloadable.md"),
            Self::Partial => include_str!("../../codes/partial.md"),
            Self::NoGpuCode => include_str!("../../codes/no-gpu-code.md"),
            Self::OutOfBounds => include_str!("../../codes/out-of-bounds.md"),
            Self::Misaligned => include_str!("../../codes/misaligned.md"),
            Self::Trap => include_str!("../../codes/trap.md"),
            Self::Deadlock => include_str!("../../codes/deadlock.md"),
            Self::Illegal => include_str!("../../codes/illegal.md"),
            Self::Unsupported => include_str!("../../codes/unsupported.md"),
            Self::Limit => include_str!("../../codes/limit.md"),
            Self::Inexact => include_str!("../../codes/inexact.md"),
            Self::Race => include_str!("../../codes/race.md"),
            Self::Proxy => include_str!("../../codes/proxy.md"),
            Self::InFlight => include_str!("../../codes/in-flight.md"),
            Self::Divergence => include_str!("../../codes/divergence.md"),
            Self::Mbarrier => include_str!("../../codes/mbarrier.md"),
            Self::Uninitialized => include_str!("../../codes/uninitialized.md"),
            Self::Address => include_str!("../../codes/address.md"),
        }
    }

    /// The first sentence of the explanation.
    pub fn meaning(self) -> &'static str {
        self.explanation().lines().next().unwrap_or_default()
    }
}
