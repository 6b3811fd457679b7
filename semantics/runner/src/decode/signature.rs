//! What a kernel's head says: its parameters, and the bounds of its launches.

use ptxgen_forms::number::Type;
use ptxgen_launch::{Bounds, volume};
use ptxgen_syntax::{OperandKind, Tuning};
use rustc_hash::FxHashMap;

use super::body::Body;
use super::roles::Roles;
use super::scopes::{Declared, Home};
use crate::error::Error;
use crate::gpu::MOST_PARAMETER_BYTES;
use crate::kernel::{Parameter, Usage};
use crate::memory::layout::clamped;
use crate::module::variable::scalar_type;

pub(super) fn parameters(kernel: &Body<'_>) -> Result<Vec<Parameter>, Error> {
    let mut roles = Roles::new(kernel);
    let (usages, mut parameters) = (usages(kernel, &mut roles), Vec::new());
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
            role: roles.of(offset),
            usage: usages.get(&offset).copied().unwrap_or_default(),
            offset: offset as usize,
        });
    }
    Ok(parameters)
}

/// How each parameter is used, by its offset. `roles` is shown each statement.
fn usages<'a>(kernel: &Body<'a>, roles: &mut Roles<'_, 'a>) -> FxHashMap<u64, Usage> {
    let (mut usages, mut holders) = (FxHashMap::default(), FxHashMap::default());
    for item in &kernel.items {
        let Some((first, sources)) = item.instruction.operands.split_first() else {
            continue;
        };
        let spelling = item.instruction.spelling();
        roles.observe(item, &holders);
        let is_copy = matches!(spelling.opcode(), "ld" | "mov" | "selp");
        let usage = match spelling.words().rev().find_map(Type::named) {
            // A bulk reduction has a type, but its registers hold addresses and sizes.
            _ if spelling.opcode() == "cp" => Usage::Integer,
            Some(float) if float.format().is_some() => Usage::Float(float),
            _ if matches!(spelling.opcode(), "st" | "call") => Usage::Copied,
            _ if is_copy => Usage::Unused,
            _ => Usage::Integer,
        };
        let mut copied = None;
        for source in sources {
            let is_address = matches!(source.kind, OperandKind::Address { .. });
            for name in source.names() {
                let offset = match kernel.resolve(item, name) {
                    Some(Declared::Variable {
                        home: Home::KernelParameters,
                        offset,
                        ..
                    }) => Some(offset),
                    Some(Declared::Register(register)) if !is_address => {
                        holders.get(&register.id).copied()
                    }
                    _ => None,
                };
                if let Some(offset) = offset {
                    let known = usages.entry(offset).or_default();
                    *known = std::cmp::max_by_key(usage, *known, certainty);
                }
                copied = copied.or(offset);
            }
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
    usages
}

/// A float's bits are also used as an integer, as in `copysign`, but an integer is hardly ever used as a float.
fn certainty(usage: &Usage) -> u8 {
    match usage {
        Usage::Unused => 0,
        Usage::Copied => 1,
        Usage::Integer => 2,
        Usage::Float(_) => 3,
    }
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
