//! Adds the cause and the cure to a failure whose own words have neither.

use itertools::Itertools;
use ptxgen_syntax::SpellingRef;

use super::BuildError;
use super::ir::{Ir, Operations, rust_name};
use super::messages::{Run, is_bare, is_error};

/// The functions that LLVM leaves to a C library.
const LIBRARY_MATH: [&str; 23] = [
    "acos", "asin", "atan", "atan2", "cos", "cosh", "exp", "exp10", "exp2", "frexp", "ldexp",
    "log", "log10", "log2", "lrint", "lround", "modf", "pow", "powi", "sin", "sincos", "sinh",
    "tan",
];
/// The one such function that LLVM does have an instruction for.
const HAS_AN_INSTRUCTION: &str = "exp2.f32";

/// The file of rustc that panics at a parameter which is aligned too strictly.
const CALLING_CONVENTION: &str = "nvptx64.rs";

/// `ir` is asked for only if LLVM may have given up, as it costs another run of rustc.
pub(super) fn explain(run: &Run, ir: impl FnOnce() -> Option<Ir>) -> BuildError {
    let mut diagnostics = run.diagnostics();
    let mut hints = Vec::new();
    let lacks_std = |error| is_error(error, "E0463", "`std`");
    if run.errors.iter().any(lacks_std) {
        hints.push("a kernel crate and its dependencies must be #![no_std]".to_owned());
    }
    if diagnostics.contains(CALLING_CONVENTION) {
        let cure = "lower its `align`, or pass a pointer to it; `ptx::kernel::TensorMap` is aligned by the builder";
        hints.push(format!(
            "rustc cannot pass a kernel a parameter that is aligned to more than 16 bytes: {cure}"
        ));
    } else if run.has_compiled && run.errors.iter().all(is_bare) {
        for (function, operations) in ir().unwrap_or_default().functions {
            let name = rust_name(&function);
            hints.extend(
                unsupported(&operations)
                    .into_iter()
                    .map(|problem| format!("`{name}` {problem}")),
            );
        }
    }
    for hint in hints {
        diagnostics.extend(["\n\nhelp: ", &hint]);
    }
    BuildError::Cargo { diagnostics }
}

/// What a function does that LLVM has no code for on nvptx64, each with its cure.
fn unsupported(operations: &Operations) -> Vec<String> {
    let mut problems = Vec::new();
    for intrinsic in &operations.intrinsics {
        let parts = SpellingRef::new(intrinsic).words().collect_vec();
        match parts[..] {
            [name, float, ..]
                if LIBRARY_MATH.contains(&name) && intrinsic != HAS_AN_INSTRUCTION =>
            {
                problems.push(format!(
                    "computes `{name}` of an {float}, and LLVM has no code for that on nvptx64: use the methods of \
                     `ptx::math::Float`; for a function that it lacks, use the `libm` crate"
                ));
            }
            ["fptosi" | "fptoui", "sat", "i128", float] => problems.push(format!(
                "casts an {float} to a 128-bit integer, and LLVM has no code for that on nvptx64: \
                 cast it to a 64-bit integer first"
            )),
            _ => {}
        }
    }
    if operations.has_compiler_fence {
        problems.push(
            "calls `compiler_fence`, and LLVM has no code for that on nvptx64: use `fence`"
                .to_owned(),
        );
    }
    problems.into_iter().unique().collect()
}
