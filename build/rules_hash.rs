//! Names the rules that a build expands a manual by: a SHA-256 of the data that expansion reads.
//!
//! Comments and spacing are no part of it. The code counts through `data/expansion.sha256`, which
//! holds a hash of what the code gives, and which a test keeps true.

use std::path::Path;

use sha2::{Digest, Sha256};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

/// The files and folders that only other commands read. A new file counts until it is listed here.
const NOT_READ: [&str; 12] = [
    "alternatives.toml",
    "checking.toml",
    "descriptors.toml",
    "directive-usage.toml",
    "gpus.toml",
    "loading.toml",
    "meanings/",
    "names.toml",
    "ordering.toml",
    "tiles.toml",
    "timing.toml",
    "words.toml",
];

/// The name and the text of each file of `data/`.
pub fn built_in_files() -> Vec<(&'static str, &'static str)> {
    let pinned = [("expansion.sha256", ptxgen_data::EXPANSION_HASH)];
    [ptxgen_data::CURATED, &pinned, ptxgen_data::SNAPSHOT].concat()
}

/// The hash of some files, in hexadecimal.
pub fn of(files: &[(&str, &str)]) -> String {
    let mut hash = Sha256::new();
    let mut add = |piece: &str| hash.update([piece.as_bytes(), b"\0"].concat());
    for (name, text) in files {
        let extension = Path::new(name).extension().and_then(|it| it.to_str());
        let is_data = matches!(extension, Some("toml" | "tsv" | "jsonl" | "sha256"));
        if !is_data || NOT_READ.iter().any(|start| name.starts_with(start)) {
            continue;
        }
        add(name);
        let text = text.replace("\r\n", "\n");
        if extension == Some("toml") {
            toml_tokens(&text).for_each(&mut add);
        } else {
            let lines = text.lines().filter(|line| !line.starts_with('#'));
            lines.for_each(&mut add);
        }
    }
    let bytes = hash.finalize();
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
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
