//! The `ptxgen: allow` comments of a file.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail};
use itertools::Itertools;
use ptxgen_check::check::{Code, Finding};
use ptxgen_check::reader::Lines;
use ptxgen_sources::{Language, comments};

const TOOL: &str = "ptxgen";
const MARKER: &str = "ptxgen: allow";
const COMMENT_STARTS: [&str; 4] = ["//", "/*", "#=", "#"];
/// What may follow a comment that names no code: the comment's end, or the start of a reason.
const ENDS: [&str; 7] = ["*/", "=#", "//", "#", "-- ", "- ", "— "];
/// Other linters' comments have these words in place of `allow`.
const OTHER_VERBS: [&str; 6] = ["ignore", "disable", "noqa", "nolint", "skip", "suppress"];
const CURE: &str = "write `ptxgen: allow(CODE)`, or `ptxgen: allow` for all codes";

/// A comment that silences a statement.
pub struct Comment {
    pub codes: Vec<Code>,
    /// Whether the comment has a line to itself, and so speaks of the next.
    pub is_alone: bool,
}

#[derive(Default)]
pub struct Comments {
    pub by_line: BTreeMap<usize, Comment>,
    /// An error for each mistyped comment. Such a comment silences nothing.
    pub mistakes: Vec<Finding>,
}

pub fn code_named(name: &str) -> Result<Code> {
    name.parse().map_err(|_| {
        let codes = Code::ALL.iter().map(|code| code.name()).join(", ");
        anyhow!("`{name}` is not a code; the codes are {codes}")
    })
}

impl Comments {
    pub fn of(text: &str, language: Language, lines: &Lines<'_>) -> Self {
        let mut found = Self::default();
        if !text.contains(TOOL) {
            return found;
        }
        let numbers = text.match_indices(MARKER);
        for number in numbers.map(|(at, _)| lines.position(at).line).dedup() {
            found
                .by_line
                .extend(comment_in(lines.line(number)).map(|it| (number, it)));
        }
        // Only the first words of a line of a real comment can be a mistake. Elsewhere the same words are prose.
        for span in comments(text, language) {
            let mut end = span.start;
            for line in text[span].split_inclusive('\n') {
                end += line.len();
                let words = line.trim_start_matches([' ', '\t', '/', '*', '#', '=', '!']);
                if let Some(mistake) = mistake_in(words.trim_end()) {
                    let message = format!("this comment silences nothing: {mistake}");
                    let offset = end - words.len();
                    let finding = Finding::new(Code::Syntax, None, message, &[offset]);
                    found.mistakes.push(finding);
                }
            }
        }
        found
    }

    /// Whether a comment silences a code for the statement on these lines.
    pub fn silence(&self, code: Code, [first, last]: [usize; 2]) -> bool {
        let mut near = self.by_line.range(first - 1..=last.max(first));
        near.any(|(&line, comment)| {
            comment.codes.contains(&code) && (line >= first || comment.is_alone)
        })
    }
}

/// Reads a well-formed comment, which may also stand in the PTX inside a string.
fn comment_in(line: &str) -> Option<Comment> {
    let (before, after) = line.split_once(MARKER)?;
    let mut starts = COMMENT_STARTS.iter();
    let code = starts.find_map(|start| before.trim_end().strip_suffix(start))?;
    // A line of PTX in a string ends with an escape or a quote.
    let after = after.split(['\\', '"']).next()?;
    Some(Comment {
        codes: codes(after).ok()?,
        is_alone: code.trim().is_empty(),
    })
}

/// Reads what follows the word `allow`.
fn codes(after: &str) -> Result<Vec<Code>> {
    let after = after.trim_start();
    if is_end(after) {
        return Ok(Code::ALL.to_vec());
    }
    let Some(list) = after.strip_prefix('(') else {
        bail!("{CURE}; a reason may follow after `--`");
    };
    let Some((names, _)) = list.split_once(')') else {
        bail!("its list of codes has no `)`");
    };
    let names = names.split(',').map(str::trim).filter(|it| !it.is_empty());
    let codes: Vec<Code> = names.map(code_named).try_collect()?;
    if codes.is_empty() {
        bail!("its list of codes is empty; {CURE}");
    }
    Ok(codes)
}

