//! Sets a module's variables before a launch, and marks those that are read after it.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use ptxgen_runner::{GlobalVariable, Module, Usage};

use super::argument::{Argument, Buffer, Contents, Pointer};
use super::buffers::{Buffers, Origin, Placed};
use super::encode::{Encoder, Room};
use super::request::{Assignment, Reading, RunRequest};
use super::{files, names, number};
use crate::npy::{Array, Dtype};
use crate::words::{counted, quoted};

pub(super) fn prepare<'r>(
    module: &Module,
    request: &'r RunRequest,
    buffers: &mut Buffers<'r>,
) -> Result<()> {
    let variables = module.variables();
    let names = variables.iter().map(|it| it.name).collect_vec();
    let find = |name: &str| {
        let place = names::find(name, &names, ".global or .const variable")?;
        anyhow::Ok(variables[place])
    };
    for Assignment { variable, value } in &request.set {
        set(find(variable)?, value, buffers)
            .with_context(|| format!("cannot set `{}`", quoted(variable)))?;
    }
    for reading in &request.get {
        watch(find(&reading.variable)?, reading, buffers)
            .with_context(|| format!("cannot get `{}`", quoted(&reading.variable)))?;
    }
    Ok(())
}

fn set<'r>(
    variable: GlobalVariable<'_>,
    value: &'r Argument,
    buffers: &mut Buffers<'r>,
) -> Result<()> {
    let size = buffers
        .machine
        .buffer(variable.address)
        .map_or(0, <[u8]>::len);
    let bytes = match (value, whole_buffer(value)) {
        (Argument::Number(number), _) => {
            let declared = number::of_declaration(variable.element);
            ensure!(
                size == declared.bits().div_ceil(8) as usize,
                "it has {size} bytes, so give the numbers with their type, as in f32:1,2, or a .npy file"
            );
            let (chosen, _) = number::type_for(number, declared, Usage::Unused)?;
            number::bytes_as(number, chosen)?
        }
        (_, Some(Contents::File(path))) => {
            buffers.inputs.push(path.clone());
            files::read_array(path, buffers.most_bytes)?.bytes
        }
        (_, Some(Contents::Array(array))) => array.bytes.clone(),
        (_, Some(Contents::Zeros { dtype, shape })) => {
            let bytes = dtype.bytes_of(shape);
            ensure!(
                bytes <= size as u64,
                "it has only {}",
                counted(size, "byte")
            );
            vec![0; bytes as usize]
        }
        _ => {
            let room = Room {
                bytes: size as u64,
                // The largest alignment that the variable's size allows.
                align: 1 << size.trailing_zeros().min(16),
            };
            let mut encoder = Encoder {
                buffers,
                default_name: format!("{}-buffer", variable.name),
            };
            encoder.value(value, room)?.bytes
        }
    };
    let memory = buffers.machine.buffer_mut(variable.address);
    let start = memory.and_then(|it| it.get_mut(..bytes.len()));
    let start = start.with_context(|| {
        let size = counted(size, "byte");
        format!("it has {size}, and the value has {}", bytes.len())
    })?;
    start.copy_from_slice(&bytes);
    Ok(())
}

/// The contents of a new buffer with no name. A variable gets those, and not their address.
fn whole_buffer(value: &Argument) -> Option<&Contents> {
    match value {
        Argument::Pointer(Pointer {
            buffer:
                Buffer::New {
                    name: None,
                    contents,
                },
            offset: 0,
        }) => Some(contents),
        _ => None,
    }
}

fn watch(variable: GlobalVariable<'_>, reading: &Reading, buffers: &mut Buffers<'_>) -> Result<()> {
    ensure!(
        buffers.all.iter().all(|it| it.address != variable.address),
        "it is asked for twice"
    );
    let declared = || Dtype::of(number::of_declaration(variable.element));
    let dtype = reading.dtype.clone().unwrap_or_else(declared);
    let bytes = buffers.machine.buffer(variable.address).unwrap_or_default();
    let array = Array::flat(dtype, bytes.to_vec());
    let size = counted(bytes.len(), "byte");
    ensure!(
        array.check().is_ok(),
        "it has {size}, which is no multiple of the type's size"
    );
    buffers.all.push(Placed {
        name: reading.variable.clone(),
        address: variable.address,
        dtype: array.dtype,
        shape: array.shape,
        origin: Origin::Variable,
        before: Some(array.bytes.into()),
    });
    Ok(())
}
