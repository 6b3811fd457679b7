//! The statements that commit and complete work in flight.

use serde::Deserialize;

/// The statements of a queue, each as the start of its spellings.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Statements {
    /// What comes before the work.
    pub fence: Option<String>,
    pub commit: Option<String>,
    pub wait: String,
    /// What makes whole spellings of the statements. Only a queue whose work writes registers has this.
    qualifiers: Option<String>,
}

/// The whole statements that must stand around a form that writes registers asynchronously.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Completion {
    pub fence: Option<String>,
    pub commit: Option<String>,
    /// With its operand, if it has one.
    pub wait: String,
}

impl Statements {
    pub(super) fn completion(&self) -> Option<Completion> {
        let qualifiers = self.qualifiers.as_ref()?;
        let whole = |start: &String| format!("{start}{qualifiers}");
        // A wait for groups says how many of them may stay in flight.
        let operand = if self.commit.is_some() { " 0" } else { "" };
        Some(Completion {
            fence: self.fence.as_ref().map(whole),
            commit: self.commit.as_ref().map(whole),
            wait: whole(&self.wait) + operand,
        })
    }
}

impl Completion {
    /// What follows the form, in order.
    pub fn after(&self) -> impl Iterator<Item = &str> {
        self.commit.iter().chain([&self.wait]).map(String::as_str)
    }
}
