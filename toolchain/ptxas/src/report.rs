//! What ptxas printed.

use itertools::Itertools;

use super::{Cause, Ending};

/// The result of one run of ptxas.
#[derive(Debug)]
pub struct Report {
    pub ending: Ending,
    /// All that ptxas printed.
    pub log: String,
    /// The cubin, if ptxas made machine code.
    pub cubin: Option<Vec<u8>>,
}

/// An error, or a fatal error after which ptxas read no further.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Diagnostic<'a> {
    /// The line of the module, from 1.
    pub line: Option<usize>,
    pub fatal: bool,
    pub message: &'a str,
}

/// A warning, or a note of lost performance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Warning<'a> {
    pub message: &'a str,
    /// Whether the warning says only that ptxas cannot work out a kernel's stack.
    pub is_of_unknown_stack: bool,
}

pub(super) const MODULE: &str = "module.ptx";

impl Report {
    pub fn is_success(&self) -> bool {
        self.ending.is_success()
    }

    pub fn errors(&self) -> impl Iterator<Item = Diagnostic<'_>> {
        self.log.lines().filter_map(Diagnostic::parse)
    }

    pub fn warnings(&self) -> impl Iterator<Item = Warning<'_>> {
        self.log.lines().filter_map(Warning::parse)
    }

    pub fn blames(&self, cause: Cause) -> bool {
        self.line_blaming(cause).is_some()
    }

    fn line_blaming(&self, cause: Cause) -> Option<&str> {
        self.log.lines().find(|line| Cause::of(line) == cause)
    }

    /// Why the run says nothing of its module, if it does not: ptxas was stopped, lacked a resource,
    /// or failed with neither an error nor a crash.
    pub(super) fn why_void(&self) -> Option<String> {
        if self.is_success() {
            return None;
        }
        if let Some(line) = self.line_blaming(Cause::Machine) {
            return Some(format!("it said \"{}\"", line.trim()));
        }
        let is_unexplained = self.errors().next().is_none() && !self.ending.is_crash();
        if self.ending.is_imposed() || is_unexplained {
            return Some(format!("it {}", self.ending));
        }
        None
    }

    /// Why the run failed, in one line.
    pub fn failure(&self) -> String {
        let messages = self.errors().map(|error| error.message).unique().join("; ");
        if messages.is_empty() {
            format!("ptxas {}", self.ending)
        } else {
            messages
        }
    }
}

impl<'a> Warning<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (head, message) = line.split_once(" : ")?;
        let message = message.trim();
        // ptxas files lost performance under `info`, with a code such as `(C7510)`.
        let is_loss = message.starts_with("(C7") || message.contains("Performance Loss");
        if !head.contains("warning") && !is_loss {
            return None;
        }
        Some(Self {
            message,
            is_of_unknown_stack: message.contains("' cannot be statically determined"),
        })
    }
}

impl<'a> Diagnostic<'a> {
    /// Reads `ptxas FILE, line 7; error   : MESSAGE` or `ptxas fatal   : MESSAGE`.
    fn parse(text: &'a str) -> Option<Self> {
        let (head, message) = text.split_once(" : ")?;
        let (place, severity) = head.trim_end().rsplit_once(' ')?;
        let message = message.trim();
        if !matches!(severity, "error" | "fatal") || message.starts_with("Ptx assembly aborted") {
            return None;
        }
        // Errors in ptxas's own expansion of a statement name lines of another file.
        let place = place
            .strip_suffix(';')
            .and_then(|place| place.rsplit_once(' '));
        let in_module = place.filter(|(file, _)| {
            file.strip_suffix(", line")
                .is_some_and(|file| file.ends_with(MODULE))
        });
        Some(Self {
            line: in_module.and_then(|(_, line)| line.parse().ok()),
            fatal: severity == "fatal",
            message,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_errors_in_the_module_have_a_line() {
        let parse =
            |text| Diagnostic::parse(text).map(|error| (error.line, error.fatal, error.message));
        assert_eq!(
            parse("ptxas /a b/module.ptx, line 7; error   : No : go"),
            Some((Some(7), false, "No : go"))
        );
        assert_eq!(
            parse("ptxas module.ptx, line 9; fatal   : Parsing error"),
            Some((Some(9), true, "Parsing error"))
        );
        assert_eq!(
            parse("ptxas <builtin>, line 7; error   : Mismatch"),
            Some((None, false, "Mismatch"))
        );
        assert_eq!(
            parse("ptxas fatal   :  32-Bit ABI"),
            Some((None, true, "32-Bit ABI"))
        );
        assert_eq!(
            parse("ptxas module.ptx, line 7; warning : Deprecated"),
            None
        );
        assert_eq!(
            parse("ptxas fatal   : Ptx assembly aborted due to errors"),
            None
        );
    }
}
