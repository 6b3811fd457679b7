//! A paragraph as sentences of tokens, and a cursor to read them with.

use std::fmt;

use itertools::Itertools;
use ptxgen_isa_model::{Target, Version};

/// Words that the notes put in or leave out at will.
const FILLERS: [&str; 10] = [
    "a",
    "an",
    "the",
    "is",
    "are",
    "was",
    "were",
    "also",
    "both",
    "inclusive",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Token {
    /// A word in lower case, or one mark of punctuation.
    Word(String),
    /// Text in code font, or that should have been.
    Code(String),
    Version(Version),
    Target(Target),
    /// `sm_1x`, by its number.
    Generation(u16),
}

impl Token {
    pub fn is(&self, word: &str) -> bool {
        matches!(self, Self::Word(text) if text == word)
    }

    pub fn is_any(&self, words: &[&str]) -> bool {
        matches!(self, Self::Word(text) if words.contains(&text.as_str()))
    }

    pub fn is_floor(&self) -> bool {
        matches!(
            self,
            Self::Version(_) | Self::Target(_) | Self::Generation(_)
        )
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => f.write_str(word),
            Self::Code(code) => write!(f, "`{code}`"),
            Self::Version(version) => version.fmt(f),
            Self::Target(target) => target.fmt(f),
            Self::Generation(number) => write!(f, "sm_{number}x"),
        }
    }
}

/// The sentences of a paragraph, none of them empty.
pub(super) fn sentences(paragraph: &str) -> Vec<Vec<Token>> {
    let tokens = tokens(paragraph);
    tokens
        .split(|token| token.is("."))
        .filter(|sentence| !sentence.is_empty())
        .map(<[_]>::to_vec)
        .collect()
}

pub(super) fn tokens(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let (token, after) = match rest.strip_prefix('`') {
            Some(code) => {
                let (code, after) = code.split_once('`').unwrap_or((code, ""));
                (
                    target(code.trim()).unwrap_or_else(|| Token::Code(code.trim().to_owned())),
                    after,
                )
            }
            None => {
                let inside = |c: char| c.is_alphanumeric() || "._-+%:".contains(c);
                let run = &rest[..rest.find(|c| !inside(c)).unwrap_or(rest.len())];
                let length = match run.trim_end_matches(['.', ':']).len() {
                    0 if rest.starts_with("...") => 3,
                    0 => first.len_utf8(),
                    length => length,
                };
                (word(&rest[..length]), &rest[length..])
            }
        };
        rest = after.trim_start();
        if matches!(token, Token::Version(_)) {
            drop_last(
                &mut tokens,
                &["ptx", "isa", "version", "versions", "`.version`"],
            );
        } else if matches!(token, Token::Target(_)) {
            drop_last(
                &mut tokens,
                &[
                    "target",
                    "targets",
                    "architecture",
                    "architectures",
                    "`.target`",
                ],
            );
        }
        if !token.is_any(&FILLERS) {
            tokens.push(token);
        }
    }
    tokens
}

/// Takes away the words that only announce what comes next.
fn drop_last(tokens: &mut Vec<Token>, announcements: &[&str]) {
    while tokens
        .pop_if(|last| announcements.contains(&last.to_string().as_str()))
        .is_some()
    {}
}

fn word(text: &str) -> Token {
    let is_code = text.len() > 1 && (text.contains(['.', '%']) || text.contains("::"));
    match (target(text), text.parse()) {
        (Some(target), _) => target,
        (_, Ok(version)) => Token::Version(version),
        _ => {
            if text == "..." {
                Token::Word("…".to_owned())
            } else if is_code {
                Token::Code(text.to_owned())
            } else {
                Token::Word(text.to_lowercase())
            }
        }
    }
}

fn target(text: &str) -> Option<Token> {
    let name = text.strip_prefix(".target ").unwrap_or(text);
    let number = name.strip_prefix("sm")?.trim_start_matches('_');
    match number.strip_suffix('x') {
        Some(generation) => generation.parse().ok().map(Token::Generation),
        None => name.parse().ok().map(Token::Target),
    }
}

/// What is left of a sentence.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cursor<'a>(pub &'a [Token]);

impl<'a> Cursor<'a> {
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Steps over `pattern` if it comes next. It is words with spaces between, and `|` between a
    /// word's variants.
    pub fn eat(&mut self, pattern: &str) -> bool {
        let mut tokens = self.0.iter();
        let fits = |variants: &str| {
            tokens
                .next()
                .is_some_and(|token| variants.split('|').any(|word| token.is(word)))
        };
        let found = pattern.split(' ').all(fits);
        if found {
            self.0 = tokens.as_slice();
        }
        found
    }

    pub fn sees(mut self, pattern: &str) -> bool {
        self.eat(pattern)
    }

    /// Takes the next token if `read` makes something of it.
    pub fn take<T>(&mut self, read: impl FnOnce(&'a Token) -> Option<T>) -> Option<T> {
        let (first, rest) = self.0.split_first()?;
        let value = read(first)?;
        self.0 = rest;
        Some(value)
    }

    /// Takes the tokens before the first place that `ends` picks, or all of them.
    pub fn until(&mut self, ends: impl Fn(Self) -> bool) -> &'a [Token] {
        let length = (0..self.0.len())
            .find(|&index| ends(Self(&self.0[index..])))
            .unwrap_or(self.0.len());
        let (taken, rest) = self.0.split_at(length);
        self.0 = rest;
        taken
    }

    pub fn version(&mut self) -> Option<Version> {
        let version = self.take(|token| {
            if let Token::Version(version) = token {
                Some(*version)
            } else {
                None
            }
        })?;
        if !self.eat("onwards|onward") {
            self.eat("or|and later|higher|above|newer");
        }
        Some(version)
    }

    /// "from 8.8", "starting with 8.8", "in 8.8 onwards".
    pub fn since(&mut self) -> Option<Version> {
        let mut ahead = *self;
        let announced = ahead.eat("starting|beginning from|with|in")
            || ahead.eat("from|in|since|starting|with")
            || ahead.eat("as of");
        if !announced {
            return None;
        }
        let version = ahead.version()?;
        *self = ahead;
        Some(version)
    }

    pub fn target(&mut self) -> Option<Target> {
        self.take(|token| {
            if let Token::Target(target) = token {
                Some(*target)
            } else {
                None
            }
        })
    }

    pub fn generation(&mut self) -> Option<u16> {
        self.take(|token| {
            if let Token::Generation(number) = token {
                Some(*number)
            } else {
                None
            }
        })
    }

    /// An error that shows where reading stopped.
    pub fn expected(self, what: &str) -> String {
        match self.0 {
            [] => format!("expected {what} at the end"),
            rest => format!(
                "expected {what} before \"{}\"",
                rest.iter().take(6).join(" ")
            ),
        }
    }
}
