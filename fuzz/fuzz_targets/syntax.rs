//! Any text is read or reported, and only plain words become qualifiers.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (rules, _unread) = ptxgen_scraper::syntax::parse(text);
    for value in rules
        .iter()
        .flat_map(|rule| &rule.grid)
        .flat_map(|slot| &slot.values)
    {
        assert!(
            value
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._:".contains(c)),
            "{value}"
        );
    }
});
