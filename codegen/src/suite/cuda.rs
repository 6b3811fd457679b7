//! The cases of the suite as calls of the functions that `emit cuda` writes.

use itertools::Itertools;
use serde_json::json;

use super::{Call, Kernel};
use crate::Error;
use crate::cuda::function_path;
use crate::output::Files;
use crate::templates::Templates;

/// A source with a function `case_N` for each call, which takes a thread's row.
pub fn source<'a>(
    calls: impl IntoIterator<Item = &'a Call<'a>>,
    templates: &Templates,
) -> Result<String, Error> {
    let case = |call: &Call<'_>| {
        let spelling = &call.form.spelling;
        json!({
            "header": if spelling.is_special_register() { "sreg" } else { spelling.opcode() },
            "function": function_path(call.form),
            "constants": call.constants.iter().map(|(_, value)| value).collect_vec(),
        })
    };
    let cases = calls.into_iter().map(case).collect_vec();
    Ok(templates.render("suite/cases.cu.tera", &json!({ "cases": cases }))?)
}

/// The same kernels, whose cases are the functions of their [`source`].
pub fn delegating<'a>(kernels: &[Kernel<'a>]) -> Vec<Kernel<'a>> {
    let mut kernels = kernels.to_vec();
    let calls = kernels.iter_mut().flat_map(|kernel| &mut kernel.calls);
    for (index, call) in calls.enumerate() {
        *call = call.clone().delegated_to(&format!("case_{index}"));
    }
    kernels
}

/// Puts the functions of a compiled [`source`] into a crate of [`delegating`] kernels.
pub fn add_functions(files: &mut Files, ptx: &str) -> Result<(), Error> {
    let is_header = |line: &&str| {
        [".version", ".target", ".address_size"]
            .iter()
            .any(|it| line.starts_with(it))
    };
    // ptxas compiles a visible function even where the kernels that are asked for do not call it.
    let functions = ptx
        .lines()
        .filter(|line| !is_header(line))
        .map(|line| line.trim_start_matches(".visible "));
    Ok(files.add("src/cases.ptx", { functions }.join("\n"))?)
}
