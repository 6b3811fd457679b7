//! Gives a tensor map the address of the kernel parameter that it came in.
//!
//! A Rust reference to a parameter is to a copy in local memory, which the copy engine cannot read.
//! So `TensorMap::address` writes `address_of_parameter RESULT, FIRST_WORD;`, and the load of that
//! word shows the place.

use super::items::Function;

const MARKER: &str = "address_of_parameter ";
const ALIGNMENT: usize = 64;

const NO_PARAMETER: &str = "`TensorMap::address` was called on something other than one parameter of this kernel. \
    Call it in the kernel itself, on an unchanged parameter, in an optimised build, and pass on the pointer";

pub(super) fn take_addresses(function: &mut Function) -> Result<(), String> {
    for index in 0..function.body.len() {
        let Some(operands) = function.body[index].trim().strip_prefix(MARKER) else {
            continue;
        };
        let (result, word) = operands
            .trim_end_matches(';')
            .split_once(", ")
            .ok_or(NO_PARAMETER)?;
        let (parameter, offset) = source_of(word, function)
            .filter(|_| function.is_kernel())
            .ok_or(NO_PARAMETER)?;
        if offset % ALIGNMENT != 0 {
            return Err(format!(
                "a tensor map is {offset} bytes into a parameter: put it at a multiple of {ALIGNMENT}"
            ));
        }
        let statements = format!(
            "\tmov.b64 {result}, {parameter};\n\tcvta.param.u64 {result}, {result};\n\tadd.s64 {result}, {result}, {offset};"
        );
        let declared = format!(" .b8 {parameter}[");
        let declaration = function
            .head
            .iter_mut()
            .find(|line| line.contains(&declared))
            .ok_or(NO_PARAMETER)?;
        let size = declaration
            .split_once(&declared)
            .map_or("", |(_, size)| size);
        *declaration = format!("\t.param .align {ALIGNMENT}{declared}{size}");
        function.body[index] = statements;
    }
    Ok(())
}

/// The parameter and offset that `register` is loaded from, if nothing else sets it.
fn source_of(register: &str, function: &Function) -> Option<(String, usize)> {
    let mut writes = function.body.iter().filter_map(|line| {
        let (opcode, operands) = line.trim().split_once(char::is_whitespace)?;
        // In a vector load the first word is the first of the list.
        let rest = operands
            .trim_start()
            .trim_start_matches('{')
            .strip_prefix(register)?
            .strip_prefix(',')?;
        Some((opcode, rest))
    });
    let (opcode, rest) = writes.next()?;
    if writes.next().is_some() || !opcode.starts_with("ld.param") {
        return None;
    }
    let (_, address) = rest.split_once('[')?;
    let (place, _) = address.split_once(']')?;
    let (parameter, offset) = place.split_once('+').unwrap_or((place, "0"));
    Some((parameter.to_owned(), offset.parse().ok()?))
}
