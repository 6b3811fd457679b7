//! Moves the directives that `ptx::attributes!` left in a kernel's body to its head.

use itertools::Itertools;

use super::items::Function;

/// What starts a line such as `// attribute .maxntid 384, 1, 1`.
const MARKER: &str = "// attribute ";

pub(super) fn hoist(function: &mut Function) -> Result<(), String> {
    let marked = function
        .body
        .iter()
        .filter_map(|line| line.trim().strip_prefix(MARKER));
    let directives: Vec<&str> = marked
        .filter(|directive| directive.starts_with('.'))
        .unique()
        .collect();
    if !directives.is_empty() && !function.is_kernel() {
        return Err("attributes belong to a kernel: \
             move `attributes!` into the kernel's own function"
            .into());
    }
    let name = |directive: &str| directive.split(' ').next().map(str::to_owned);
    if let Some([first, second]) = directives
        .iter()
        .array_combinations()
        .find(|[a, b]| name(a) == name(b))
    {
        return Err(format!(
            "the attributes `{first}` and `{second}` conflict: keep one"
        ));
    }
    function
        .head
        .extend(directives.into_iter().map(String::from));
    Ok(())
}
