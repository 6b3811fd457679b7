//! Gives LLVM's output the user's header and lines, and takes out its comments and its debug
//! information, which ptxas refuses as LLVM writes it.

use ptxgen_isa_model::{Target, Version};
use ptxgen_syntax::{Directive, Parser, Span, StatementKind};

use super::authors::{Author, Authors};
use super::edits::Edits;
use super::lines::Lines;
use crate::BuildError;

/// The start of the comments at both ends of a call, which help a reader and so stay.
const CALL_COMMENT: &str = "// callseq ";

pub(super) fn tidy(
    ptx: &str,
    lines: &mut Lines<'_>,
    target: Target,
    version: Version,
) -> Result<String, BuildError> {
    // LLVM writes a quotation mark in a file's name as `\"`, which is not PTX and cannot be parsed.
    let is_parsable = |line: &&str| !line.trim_start().starts_with(".file");
    let text: String = ptx.split_inclusive('\n').filter(is_parsable).collect();
    let (authors, mut edits) = (Authors::of(&text), Edits::default());
    for &comment in &authors.comments {
        if authors.at(comment) == Author::Llvm && !text[comment.range()].starts_with(CALL_COMMENT) {
            edits.remove(comment);
        }
    }
    let mut depth = 0usize;
    let mut statements = Parser::new(&text);
    while let Some(statement) = statements.next() {
        let span = statement.span;
        match statement.kind {
            StatementKind::Directive {
                directive: Directive::Loc { .. },
                ..
            } => {
                let mut callers = "";
                if let Some(&comment) = authors.comments_from(span.end).first()
                    && !text[span.end..comment.start].contains('\n')
                {
                    callers = text[comment.range()].trim_start_matches("//");
                    edits.remove(comment);
                }
                edits.replace(span, lines.directive(callers));
            }
            _ if authors.at(span) != Author::Llvm => {}
            StatementKind::Open => depth += 1,
            StatementKind::Close => depth = depth.saturating_sub(1),
            StatementKind::Label(label) if depth == 0 || is_debug_label(label.text) => {
                edits.remove(span)
            }
            StatementKind::Directive { directive, .. } => match directive {
                Directive::Version(_) => edits.replace(span, format!(".version {version}")),
                Directive::Target(_) => edits.replace(span, format!(".target {target}")),
                Directive::Section(name) if name.text.starts_with(".debug_") => {
                    let close = statements.find(|it| it.kind == StatementKind::Close);
                    let end = close.map_or(text.len(), |close| close.span.end);
                    edits.remove(Span::new(span.start, end));
                }
                _ => {}
            },
            _ => {}
        }
    }
    edits.apply(&text)
}

/// Whether only the debug sections refer to a label in a function.
fn is_debug_label(name: &str) -> bool {
    let starts = ["$L__tmp", "$L__func_", "$L__sec_"];
    starts.iter().any(|start| name.starts_with(start))
}
