//! Arrays in local memory: reads a copied parameter where it is, and warns of the others.
//!
//! ptxas keeps a frame in registers if every access to it is at a constant offset.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::calls::Reach;
use super::definitions::Definitions;
use super::items::Function;
use super::lines::{Lines, Place};
use super::statement::{Statement, words};
use crate::words::kernel_list;

/// LLVM's register for the local address of a function's frame.
const FRAME: &str = "%SPL";
const MOST_PLACES: usize = 4;

impl<'a> Definitions<'a> {
    /// The offset in the frame that a statement accesses, if that is a constant.
    fn frame_offset(&self, access: Statement<'_>) -> Option<i64> {
        let (mut base, mut offset) = address(access)?;
        while base != FRAME {
            let sum = self
                .only(base)
                .filter(|it| matches!(it.opcode(), "add" | "or"))?;
            let (result, operand, constant) = sum.operands.split(", ").collect_tuple()?;
            offset += constant.parse::<i64>().ok().filter(|_| result != operand)?;
            base = operand;
        }
        Some(offset)
    }

    /// The parameter that a register is loaded from, the offset in it and the bytes.
    fn parameter_piece(&self, register: &str) -> Option<(&'a str, i64, i64)> {
        let load = self
            .only(register)
            .filter(|it| it.spelling.starts_with("ld.param"))?;
        let ((parameter, offset), bytes) = (address(load)?, element_bytes(load)?);
        let lane = load.results().position(|result| result == register)? as i64;
        Some((parameter, offset + lane * bytes, bytes))
    }
}

/// The base and the offset in `[base+offset]`.
fn address(access: Statement<'_>) -> Option<(&str, i64)> {
    let (inside, _) = access.operands.split_once('[')?.1.split_once(']')?;
    let (base, offset) = inside.split_once('+').unwrap_or((inside, "0"));
    Some((base, offset.parse().ok()?))
}

fn element_bytes(access: Statement<'_>) -> Option<i64> {
    Some(access.qualifiers().last()?.get(1..)?.parse::<i64>().ok()? / 8)
}

/// The number after `.align` in a declaration.
fn alignment(declaration: &str) -> Option<i64> {
    words(declaration.split_once(".align ")?.1)
        .next()?
        .parse()
        .ok()
}

/// rustc copies a parameter to the frame when it is indexed at run time. If the frame holds nothing
/// else, and is only read after that, the kernel can read the parameter itself.
pub(super) fn read_parameter_in_place(kernel: &mut Function) {
    let Some((parameter, shift)) = copied_parameter(kernel) else {
        return;
    };
    let start = format!("\tmov.b64 {FRAME}, {parameter};\n\tadd.s64 {FRAME}, {FRAME}, {shift};");
    kernel
        .body
        .retain(|line| !line.starts_with("\t.local ") && !line.starts_with("\tst.local."));
    for line in &mut kernel.body {
        if line.contains("__local_depot") {
            line.clone_from(&start);
        } else if let Some(rest) = line.strip_prefix("\tld.local.") {
            *line = format!("\tld.param.{rest}");
        }
    }
}

/// The parameter that all of a kernel's frame is a copy of, and where in it the frame starts.
fn copied_parameter(kernel: &Function) -> Option<(String, i64)> {
    let frame_alignment = alignment(kernel.body.iter().find(|it| it.starts_with("\t.local "))?)?;
    let compiled = kernel.compiled_statements().into_iter().map(|(_, it)| it);
    let is_access = |it: &Statement<'_>| {
        ["ld.local.", "st.local."]
            .iter()
            .any(|name| it.spelling.starts_with(name))
    };
    let accesses = compiled.filter(is_access).collect_vec();
    // Any other use of local memory, such as a generic address of it, could write to the frame.
    let uses = kernel.statements().filter(|it| it.has("local")).count();
    if uses != accesses.len() + 1 {
        return None;
    }

    let definitions = Definitions::of(kernel);
    let mut sources = BTreeSet::new();
    for store in accesses.into_iter().filter(|it| it.opcode() == "st") {
        let (offset, bytes) = (definitions.frame_offset(store)?, element_bytes(store)?);
        for (lane, value) in words(store.operands.split_once(']')?.1).enumerate() {
            let (parameter, from, _) = definitions
                .parameter_piece(value)
                .filter(|it| it.2 == bytes)?;
            sources.insert((parameter, from - offset - lane as i64 * bytes));
        }
    }
    let (parameter, shift) = sources.into_iter().exactly_one().ok()?;
    let declaration = kernel
        .head
        .iter()
        .find(|line| line.contains(&format!(" {parameter}[")))?;
    let is_aligned = alignment(declaration)? >= frame_alignment && shift % frame_alignment == 0;
    is_aligned.then(|| (parameter.to_owned(), shift))
}

/// The user's lines that index local memory at run time, each with the kernels that run it.
pub(super) fn indexed_places<'a>(
    reaches: &[Reach<'a>],
    lines: &Lines<'_>,
) -> BTreeMap<Place, Vec<&'a str>> {
    let mut places: BTreeMap<Place, Vec<&str>> = BTreeMap::new();
    for reach in reaches {
        let functions = reach.functions.values();
        let found: BTreeSet<Place> = functions.flat_map(|it| places_in(it, lines)).collect();
        for place in found {
            places.entry(place).or_default().push(&reach.kernel.name);
        }
    }
    places
}

fn places_in(function: &Function, lines: &Lines<'_>) -> Vec<Place> {
    let mut accesses = function.compiled_statements();
    accesses.retain(|(_, it)| matches!(it.opcode(), "ld" | "st") && it.has("local"));
    if accesses.is_empty() {
        return Vec::new();
    }
    let definitions = Definitions::of(function);
    accesses.retain(|&(_, access)| definitions.frame_offset(access).is_none());
    let places = accesses
        .iter()
        .map(|&(index, _)| lines.place_of(function, index));
    places.flatten().collect()
}

/// One for each set of kernels.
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
