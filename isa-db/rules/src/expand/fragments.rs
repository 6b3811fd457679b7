//! Gives forms the layouts of their operands.

use std::sync::Arc;

use ptxgen_isa_model::{Manual, Problem};
use rayon::prelude::*;

use super::section::Shaped;
use crate::curated::Curated;

pub(super) fn add_fragments(
    candidates: &mut [Shaped],
    manual: &Manual,
    curated: &Curated,
) -> Vec<Problem> {
    let add =
        |Shaped { form, .. }: &mut Shaped| match curated.fragments.of(form, &curated.vocabulary) {
            Ok(fragments) => {
                form.fragments = fragments.map(Arc::new);
                None
            }
            Err(error) => {
                let message = format!("fragments.toml does not fit {}: {error}", form.spelling);
                let line = manual.rule(form.rule).line;
                Some(Problem::new(
                    manual.section(form.rule),
                    "Syntax",
                    line,
                    message,
                ))
            }
        };
    candidates.par_iter_mut().filter_map(add).collect()
}
