//! What a user typed or pasted, as a spelling and perhaps the arrangement of its operands.

use ptxgen_check::check::arrangement;
use ptxgen_check::reader::statement;
use ptxgen_isa_model::Form;
use ptxgen_lookup::Index;

pub(crate) struct Question<'a> {
    pub text: &'a str,
    pub spelling: String,
    arrangement: Option<String>,
}

impl<'a> Question<'a> {
    pub fn new(text: &'a str) -> Self {
        let trimmed = text.trim();
        let (mut spelling, arrangement) =
            statement(text).unwrap_or_else(|| (trimmed.to_owned(), None));
        // An anchor has hyphens, which read as operands.
        if !trimmed.contains([' ', '\t', '\n', ';']) {
            spelling = trimmed.to_owned();
        }
        Self {
            text,
            spelling,
            arrangement,
        }
    }

    /// The forms of the spelling. If some of them have the statement's operands, the others are left out.
    pub fn forms(&self, index: &Index<'_>) -> Vec<Form> {
        let mut forms = index.find(&self.spelling);
        forms.retain(|form| !form.is_refused());
        if let Some(typed) = &self.arrangement {
            let fits = |form: &&Form| arrangement(&form.signature) == *typed;
            if forms.iter().any(fits) {
                forms.retain(fits);
            }
        }
        forms.into_iter().cloned().collect()
    }
}
