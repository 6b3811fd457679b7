//! What the debugging directives, `.file`, `.loc` and `.section`, declare and refer to.

use ptxgen_syntax::{Inlining, Location, Token, TokenKind};
use rustc_hash::FxHashSet;

use super::problem::{Checked, Problem, require};

#[derive(Debug, Default)]
pub(super) struct Debugging<'a> {
    pub has_section: bool,
    files: FxHashSet<u64>,
    locations: FxHashSet<Location>,
    labels: FxHashSet<&'a str>,
    /// The labels that follow `function_name`.
    function_names: Vec<Token<'a>>,
}

impl<'a> Debugging<'a> {
    pub fn declare_file(&mut self, number: u64, offset: usize) -> Checked<()> {
        require(
            self.files.insert(number),
            offset,
            "another `.file` has this number",
        )
    }

    pub fn add_location(
        &mut self,
        location: Location,
        inlining: Option<Inlining<'a>>,
    ) -> Checked<()> {
        let mut outcome = Ok(());
        if let Some(inlining) = inlining {
            self.function_names.push(inlining.function_name);
            let is_known = self.locations.contains(&inlining.caller);
            outcome = require(
                is_known,
                inlining.caller_offset,
                "no earlier `.loc` has this place",
            );
        }
        self.locations.insert(location);
        outcome
    }

    /// Gives false if a section has that label already.
    pub fn declare_label(&mut self, name: &'a str) -> bool {
        self.labels.insert(name)
    }

    pub fn undeclared_labels(&self) -> impl Iterator<Item = Problem> {
        let is_missing =
            |name: &&Token<'a>| name.kind == TokenKind::Word && !self.labels.contains(name.text);
        let missing = self.function_names.iter().filter(is_missing);
        missing.map(|name| Problem::undeclared(name.offset, name.text))
    }
}
