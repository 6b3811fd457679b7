//! Just enough of a PTX statement to follow registers and calls through what LLVM and the `ptx`
//! crate write.

/// `@%p1 add.s64 %rd1, %rd2, 8` has the spelling `add.s64`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Statement<'a> {
    pub spelling: &'a str,
    pub operands: &'a str,
}

impl<'a> Statement<'a> {
    /// The instructions and directives of a line, without their guards, labels, scopes and
    /// comments.
    pub fn all_in(line: &'a str) -> impl Iterator<Item = Self> {
        let code = line.split_once("//").map_or(line, |(code, _)| code);
        code.split_inclusive(';')
            .filter_map(|text| Self::read(text.strip_suffix(';')?))
    }

    fn read(text: &'a str) -> Option<Self> {
        let mut rest = text.rsplit_once("*/").map_or(text, |(_, code)| code);
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '{' || c == '}');
            let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            if word.is_empty() {
                return None;
            }
            if !word.starts_with('@') && !word.ends_with(':') {
                return Some(Self {
                    spelling: word,
                    operands: after.trim(),
                });
            }
            rest = after;
        }
    }

    pub fn opcode(&self) -> &'a str {
        self.spelling.split('.').next().unwrap_or_default()
    }

    pub fn qualifiers(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.spelling.split('.').skip(1)
    }

    /// A qualifier such as `param::func` counts as `param`.
    pub fn has(&self, qualifier: &str) -> bool {
        self.qualifiers()
            .any(|found| found.split("::").next() == Some(qualifier))
    }

    /// The registers of the first operand, which the statement writes unless that is an address.
    pub fn results(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let end = if self.operands.starts_with('{') {
            '}'
        } else {
            ','
        };
        let first = self.operands.split(end).next().unwrap_or_default();
        words(if first.starts_with('[') { "" } else { first })
    }

    /// The registers, names and constants among its operands, in order.
    pub fn words(&self) -> Vec<&'a str> {
        words(self.operands).collect()
    }

    /// The first word within each pair of brackets.
    pub fn addresses(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.operands
            .split('[')
            .skip(1)
            .filter_map(|address| words(address).next())
    }
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"_$%".contains(c))
        .filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_of_inline_assembly_gives_each_of_its_statements() {
        let line = "\t/* collective x */ { .reg .pred p; again: @!p ld.shared::cta.b32 %r1, [%r2+4]; } // add.s32 a;";
        let statements: Vec<_> = Statement::all_in(line).collect();
        assert_eq!(
            statements
                .iter()
                .map(|found| found.spelling)
                .collect::<Vec<_>>(),
            [".reg", "ld.shared::cta.b32"]
        );
        assert_eq!(statements[1].words(), ["%r1", "%r2", "4"]);
        assert_eq!(statements[1].addresses().collect::<Vec<_>>(), ["%r2"]);
    }
}
