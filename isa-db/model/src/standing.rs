//! Whether the manual still stands behind a form.

use crate::expr::Candidate;
use crate::{Form, Manual, Requirement, Version, Vocabulary};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Standing {
    /// Whether the manual gives the form, and not only an earlier one.
    pub is_documented: bool,
    /// Whether the form is deprecated, alone or with its whole section.
    pub is_deprecated: bool,
    /// The version that deprecated it, if that did not deprecate its whole section.
    pub deprecated_since: Option<Version>,
    pub has_no_effect: bool,
}

impl Standing {
    pub fn of(form: &Form, manual: &Manual, vocabulary: &Vocabulary) -> Self {
        let section = manual.section(form.rule);
        let mut standing = Self {
            is_documented: manual.rule(form.rule).is_documented(),
            is_deprecated: section.deprecated,
            deprecated_since: None,
            has_no_effect: false,
        };
        for clause in &section.clauses {
            let holds = || {
                let condition = clause.when.as_ref();
                condition.is_none_or(|it| it.holds(&Candidate::of(form), vocabulary) == Ok(true))
            };
            match clause.requires {
                Requirement::Deprecated { version } if !section.deprecated && holds() => {
                    standing.is_deprecated = true;
                    standing.deprecated_since = Some(version);
                }
                Requirement::NoEffect {} if holds() => standing.has_no_effect = true,
                _ => {}
            }
        }
        standing
    }

    /// What its section's heading does not say, to follow the form's name: "is deprecated from PTX
    /// 9.5 and has no effect".
    pub fn caveat(self) -> Option<String> {
        let deprecated = |version| format!("is deprecated from PTX {version}");
        let parts = [
            (!self.is_documented).then(|| "is no longer documented".to_owned()),
            self.deprecated_since.map(deprecated),
            self.has_no_effect.then(|| "has no effect".to_owned()),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        (!parts.is_empty()).then(|| parts.join(" and "))
    }
}
