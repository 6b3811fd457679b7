//! A diagnostic's source line, with its span underlined, and its help.

use std::io::{self, IsTerminal};
use std::sync::LazyLock;

use annotate_snippets::renderer::DEFAULT_TERM_WIDTH;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use ptxgen::check::{Diagnostic, Excerpt};
use ptxgen_check::check::Severity;

use crate::output;

static RENDERER: LazyLock<Renderer> = LazyLock::new(|| {
    let width = if io::stdout().is_terminal() {
        output::width()
    } else {
        DEFAULT_TERM_WIDTH
    };
    Renderer::styled().term_width(width)
});

/// Returns the lines that follow a diagnostic's first, or `None` if its place has no text.
pub fn render(diagnostic: &Diagnostic) -> Option<String> {
    let Excerpt { text, span } = &diagnostic.excerpt;
    if text.is_empty() {
        return None;
    }
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let [before, marked, after] =
        [&text[..span.start], &text[span.clone()], &text[span.end..]].map(harmless);
    let span = before.len()..before.len() + marked.len();
    let snippet = Snippet::source(before + &marked + &after)
        .line_start(diagnostic.position.line)
        .annotation(AnnotationKind::Primary.span(span));
    let help = diagnostic.help.iter().map(|it| Level::HELP.message(it));
    let group = Group::with_level(level).element(snippet).elements(help);
    Some(RENDERER.render(&[group]))
}

/// The renderer shows ASCII's control characters as pictures. This replaces the others, which can steer a terminal too.
fn harmless(text: &str) -> String {
    let is_control = |c: char| c.is_control() && !c.is_ascii();
    text.replace(is_control, "\u{fffd}")
}
