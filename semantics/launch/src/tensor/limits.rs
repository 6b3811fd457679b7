//! The limits that the driver puts on a tensor map. Each broken one gives a sentence with its cure.

use std::ops::RangeInclusive;

use super::map::{Interleave, TensorBox, TensorFill, TensorMap};

pub const MOST_DIMENSIONS: usize = 5;
/// An interleaved or im2col tensor has channels, pixels and images.
pub const LEAST_DIMENSIONS_OF_IMAGES: usize = 3;
/// The address, the strides and a row of the box are multiples of so many bytes.
pub const UNIT: u32 = 16;
pub const ADDRESS_BITS: u32 = 57;
const SIZES: RangeInclusive<u64> = 1..=1 << 32;
/// The driver accepts larger sizes, but a copy with one faults.
pub const LARGEST_USABLE_SIZE: i64 = 1 << 31;
const STRIDE_BITS: u32 = 40;
const BOX_SIZES: RangeInclusive<u32> = 1..=256;
/// This is all the shared memory of a multiprocessor.
const MOST_BOX_BYTES: u64 = 228 << 10;
const ELEMENT_STRIDES: RangeInclusive<u32> = 1..=8;
const PIXELS: RangeInclusive<u32> = 1..=1024;
/// The coordinates of a corner share so many bits, as do the offsets of a load.
pub const CORNER_BITS: u32 = 16;

/// The limits that a map breaks.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the driver would refuse this tensor map: {}", .broken.join(". Also, "))]
pub struct TensorMapError {
    /// Each of these names a limit and its cure.
    pub broken: Vec<String>,
}

/// A rule adds a sentence for each way in which the map breaks it.
type Rule = fn(&TensorMap, &mut Vec<String>);

/// The other rules make sense only for a map that keeps these.
const RULES_OF_FORM: [Rule; 2] = [rank, lengths];
const RULES: [Rule; 9] = [
    address,
    sizes,
    strides,
    box_sizes,
    box_bytes,
    row,
    corners,
    element_strides,
    fill,
];

impl TensorMap {
    /// Finds every limit of the driver's that the map breaks.
    pub fn check(&self) -> Result<(), TensorMapError> {
        for rules in [&RULES_OF_FORM[..], &RULES] {
            let mut broken = Vec::new();
            for rule in rules {
                rule(self, &mut broken);
            }
            if !broken.is_empty() {
                return Err(TensorMapError { broken });
            }
        }
        Ok(())
    }
}

fn rank(map: &TensorMap, broken: &mut Vec<String>) {
    let rank = map.sizes.len();
    let (kind, least) = match (&map.tensor_box, map.interleave) {
        (TensorBox::Im2col { .. }, _) => ("an im2col", LEAST_DIMENSIONS_OF_IMAGES),
        (_, Interleave::None) => ("a", 1),
        _ => ("an interleaved", LEAST_DIMENSIONS_OF_IMAGES),
    };
    if !(least..=MOST_DIMENSIONS).contains(&rank) {
        let cure = if rank < least {
            "add dimensions of size 1"
        } else {
            "merge neighbouring dimensions"
        };
        broken.push(format!(
            "{kind} tensor has {least} to {MOST_DIMENSIONS} dimensions, and this one has {rank}; {cure}"
        ));
    }
}

fn lengths(map: &TensorMap, broken: &mut Vec<String>) {
    let rank = map.sizes.len();
    let mut expect = |list: &str, length: usize, fewer: usize| {
        let which = ["", " but the innermost", " but the channels and the images"][fewer];
        let wanted = rank.saturating_sub(fewer);
        if length != wanted {
            broken.push(format!(
                "the number of {list} is {length}; give {wanted}, one for each dimension{which}"
            ));
        }
    };
    expect("strides", map.strides.len(), 1);
    expect("element strides", map.element_strides.len(), 0);
    match &map.tensor_box {
        TensorBox::Tiled(sizes) => expect("the box's sizes", sizes.len(), 0),
        TensorBox::Im2col {
            lower_corner,
            upper_corner,
            ..
        } => {
            expect("the lower corner's coordinates", lower_corner.len(), 2);
            expect("the upper corner's coordinates", upper_corner.len(), 2);
        }
    }
}

impl Interleave {
    /// The address and the strides are multiples of so many bytes.
    pub fn alignment(self) -> u64 {
        self.bytes().unwrap_or(UNIT).into()
    }
}

fn address(map: &TensorMap, broken: &mut Vec<String>) {
    let (address, alignment) = (map.address, map.interleave.alignment());
    if address >> ADDRESS_BITS != 0 {
        broken.push(format!(
            "the address is {address:#x}; give one below 2^{ADDRESS_BITS}"
        ));
    } else if address % alignment != 0 {
        broken.push(format!(
            "the address {address:#x} is no multiple of {alignment}; start the tensor at one that is"
        ));
    }
}

fn sizes(map: &TensorMap, broken: &mut Vec<String>) {
    for (dimension, size) in map.sizes.iter().enumerate() {
        if !SIZES.contains(size) {
            broken.push(format!(
                "the size of dimension {dimension} is {size}; give one from 1 to {}",
                SIZES.end()
            ));
        }
    }
}

