//! Moves the directives that `ptx::attributes!` left in a kernel's body to its head.

use itertools::Itertools;
use ptxgen_syntax::Lexer;

use super::edits::Edits;
use super::tree::Function;

/// The start of a comment such as `// attribute .maxntid 384, 1, 1`.
const MARKER: &str = "// attribute ";

pub(super) fn hoist(function: &Function<'_>, edits: &mut Edits) -> Result<(), String> {
    let comments = function.body.comments.iter();
    let marked = comments.filter_map(|comment| comment.trim_end().strip_prefix(MARKER));
    let directives = marked
        .filter(|it| it.starts_with('.'))
        .unique()
        .collect_vec();
    if !directives.is_empty() && !function.is_kernel() {
        return Err("attributes belong to a kernel: \
             move `attributes!` into the kernel's own function"
            .into());
    }
    let keyword = |directive| Lexer::new(directive).next().map(|token| token.text);
    for [&first, &second] in directives.iter().array_combinations() {
        if keyword(first) == keyword(second) {
            return Err(format!(
                "the attributes `{first}` and `{second}` conflict: keep one"
            ));
        }
    }
    for directive in directives {
        let body = function
            .body
            .blocks
            .last()
            .ok_or("the kernel's body never ends")?;
        edits.insert(body.start, format!("{directive}\n"));
    }
    Ok(())
}
