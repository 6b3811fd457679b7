//! Slips of a mechanical kind, which have only one sensible reading: a stray or doubled dot, and
//! spaces within a spelling.

use std::sync::LazyLock;

use regex::Regex;

/// A pattern, and what replaces it.
type Mend = (Regex, &'static str);

fn compile<const N: usize>(mends: [(&str, &'static str); N]) -> [Mend; N] {
    mends.map(|(pattern, replacement)| (Regex::new(pattern).unwrap(), replacement))
}

fn apply(mends: &[Mend], text: &str) -> String {
    let mend = |text: String, (pattern, replacement): &Mend| {
        pattern.replace_all(&text, *replacement).into_owned()
    };
    mends.iter().fold(text.to_owned(), mend)
}

/// A template without the dots and spaces that no reading of it has.
pub(super) fn tidy_template(line: &str) -> String {
    static MENDS: LazyLock<[Mend; 7]> = LazyLock::new(|| {
        compile([
            // `add .s32`, `add { .sat }`, `.shared :: cta`
            (r" +(\.|::|\{ ?\.|\{ ?::)", "$1"),
            (r":: +", "::"),
            // `add..s32`
            (r"\.(?: ?\.)+", "."),
            // `{. sat}`
            (r"([{,]) ?\. +", "$1."),
            // `.{.relu}` and `.{relu}`, but not the choice `.{hi,lo}`
            (r"\.\{ ?\.?([\w:][\w:.]*) ?\}", "{.$1}"),
            // `{.abs.}`, and a dot at the end
            (r"\.+ ?\}", "}"),
            (r"\.$", ""),
        ])
    });
    apply(&*MENDS, line)
}

/// A definition or a declaration with one dot before each word, and none after it.
pub(crate) fn tidy_dots(line: &str) -> String {
    static MENDS: LazyLock<[Mend; 3]> = LazyLock::new(|| {
        compile([
            // `.u32.,` and `.type. =`
            (r"([\w}])\.+( ?[,};=]|$)", "$1$2"),
            // `..u32` and `. u32`, but not the `...` of a range of digits
            (r"\.[. ]+([A-Za-z]|[0-9][a-z])", ".$1"),
            (r":: +", "::"),
        ])
    });
    apply(&*MENDS, line)
}
