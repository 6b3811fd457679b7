//! A line with expressions in braces.

use std::borrow::Cow;

use ptxgen_isa_model::Vocabulary;
use ptxgen_isa_model::expr::{Candidate, Expr, Value};
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Template {
    start: String,
    /// Each expression, with the text that follows it.
    holes: Vec<(Expr, String)>,
}

impl TryFrom<String> for Template {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut parts = text.split('{');
        let start = parts.next().unwrap_or_default().to_owned();
        let mut holes = Vec::new();
        for part in parts {
            let (expression, after) = part.split_once('}').ok_or("a brace is not closed")?;
            let expression = expression.parse::<Expr>().map_err(|it| it.to_string())?;
            holes.push((expression, after.to_owned()));
        }
        Ok(Self { start, holes })
    }
}

impl Template {
    /// The line for one form, or `None` if an expression has no value for it.
    pub fn fill(&self, candidate: &Candidate<'_>) -> Option<Cow<'_, str>> {
        let mut line = Cow::Borrowed(self.start.as_str());
        for (expression, after) in &self.holes {
            let value = match expression.eval(candidate, Vocabulary::built_in()).ok()? {
                Value::Number(number) => number.to_string(),
                Value::Word(word) => word,
            };
            line.to_mut().extend([value.as_str(), after]);
        }
        Some(line)
    }
}
