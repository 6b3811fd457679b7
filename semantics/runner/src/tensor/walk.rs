//! Finds the rows that one copy moves, in the order that they have in shared memory.

use std::array;
use std::ops::Range;

use ptxgen_launch::tensor::Interleave;
use ptxgen_launch::tensor::fields::Field;
use ptxgen_launch::tensor::limits::{CORNER_BITS, MOST_DIMENSIONS, UNIT};

use super::descriptor::Descriptor;
use crate::stop::{Outcome, Stop};

/// What a statement asks of its map.
pub(super) struct Request {
    pub start: [i64; MOST_DIMENSIONS],
    /// An im2col load adds these to the coordinates of each pixel.
    pub offsets: [i64; MOST_DIMENSIONS],
    pub is_store: bool,
}

/// One dimension of a walk. It goes through its range in steps, and then starts again and lets the next one step.
#[derive(Clone)]
struct Axis {
    position: i64,
    range: Range<i64>,
    step: i64,
    /// The positions that are inside the tensor.
    inside: Range<i64>,
    stride: u64,
}

/// Gives the address of each row, or `None` for a row outside the tensor.
pub(super) struct Walk {
    axes: [Axis; MOST_DIMENSIONS],
    rank: usize,
    address: u64,
    pub rows_left: u64,
    /// The bytes of each row that are inside the tensor.
    pub inside: Range<u32>,
}

impl Walk {
    pub fn new(map: &Descriptor, request: &Request) -> Outcome<Self> {
        let (rank, fields) = (map.rank, &map.fields);
        let is_interleaved = map.interleave != Interleave::None;
        let mut axes = array::from_fn(|dimension| {
            let position = request.start[dimension];
            Axis {
                position,
                range: position..position + fields.count(Field::box_size(dimension)),
                step: fields.count(Field::element_stride(dimension)),
                inside: 0..map.size(dimension),
                stride: map.stride(dimension),
            }
        });
        // A row has all the channels that the copy takes.
        let channels: &mut Axis = &mut axes[if is_interleaved { rank - 2 } else { 0 }];
        channels.range.end = channels.position + 1;
        let mut inside = 0..map.row_bytes();
        if !is_interleaved {
            inside = inside_row(map, channels.position)?;
            channels.inside = channels.range.clone();
        }
        if request.is_store
            && let Some(dimension) = request.start.iter().position(|&it| it < 0)
        {
            return Err(Stop::illegal(format!(
                "a tensor store starts at {} in dimension {dimension}; only a load can have a negative coordinate",
                request.start[dimension]
            )));
        }
        let rows = if map.is_im2col() {
            follow_pixels(map, request, &mut axes)?;
            fields.count(Field::PIXELS) as u64
        } else {
            let steps = |axis: &Axis| {
                axis.range
                    .end
                    .abs_diff(axis.position)
                    .div_ceil(axis.step as u64)
            };
            axes[..rank].iter().map(steps).product()
        };
        Ok(Self {
            axes,
            rank,
            address: fields.address(),
            rows_left: rows,
            inside,
        })
    }
}

/// The bytes inside the tensor, of a row that starts at this innermost coordinate.
fn inside_row(map: &Descriptor, start: i64) -> Outcome<Range<u32>> {
    let element = i64::from(map.element.bytes());
    let multiple = i64::from(UNIT) / element;
    if start % multiple != 0 {
        return Err(Stop::illegal(format!(
            "a tensor copy starts at {start} in dimension 0; that must be a multiple of {multiple}, so that each row is aligned to {UNIT} bytes"
        )));
    }
    let place =
        |coordinate: i64| ((coordinate - start) * element).clamp(0, map.row_bytes().into()) as u32;
    Ok(place(0)..place(map.size(0)))
}

/// Makes the axes go through the pixels between an im2col map's corners, and on through the images.
fn follow_pixels(map: &Descriptor, request: &Request, axes: &mut [Axis]) -> Outcome {
    let places = map.rank - 2;
    let most_offset = (1 << (CORNER_BITS / places as u32)) - 1;
    for (place, &offset) in request.offsets[..places].iter().enumerate() {
        let dimension = place + map.interleave.first_pixel_dimension();
        let [lower, upper] = Field::corners(place, map.rank).map(|it| map.fields.signed(it));
        let (axis, end) = (&mut axes[dimension], map.size(dimension) + upper);
        if request.is_store && (lower < 0 || upper > 0) {
            return Err(Stop::illegal(format!(
                "an im2col store needs corners inside the tensor, and its map's are {lower} and {upper} in dimension {dimension}"
            )));
        } else if !(lower..end).contains(&axis.position) {
            return Err(Stop::illegal(format!(
                "an im2col copy starts at {} in dimension {dimension}, and its map's corners allow {lower} to {}",
                axis.position,
                end - 1
            )));
        } else if offset > most_offset {
            return Err(Stop::illegal(format!(
                "an im2col load has the offset {offset} in dimension {dimension}; with {} dimensions the most is {most_offset}",
                map.rank
            )));
        }
        axis.position += offset;
        axis.range = lower + offset..end + offset;
    }
    axes[map.rank - 1].range.end = i64::MAX;
    Ok(())
}

impl Iterator for Walk {
    type Item = Option<u64>;

    fn next(&mut self) -> Option<Self::Item> {
        self.rows_left = self.rows_left.checked_sub(1)?;
        let axes = &mut self.axes[..self.rank];
        let (mut address, mut is_inside) = (self.address, !self.inside.is_empty());
        for axis in &*axes {
            address = address.wrapping_add(axis.stride.wrapping_mul(axis.position as u64));
            is_inside &= axis.inside.contains(&axis.position);
        }
        for axis in axes {
            axis.position += axis.step;
            if axis.position < axis.range.end {
                break;
            }
            axis.position = axis.range.start;
        }
        Some(is_inside.then_some(address))
    }
}
