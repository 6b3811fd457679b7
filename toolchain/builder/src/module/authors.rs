//! Who wrote each part of a module. LLVM puts comments around the assembly that it only copies.

use ptxgen_syntax::{Span, comments};

const INLINE_MARKS: [&str; 2] = ["// begin inline asm", "// end inline asm"];
const GLOBAL_MARKS: [&str; 2] = [
    "// Start of file scope inline assembly",
    "// End of file scope inline assembly",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Author {
    Llvm,
    /// The text comes from an `asm!`.
    Inline,
    /// The text comes from a `global_asm!`.
    Global,
}

#[derive(Default)]
pub(super) struct Authors {
    /// The offsets at which the author changes. The marks count as part of the assembly.
    changes: Vec<(usize, Author)>,
    /// Every comment of the module, in order.
    pub comments: Vec<Span>,
    pub global_marks: Vec<Span>,
}

impl Authors {
    pub fn of(text: &str) -> Self {
        let mut authors = Self::default();
        let mut author = Author::Llvm;
        for span in comments(text) {
            authors.comments.push(span);
            let comment = text[span.range()].trim_end();
            // A `global_asm!` may hold a compiler's output, with the marks of inline assembly.
            let (offset, next) = match author {
                Author::Llvm if comment == INLINE_MARKS[0] => (span.start, Author::Inline),
                Author::Llvm if comment == GLOBAL_MARKS[0] => (span.start, Author::Global),
                Author::Inline if comment == INLINE_MARKS[1] => (span.end, Author::Llvm),
                Author::Global if comment == GLOBAL_MARKS[1] => (span.end, Author::Llvm),
                _ => continue,
            };
            if author == Author::Global || next == Author::Global {
                authors.global_marks.push(span);
            }
            authors.changes.push((offset, next));
            author = next;
        }
        authors
    }

    pub fn at(&self, span: Span) -> Author {
        let passed = self.changes.partition_point(|it| it.0 <= span.start);
        self.changes[..passed]
            .last()
            .map_or(Author::Llvm, |it| it.1)
    }

    /// The comments that start at `offset` or later.
    pub fn comments_from(&self, offset: usize) -> &[Span] {
        &self.comments[self.comments.partition_point(|it| it.start < offset)..]
    }
}
