//! Any text is read as each language, and every place in it has a line.

#![no_main]

use ptxgen_check::census::{Language, sightings};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for language in [
        Language::C,
        Language::Rust,
        Language::Python,
        Language::Julia,
    ] {
        for sighting in sightings(text, language) {
            assert!(sighting.line <= text.split('\n').count());
        }
    }
});
