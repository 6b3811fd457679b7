//! What a user typed or pasted, as a spelling and perhaps the layout of its operands.

use ptxgen_check::check::layout;
use ptxgen_check::reader::statement;
use ptxgen_isa_model::Form;

pub struct Question {
    pub text: String,
    pub spelling: String,
    layout: Option<String>,
}

impl Question {
    pub fn new(text: &str) -> Self {
        let (spelling, layout) = statement(text).unwrap_or_else(|| (text.trim().to_owned(), None));
        // An anchor has hyphens, which read as operands.
        let is_word = !text.trim().contains([' ', '\t', '\n', ';']);
        Self {
            text: text.to_owned(),
            spelling: if is_word {
                text.trim().to_owned()
            } else {
                spelling
            },
            layout,
        }
    }

    /// The forms among some candidates, and only those with the statement's operands if any has
    /// them.
    pub fn narrow<'a>(&self, mut forms: Vec<&'a Form>) -> Vec<&'a Form> {
        forms.retain(|form| !form.is_refused());
        let fits = |form: &&Form| self.layout.as_ref() == Some(&layout(&form.signature));
        if forms.iter().any(fits) {
            forms.retain(fits);
        }
        forms
    }
}
