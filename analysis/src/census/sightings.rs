//! The words in a file that look like PTX spellings.

use std::sync::LazyLock;

use regex::Regex;

use super::literals::{HOLE, Language, literals};
use crate::reader::{Item, Kind, Lines, Reader};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sighting {
    /// A spelling or a special register, with `*` for a part that the source computes.
    pub spelling: String,
    pub line: usize,
    /// Whether it stands in a PTX file or in inline assembly, and not in just any string.
    pub is_assembly: bool,
}

/// The start of a statement, after any braces, label and guard.
static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
    let hole = r"\{[^{}\s]*\}|\$\([^()\s]*\)|[%$]\w+|\*";
    let pattern = format!(
        r"(?:\A|[;\n])[\s{{}}*]*(?:[\w$%=]+:\s+)?(?:@\S+\s+)?([a-z]\w*(?:\.(?:[\w:]|{hole})*)*)"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});
static HOLES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{[^{}]*\}|\$\([^()]*\)|[%$]\w+").expect("the pattern is valid"));
static REGISTER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"%[a-z]\w*(?:\.[xyzw]\b)?").expect("the pattern is valid"));

pub fn sightings(source: &str, language: Language) -> Vec<Sighting> {
    let (lines, mut found) = (Lines::new(source), Vec::new());
    let mut add = |spelling: &str, offset: usize, is_assembly: bool| {
        found.push(Sighting {
            spelling: spelling.to_owned(),
            line: lines.position(offset).line,
            is_assembly,
        });
    };
    if language == Language::Ptx {
        let mut reader = Reader::new(source);
        while let Some(item) = reader.next_item() {
            if let Item::Instruction {
                spelling,
                offset,
                operands,
            } = item
            {
                add(&spelling, offset, true);
                let names = operands
                    .iter()
                    .filter(|token| token.kind == Kind::Word && token.text.starts_with('%'));
                // Ordinary registers end in a number, and are far too many to list.
                let is_ordinary = |name: &str| {
                    name.trim_end_matches(|c: char| c.is_ascii_digit()).len() <= 3
                        && !name.starts_with("%pm")
                };
                for token in names.filter(|token| !is_ordinary(token.text)) {
                    add(token.text, token.offset, true);
                }
            }
        }
        return found;
    }
    for literal in literals(source, language) {
        let offset = |at: usize| {
            literal.pieces[literal.pieces.partition_point(|&(start, _)| start <= at) - 1].1
        };
        for word in STATEMENT
            .captures_iter(&literal.text)
            .filter_map(|statement| statement.get(1))
        {
            let spelling = HOLES.replace_all(word.as_str(), HOLE.to_string());
            // After a last dot, the source adds the rest.
            let spelling = spelling
                .strip_suffix('.')
                .map_or(spelling.to_string(), |start| format!("{start}.{HOLE}"));
            add(&spelling, offset(word.start()), literal.is_assembly);
        }
        for name in REGISTER
            .find_iter(&literal.text)
            .filter(|_| literal.is_assembly || literal.text.contains("mov."))
        {
            add(name.as_str(), offset(name.start()), true);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seen(language: Language, source: &str) -> Vec<String> {
        sightings(source, language)
            .iter()
            .map(|sighting| format!("{}:{}", sighting.line, sighting.spelling))
            .collect()
    }

    #[test]
    fn adjacent_literals_are_one_string_and_comments_are_none() {
        let source = "// asm(\"sub.s32\");\nchar q = '\"';\nasm(\"{ .reg .pred p;\\n\\t\"\n \"@p ld.global\" /* x */ \".u32 %0, [%1]; \
                      mov.u32 %0, %%tid.x; }\" : \"=r\"(a));\nasm(R\"x(atom.\")x\" SCOPE);\nasm(\"red.\" OP \".u32 [%0], 1;\");";
        let all = [
            "4:ld.global.u32",
            "4:mov.u32",
            "4:%tid.x",
            "5:atom.*",
            "6:red.*.u32",
        ];
        assert_eq!(seen(Language::C, source), all);
    }

    #[test]
    fn each_language_has_its_own_literals() {
        let rust =
            "fn f<'a>() { asm!(concat!(\"add.\", \"s32 {}, {}, 1;\"), r#\"neg.s32 {0}, {0};\"#); }";
        assert_eq!(seen(Language::Rust, rust), ["1:add.s32", "1:neg.s32"]);
        let python =
            "# 'sub.s32'\nasm = ('add.' 's32 $0;' + f\"\"\"\n  cvt.rn.{t}.f32 $0, $1;\"\"\")";
        assert_eq!(
            seen(Language::Python, python),
            ["2:add.s32", "3:cvt.rn.*.f32"]
        );
        let julia = "#= \"sub.s32\" =# @asmcall(\"shfl.sync.$mode.b32 \\$0;\" * \"exit;\", x')";
        assert_eq!(
            seen(Language::Julia, julia),
            ["1:shfl.sync.*.b32", "1:exit"]
        );
    }
}
