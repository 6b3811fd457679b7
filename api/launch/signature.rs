//! What a kernel asks of a launch.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ptxgen_interface::DynamicShared;
use ptxgen_launch::{Bounds, Geometry};
use ptxgen_runner::{Role, Usage};

use super::argument::Argument;
use super::encode::{Addresses, Encoder};
use super::slot::{Slot, SlotKind};
use super::view::{Place, View};
use crate::Error;
use crate::mistake::Mistake;
use crate::words::{counted, quoted};

/// Triton adds so many pointers to scratch memory after a kernel's own parameters.
const MOST_SCRATCH_POINTERS: usize = 2;

#[derive(Debug)]
pub struct Signature {
    /// The kernel's name in the module.
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub bounds: Bounds,
    pub dynamic_shared: DynamicShared,
    /// The stack limit that a launch on a GPU needs, or 0 if the driver's own is right.
    pub stack_bytes: u32,
    /// The number of last parameters that a launch may leave out. They are scratch pointers that the kernel never uses.
    pub optional: usize,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    /// Where the parameter lies in [`Packed::bytes`].
    pub range: Range<usize>,
    slot: Arc<Slot>,
}

/// The bytes of a launch's arguments.
#[derive(Debug)]
pub struct Packed {
    pub bytes: Vec<u8>,
    /// A sentence for each guess that may be wrong.
    pub doubts: Vec<String>,
}

impl Parameter {
    pub fn type_name(&self) -> &str {
        &self.slot.type_name
    }

    /// Whether checking an array for this parameter takes its shape and its strides.
    pub fn needs_layout(&self) -> bool {
        match &self.slot.kind {
            SlotKind::Pointer(pointer) => pointer.needs_layout(),
            kind => matches!(kind, SlotKind::Struct(_) | SlotKind::Array { .. }),
        }
    }

    fn declaration(&self) -> String {
        format!("{}: {}", quoted(&self.name), quoted(self.type_name()))
    }
}

impl Signature {
    /// What the PTX alone says of a kernel.
    pub(super) fn of_kernel(kernel: &ptxgen_runner::Kernel) -> Self {
        let (mut parameters, mut end) = (Vec::new(), 0usize);
        for declared in kernel.parameters() {
            let start = end;
            end += declared.bytes;
            parameters.push(Parameter {
                name: declared.name.clone(),
                range: start..end,
                slot: Slot::of_parameter(declared).into(),
            });
        }
        // Each of Triton's kernels requires its block.
        let bounds = kernel.bounds();
        let last = kernel.parameters().iter().rev().take(MOST_SCRATCH_POINTERS);
        let unused = last.take_while(|it| {
            it.is_pointer && it.usage == Usage::Unused && it.role == Role::Unknown
        });
        Self {
            name: kernel.name().to_owned(),
            parameters,
            bounds,
            dynamic_shared: match kernel.has_dynamic_shared_memory() {
                true => DynamicShared::ChosenAtLaunch,
                false => DynamicShared::Unused,
            },
            stack_bytes: 0,
            optional: bounds.required_block.map_or(0, |_| unused.count()),
        }
    }

    /// Adds what `ptxgen build` recorded. `slots` has one for each type of the record.
    pub(super) fn learn(
        &mut self,
        record: &ptxgen_interface::Kernel,
        slots: &[Arc<Slot>],
    ) -> Result<()> {
        (self.dynamic_shared, self.stack_bytes) = (record.dynamic_shared, record.stack_bytes);
        self.optional = 0;
        let Some(declared) = &record.parameters else {
            return Ok(());
        };
        let typed = declared.iter().map(|it| (&it.name, &slots[it.type_id.0]));
        let typed = typed.filter(|(_, slot)| slot.bytes > 0);
        let sizes = self.parameters.iter().map(|it| it.range.len());
        ensure!(
            sizes.eq(typed.clone().map(|(_, slot)| slot.bytes)),
            "the record at the end of the module does not match the parameters of `{}`; build the module again",
            quoted(&self.name)
        );
        for (parameter, (name, slot)) in self.parameters.iter_mut().zip(typed) {
            (parameter.name, parameter.slot) = (name.clone(), slot.clone());
        }
        Ok(())
    }

    /// Completes a launch's sizes with those that the kernel states. The runner or the driver's layer checks them.
    pub fn geometry(
        &self,
        grid: [u32; 3],
        block: Option<[u32; 3]>,
        cluster: Option<[u32; 3]>,
        shared_bytes: Option<u32>,
    ) -> Result<Geometry, Error> {
        let refusal = |reason: &str| anyhow::anyhow!("{}: {reason}", self.cannot_launch());
        let block = block.or(self.bounds.required_block);
        let block = block.ok_or_else(|| refusal("it states no size for its block; give one"))?;
        let shared_bytes = match (shared_bytes, self.dynamic_shared) {
            (Some(given), DynamicShared::Bytes(needed)) if given < needed => {
                Err(refusal(&format!(
                    "it needs {needed} bytes of dynamic shared memory, and not {given}; leave out `shared`"
                )))?
            }
            (Some(bytes), _) | (None, DynamicShared::Bytes(bytes)) => bytes,
            (None, DynamicShared::Unused) => 0,
            (None, DynamicShared::ChosenAtLaunch) => Err(refusal(
                "it uses dynamic shared memory; give the size in bytes as `shared`, which Triton has in `metadata.shared`",
            ))?,
        };
        Ok(Geometry {
            grid,
            block,
            cluster,
            shared_bytes,
        })
    }

