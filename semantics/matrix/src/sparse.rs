//! Structured sparsity: which half of A is kept, and the metadata that says so.

use ptxgen_forms::number::{Format, Type};

use crate::error::Error;

/// Each group of columns keeps half of its elements, and has four bits of metadata. Those are two indices of the
/// group's quarters, the first in the low bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sparsity {
    group: usize,
    patterns: &'static [u8],
}

/// The kept half of a sparse A, and its metadata, as [`Inputs`](crate::Inputs) has them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Compressed {
    pub kept: Vec<u64>,
    pub metadata: Vec<u8>,
}

/// Both halves of the first tf32, or both halves of the second.
const WHOLE_WORDS: [u8; 2] = [0b0100, 0b1110];
const ASCENDING: [u8; 6] = [0b0100, 0b1000, 0b1100, 0b1001, 0b1101, 0b1110];
const ANY_ORDER: [u8; 12] = [
    0b0100, 0b1000, 0b1100, 0b1001, 0b1101, 0b1110, 0b0001, 0b0010, 0b0011, 0b0110, 0b0111, 0b1011,
];

impl Sparsity {
    pub(crate) fn of(element: Type, is_paired: bool, is_ordered: bool) -> Self {
        let group = if is_paired { 8 } else { 4 };
        let (group, patterns): (_, &[u8]) = match element.format() {
            Some(Format::Tf32) => (2, &WHOLE_WORDS),
            _ if is_ordered => (group, &ASCENDING),
            _ => (group, &ANY_ORDER),
        };
        Self { group, patterns }
    }

    /// The number of A's columns in a group: 2 for tf32, 8 for packed 4-bit elements, and otherwise 4.
    pub fn group(self) -> usize {
        self.group
    }

    /// The values of a group's metadata for which PTX defines the result.
    pub fn patterns(self) -> &'static [u8] {
        self.patterns
    }

    /// The columns within a group that a pattern keeps, in the order of the kept elements.
    fn kept_by(self, pattern: u8) -> impl Iterator<Item = usize> + Clone {
        let quarters = [pattern & 3, pattern >> 2].map(usize::from);
        let per_quarter = (self.group / 4).max(1);
        (0..self.group / 2)
            .map(move |kept| quarters[kept / per_quarter] * self.group / 4 + kept % per_quarter)
    }

    /// The column of each kept element, in a whole A of `k` columns.
    pub(crate) fn columns(self, metadata: &[u8], k: usize) -> Result<Vec<usize>, Error> {
        // For each value of the metadata that is allowed, the columns that it keeps.
        let mut table = [None; 16];
        for &pattern in self.patterns {
            let kept = table[usize::from(pattern)].insert([0; 4]);
            for (place, column) in kept.iter_mut().zip(self.kept_by(pattern)) {
                *place = column;
            }
        }
        let mut columns = Vec::with_capacity(metadata.len() * self.group / 2);
        for (row, values) in metadata.chunks(k / self.group).enumerate() {
            for (group, &value) in values.iter().enumerate() {
                let Some(Some(kept)) = table.get(usize::from(value)) else {
                    return Err(Error::Metadata { row, group, value });
                };
                for column in &kept[..self.group / 2] {
                    columns.push(group * self.group + column);
                }
            }
        }
        Ok(columns)
    }

    /// Keeps the nonzero elements of a whole A of `k` columns. A group with too few also keeps its first zeros.
    pub(crate) fn compress(
        self,
        whole: &[u64],
        element: Type,
        k: usize,
    ) -> Result<Compressed, Error> {
        let mut compressed = Compressed::default();
        for (index, group) in whole.chunks(self.group).enumerate() {
            let drops_only_zeros = |&&pattern: &&u8| {
                let is_kept = |column| self.kept_by(pattern).any(|kept| kept == column);
                (0..self.group)
                    .all(|column| is_kept(column) || element.value(group[column]).is_zero())
            };
            let Some(&pattern) = self.patterns.iter().find(drops_only_zeros) else {
                let (row, start) = (index * self.group / k, index * self.group % k);
                return Err(Error::NotStructured {
                    row,
                    columns: start..start + self.group,
                    limit: match self.group {
                        2 => "one of the two",
                        4 => "two of the four",
                        _ => "two of the four pairs",
                    },
                });
            };
            compressed.metadata.push(pattern);
            let kept = self.kept_by(pattern).map(|column| group[column]);
            compressed.kept.extend(kept);
        }
        Ok(compressed)
    }
}
