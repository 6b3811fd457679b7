//! Gives a tensor map the address of the kernel parameter that it came in.
//!
//! A Rust reference to a parameter is to a copy in local memory, which the copy engine cannot read.
//! So `TensorMap::address` writes `address_of_parameter RESULT, FIRST_WORD;`, and the load of that
//! word shows the place.

use std::cell::LazyCell;

use super::definitions::{Definitions, ParameterPiece};
use super::edits::Edits;
use super::tree::Function;

const MARKER: &str = "address_of_parameter";
pub(super) const TENSOR_MAP_ALIGNMENT: u8 = 64;

const NO_PARAMETER: &str = "`TensorMap::address` was called on something other than one parameter of this kernel. \
    Call it in the kernel itself, on an unchanged parameter, in an optimised build, and pass on the pointer";

pub(super) fn take_addresses(function: &Function<'_>, edits: &mut Edits) -> Result<(), String> {
    let definitions = LazyCell::new(|| Definitions::of(function));
    for marker in function
        .body
        .steps
        .iter()
        .filter(|it| it.spelling() == MARKER)
    {
        let (true, &[result, word]) = (function.is_kernel(), &marker.terms()[..]) else {
            return Err(NO_PARAMETER.into());
        };
        let ParameterPiece {
            parameter, offset, ..
        } = definitions.parameter_piece(word).ok_or(NO_PARAMETER)?;
        if offset % i64::from(TENSOR_MAP_ALIGNMENT) != 0 {
            return Err(format!(
                "a tensor map is {offset} bytes into a parameter: put it at a multiple of {TENSOR_MAP_ALIGNMENT}"
            ));
        }
        let declaration = function.struct_parameter(parameter).ok_or(NO_PARAMETER)?;
        edits.replace(
            declaration.specifiers.span,
            format!(".param .align {TENSOR_MAP_ALIGNMENT} .b8"),
        );
        edits.replace(marker.unguarded_span(), format!(
            "mov.b64 {result}, {parameter};\n\tcvta.param.u64 {result}, {result};\n\tadd.s64 {result}, {result}, {offset};"
        ));
    }
    Ok(())
}
