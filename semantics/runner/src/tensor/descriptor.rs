//! A tensor map as a copy reads it. A kernel can edit a map, so the copy checks what the hardware checks.

use ptxgen_launch::tensor::fields::{Field, Fields, MAP_BYTES};
use ptxgen_launch::tensor::limits::{
    ADDRESS_BITS, LARGEST_USABLE_SIZE, LEAST_DIMENSIONS_OF_IMAGES, MOST_DIMENSIONS, UNIT,
};
use ptxgen_launch::tensor::{Interleave, Swizzle, TensorElement, TensorFill};
use strum::VariantArray;

use crate::fault::FaultKind;
use crate::memory::space::{Location, Space};
use crate::memory::{Access, Memory};
use crate::stop::{Outcome, Stop};

const MAP_ALIGNMENT: usize = 64;

pub(super) struct Descriptor {
    pub fields: Fields,
    pub rank: usize,
    /// A tf32 type reads as its f32 type.
    pub element: TensorElement,
    pub interleave: Interleave,
    pub swizzle: Swizzle,
    pub fill: TensorFill,
}

impl Descriptor {
    /// Reads the map at a generic address.
    pub fn read(memory: &Memory<'_>, address: u64) -> Outcome<Self> {
        let subject = || format!("the tensor map at {}", memory.name(address));
        let cure = match Location::of(address) {
            Location::Global(_) => None,
            Location::Shared { .. } => Some("copy it out with `tensormap.cp_fenceproxy`"),
            Location::Local(_) => Some("declare its parameter `__grid_constant__`"),
        };
        if let Some(cure) = cure {
            return Err(Stop::illegal(format!(
                "{} must be a kernel's parameter, or in constant or global memory; {cure}",
                subject()
            )));
        }
        let access = Access::read(Space::Generic, MAP_BYTES).aligned_to(MAP_ALIGNMENT);
        let checked = memory.check(access, address);
        checked.map_err(|stop| stop.adding("a tensor copy reads its map there"))?;
        let mut bytes = [0; MAP_BYTES];
        memory.read(Space::Generic, address, 0, &mut bytes)?;
        let Some(descriptor) = Self::of(Fields::from_bytes(&bytes)) else {
            return Err(Stop::illegal(format!(
                "the {MAP_BYTES} bytes at {} are no tensor map that sm_90 can use; pass one that has been encoded",
                memory.name(address)
            )));
        };
        match descriptor.flaw() {
            Some((kind, flaw)) => Err(Stop::fault(kind, format!("{} {flaw}", subject()))),
            None => Ok(descriptor),
        }
    }

    fn of(fields: Fields) -> Option<Self> {
        let rank = fields.count(Field::RANK) as usize;
        let is_blank = fields == Fields::default();
        if is_blank || rank > MOST_DIMENSIONS || fields.address() >> ADDRESS_BITS != 0 {
            return None;
        }
        let number = |field: Field| fields.get(field) as usize;
        let formats = &TensorElement::VARIANTS[..TensorElement::Tf32 as usize];
        Some(Self {
            fields,
            rank,
            element: *formats.get(number(Field::FORMAT))?,
            interleave: *Interleave::VARIANTS.get(number(Field::INTERLEAVE))?,
            swizzle: Swizzle::VARIANTS[number(Field::SWIZZLE)],
            fill: TensorFill::VARIANTS[number(Field::FILL)],
        })
    }

    /// Why no copy can use the map, as a predicate of it.
    fn flaw(&self) -> Option<(FaultKind, String)> {
        let illegal = |flaw: String| Some((FaultKind::Illegal, flaw));
        let (address, row) = (self.fields.address(), self.row_bytes());
        let alignment = self.interleave.alignment();
        let is_odd = |&dimension: &usize| !self.stride(dimension).is_multiple_of(alignment);
        let is_image = self.is_im2col() || self.interleave != Interleave::None;
        if self.fields.has(Field::ATOMICITY) || self.fields.has(Field::SWIZZLES_96_BYTES) {
            let flaw = "has a swizzle that came after sm_90, which the runner does not have";
            Some((FaultKind::Unsupported, flaw.to_owned()))
        } else if address % alignment != 0 {
            let flaw =
                format!("has the address {address:#x}, which must be a multiple of {alignment}");
            Some((FaultKind::Misaligned, flaw))
        } else if is_image && self.rank < LEAST_DIMENSIONS_OF_IMAGES {
            illegal(format!(
                "is interleaved or im2col, and so needs at least {LEAST_DIMENSIONS_OF_IMAGES} dimensions"
            ))
        } else if let Some(dimension) =
            (0..self.rank).find(|&it| self.size(it) > LARGEST_USABLE_SIZE)
        {
            illegal(format!(
                "has the size {} in dimension {dimension}, and a copy needs one from 1 to 2^31",
                self.size(dimension) as u32
            ))
        } else if let Some(dimension) = (1..self.rank).find(is_odd) {
            illegal(format!(
                "has a stride of {} bytes in dimension {dimension}, and its interleave needs a multiple of {alignment}",
                self.stride(dimension)
            ))
        } else if row % UNIT != 0 {
            illegal(format!(
                "has a box whose innermost dimension has {row} bytes, which must be a multiple of {UNIT}"
            ))
        } else if row > self.pitch() {
            illegal(format!(
                "has a box whose innermost dimension has {row} bytes, which is more than its swizzle's {}",
                self.pitch()
            ))
        } else {
            None
        }
    }

    /// A store ignores the fill and the rounding, and so does not check them.
    pub fn check_for_load(&self) -> Outcome {
        let element = self.element;
        let is_f32 = matches!(element, TensorElement::F32 | TensorElement::F32Ftz);
        if self.fill == TensorFill::Nan && !element.is_float() {
            return Err(Stop::illegal(format!(
                "the tensor map fills with NaN, which its type {element} does not have"
            )));
        } else if self.fields.has(Field::ROUNDS_TO_TF32) && !is_f32 {
            return Err(Stop::illegal(format!(
                "the tensor map has the type {element}, but still rounds to tf32; `tensormap.replace` cannot turn that off"
            )));
        }
        Ok(())
    }

    pub fn is_im2col(&self) -> bool {
        self.fields.has(Field::IS_IM2COL)
    }

    pub fn size(&self, dimension: usize) -> i64 {
        self.fields.count(Field::size(dimension))
    }

    /// The distance in bytes between neighbours.
    pub fn stride(&self, dimension: usize) -> u64 {
        match dimension {
            0 => self
                .interleave
                .bytes()
                .unwrap_or(self.element.bytes())
                .into(),
            _ => self.fields.stride(dimension - 1),
        }
    }

    /// A row is the box's innermost dimension, or one group of an interleaved tensor.
    pub fn row_bytes(&self) -> u32 {
        let elements = self.fields.count(Field::box_size(0)) as u32;
        self.interleave
            .bytes()
            .unwrap_or(elements * self.element.bytes())
    }

    /// The distance between rows in shared memory. A row that is narrower than its swizzle leaves a gap.
    pub fn pitch(&self) -> u32 {
        match (self.interleave, self.swizzle.bytes()) {
            (Interleave::None, Some(width)) => width,
            _ => self.row_bytes(),
        }
    }
}