    /// Checks the number of arguments.
    pub fn check_count(&self, count: usize) -> Result<(), Error> {
        let needed = self.parameters.len() - self.optional;
        if (needed..=self.parameters.len()).contains(&count) {
            return Ok(());
        }
        let mut message = format!(
            "`{}` takes {}, and the launch gives {count}",
            quoted(&self.name),
            counted(needed, "argument"),
        );
        for (place, parameter) in (1..).zip(&self.parameters) {
            message += &format!("\n  {place}. {}", parameter.declaration());
            if place > needed {
                message += " (optional, as the kernel never uses it)";
            }
        }
        Err(anyhow::Error::new(Mistake::WrongKind(message)).into())
    }

    /// Where the arrays among the arguments lie, if there are any. They must all lie in one place.
    pub fn place_of(&self, arguments: &[Argument]) -> Result<Option<Place>, Error> {
        let (mut first, mut other) = (None, None);
        for (index, argument) in arguments.iter().enumerate() {
            argument.for_each_view(&mut |view| {
                if first.get_or_insert((index, view.place)).1 != view.place {
                    other.get_or_insert((index, view.place));
                }
            });
        }
        if let (Some((index, place)), Some((other_index, other_place))) = (first, other) {
            Err(anyhow::anyhow!(
                "{}: {} is on {place}, and {} is on {other_place}; move them to one device",
                self.cannot_launch(),
                self.subject(index),
                self.subject(other_index)
            ))?;
        }
        Ok(first.map(|(_, place)| place))
    }

    /// Checks each argument against its parameter, and gives their bytes.
    pub fn pack(
        &self,
        arguments: &[Argument],
        addresses: &mut dyn Addresses,
    ) -> Result<Packed, Error> {
        self.check_count(arguments.len())?;
        let mut bytes = vec![0; self.parameters.last().map_or(0, |it| it.range.end)];
        let mut encoder = Encoder {
            addresses,
            doubts: Vec::new(),
        };
        let mut doubts = Vec::new();
        for (index, (parameter, argument)) in self.parameters.iter().zip(arguments).enumerate() {
            let out = &mut bytes[parameter.range.clone()];
            let written = encoder.write(argument, &parameter.slot, out);
            written.with_context(|| self.cannot_pass(index))?;
            for doubt in encoder.doubts.drain(..) {
                doubts.push(format!("{}: {doubt}", self.subject(index)));
            }
        }
        Ok(Packed { bytes, doubts })
    }

    /// The start of a message about the argument with this index, which counts from 0.
    pub fn cannot_pass(&self, index: usize) -> String {
        format!("{}: {}", self.cannot_launch(), self.subject(index))
    }

    pub fn cannot_launch(&self) -> String {
        format!("cannot launch `{}`", quoted(&self.name))
    }

    fn subject(&self, index: usize) -> String {
        match self.parameters.get(index) {
            Some(parameter) => format!("argument {} (`{}`)", index + 1, parameter.declaration()),
            None => format!("argument {}", index + 1),
        }
    }

    /// Each array among the arguments, with what diagnostics call it.
    pub(super) fn named_views<'a>(&self, arguments: &'a [Argument]) -> Vec<(String, &'a View)> {
        let mut named = Vec::new();
        for (place, (parameter, argument)) in (1..).zip(self.parameters.iter().zip(arguments)) {
            // A compiler's name for a parameter says only its place.
            let name = match parameter.name.starts_with(&format!("{}_param_", self.name)) {
                true => format!("argument {place}"),
                false => parameter.name.clone(),
            };
            add_views(&name, argument, Some(&parameter.slot), &mut named);
        }
        named
    }
}

fn add_views<'a>(
    name: &str,
    argument: &'a Argument,
    slot: Option<&Slot>,
    named: &mut Vec<(String, &'a View)>,
) {
    let fields = match slot.map(|it| &it.kind) {
        Some(SlotKind::Struct(fields)) => &fields[..],
        _ => &[],
    };
    match argument {
        Argument::Fields(given) => {
            for (index, argument) in given.iter().enumerate() {
                let field = fields.get(index);
                let path = match field {
                    Some(field) => format!("{name}.{}", field.name),
                    None => format!("{name}[{index}]"),
                };
                add_views(&path, argument, field.map(|it| &*it.slot), named);
            }
        }
        Argument::NamedFields(given) => {
            for (key, argument) in given {
                let field = fields.iter().find(|it| it.name == *key);
                add_views(
                    &format!("{name}.{key}"),
                    argument,
                    field.map(|it| &*it.slot),
                    named,
                );
            }
        }
        _ => argument.for_each_view(&mut |view| named.push((name.to_owned(), view))),
    }
}
