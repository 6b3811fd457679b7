//! Checks an argument against its slot, and writes its bytes.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use ptxgen_forms::number::{Element, Type};
use ptxgen_launch::tensor::fields::MAP_BYTES;
use ptxgen_runner::Usage;

use super::argument::Argument;
use super::pointer::Pointer;
use super::record;
use super::slot::{Field, POINTER_BYTES, Slot, SlotKind};
use super::view::View;
use crate::eval::Number;
use crate::mistake::Mistake;
use crate::run::number;
use crate::words::{counted, quoted};

const MAP_ALIGNMENT: usize = 64;
const TYPED: &str = "a number with a type, such as a scalar of NumPy or ctypes";

/// The memory that a launch runs on.
pub trait Addresses {
    /// The address at which the kernel finds an array.
    fn of_array(&mut self, view: &View) -> Result<u64>;
    /// Puts a tensor map in global memory, and returns its address.
    fn of_tensor_map(&mut self, map: [u8; MAP_BYTES]) -> Result<u64>;
}

pub(super) struct Encoder<'a> {
    pub addresses: &'a mut dyn Addresses,
    /// A sentence for each guess that may be wrong.
    pub doubts: Vec<String>,
}

impl Encoder<'_> {
    /// `out` has the slot's size, and holds zeros.
    pub fn write(&mut self, argument: &Argument, slot: &Slot, out: &mut [u8]) -> Result<()> {
        match (&slot.kind, argument) {
            (SlotKind::Pointer(pointer), _) => self.pointer(argument, pointer, out),
            (_, Argument::Bytes(bytes)) => fill(out, bytes),
            (_, Argument::Record(bytes, fields)) => {
                record::check(fields, slot)?;
                fill(out, bytes)
            }
            (SlotKind::Char, _) => character(argument, out),
            (&SlotKind::Number(wanted), _) => exact_number(argument, wanted, out),
            (&SlotKind::Untyped { declared, usage }, _) => {
                self.untyped(argument, declared, usage, out)
            }
            (SlotKind::TensorMap | SlotKind::Unknown { .. }, Argument::TensorMap(..))
            | (SlotKind::Unknown { .. }, Argument::Typed(..)) => self.as_in_c(argument, 1, out),
            (SlotKind::TensorMap, _) => wrong_kind("a tensor map", argument),
            (&SlotKind::Unknown { align }, Argument::Fields(_)) => {
                self.as_in_c(argument, align, out)
            }
            (SlotKind::Struct(fields), Argument::Fields(given)) => {
                self.fields(&given.iter().collect_vec(), fields, out)
            }
            (SlotKind::Struct(fields), Argument::NamedFields(given)) => {
                self.fields(&in_order(given, fields)?, fields, out)
            }
            (SlotKind::Struct(fields), _) if fields.len() == 1 => {
                self.fields(&[argument], fields, out)
            }
            (SlotKind::Struct(fields), _) => {
                let needed = format!("the fields {}", names_of(fields));
                wrong_kind(&needed, argument)
            }
            (SlotKind::Array { element, length }, Argument::Fields(given)) => {
                self.elements(given, element, *length, out)
            }
            (SlotKind::Array { length, .. }, _) => {
                wrong_kind(&format!("a list of {length} elements"), argument)
            }
            (SlotKind::Choice(variants), _) => choice(argument, variants, out),
            (SlotKind::Unknown { .. }, _) => {
                let size = counted(out.len(), "byte");
                let needed = format!("a struct of {size}, as its fields or its bytes, or {TYPED}");
                wrong_kind(&needed, argument)
            }
        }
    }

    fn pointer(&mut self, argument: &Argument, pointer: &Pointer, out: &mut [u8]) -> Result<()> {
        let (address, length) = match argument {
            Argument::Null | Argument::Integer(0) if pointer.may_be_null => (0, 0),
            Argument::Array(view) => {
                let length = pointer.check(view)?;
                // A framework gives an empty array the address 0, which Rust forbids in a slice.
                let dangling = pointer.pointee.as_ref().map_or(1, |it| it.align);
                match self.addresses.of_array(view)? {
                    0 if !pointer.may_be_null => (dangling, length),
                    address => (address, length),
                }
            }
            Argument::Address(address) if !pointer.is_slice => (*address, 0),
            Argument::TensorMap(map, view) if !pointer.is_slice => {
                let bytes = map.bytes_at(self.addresses.of_array(view)?)?;
                (self.addresses.of_tensor_map(bytes)?, 0)
            }
            _ => return wrong_kind("an array", argument),
        };
        let both = (u128::from(length) << 64 | u128::from(address)).to_le_bytes();
        fill(out, &both[..POINTER_BYTES << u8::from(pointer.is_slice)])
    }

    fn untyped(
        &mut self,
        argument: &Argument,
        declared: Type,
        usage: Usage,
        out: &mut [u8],
    ) -> Result<()> {
        let is_float = declared.format().is_some() || matches!(usage, Usage::Float(_));
        let is_bits = declared.element == Element::Bits;
        let number = match (argument, number_of(argument)) {
            (Argument::Fields(_), _) if is_bits => return self.as_in_c(argument, 1, out),
            (&Argument::Typed(given, bits), _)
                if is_bits && !is_float && given.bits() == declared.bits() =>
            {
                return fill(out, &bits.to_le_bytes()[..out.len()]);
            }
            (_, Some(number)) => number,
            _ if out.len() == POINTER_BYTES && !is_float => {
                return self.pointer(argument, &Pointer::ANY, out);
            }
            _ => return wrong_kind("a number", argument),
        };
        let Ok((chosen, doubt)) = number::type_for(&number, declared, usage) else {
            return wrong_kind(&format!("{TYPED}, or its bytes"), argument);
        };
        if number.is_written_as_float() {
            let may_be_float = match usage {
                _ if declared.format().is_some() => true,
                Usage::Float(used) => used.bits() == declared.bits(),
                Usage::Copied | Usage::Unused => is_bits,
                Usage::Integer => false,
            };
            if !may_be_float && is_bits {
                let needed = format!("an integer, or for the bits of a float {TYPED}");
                return wrong_kind(&needed, argument);
            } else if !may_be_float {
                return wrong_kind("an integer", argument);
            }
        } else if doubt.is_some() {
            self.doubts.push(format!(
                "the kernel does not show its type, so {number} is passed as an integer; give {TYPED}, to say which it is"
            ));
        }
        write_number(&number, chosen, out)
    }

    fn fields(&mut self, given: &[&Argument], fields: &[Field], out: &mut [u8]) -> Result<()> {
        ensure!(
            given.len() == fields.len(),
            Mistake::WrongKind(format!(
                "it has the fields {}, and the argument has {}",
                names_of(fields),
                counted(given.len(), "field")
            ))
        );
        for (argument, Field { name, offset, slot }) in given.iter().zip(fields) {
            self.write(argument, slot, part_of(out, *offset, slot.bytes)?)
                .with_context(|| format!("field `{}`", quoted(name)))?;
        }
        Ok(())
    }

    fn elements(
        &mut self,
        given: &[Argument],
        slot: &Slot,
        length: usize,
        out: &mut [u8],
    ) -> Result<()> {
        ensure!(
            given.len() == length,
            "it has {}, and the argument has {}",
            counted(length, "element"),
            given.len()
        );
        for (index, argument) in given.iter().enumerate() {
            let offset = index.saturating_mul(slot.bytes);
            self.write(argument, slot, part_of(out, offset, slot.bytes)?)
                .with_context(|| format!("element {index}"))?;
        }
        Ok(())
    }

    /// Writes a value whose own parts decide its layout. `align` is the least alignment of the whole.
    fn as_in_c(&mut self, argument: &Argument, align: usize, out: &mut [u8]) -> Result<()> {
        let (mut bytes, _) = self.laid_out(argument)?;
        bytes.resize(bytes.len().next_multiple_of(align.max(1)), 0);
        fill(out, &bytes)
    }

    /// The bytes of a value and its alignment.
    fn laid_out(&mut self, argument: &Argument) -> Result<(Vec<u8>, usize)> {
        match argument {
            &Argument::Typed(given, bits) => {
                let size = given.bits().div_ceil(8) as usize;
                Ok((bits.to_le_bytes().into_iter().take(size).collect(), size))
            }
            Argument::Null | Argument::Address(_) | Argument::Array(_) => {
                let mut bytes = vec![0; POINTER_BYTES];
                self.pointer(argument, &Pointer::ANY, &mut bytes)?;
                Ok((bytes, POINTER_BYTES))
            }
            Argument::Bytes(bytes) | Argument::Record(bytes, _) => Ok((bytes.clone(), 1)),
            Argument::TensorMap(map, view) => {
                let bytes = map.bytes_at(self.addresses.of_array(view)?)?;
                Ok((bytes.into(), MAP_ALIGNMENT))
            }
            Argument::Fields(fields) => {
                let (mut bytes, mut most) = (Vec::new(), 1);
                for (place, field) in (1..).zip(fields) {
                    let laid_out = self.laid_out(field);
                    let (more, align) = laid_out.with_context(|| format!("field {place}"))?;
                    bytes.resize(bytes.len().next_multiple_of(align), 0);
                    bytes.extend(more);
                    most = most.max(align);
                }
                bytes.resize(bytes.len().next_multiple_of(most), 0);
                Ok((bytes, most))
            }
            Argument::Integer(_) | Argument::Float(_) | Argument::NamedFields(_) => {
                bail!(Mistake::WrongKind(format!(
                    "the module does not declare the fields, so give {TYPED}, and not {argument}"
                )))
            }
        }
    }
}