fn is_end(text: &str) -> bool {
    text.is_empty() || ENDS.iter().any(|end| text.starts_with(end))
}

/// Says what is wrong with a comment's words, if they are meant to silence a statement.
fn mistake_in(words: &str) -> Option<String> {
    let rest = words
        .strip_prefix(TOOL)?
        .trim_start_matches([' ', '\t', ':', '-']);
    let (verb, after) = rest.split_at(
        rest.find(|c: char| !c.is_alphabetic())
            .unwrap_or(rest.len()),
    );
    if verb == "allow" && words.starts_with(MARKER) {
        return codes(after).err().map(|error| error.to_string());
    }
    let verb = verb.to_lowercase();
    let is_like_allow = OTHER_VERBS.contains(&&*verb)
        || (verb.len() < 8 && strsim::damerau_levenshtein(&verb, "allow") <= 2);
    let after = after.trim_start();
    let next_word = after
        .split(|c: char| !c.is_alphabetic())
        .find(|it| !it.is_empty());
    let is_sentence = !is_end(after)
        && !after.starts_with(['(', '[', '=', '-'])
        && next_word.is_none_or(|word| word.parse::<Code>().is_err());
    (is_like_allow && !is_sentence).then(|| CURE.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Counts the comments that silence, and the mistakes.
    fn counts(text: &str, language: Language) -> (usize, usize) {
        let found = Comments::of(text, language, &Lines::new(text));
        (found.by_line.len(), found.mistakes.len())
    }

    #[test]
    fn a_well_formed_comment_silences() {
        for text in [
            "// ptxgen: allow",
            "x; /* ptxgen: allow */ y;",
            "// ptxgen: allow(clobber, volatile,) since a barrier follows\r\n",
            "//ptxgen: allow -- a barrier follows",
            r#"asm("st.u32 [a], b; // ptxgen: allow\n");"#,
        ] {
            assert_eq!(counts(text, Language::C), (1, 0), "{text}");
        }
    }

    #[test]
    fn a_mistyped_comment_is_an_error_and_silences_nothing() {
        for words in [
            "ptxgen: allow clobber",
            "ptxgen: allow(clober)",
            "ptxgen: allow(clobber, volatil)",
            "ptxgen: allow(clobber",
            "ptxgen: allow()",
            "ptxgen: allow[clobber]",
            "ptxgen: allow: clobber",
            "ptxgen: allow-clobber",
            "ptxgen:allow",
            "ptxgen:  allow(clobber)",
            "ptxgen allow(clobber)",
            "ptxgen: alow",
            "ptxgen: Allow clobber",
            "ptxgen: allowed",
            "ptxgen: ignore[clobber]",
        ] {
            assert_eq!(
                counts(&format!("x; // {words}"), Language::C),
                (0, 1),
                "{words}"
            );
            assert_eq!(
                counts(&format!("/* {words} */"), Language::Rust),
                (0, 1),
                "{words}"
            );
            assert_eq!(
                counts(&format!("x  # {words}\n"), Language::Python),
                (0, 1),
                "{words}"
            );
        }
    }

    #[test]
    fn the_same_words_in_prose_or_in_a_string_are_no_error() {
        for (text, language) in [
            ("// Write `// ptxgen: allow(CODE)` here.", Language::C),
            ("// ptxgen allows this", Language::C),
            ("// ptxgen: all of these are checked", Language::C),
            ("// ptxgen: a checker", Language::C),
            ("s = \"// ptxgen: allow clobber\";", Language::C),
            ("r#\"\n// ptxgen: alow\n\"#", Language::Rust),
            ("'''\n# ptxgen: allow(CODE)\n'''", Language::Python),
        ] {
            assert_eq!(counts(text, language), (0, 0), "{text}");
        }
    }
}
