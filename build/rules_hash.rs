//! Names the rules that a build expands a manual by: a SHA-256 of the data that expansion reads.
//!
//! Comments and spacing are no part of it. The code counts through `data/expansion.sha256`, which
//! holds a hash of what the code gives, and which a test keeps true.

use std::path::Path;
use std::{fs, io};

use sha2::{Digest, Sha256};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;
use walkdir::WalkDir;

/// The files that only other commands read. A new file counts until it is listed here.
const NOT_READ: [&str; 8] = [
    "checking.toml",
    "descriptors.toml",
    "directive-usage.toml",
    "gpus.toml",
    "names.toml",
    "tiles.toml",
    "timing.toml",
    "words.toml",
];

/// The hash, in hexadecimal, of a folder like `data/`.
pub fn of(data: &Path) -> io::Result<String> {
    let mut hash = Sha256::new();
    let mut add = |piece: &str| hash.update([piece.as_bytes(), b"\0"].concat());
    for entry in WalkDir::new(data).sort_by_file_name() {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy();
        let extension = entry.path().extension().and_then(|it| it.to_str());
        let is_data = matches!(extension, Some("toml" | "tsv" | "jsonl" | "sha256"));
        if !is_data || NOT_READ.contains(&&*name) {
            continue;
        }
        add(&name);
        let text = fs::read_to_string(entry.path())?.replace("\r\n", "\n");
        if extension == Some("toml") {
            toml_tokens(&text).for_each(&mut add);
        } else {
            let lines = text.lines().filter(|line| !line.starts_with('#'));
            lines.for_each(&mut add);
        }
    }
    let bytes = hash.finalize();
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// The tokens of a TOML file that have a meaning.
fn toml_tokens(text: &str) -> impl Iterator<Item = &str> {
    let tokens = Source::new(text).lex().filter(|token| {
        !matches!(
            token.kind(),
            TokenKind::Comment | TokenKind::Whitespace | TokenKind::Newline
        )
    });
    tokens.map(|token| &text[token.span().start()..token.span().end()])
}