fn wrong_kind(needed: &str, argument: &Argument) -> Result<()> {
    bail!(Mistake::WrongKind(format!(
        "it needs {needed}, and the argument is {argument}"
    )))
}

fn fill(out: &mut [u8], bytes: &[u8]) -> Result<()> {
    ensure!(
        out.len() == bytes.len(),
        "it has {}, and the argument has {}",
        counted(out.len(), "byte"),
        bytes.len()
    );
    out.copy_from_slice(bytes);
    Ok(())
}

fn part_of(out: &mut [u8], offset: usize, bytes: usize) -> Result<&mut [u8]> {
    let part = out.get_mut(offset..offset.saturating_add(bytes));
    part.context("the module's record puts a field outside its struct; build the module again")
}

fn number_of(argument: &Argument) -> Option<Number> {
    match *argument {
        Argument::Integer(integer) => Some(Number::Integer(integer)),
        Argument::Float(float) => Some(Number::Float(float)),
        Argument::Typed(given, bits) => Some(Number::of_bits(given, bits.into())),
        _ => None,
    }
}

fn write_number(number: &Number, wanted: Type, out: &mut [u8]) -> Result<()> {
    let bits = number.lane_of(wanted)?.to_le_bytes();
    fill(out, &bits[..wanted.bits().div_ceil(8) as usize])
}

