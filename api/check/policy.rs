//! Which diagnostics a project leaves out, and how grave the others are.

use std::collections::HashMap;

use anyhow::{Result, bail};
use ptxgen_check::check::{Code, Severity};
use ptxgen_check::reader::Lines;
use ptxgen_sources::Language;

use super::comments::Comments;
use super::diagnostic::Diagnostic;

#[derive(Debug)]
pub struct Policy {
    /// A code with no severity is left out.
    pub severities: HashMap<Code, Option<Severity>>,
}

impl Policy {
    /// Applies the comments in `text`, and then the severities.
    pub fn apply(
        &self,
        diagnostics: &mut Vec<Diagnostic>,
        language: Language,
        text: &str,
        lines: &Lines<'_>,
    ) {
        let comments = Comments::of(text, language, lines);
        // A comment at either statement of a hazard silences the hazard.
        diagnostics.retain(|it| {
            let other = it.other.iter().map(|other| [other.line; 2]);
            !other
                .chain([it.lines])
                .any(|lines| comments.silence(it.code, lines))
        });
        if !comments.mistakes.is_empty() {
            let mistakes = comments.mistakes.iter();
            diagnostics.extend(mistakes.map(|it| Diagnostic::new(it, it.offsets[0], lines)));
            diagnostics.sort_by_key(|it| it.position);
        }
        self.set_severities(diagnostics);
    }

    pub fn set_severities(&self, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.retain_mut(|diagnostic| self.set_severity(diagnostic));
    }

    /// Gives a diagnostic the severity that is chosen for its code, and returns whether to keep it.
    pub fn set_severity(&self, diagnostic: &mut Diagnostic) -> bool {
        match self.severities.get(&diagnostic.code) {
            Some(&Some(severity)) => diagnostic.severity = severity,
            Some(None) => return false,
            None => {}
        }
        true
    }
}

/// What `--allow` and `--deny` say.
pub fn severities_of_flags(allow: &[Code], deny: &[Code]) -> Result<Vec<(Code, Option<Severity>)>> {
    if let Some(code) = allow.iter().find(|it| deny.contains(it)) {
        bail!(
            "both --allow and --deny name `{}`; give it to one",
            code.name()
        );
    }
    let allowed = allow.iter().map(|&code| (code, None));
    let denied = deny.iter().map(|&code| (code, Some(Severity::Error)));
    Ok(allowed.chain(denied).collect())
}
