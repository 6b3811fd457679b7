//! The string literals of a source file, with those that make up one string joined.

use std::path::Path;

/// Stands in a joined string for a macro or a variable between two literals.
pub(super) const HOLE: char = '*';

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Ptx,
    /// C, C++ and CUDA.
    C,
    Rust,
    Python,
    Julia,
}

impl Language {
    /// A file with no extension is taken for a C++ header.
    pub fn of(path: &Path) -> Option<Self> {
        match path
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
            .as_str()
        {
            "ptx" => Some(Self::Ptx),
            "" | "c" | "cc" | "cpp" | "cxx" | "cu" | "cuh" | "h" | "hh" | "hpp" | "hxx" | "inc"
            | "inl" | "ipp" => Some(Self::C),
            "rs" => Some(Self::Rust),
            "py" | "pyx" => Some(Self::Python),
            "jl" => Some(Self::Julia),
            _ => None,
        }
    }

    /// The length of the comment that `text` starts with.
    fn comment(self, text: &str) -> Option<usize> {
        let (line, block) = match self {
            Self::Ptx | Self::C | Self::Rust => ("//", Some(("/*", "*/"))),
            Self::Julia => ("#", Some(("#=", "=#"))),
            Self::Python => ("#", None),
        };
        match block.filter(|(open, _)| text.starts_with(open)) {
            Some((open, close)) => Some(
                text[open.len()..]
                    .find(close)
                    .map_or(text.len(), |at| at + open.len() + close.len()),
            ),
            None => text
                .starts_with(line)
                .then(|| text.find('\n').unwrap_or(text.len())),
        }
    }

    /// If a literal opens at the start of `text`, after `prefix`: the length of that, what closes
    /// it, and whether it is raw.
    fn opening(self, prefix: &str, text: &str) -> Option<(usize, String, bool)> {
        let quote = text
            .chars()
            .next()
            .filter(|&c| c == '"' || (c == '\'' && self == Self::Python))?;
        let (hashes, triple) = (
            prefix.len() - prefix.trim_end_matches('#').len(),
            quote.to_string().repeat(3),
        );
        Some(match self {
            Self::C if prefix.ends_with('R') => {
                let delimiter = &text[1..text.bytes().take(18).position(|byte| byte == b'(')?];
                (delimiter.len() + 2, format!("){delimiter}\""), true)
            }
            Self::Rust if prefix.trim_end_matches('#').ends_with('r') => {
                (1, format!("\"{}", "#".repeat(hashes)), true)
            }
            Self::Python | Self::Julia if text.starts_with(&triple) => (3, triple, false),
            _ => (1, quote.to_string(), false),
        })
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Literal {
    pub text: String,
    /// Where each piece starts, in the text and in the file.
    pub pieces: Vec<(usize, usize)>,
    /// Whether a word such as `asm` stands before it, in the same statement.
    pub is_assembly: bool,
}

pub(super) fn literals(source: &str, language: Language) -> Vec<Literal> {
    let mut found: Vec<Literal> = Vec::new();
    // The code since the last literal, without comments.
    let (mut at, mut gap) = (0, String::new());
    let (mut is_assembly, mut in_concat) = (false, false);
    while let Some(next) = source[at..].chars().next() {
        let rest = &source[at..];
        let prefix = gap
            .trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '#')
            .len();
        if let Some(length) = language.comment(rest) {
            at += length;
            gap.push(' ');
        } else if let Some((length, close, is_raw)) = language.opening(&gap[prefix..], rest) {
            gap.truncate(prefix);
            let statement = gap.rsplit([';', '{', '}']).next().unwrap_or_default();
            let goes_on =
                statement.len() == gap.len() && (language == Language::C || !gap.contains(')'));
            is_assembly =
                (is_assembly && goes_on) || statement.contains("asm") || statement.contains("ptx");
            in_concat = statement.trim_end().ends_with("concat!(") || (in_concat && goes_on);
            match (found.last_mut(), joint(&gap, language, in_concat)) {
                (Some(last), Some(joint)) => last.text.extend(joint),
                _ => found.push(Literal {
                    text: String::new(),
                    pieces: Vec::new(),
                    is_assembly,
                }),
            }
            at += length;
            if let Some(literal) = found.last_mut() {
                at += read(&source[at..], at, &close, is_raw, literal);
            }
            gap.clear();
        } else {
            // A character literal can hold a quote.
            let character = ["'\"'", "'\\\"'"]
                .into_iter()
                .find(|quoted| rest.starts_with(quoted));
            at += character.map_or(next.len_utf8(), str::len);
            gap.push(next);
        }
    }
    found
}

/// What joins two literals with `gap` between them, if they are one string.
fn joint(gap: &str, language: Language, in_concat: bool) -> Option<Option<char>> {
    let code = gap.trim_matches(|c: char| c.is_whitespace() || c == '\\');
    let operator = match language {
        Language::Rust if in_concat => ",",
        Language::Python => "+",
        Language::Julia => "*",
        Language::C => "",
        _ => return None,
    };
    let is_name = |text: &str| {
        text.chars()
            .all(|c| c.is_ascii_alphanumeric() || " _#$".contains(c))
    };
    let between = code
        .strip_prefix(operator)
        .and_then(|rest| rest.strip_suffix(operator));
    if code == operator || (code.is_empty() && language == Language::Python) {
        return Some(None);
    }
    let is_directive = code.contains("#include") || code.contains("#define");
    if between.is_some_and(is_name) && !is_directive {
        Some(Some(HOLE))
    } else {
        None
    }
}

/// Adds the literal that `text` starts inside, and returns its length up to and with `close`.
fn read(text: &str, offset: usize, close: &str, is_raw: bool, literal: &mut Literal) -> usize {
    literal.pieces.push((literal.text.len(), offset));
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        if text[at..].starts_with(close) {
            return at + close.len();
        }
        let (at, unescaped) = match character {
            '\\' if !is_raw => match characters.next() {
                Some((at, 'n')) => (at, Some('\n')),
                Some((at, 't' | 'r')) => (at, Some(' ')),
                Some((at, '\n' | '\r')) => (at, None),
                other => (at, other.map(|(_, escaped)| escaped)),
            },
            _ => (at, Some(character)),
        };
        literal.text.extend(unescaped);
        if matches!(unescaped, None | Some('\n')) {
            literal.pieces.push((literal.text.len(), offset + at + 1));
        }
    }
    text.len()
}
