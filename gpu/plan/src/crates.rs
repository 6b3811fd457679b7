//! The suite's kernel crates. Each depends on the generated wrappers at the path `ptx`.

use std::collections::BTreeSet;

use itertools::Itertools;
use ptxgen_codegen::output::Files;
use ptxgen_codegen::{Error, rust};
use ptxgen_gpu_bundle::Case;
use ptxgen_gpu_kernels::{HARNESS, LAYOUTS, ORDINARY, Source, WORDS};
use ptxgen_isa_model::Vocabulary;
use serde_json::{Value, json};

use crate::kernel::Kernel;
use crate::templates::TEMPLATES;

/// A crate of `kernels`, which read their operands from memory and write their results to it.
///
/// With the harness a GPU can run them. Without it they build for any target, and only show that the wrappers compile.
pub fn of_calls(
    kernels: &[Kernel<'_>],
    ptx: &str,
    harness: bool,
    vocabulary: &Vocabulary,
) -> Result<Files, Error> {
    let types = rust::wrapped_types(vocabulary)
        .into_iter()
        .map(|it| it.name)
        .collect_vec();
    let mut calls = kernels.iter().flat_map(|kernel| &kernel.calls);
    let context = json!({
        "ptx": ptx,
        "straight_code": true,
        "kernels": kernels,
        "harness": harness,
        "types": types,
        "delegates": calls.any(|call| call.is_delegated),
    });
    let modules = [WORDS, if harness { HARNESS } else { &[] }].concat();
    generate("calls.rs.tera", &context, &modules)
}

/// A crate with a kernel for each layout that the cases use.
pub fn of_layouts(cases: &[Case], ptx: &str) -> Result<Files, Error> {
    let matrices = cases.iter().flat_map(|case| case.kind.matrices());
    let movers: BTreeSet<String> = matrices
        .map(|it| format!("{} {}", it.name, it.selector.as_deref().unwrap_or_default()))
        .collect();
    let context = json!({ "ptx": ptx, "straight_code": false, "movers": movers });
    generate("layouts.rs.tera", &context, LAYOUTS)
}

pub fn of_ordinary_rust(ptx: &str) -> Result<Files, Error> {
    let context = json!({ "ptx": ptx, "straight_code": false });
    generate("ordinary.rs.tera", &context, ORDINARY)
}

fn generate(root: &str, context: &Value, modules: &[Source]) -> Result<Files, Error> {
    let mut files = Files::new("suite");
    let render = TEMPLATES.renderer(context)?;
    files.add("Cargo.toml", render("Cargo.toml.tera")?)?;
    files.add("src/lib.rs", render(root)?)?;
    for (path, text) in modules {
        // Without a marker line, a kernel reports the line numbers of its real source.
        files.add_verbatim(format!("src/{path}"), *text)?;
    }
    Ok(files)
}
