//! What a product's spelling says, whatever the chip.

use ptxgen_forms::number::{Element, Format, Rounding, Type};
use serde::Deserialize;

use crate::error::Error;
use crate::sparse::Sparsity;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Instruction {
    Mma,
    Wmma,
    Wgmma,
}

/// A is M × K, B is K × N, and C and D are M × N. K counts the zeros of a sparse A too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub m: usize,
    pub n: usize,
    pub k: usize,
}

/// The type of one element of each matrix.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Types {
    pub a: Type,
    pub b: Type,
    pub c: Type,
    pub d: Type,
}

/// The scales of a block-scaled form. K is cut into equal blocks, and each has a scale in A and in B.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Scaling {
    pub format: Format,
    pub blocks: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Form {
    pub instruction: Instruction,
    pub shape: Shape,
    pub types: Types,
    pub sparsity: Option<Sparsity>,
    pub scaling: Option<Scaling>,
    pub(crate) saturates: bool,
    /// Whether single bits are combined by `xor`, in place of a product.
    pub(crate) is_xor: bool,
    /// The rounding of an f64 form.
    pub(crate) rounding: Rounding,
}

/// The qualifiers of a spelling that bear on its result.
#[derive(Default)]
struct Qualifiers {
    shape: Option<Shape>,
    types: Vec<Type>,
    is_sparse: bool,
    has_ordered_metadata: bool,
    /// Whether the kind is one that packs two fp4 elements in a byte.
    is_packed_fp4: bool,
    is_scaled: bool,
    scale_blocks: Option<usize>,
    saturates: bool,
    is_xor: bool,
    rounding: Option<Rounding>,
}

impl Qualifiers {
    fn add(&mut self, name: &str) -> Result<(), Error> {
        match name {
            "sync" | "aligned" | "row" | "col" | "and" | "popc" => {}
            "kind::f8f6f4" | "kind::mxf8f6f4" => {}
            "kind::mxf4" | "kind::mxf4nvf4" => self.is_packed_fp4 = true,
            "sp" => self.is_sparse = true,
            "sp::ordered_metadata" => (self.is_sparse, self.has_ordered_metadata) = (true, true),
            "block_scale" => self.is_scaled = true,
            "scale_vec::1X" => self.scale_blocks = Some(1),
            "scale_vec::2X" => self.scale_blocks = Some(2),
            "scale_vec::4X" => self.scale_blocks = Some(4),
            "satfinite" => self.saturates = true,
            "xor" => self.is_xor = true,
            "rn" => self.rounding = Some(Rounding::NearestEven),
            "rz" => self.rounding = Some(Rounding::TowardZero),
            "rm" => self.rounding = Some(Rounding::Down),
            "rp" => self.rounding = Some(Rounding::Up),
            _ => match (Shape::named(name), Type::named(name)) {
                (Some(shape), _) => self.shape = Some(shape),
                (_, Some(element)) if element.lanes == 1 => self.types.push(element),
                _ => return Err(Error::Qualifier(name.to_owned())),
            },
        }
        Ok(())
    }

    /// Takes the type of the scales, which is the last one, from the types.
    fn take_scaling(&mut self) -> Result<Option<Scaling>, Error> {
        if !self.is_scaled {
            return Ok(None);
        }
        let Some(format @ (Format::Ue8m0 | Format::Ue4m3)) =
            self.types.pop().and_then(Type::format)
        else {
            return Err(Error::Needs("a type for its scales"));
        };
        let usual_blocks = if self.is_packed_fp4 { 2 } else { 1 };
        let blocks = self.scale_blocks.unwrap_or(usual_blocks);
        Ok(Some(Scaling { format, blocks }))
    }
}

impl Shape {
    /// Reads a qualifier such as `m16n8k16`.
    pub fn named(name: &str) -> Option<Self> {
        let (m, rest) = name.strip_prefix('m')?.split_once('n')?;
        let (n, k) = rest.split_once('k')?;
        let (m, n, k): (usize, usize, usize) = (m.parse().ok()?, n.parse().ok()?, k.parse().ok()?);
        let is_side = |size: usize| (8..=256).contains(&size) && size.is_multiple_of(8);
        let is_depth = (4..=256).contains(&k) && k.is_power_of_two();
        (is_side(m) && is_side(n) && is_depth).then_some(Self { m, n, k })
    }
}

