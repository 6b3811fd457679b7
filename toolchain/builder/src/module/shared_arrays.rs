//! Gives each array of `ptx::shared_array!` a name in the module.
//!
//! The macro declares its array in a closure that is never inlined, so that each generic instance
//! has exactly one. A call costs time, and makes ptxas wait for every `wgmma`, so each call becomes
//! a `mov` of the array's address.

use std::sync::LazyLock;

use regex::Regex;

use super::calls::Call;
use super::items::{Function, Item};
use super::statement::Statement;

static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*\{ (\.shared \.align \d+ \.b8) array(\[\d+\];) mov\.u32 (%\w+), array; \}$")
        .expect("the pattern is valid")
});

pub(super) fn hoist(items: &mut Vec<Item>) {
    // Each closure's name, and its array's.
    let mut arrays: Vec<(String, String)> = Vec::new();
    let mut declarations = Vec::new();
    for function in functions(items) {
        for line in &mut function.body {
            let Some(found) = DECLARATION.captures(line) else {
                continue;
            };
            let (_, [kind, size, result]) = found.extract();
            let array = format!("shared_array_{}", arrays.len());
            declarations.push(Item::Line(format!("{kind} {array}{size}")));
            *line = format!("\tmov.u32 {result}, {array};");
            arrays.push((function.name.clone(), array));
        }
    }
    for (closure, array) in &arrays {
        for function in functions(items) {
            while replace_call(function, closure, array).is_some() {}
        }
    }
    let first_function = items
        .iter()
        .position(|item| matches!(item, Item::Function(_)));
    let place = first_function.unwrap_or(items.len());
    items.splice(place..place, declarations);
}

fn functions(items: &mut [Item]) -> impl Iterator<Item = &mut Function> {
    items.iter_mut().filter_map(|item| match item {
        Item::Function(function) => Some(function),
        _ => None,
    })
}

/// `None` if no call is left. LLVM writes a call as a block, whose last load takes the result.
fn replace_call(function: &mut Function, closure: &str, array: &str) -> Option<()> {
    let body = &mut function.body;
    let calls_it = |line: &String| {
        line.contains(closure)
            && Statement::all_in(line)
                .filter_map(Call::read)
                .any(|call| call.callee == closure)
    };
    let call = body.iter().position(calls_it)?;
    let start = body[..call]
        .iter()
        .rposition(|line| line.contains("{ // callseq"))?;
    let end = call
        + body[call..]
            .iter()
            .position(|line| line.contains("} // callseq"))?;
    let statements = body[call + 1..end]
        .iter()
        .flat_map(|line| Statement::all_in(line));
    let results = statements.filter_map(|load| load.words().first().copied());
    let moves: Vec<String> = results
        .map(|result| format!("\tmov.u32 {result}, {array};"))
        .collect();
    body.splice(start..=end, moves);
    Some(())
}