fn strides(map: &TensorMap, broken: &mut Vec<String>) {
    let alignment = map.interleave.alignment();
    for (dimension, &stride) in (1..).zip(&map.strides) {
        let subject = format!("the stride of dimension {dimension} is {stride} bytes");
        if stride >> STRIDE_BITS != 0 {
            broken.push(format!("{subject}; give one below 2^{STRIDE_BITS}"));
        } else if stride % alignment != 0 {
            broken.push(format!(
                "{subject}, which is no multiple of {alignment}; pad the tensor to a stride of {}",
                stride.next_multiple_of(alignment)
            ));
        }
    }
}

fn box_sizes(map: &TensorMap, broken: &mut Vec<String>) {
    let mut expect = |subject: String, value: u32, range: RangeInclusive<u32>| {
        if !range.contains(&value) {
            broken.push(format!(
                "{subject} is {value}; give one from 1 to {}, and use several copies for more",
                range.end()
            ));
        }
    };
    match &map.tensor_box {
        TensorBox::Tiled(sizes) => {
            for (dimension, &size) in sizes.iter().enumerate() {
                expect(
                    format!("the box's size in dimension {dimension}"),
                    size,
                    BOX_SIZES,
                );
            }
        }
        TensorBox::Im2col {
            channels, pixels, ..
        } => {
            expect("the number of channels".to_owned(), *channels, BOX_SIZES);
            expect("the number of pixels".to_owned(), *pixels, PIXELS);
        }
    }
}

/// The size of the box as the driver counts it, which rounds down where a copy rounds up.
pub(super) fn counted_box_bytes(map: &TensorMap) -> u64 {
    let counts = match &map.tensor_box {
        TensorBox::Tiled(sizes) => {
            let steps = sizes.iter().zip(&map.element_strides);
            steps.map(|(size, &step)| size / step.max(1)).collect()
        }
        TensorBox::Im2col {
            channels, pixels, ..
        } => vec![*channels, *pixels],
    };
    let counts = counts.into_iter().map(u64::from);
    counts.fold(map.element.bytes().into(), u64::saturating_mul)
}

fn box_bytes(map: &TensorMap, broken: &mut Vec<String>) {
    let bytes = counted_box_bytes(map);
    if bytes > MOST_BOX_BYTES {
        broken.push(format!(
            "the box has {bytes} bytes; give it at most {MOST_BOX_BYTES}, so that it fits shared memory"
        ));
    }
}

fn row(map: &TensorMap, broken: &mut Vec<String>) {
    let elements = match &map.tensor_box {
        TensorBox::Tiled(sizes) => sizes[0],
        TensorBox::Im2col { channels, .. } => *channels,
    };
    let bytes = u64::from(elements) * u64::from(map.element.bytes());
    let subject = format!("the box's innermost dimension has {bytes} bytes");
    if bytes % u64::from(UNIT) != 0 {
        broken.push(format!(
            "{subject}, which is no multiple of {UNIT}; give it a multiple of {} elements",
            UNIT / map.element.bytes()
        ));
    }
    if let (Interleave::None, Some(width)) = (map.interleave, map.swizzle.bytes())
        && bytes > width.into()
    {
        broken.push(format!(
            "{subject}, which is more than the swizzle's {width}; give it at most {} elements, and use several copies for more",
            width / map.element.bytes()
        ));
    }
}

fn corners(map: &TensorMap, broken: &mut Vec<String>) {
    let TensorBox::Im2col {
        lower_corner,
        upper_corner,
        ..
    } = &map.tensor_box
    else {
        return;
    };
    let reach = 1 << (CORNER_BITS / lower_corner.len() as u32 - 1);
    for (place, (&lower, &upper)) in lower_corner.iter().zip(upper_corner).enumerate() {
        let dimension = place + map.interleave.first_pixel_dimension();
        for (corner, value) in [("lower", lower), ("upper", upper)] {
            if !(-reach..reach).contains(&value) {
                broken.push(format!(
                    "the {corner} corner is {value} in dimension {dimension}; with {} dimensions, give one from -{reach} to {}",
                    map.sizes.len(),
                    reach - 1
                ));
            }
        }
        // The driver adds these in 32 bits.
        if (map.sizes[dimension] as i32).wrapping_add(upper) <= lower {
            broken.push(format!(
                "the corners leave no pixel in dimension {dimension}; make the lower one less than the size plus the upper one, and keep that sum below 2^31"
            ));
        }
    }
}

fn element_strides(map: &TensorMap, broken: &mut Vec<String>) {
    for (dimension, stride) in map.element_strides.iter().enumerate() {
        if !ELEMENT_STRIDES.contains(stride) {
            broken.push(format!(
                "the element stride of dimension {dimension} is {stride}; give one from 1 to {}",
                ELEMENT_STRIDES.end()
            ));
        }
    }
}

fn fill(map: &TensorMap, broken: &mut Vec<String>) {
    if map.fill == TensorFill::Nan && !map.element.is_float() {
        broken.push(format!(
            "the fill is NaN, which {} does not have; fill with zeros, or use a float type",
            map.element
        ));
    }
}