impl Types {
    fn of(instruction: Instruction, written: &[Type]) -> Option<Self> {
        let half = Type::float(Format::F16);
        let (d, a, b, c) = match (instruction, written) {
            (Instruction::Wgmma, &[d, a, b]) => (d, a, b, d),
            (Instruction::Wmma, &[d, c]) => (d, half, half, c),
            (Instruction::Mma | Instruction::Wmma, &[d, a, b, c]) => (d, a, b, c),
            _ => return None,
        };
        let is_sum = |sum: Type| match a.format() {
            None => sum == Type::S32,
            Some(Format::F64) => sum == a,
            Some(_) => matches!(sum.format(), Some(Format::F16 | Format::F32)),
        };
        let factors_agree = match (a.element, b.element) {
            (Element::Float(_), Element::Float(_)) => a == b || a.bits().max(b.bits()) <= 8,
            (Element::Float(_), _) | (_, Element::Float(_)) => false,
            _ => a.bits() == b.bits() && a.bits() <= 8,
        };
        (factors_agree && is_sum(c) && is_sum(d)).then_some(Self { a, b, c, d })
    }
}

impl Form {
    /// Reads a spelling. It does not check that PTX has this very combination of qualifiers.
    pub fn decode(spelling: &str) -> Result<Self, Error> {
        let mut names = spelling.split('.');
        let instruction = match names.next() {
            Some("mma") => Instruction::Mma,
            Some("wmma") if names.next() == Some("mma") => Instruction::Wmma,
            Some("wgmma") if names.next() == Some("mma_async") => Instruction::Wgmma,
            _ => return Err(Error::NotAProduct),
        };
        let mut qualifiers = Qualifiers::default();
        for name in names {
            qualifiers.add(name)?;
        }
        let shape = qualifiers.shape.ok_or(Error::Needs("a shape"))?;
        let scaling = qualifiers.take_scaling()?;
        let types = Types::of(instruction, &qualifiers.types)
            .ok_or(Error::Needs("types that a product can have"))?;
        let mut sparsity = None;
        if qualifiers.is_sparse {
            if shape.k < 8 {
                return Err(Error::Needs("a K of at least 8"));
            }
            let is_fp4 = types.a.format() == Some(Format::E2m1);
            let is_paired = types.a.bits() == 4 && (!is_fp4 || qualifiers.is_packed_fp4);
            let is_ordered = qualifiers.has_ordered_metadata;
            sparsity = Some(Sparsity::of(types.a, is_paired, is_ordered));
        }
        Ok(Self {
            instruction,
            shape,
            types,
            sparsity,
            scaling,
            saturates: qualifiers.saturates,
            is_xor: qualifiers.is_xor,
            rounding: qualifiers.rounding.unwrap_or(Rounding::NearestEven),
        })
    }

    /// The number of columns that A is given with. A sparse form keeps half of K.
    pub fn kept_columns(&self) -> usize {
        if self.sparsity.is_some() {
            self.shape.k / 2
        } else {
            self.shape.k
        }
    }

    /// How many separate products one statement computes: four for `m8n8k4` on f16, and otherwise one.
    pub fn products(&self) -> usize {
        let is_by_quads = self.shape.k == 4 && self.types.a.format() == Some(Format::F16);
        if is_by_quads { 4 } else { 1 }
    }

    /// Whether the form has operands that negate A and B.
    pub fn can_negate(&self) -> bool {
        self.instruction == Instruction::Wgmma && self.types.a.format().is_some()
    }

    /// The format in which a tensor core holds the sum of a floating-point form.
    pub(crate) fn sum_format(&self) -> Format {
        let half = Type::float(Format::F16);
        if self.types.c == half && self.types.d == half {
            Format::F16
        } else {
            Format::F32
        }
    }
}
