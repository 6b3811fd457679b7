//! What a kernel's head says: its parameters, and the bounds of its launches.

use ptxgen_forms::number::Type;
use ptxgen_syntax::Tuning;
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Body;
use super::scopes::{Declared, Home};
use crate::error::Error;
use crate::gpu::MOST_PARAMETER_BYTES;
use crate::kernel::Parameter;
use crate::launch::{Bounds, volume};
use crate::memory::layout::clamped;
use crate::module::variable::scalar_type;

pub(super) fn parameters(kernel: &Body<'_>) -> Result<Vec<Parameter>, Error> {
    let (floats, mut parameters) = (offsets_of_floats(kernel), Vec::new());
    for parameter in &kernel.parameters {
        let name = parameter.name.text;
        let Some(Declared::Variable { offset, size, .. }) = kernel.find(0, name, 0) else {
            return Err(Error::Refused(format!(
                "the kernel's parameter `{name}` must be a `.param`"
            )));
        };
        if offset.saturating_add(size.bytes) > MOST_PARAMETER_BYTES {
            return Err(Error::Refused(format!(
                "the kernel's parameters take more than {MOST_PARAMETER_BYTES} bytes"
            )));
        }
        let element = scalar_type(&parameter.specifiers);
        parameters.push(Parameter {
            name: name.to_owned(),
            element,
            is_array: !parameter.dimensions.is_empty() || parameter.specifiers.lanes > 1,
            bytes: size.bytes as usize,
            align: size.align as usize,
            is_pointer: parameter.pointee.is_some(),
            is_used_as_float: element.is_float() || floats.contains(&offset),
            offset: offset as usize,
        });
    }
    Ok(parameters)
}

/// The offsets of the parameters whose values reach a statement on floats, directly or through copies.
fn offsets_of_floats(kernel: &Body<'_>) -> FxHashSet<u64> {
    let (mut floats, mut holders) = (FxHashSet::default(), FxHashMap::default());
    for item in &kernel.items {
        let Some((first, sources)) = item.instruction.operands.split_first() else {
            continue;
        };
        let spelling = item.instruction.spelling();
        let last_type = spelling.words().rev().find_map(Type::named);
        let is_on_floats = last_type.is_some_and(|it| it.format().is_some());
        let is_copy = matches!(spelling.opcode(), "ld" | "mov" | "selp");
        let mut copied = None;
        for name in sources.iter().flat_map(|source| source.names()) {
            let is_whole = sources.iter().any(|source| source.name() == Some(name));
            let offset = match kernel.resolve(item, name) {
                Some(Declared::Variable {
                    home: Home::KernelParameters,
                    offset,
                    ..
                }) => Some(offset),
                Some(Declared::Register(register)) if is_whole => {
                    holders.get(&register.id).copied()
                }
                _ => None,
            };
            if is_on_floats {
                floats.extend(offset);
            }
            copied = copied.or(offset);
        }
        if let Some(Declared::Register(result)) =
            first.name().and_then(|it| kernel.resolve(item, it))
        {
            match copied {
                Some(offset) if is_copy => holders.insert(result.id, offset),
                _ => holders.remove(&result.id),
            };
        }
    }
    floats
}

pub(super) fn bounds(kernel: &Body<'_>) -> Bounds {
    let mut bounds = Bounds::default();
    for Tuning {
        keyword, numbers, ..
    } in &kernel.tuning
    {
        let sizes = [0, 1, 2].map(|axis| numbers.get(axis).map_or(1, |&size| clamped(size)));
        match keyword.text {
            ".reqntid" => bounds.required_block = Some(sizes),
            ".maxntid" => bounds.most_threads = Some(volume(sizes)),
            ".reqnctapercluster" => bounds.required_cluster = Some(sizes),
            ".maxclusterrank" => bounds.most_blocks_in_cluster = Some(volume(sizes)),
            ".explicitcluster" => bounds.needs_cluster = true,
            ".blocksareclusters" => bounds.grid_counts_clusters = true,
            _ => {}
        }
    }
    bounds
}
