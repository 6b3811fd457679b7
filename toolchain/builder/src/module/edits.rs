//! Changes to spans of a text, which are collected first and then made together.

use ptxgen_syntax::Span;

use crate::BuildError;

#[derive(Default)]
pub(super) struct Edits(Vec<(Span, String)>);

impl Edits {
    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.0.push((span, text.into()));
    }

    pub fn insert(&mut self, offset: usize, text: impl Into<String>) {
        self.replace(Span::new(offset, offset), text);
    }

    /// Removes a span with the blanks before it, and its line if nothing else is on that.
    pub fn remove(&mut self, span: Span) {
        self.replace(span, "");
    }

    /// Makes the edits. Equal edits count once, and a removal may lie within another edit. Any
    /// other overlap would lose a correction, and is an error.
    pub fn apply(mut self, text: &str) -> Result<String, BuildError> {
        self.0.sort_by_key(|&(span, _)| span);
        self.0.dedup();
        let (mut edited, mut copied) = (String::with_capacity(text.len()), 0);
        for (span, replacement) in self.0 {
            if replacement.is_empty() && span.end <= copied {
                continue;
            }
            let Some(unchanged) = text.get(copied..span.start) else {
                let statement = &text[span.range()];
                return Err(BuildError::Faults(vec![format!(
                    "two of the builder's corrections apply to `{statement}`, and it cannot make both"
                )]));
            };
            edited.extend([unchanged, &replacement]);
            copied = span.end;
            if replacement.is_empty() {
                edited.truncate(edited.trim_end_matches([' ', '\t']).len());
                let starts_line = edited.is_empty() || edited.ends_with('\n');
                if starts_line && text[copied..].starts_with('\n') {
                    copied += 1;
                }
            }
        }
        Ok(edited + &text[copied..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "a; // b\n\tc; // d\ne;\n";

    fn span_of(part: &str) -> Span {
        let start = TEXT.find(part).unwrap();
        Span::new(start, start + part.len())
    }

    #[test]
    fn a_line_goes_only_if_nothing_is_left_on_it() {
        let mut edits = Edits::default();
        edits.replace(span_of("e;"), "f;");
        edits.insert(span_of("e;").start, "g; ");
        for part in ["// d", "c;", "// b", "b"] {
            edits.remove(span_of(part));
        }
        assert_eq!(edits.apply(TEXT).unwrap(), "a;\ng; f;\n");
    }

    #[test]
    fn two_replacements_of_one_statement_are_an_error_unless_they_agree() {
        for (second, is_made) in [("x;", true), ("y;", false)] {
            let mut edits = Edits::default();
            edits.replace(span_of("c;"), "x;");
            edits.replace(span_of("c;"), second);
            assert_eq!(edits.apply(TEXT).is_ok(), is_made);
        }
    }
}
