//! Puts a kernel together from its functions.

use std::sync::Arc;

use ptxgen_launch::Bounds;

use super::common::Common;
use super::reach::Reach;
use super::{function, signature, written};
use crate::error::Error;
use crate::gpu;
use crate::kernel::Kernel;
use crate::module::{Outline, function_address};
use crate::program::Program;
use crate::source::{Source, error_at};

/// Decodes the function of the module that has this index.
pub(crate) fn kernel(
    source: &Arc<Source>,
    outline: &Outline,
    index: usize,
) -> Result<Kernel, Error> {
    let text = &source.text;
    let target = outline
        .target
        .ok_or_else(|| error_at(text, 0, "the module has no `.target`"))?;
    let reach = Reach::new(text, outline, index).map_err(|flaw| flaw.of(text))?;
    let (shared, offsets) = reach.shared_layout(outline);
    let (_, head) = &reach.bodies[0];
    let (parameters, chip) = (signature::parameters(head)?, gpu::chip(target));
    let bounds = Bounds {
        static_shared_bytes: shared.static_bytes,
        most_shared_bytes: gpu::most_shared_bytes(chip),
        ..signature::bounds(head)
    };

    let mut common = Common::new(outline, chip, offsets);
    let (mut program, mut inexact) = (Program::default(), Vec::new());
    for (place, (index, body)) in reach.bodies.iter().enumerate() {
        function::add(body, &mut common, &mut program, &mut inexact);
        if place > 0 {
            program
                .functions_by_address
                .insert(function_address(*index), place);
        }
    }
    let written_pointers = written::written_pointers(&reach.bodies, &mut common);
    program.constants = common.constants;
    program.locs = reach.locs;
    program.layout.shared = shared;
    Ok(Kernel {
        source: Arc::clone(source),
        program,
        parameters,
        bounds,
        chip,
        inexact,
        written_pointers,
    })
}
