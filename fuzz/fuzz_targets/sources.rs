//! Any text is read as each language, and so is the PTX that is found in it.

#![no_main]

use ptxgen_check::snippets::Snippets;
use ptxgen_check::source::{Build, File, Language, Lexicon, extract};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let lexicon = Lexicon::new(["add", "bra", "ld", "mov"], ["global", "u32"]);
    let languages = [
        Language::C,
        Language::Rust,
        Language::Python,
        Language::Julia,
    ];
    let files = languages.map(|language| File {
        path: Default::default(),
        language,
        text: text.to_owned(),
    });
    for extraction in extract(&files, &[Build::default()], &lexicon) {
        Snippets::read(&extraction);
    }
});
