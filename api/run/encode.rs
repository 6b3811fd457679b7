//! The bytes of a value. Encoding a pointer makes its buffer.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ptxgen_forms::number::{Element, Type};

use super::argument::{Argument, Buffer, Contents, Pointer};
use super::buffers::{Buffers, Origin, file_name};
use super::{files, number, tensor_map};
use crate::inputs::paths;
use crate::npy::{Array, Dtype};
use crate::words::quoted;

pub(super) const POINTER_BYTES: usize = 8;
/// CUDA 13 aligns a tensor map to the greater of these, and earlier releases to the lesser.
const MAP_ALIGNMENTS: [usize; 2] = [64, 128];
const LARGEST_ALIGNMENT: usize = 4096;

/// Encodes the value of one parameter or variable.
pub(super) struct Encoder<'b, 'r> {
    pub buffers: &'b mut Buffers<'r>,
    /// What a buffer is called that has neither a name nor a file.
    pub default_name: String,
}

/// Where a value goes.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub bytes: u64,
    pub align: usize,
}

pub(super) struct Encoded {
    pub bytes: Vec<u8>,
    align: usize,
}

impl<'r> Encoder<'_, 'r> {
    pub fn value(&mut self, value: &'r Argument, room: Room) -> Result<Encoded> {
        let (bytes, align) = match value {
            Argument::Number(number) => {
                let number = quoted(&number.to_string());
                bail!("{number} needs a type here, as in u32:{number} or f32:{number}")
            }
            Argument::Typed(element, numbers) => {
                ensure!(element.lanes == 1, "give {element} as numbers of one lane");
                let mut bytes = Vec::new();
                for number in numbers {
                    bytes.extend(number::bytes_as(number, *element)?);
                }
                (bytes, element.bits().div_ceil(8).max(1) as usize)
            }
            Argument::Pointer(pointer) => {
                let (address, _) = self.pointer(pointer)?;
                (address.to_le_bytes().into(), POINTER_BYTES)
            }
            Argument::Bytes(bytes) => (bytes.clone(), 1),
            Argument::BytesOf(path) => {
                self.buffers.inputs.push(path.clone());
                let most_bytes = self.buffers.most_bytes;
                (files::read_bytes(path, room.bytes, most_bytes)?, 1)
            }
            Argument::Struct(fields) => return self.fields(fields, room),
            &Argument::Align(align) => {
                ensure!(
                    align.is_power_of_two() && align <= LARGEST_ALIGNMENT,
                    "an alignment is a power of two, up to {LARGEST_ALIGNMENT}"
                );
                (Vec::new(), align)
            }
            Argument::TensorMap(map) => {
                let (address, place) = self.pointer(&map.pointer)?;
                let buffer = &self.buffers.all[place];
                let bytes =
                    tensor_map::encode(&map.options, address, &buffer.dtype, &buffer.shape)?;
                let [least, most] = MAP_ALIGNMENTS;
                (bytes, room.align.clamp(least, most))
            }
        };
        Ok(Encoded { bytes, align })
    }

    fn fields(&mut self, fields: &'r [Argument], room: Room) -> Result<Encoded> {
        let (mut bytes, mut align) = (Vec::new(), 1);
        for (index, field) in fields.iter().enumerate() {
            let field = self.value(field, room);
            let field = field.with_context(|| format!("field {}", index + 1))?;
            bytes.resize(bytes.len().next_multiple_of(field.align), 0);
            bytes.extend(field.bytes);
            align = align.max(field.align);
        }
        // An empty struct has one byte, as in C++.
        bytes.resize(bytes.len().max(1).next_multiple_of(align), 0);
        Ok(Encoded { bytes, align })
    }

    /// Returns the address, and the place of its buffer.
    fn pointer(&mut self, Pointer { buffer, offset }: &'r Pointer) -> Result<(u64, usize)> {
        let place = match buffer {
            Buffer::Earlier(name) => self.buffers.find(name)?,
            Buffer::New { name, contents } => self.buffer(name.as_deref(), contents)?,
        };
        let buffer = &self.buffers.all[place];
        let size = buffer.dtype.bytes_of(&buffer.shape);
        ensure!(
            *offset <= size,
            "the offset {offset} is past the {size} bytes of `{}`",
            quoted(&buffer.name)
        );
        Ok((buffer.address + offset, place))
    }

    fn buffer(&mut self, name: Option<&str>, contents: &'r Contents) -> Result<usize> {
        let (dtype, shape, bytes) = match contents {
            Contents::File(path) => return self.file(name, path),
            Contents::Zeros { dtype, shape } => (dtype.clone(), shape.clone(), None),
            Contents::Array(array) => {
                array.check()?;
                let bytes = Cow::Borrowed(&array.bytes[..]);
                (array.dtype.clone(), array.shape.clone(), Some(bytes))
            }
            Contents::Value(value) => {
                let element = match **value {
                    Argument::Typed(element, _) => element,
                    _ => Type::scalar(Element::Unsigned, 8),
                };
                let (bytes, align) = (self.buffers.most_bytes, MAP_ALIGNMENTS[1]);
                let bytes = self.value(value, Room { bytes, align })?.bytes;
                let array = Array::flat(Dtype::of(element), bytes);
                (array.dtype, array.shape, Some(array.bytes.into()))
            }
        };
        let name = name.map_or_else(|| self.free_name(), str::to_owned);
        self.buffers.add(name, dtype, shape, Origin::Memory, bytes)
    }

    fn free_name(&self) -> String {
        let (mut name, mut count) = (self.default_name.clone(), 1);
        while self.buffers.has(&name) {
            count += 1;
            name = format!("{}-{count}", self.default_name);
        }
        name
    }

    fn file(&mut self, name: Option<&str>, path: &Path) -> Result<usize> {
        let origin = Origin::File(paths::real(path), name.map(str::to_owned));
        if let Some(place) = self.buffers.all.iter().position(|it| it.origin == origin) {
            return Ok(place);
        }
        let name = match name {
            Some(name) => name.to_owned(),
            None if !self.buffers.has(&file_name(path)) => file_name(path),
            None => Path::new(".").join(path).to_string_lossy().into_owned(),
        };
        let array = files::read_array(path, self.buffers.most_bytes)?;
        self.buffers.inputs.push(path.to_owned());
        let bytes = Some(array.bytes.into());
        self.buffers
            .add(name, array.dtype, array.shape, origin, bytes)
    }
}
