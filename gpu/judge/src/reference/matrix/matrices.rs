//! Plain matrices, and how the manual spreads their elements over registers.

use fastrand::Rng;

use crate::reference::form::Form;
use crate::reference::number::{NumberKind, Type};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub values: Vec<i32>,
}

impl Matrix {
    pub fn new(rows: usize, columns: usize, mut value: impl FnMut(usize, usize) -> i32) -> Self {
        Self {
            rows,
            columns,
            values: (0..rows * columns)
                .map(|at| value(at / columns, at % columns))
                .collect(),
        }
    }

    pub fn random(rows: usize, columns: usize, element_type: Type, random: &mut Rng) -> Self {
        let least = if element_type.kind == NumberKind::Unsigned {
            0
        } else {
            -3
        };
        Self::new(rows, columns, |_, _| {
            random.i32(least..=if element_type.bits == 1 { 1 } else { 3 })
        })
    }

    pub fn at(&self, row: usize, column: usize) -> i32 {
        self.values[row * self.columns + column]
    }

    /// `sign · self · bᵀ + c`, so both factors have K along their rows.
    pub fn product(&self, form: &Form<'_>, sign: i32, b: &Self, c: &Self) -> Self {
        let differs = form.has("xor");
        Self::new(c.rows, c.columns, |row, column| {
            let pairs = self.values[row * self.columns..][..self.columns]
                .iter()
                .zip(&b.values[column * b.columns..]);
            sign * pairs
                .map(|(a, b)| if differs { a ^ b } else { a * b })
                .sum::<i32>()
                + c.at(row, column)
        })
    }

    /// The registers of a fragment. `place` gives the row and the column of each of the `count`
    /// elements.
    pub fn fragment(
        &self,
        element_type: Type,
        count: usize,
        place: impl Fn(usize) -> (usize, usize),
    ) -> Vec<u64> {
        let register = Type {
            lanes: (32 / element_type.bits).max(1),
            ..element_type
        };
        let element = |index: usize| encode(element_type, self.at(place(index).0, place(index).1));
        let lanes = register.lanes as usize;
        (0..count / lanes)
            .map(|index| register.pack(|lane| element(index * lanes + lane as usize)))
            .collect()
    }

    /// Writes each element at the place that `place` gives for its row and column, counted in
    /// elements.
    pub fn write(
        &self,
        element_type: Type,
        bytes: &mut [u8],
        place: impl Fn(usize, usize) -> usize,
    ) {
        for (index, &value) in self.values.iter().enumerate() {
            let (bit, word) = (
                place(index / self.columns, index % self.columns) * element_type.bits as usize,
                encode(element_type, value),
            );
            if element_type.bits >= 8 {
                let size = element_type.bytes();
                bytes[bit / 8..][..size].copy_from_slice(&word.to_le_bytes()[..size]);
            } else {
                let (byte, shift) = (&mut bytes[bit / 8], bit % 8);
                *byte = *byte & !((element_type.mask() as u8) << shift) | (word as u8) << shift;
            }
        }
    }
}

pub fn encode(element_type: Type, value: i32) -> u64 {
    match element_type.kind {
        NumberKind::Signed | NumberKind::Unsigned => value as u64 & element_type.mask(),
        NumberKind::F32 | NumberKind::Tf32 => (value as f32).to_bits().into(),
        _ => element_type.nearest(value.into()),
    }
}

/// The words of a result, with each negative zero made positive: its sign depends on the order of
/// the sum.
pub fn without_negative_zeros(element_type: Type, words: &[u64]) -> Vec<u64> {
    let register = Type {
        lanes: (32 / element_type.bits).max(1),
        ..element_type
    };
    let lane = |word: u64, lane: u32| {
        Some(element_type.lane(word, lane))
            .filter(|&bits| !element_type.is_float() || bits != element_type.sign_bit())
    };
    words
        .iter()
        .map(|&word| register.pack(|index| lane(word, index).unwrap_or(0)))
        .collect()
}

/// Element `index` of a lane's part of a matrix of 8 or 16 `rows`, whose registers hold `run`
/// elements of a row each.
pub fn place(rows: usize, run: usize, lane: usize, index: usize) -> (usize, usize) {
    let (register, halves) = (index / run, rows / 8);
    (
        lane / 4 + 8 * (register % halves),
        (register / halves * 4 + lane % 4) * run + index % run,
    )
}

pub fn run_of(element_type: Type) -> usize {
    (32 / element_type.bits).max(1) as usize
}

/// The metadata for a sparse `stored` that keeps the same places of every group, and the dense
/// matrix that it means.
pub fn spread(stored: &Matrix, element_type: Type, random: &mut Rng) -> (u64, Matrix) {
    let patterns: &[u64] = if element_type.bits == 32 {
        &[0b0100, 0b1110]
    } else {
        &[0b0100, 0b1000, 0b1100, 0b1001, 0b1101, 0b1110]
    };
    let pattern = patterns[random.usize(..patterns.len())];
    // An index counts halves of a tf32, and pairs of 4-bit elements.
    let (unit, kept) = (
        if element_type.bits == 4 { 2 } else { 1 },
        [pattern & 3, pattern >> 2].map(|index| index as usize),
    );
    let dense = Matrix::new(stored.rows, 2 * stored.columns, |row, column| {
        let source = match element_type.bits {
            32 => (column % 2 == kept[0] / 2).then_some(column / 2),
            _ => kept
                .iter()
                .position(|&index| index == column / unit % 4)
                .map(|which| (column / unit / 4 * 2 + which) * unit + column % unit),
        };
        source.map_or(0, |source| stored.at(row, source))
    });
    (pattern * 0x1111_1111, dense)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lanes_hold_each_element_of_a_fragment_once() {
        for (rows, columns, run) in [
            (16, 16, 2),
            (16, 8, 1),
            (8, 32, 8),
            (16, 256, 32),
            (16, 24, 2),
        ] {
            let places = (0..32).flat_map(|lane| {
                (0..rows * columns / 32).map(move |index| place(rows, run, lane, index))
            });
            let mut places: Vec<_> = places.map(|(row, column)| row * columns + column).collect();
            places.sort();
            assert_eq!(places, (0..rows * columns).collect::<Vec<_>>());
        }
        // The manual's figure of A in m16n8k16: lane 5 has a6 at row 9, column 10.
        assert_eq!(place(16, 2, 5, 6), (9, 10));
    }

    #[test]
    fn a_product_takes_the_rows_of_both_factors() {
        let of = |values: [i32; 4]| Matrix::new(2, 2, |row, column| values[2 * row + column]);
        assert_eq!(
            of([1, 2, 3, 4]).product(&Form::new("mma"), -1, &of([5, 6, 7, 8]), &of([1; 4])),
            of([-16, -22, -38, -52])
        );
    }
}
