//! Arrays in local memory: reads a copied parameter where it is, and warns of the others.
//!
//! ptxas keeps a frame in registers if every access to it is at a constant offset.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use ptxgen_syntax::StateSpace;

use super::authors::Author;
use super::calls::Reach;
use super::definitions::Definitions;
use super::edits::Edits;
use super::formatting;
use super::lines::{Lines, Place};
use super::step::Step;
use super::tree::{Function, Variable};
use crate::words::kernel_list;

/// LLVM's register for the local address of a function's frame.
const FRAME: &str = "%SPL";
const MOST_PLACES: usize = 4;

/// rustc copies a parameter to the frame when it is indexed at run time. If the frame holds nothing
/// else, and is only read after that, the kernel can read the parameter itself.
pub(super) fn read_parameter_in_place(kernel: &Function<'_>, edits: &mut Edits) {
    let Ok(frame) = kernel.body.variables_in(StateSpace::Local).exactly_one() else {
        return;
    };
    let Some((parameter, shift)) = copied_parameter(kernel, frame) else {
        return;
    };
    edits.remove(frame.span);
    for step in kernel.compiled_steps() {
        if step.terms().iter().any(|term| term.text == frame.name()) {
            let start =
                format!("mov.b64 {FRAME}, {parameter};\n\tadd.s64 {FRAME}, {FRAME}, {shift};");
            edits.replace(step.unguarded_span(), start);
        } else if is_plain_access(step) && step.opcode() == "st" {
            edits.remove(step.span);
        } else if is_plain_access(step) {
            let spelling = format!("ld.param.{}", step.qualifiers().skip(1).format("."));
            edits.replace(step.instruction.spelling_span, spelling);
        }
    }
}

/// Whether an instruction is one of LLVM's `ld.local` and `st.local`, and is not volatile.
fn is_plain_access(step: &Step<'_>) -> bool {
    step.author == Author::Llvm
        && matches!(step.opcode(), "ld" | "st")
        && step.qualifiers().next() == Some("local")
}

/// The parameter that all of a kernel's frame is a copy of, and where in it the frame starts.
fn copied_parameter<'a>(kernel: &'a Function<'a>, frame: &Variable<'_>) -> Option<(&'a str, i64)> {
    let uses = kernel
        .body
        .steps
        .iter()
        .filter(|it| it.has("local"))
        .collect_vec();
    // Any other use of local memory, such as a generic address of it, could write to the frame.
    if frame.author != Author::Llvm || !uses.iter().all(|it| is_plain_access(it)) {
        return None;
    }
    let definitions = Definitions::of(kernel);
    let mut sources = BTreeSet::new();
    for store in uses.into_iter().filter(|it| it.opcode() == "st") {
        let mut offset = definitions.offset_from(FRAME, store)?;
        let bytes = i64::from(store.data_type()?.bits / 8);
        for value in store.terms().into_iter().skip(1) {
            let piece = definitions
                .parameter_piece(value)
                .filter(|it| it.bytes == bytes)?;
            sources.insert((piece.parameter, piece.offset.checked_sub(offset)?));
            offset = offset.checked_add(bytes)?;
        }
    }
    let (parameter, shift) = sources.into_iter().exactly_one().ok()?;
    let (needed, declared) = (
        frame.specifiers.align?,
        kernel.struct_parameter(parameter)?.specifiers.align?,
    );
    let is_aligned = declared >= needed && shift.unsigned_abs().is_multiple_of(needed);
    is_aligned.then_some((parameter, shift))
}

/// The user's lines that index local memory at run time, each with the kernels that run it. The tables and
/// buffers of formatting do not count.
pub(super) fn indexed_places<'a>(
    reaches: &[Reach<'a>],
    lines: &Lines<'_>,
) -> BTreeMap<Place, Vec<&'a str>> {
    let mut places: BTreeMap<Place, Vec<&str>> = BTreeMap::new();
    for reach in reaches {
        let formatting = formatting::functions(reach);
        let functions = reach.functions.values();
        let functions = functions.filter(|it| !formatting.contains(it.name()));
        let found: BTreeSet<Place> = functions.flat_map(|it| places_in(it, lines)).collect();
        for place in found {
            places.entry(place).or_default().push(reach.kernel.name());
        }
    }
    places
}

fn places_in(function: &Function<'_>, lines: &Lines<'_>) -> Vec<Place> {
    let definitions = LazyCell::new(|| Definitions::of(function));
    let steps = function.compiled_steps();
    let accesses = steps.filter(|it| matches!(it.opcode(), "ld" | "st") && it.has("local"));
    let indexed = accesses.filter(|it| definitions.offset_from(FRAME, it).is_none());
    let places = indexed.filter_map(|it| lines.place_of(it));
    places.filter(|it| !lines.formats_at(it)).collect()
}

/// The warnings about these places, one for each set of kernels.
pub(super) fn warnings(places: &BTreeMap<Place, Vec<&str>>) -> Vec<String> {
    let mut by_kernels: BTreeMap<&[&str], Vec<&Place>> = BTreeMap::new();
    for (place, kernels) in places {
        by_kernels.entry(kernels).or_default().push(place);
    }
    let warning = |(kernels, places): (&[&str], Vec<&Place>)| {
        let listed = places
            .iter()
            .take(MOST_PLACES)
            .map(|it| format!("\n  --> {it}"));
        format!(
            "an array of {} lies in local memory, which is slow, because its index is not a constant.{}\n  \
             Loop over indices, as in `for i in 0..N`, or over references, as in `for x in &array`; for a long \
             loop add `ptx::unroll!`. Keep a table in `ptx::constant!` or `ptx::shared!`",
            kernel_list(kernels),
            listed.format(""),
        )
    };
    by_kernels.into_iter().map(warning).collect()
}