fn exact_number(argument: &Argument, wanted: Type, out: &mut [u8]) -> Result<()> {
    match number_of(argument) {
        Some(Number::Integer(other @ (..0 | 2..))) if wanted == Type::PREDICATE => {
            bail!("{other} does not fit a `bool`; give true or false")
        }
        Some(number) if wanted.format().is_some() || !number.is_written_as_float() => {
            write_number(&number, wanted, out)
        }
        _ if wanted.format().is_some() => wrong_kind("a number", argument),
        _ if wanted == Type::PREDICATE => wrong_kind("true or false", argument),
        _ => wrong_kind("an integer", argument),
    }
}

fn character(argument: &Argument, out: &mut [u8]) -> Result<()> {
    let Some(Number::Integer(code)) = number_of(argument) else {
        return wrong_kind("the code of a character", argument);
    };
    let character = u32::try_from(code).ok().and_then(char::from_u32);
    let character = character.with_context(|| format!("{code:#x} is the code of no character"))?;
    fill(out, &u32::from(character).to_le_bytes())
}

fn choice(argument: &Argument, variants: &[(String, u64)], out: &mut [u8]) -> Result<()> {
    let Some(number @ Number::Integer(_)) = number_of(argument) else {
        return wrong_kind("the integer of a variant", argument);
    };
    let width = Type::scalar(Element::Bits, 8 * out.len().max(1) as u32);
    let tag = number.lane_of(width)? as u64;
    let described = |(name, tag): &(String, u64)| format!("{tag} for {}", quoted(name));
    ensure!(
        variants.iter().any(|it| it.1 & width.lane_mask() == tag),
        "{number} is no variant; give {}",
        variants.iter().map(described).join(", ")
    );
    write_number(&number, width, out)
}

fn names_of(fields: &[Field]) -> String {
    let named = |field: &Field| format!("`{}`", quoted(&field.name));
    fields.iter().map(named).join(", ")
}

/// The arguments in the order of the fields that they name.
fn in_order<'a>(given: &'a [(String, Argument)], fields: &[Field]) -> Result<Vec<&'a Argument>> {
    let mistake = |problem: &str, name: &str| {
        let (name, all) = (quoted(name), names_of(fields));
        Mistake::WrongKind(format!("`{name}` is {problem}; the fields are {all}"))
    };
    for (name, _) in given {
        let is_known = fields.iter().any(|field| field.name == *name);
        ensure!(is_known, mistake("no field", name));
    }
    let argument = |field: &Field| match given.iter().find(|it| it.0 == field.name) {
        Some((_, argument)) => Ok(argument),
        None => bail!(mistake("missing", &field.name)),
    };
    fields.iter().map(argument).collect()
}
