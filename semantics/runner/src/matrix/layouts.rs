//! Finds the layout of an operand's fragments, and works it out as a table.

use std::array;
use std::sync::{Arc, LazyLock};

use ptxgen_forms::number::Type;
use ptxgen_isa_model::expr::Candidate;
use ptxgen_isa_model::fragment::{Fragment, FragmentRules, Subject};
use ptxgen_isa_model::{Vocabulary, built_in_file, read_curated_file};
use ptxgen_matrix::Shape;

use crate::decode::{Decoded, Decoder, unsupported};
use crate::registers::LANES;

static CURATED: LazyLock<FragmentRules> = LazyLock::new(|| built_in_file(FragmentRules::FILE));
static WMMA: LazyLock<FragmentRules> = LazyLock::new(|| {
    read_curated_file("wmma.toml", include_str!("wmma.toml")).expect("a built-in file is valid")
});

/// How a matrix is laid out as one list of elements.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    ByRows,
    ByColumns,
}

/// Where each element of a warp's fragments is in the list of its matrix. Several matrices follow each other.
#[derive(Debug)]
pub(super) struct Layout {
    /// The room that an element takes in a register.
    pub bits: u32,
    /// The number of unused bits below an element.
    pub shift: u32,
    /// The number of elements in a row, or in a column if the list is by columns.
    pub line: usize,
    /// The length of the list.
    pub size: usize,
    /// For each element of a thread, from the low bits of its first register, the place in each lane.
    pub places: Vec<[u16; LANES]>,
}

/// The curated layout of an operand. It has those selectors that are among `selectors`.
pub(super) fn curated_fragment(
    spelling: &str,
    operand: &str,
    selectors: &[&str],
) -> Decoded<Fragment> {
    fragment(&CURATED, &subject(spelling, selectors), operand)
}

fn subject<'a>(spelling: &'a str, operands: &[&'a str]) -> Subject<'a> {
    Subject {
        candidate: Candidate {
            operands: operands.to_vec(),
            ..Candidate::spelled(spelling)
        },
        vocabulary: Vocabulary::built_in(),
    }
}

fn fragment(rules: &FragmentRules, subject: &Subject<'_>, operand: &str) -> Decoded<Fragment> {
    // The rules are for the forms that PTX has, and a module can spell any other.
    let mut qualifiers = subject.candidate.qualifiers.iter();
    if qualifiers.any(|(_, name)| has_large_number(name)) {
        return unsupported("PTX has no such shape");
    }
    match rules.of_operand(operand, subject)? {
        Some(fragment) if fragment.bits.is_power_of_two() && fragment.bits <= 64 => Ok(fragment),
        _ => unsupported(format!(
            "the layout of its operand `{operand}` is not known"
        )),
    }
}

fn has_large_number(qualifier: &str) -> bool {
    let mut numbers = qualifier.split(|it: char| !it.is_ascii_digit());
    numbers
        .any(|digits| !digits.is_empty() && !digits.parse().is_ok_and(|number: u32| number <= 256))
}

/// The rows that one warp has. Those of the other warps of a warpgroup follow, in the same layout.
pub(super) fn rows_of_warp(fragment: &Fragment) -> usize {
    fragment.rows as usize / (fragment.threads as usize).div_ceil(LANES)
}

impl Layout {
    /// The curated layout of one of the statement's operands, by rows.
    pub fn curated(decoder: &mut Decoder<'_, '_>, operand: &str) -> Decoded<Arc<Self>> {
        let spelling = decoder.spelling();
        decoder.meaning(&format!("{spelling} {operand}"), || {
            let subject = subject(spelling, &[]);
            let layout = Self::new(&fragment(&CURATED, &subject, operand)?, Order::ByRows)?;
            Ok(Self {
                shift: CURATED.shift(operand, &subject)?,
                ..layout
            })
        })
    }

    /// The measured layout of a matrix of `wmma`.
    pub fn of_wmma(
        decoder: &mut Decoder<'_, '_>,
        operand: &str,
        Shape { m, n, k }: Shape,
        element: Type,
        order: Order,
    ) -> Decoded<Arc<Self>> {
        let spelling = format!("wmma.m{m}n{n}k{k}.{element}");
        decoder.meaning(&format!("{spelling} {operand} {order:?}"), || {
            Self::new(&fragment(&WMMA, &subject(&spelling, &[]), operand)?, order)
        })
    }

    fn new(fragment: &Fragment, order: Order) -> Decoded<Self> {
        let (rows, columns) = (rows_of_warp(fragment), fragment.columns as usize);
        let size = fragment.matrices as usize * rows * columns;
        let (line, row_step, column_step) = match order {
            Order::ByRows => (columns, columns, 1),
            Order::ByColumns => (rows, 1, rows),
        };
        let place = |lane: usize, index: u32| {
            let [matrix, row, column] = [&fragment.matrix, &fragment.row, &fragment.column]
                .map(|it| it.at(lane as u32, index) as usize);
            matrix * rows * columns + row * row_step + column * column_step
        };
        let mut places = Vec::new();
        for index in 0..fragment.elements {
            let of_lanes: [usize; LANES] = array::from_fn(|lane| place(lane, index));
            if of_lanes
                .iter()
                .any(|&place| place >= size.min(u16::MAX.into()))
            {
                return unsupported("PTX has no such shape for its types");
            }
            places.push(of_lanes.map(|place| place as u16));
        }
        if places.len() * LANES < size || !fragment.elements.is_multiple_of(fragment.per_register())
        {
            return unsupported("PTX has no such shape for its types");
        }
        Ok(Self {
            bits: fragment.bits,
            shift: 0,
            line,
            size,
            places,
        })
    }

    /// How many elements a register holds.
    pub fn per_register(&self) -> usize {
        (32 / self.bits).max(1) as usize
    }
}
