//! Gives each of a kernel's parameters its argument.

use anyhow::{Context, Result, bail, ensure};
use ptxgen_forms::number::{Element, Type};
use ptxgen_runner::{Kernel, Parameter};

use super::argument::Argument;
use super::buffers::Buffers;
use super::encode::{Encoder, POINTER_BYTES, Room};
use super::limits::explained;
use super::number;
use crate::eval::Number;
use crate::notices::Notices;
use crate::words::{counted, quoted};

/// Returns the bytes of each parameter.
pub(super) fn fill<'r>(
    kernel: &Kernel,
    arguments: &'r [Argument],
    buffers: &mut Buffers<'r>,
    notices: &Notices,
) -> Result<Vec<Vec<u8>>> {
    let parameters = kernel.parameters();
    if parameters.len() != arguments.len() {
        let mut message = format!(
            "`{}` has {}, and the launch gives {}",
            quoted(kernel.name()),
            counted(parameters.len(), "parameter"),
            counted(arguments.len(), "argument")
        );
        for (place, parameter) in (1..).zip(parameters) {
            message += &format!("\n  {place}: {}", declaration(parameter));
        }
        let missing = parameters.get(arguments.len()..).unwrap_or_default();
        if matches!(missing.len(), 1 | 2) && missing.iter().all(|it| it.is_pointer) {
            message +=
                "\nTriton adds scratch pointers after a kernel's own parameters; give 0 for each.";
        }
        bail!(message);
    }
    let mut all = Vec::new();
    for (place, (parameter, argument)) in (1..).zip(parameters.iter().zip(arguments)) {
        let subject = format!("argument {place}, for `{}`", declaration(parameter));
        let bytes = match argument {
            Argument::Number(number) => of_number(number, parameter, &subject, notices),
            _ => {
                let default_name = format!("argument{place}");
                let encoder = Encoder {
                    buffers,
                    default_name,
                };
                of_value(argument, parameter, encoder)
            }
        };
        all.push(bytes.context(subject)?);
    }
    Ok(all)
}

fn declaration(parameter: &Parameter) -> String {
    let (element, name) = (parameter.element, quoted(&parameter.name));
    if parameter.is_array {
        let length = parameter.bytes / usize::from(element.bits.div_ceil(8));
        format!(".align {} {element} {name}[{length}]", parameter.align)
    } else if parameter.is_pointer {
        format!("{element} .ptr {name}")
    } else {
        format!("{element} {name}")
    }
}

fn of_number(
    number: &Number,
    parameter: &Parameter,
    subject: &str,
    notices: &Notices,
) -> Result<Vec<u8>> {
    ensure!(
        !parameter.is_pointer || number.to_f64() == 0.0,
        "the parameter is a pointer; give a .npy file, zeros:TYPE:SHAPE, or 0 for null"
    );
    let size = parameter.bytes;
    let declared = if parameter.is_array {
        // Compilers declare a half, and a struct of one number, as bytes with the number's alignment.
        ensure!(
            size == parameter.align && size <= 8,
            "the parameter is a struct of {size} bytes; give its fields, as in [ u32:1 f32:2 x.npy ], or a tensor map"
        );
        Type::scalar(Element::Bits, 8 * size as u32)
    } else {
        number::of_declaration(parameter.element)
    };
    let (chosen, doubt) = number::type_for(number, declared, parameter.usage)?;
    let bytes = number::bytes_as(number, chosen)?;
    if let Some(doubt) = doubt {
        notices.note(format!("{subject}: {doubt}"));
    }
    Ok(bytes)
}

fn of_value<'r>(
    argument: &'r Argument,
    parameter: &Parameter,
    mut encoder: Encoder<'_, 'r>,
) -> Result<Vec<u8>> {
    let size = parameter.bytes;
    let holds_address = size == POINTER_BYTES && !parameter.element.is_float();
    if matches!(argument, Argument::Pointer(_)) && !holds_address {
        if parameter.is_array {
            bail!(
                "the parameter is a struct of {size} bytes, and not a pointer; give [ FIELD … ], bytes:FILE or a tensor map"
            );
        }
        bail!("a buffer is passed as an address of 64 bits, and this parameter needs a number");
    }
    let room = Room {
        bytes: size as u64,
        align: parameter.align,
    };
    let bytes = encoder.value(argument, room)?.bytes;
    if matches!(argument, Argument::TensorMap(_)) && holds_address {
        let name = format!("the tensor map of {}", encoder.default_name);
        let address = encoder.buffers.machine.allocate(&name, bytes);
        return Ok(address.map_err(explained)?.to_le_bytes().into());
    }
    let cure = match argument {
        Argument::Struct(_) if bytes.len() < size => {
            "; a field is missing, or one needs align:N before it"
        }
        _ => "",
    };
    ensure!(
        bytes.len() == size,
        "the parameter has {}, and the argument has {}{cure}",
        counted(size, "byte"),
        bytes.len()
    );
    Ok(bytes)
}
