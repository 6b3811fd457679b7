//! The rows that each step reads and writes, and how values get from the ones to the others.

use smallvec::SmallVec;

use super::compute::Compute;
use crate::decode::Address;
use crate::memory::space::Space;
use crate::registers::{Input, Lanes, Output, RowIndex};

/// The count of copied bits of a value that is nothing but copies.
pub(crate) const ALL_COPIED: u8 = u8::MAX;

/// Both lists have an entry for each step.
#[derive(Default)]
pub(crate) struct Dataflow {
    pub flows: Vec<Flow>,
    pub briefs: Vec<Brief>,
    /// Whether any step is a `wgmma.mma_async`.
    pub has_products: bool,
}

#[derive(Default)]
pub(crate) struct Flow {
    pub rule: Rule,
    pub reads: SmallVec<[Read; 3]>,
    /// The rows that hold addresses, which are not among the reads.
    pub addresses: SmallVec<[u32; 4]>,
    /// The lanes whose addresses the step ignores.
    pub lanes_without_address: Lanes,
    /// The last of the addresses.
    pub address: Option<Address>,
    pub algebra: Algebra,
    pub spread: Spread,
    /// So many low bits of each result, or of each value that a store takes, are plain copies. A step that has no
    /// number passes on that of its input.
    pub copied_bits: Option<u8>,
    pub writes: SmallVec<[Write; 2]>,
    /// The rows that the step both reads and writes.
    pub overwritten: SmallVec<[u32; 4]>,
    pub pipeline: Option<Pipeline>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Read {
    pub row: u32,
    pub is_predicate: bool,
    /// Whether the row is of the second, fourth and so on of the step's inputs.
    pub is_odd: bool,
    /// For a row of one of a form's first two inputs, the same half of the other one.
    pub partner: Option<RowIndex>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Write {
    pub row: u32,
    /// The bits of the row that are part of the register.
    pub mask: u32,
}

#[derive(Default)]
pub(crate) enum Rule {
    /// The step has an effect, which each of its inputs decides. Its results are defined.
    #[default]
    Effect,
    /// The step has no effect, and its results come from its inputs.
    Pure(Derivation),
    Shuffle(Box<Compute>),
    Store,
    /// `st.async` and `red.async`, whose transfers carry the undefined bits.
    Sending,
    Atomic(Box<Update>),
    /// A call of one of the driver's functions.
    SystemCall,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Derivation {
    Move,
    Load,
    /// Selects, masks, shifts or packs bits.
    Rearrangement,
    Arithmetic,
    /// Arithmetic whose result is one float.
    Float,
    Product,
    /// A product that reads shared memory.
    TileProduct,
}

/// What a result is, where that is simple.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) enum Algebra {
    /// The first undefined input, or its lower bits.
    Same,
    /// A sum and a difference are of integers.
    Sum(Input, Input),
    Difference(Input, Input),
    Choice {
        a: Input,
        b: Input,
        predicate: Input,
    },
    #[default]
    Other,
}

/// Which results an undefined input reaches, where that does not depend on the values.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) enum Spread {
    /// It reaches all of its lane's result.
    Lane,
    /// The step is a product of 16 by 8 floats, and reads so many rows of A, then B, and then four of C.
    Fragments { rows_of_a: u8 },
    #[default]
    Unknown,
}

/// What an atomic operation changes.
pub(crate) struct Update {
    pub address: Address,
    pub bytes: usize,
    pub combination: Combination,
}

#[derive(Clone, Copy)]
pub(crate) enum Combination {
    Replace,
    And(Input),
    Or(Input),
    Other,
}

/// A step's part in the queue of a warpgroup's products.
pub(crate) enum Pipeline {
    Fence,
    /// The accumulators are the step's writes, and these are the rows of A.
    Product(Box<[u32]>),
    Commit,
    /// So many of the newest groups stay in flight.
    Wait(u64),
}

/// The rows of a step whose results are defined if its registers are. A sink's row fills the unused places.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Brief {
    pub reads: [u32; 4],
    pub writes: [u32; 2],
}

impl Brief {
    /// Stands for a step that needs its whole flow. No frame has its rows.
    const NONE: Self = Self {
        reads: [u32::MAX; 4],
        writes: [u32::MAX; 2],
    };

    fn of(flow: &Flow) -> Option<Self> {
        match flow.rule {
            Rule::Pure(derivation) if derivation.reads_memory() => None,
            Rule::Shuffle(_) | Rule::Atomic(_) | Rule::SystemCall => None,
            _ => Some(Self {
                reads: padded(flow.rows_read())?,
                writes: padded(flow.writes.iter().map(|write| write.row))?,
            }),
        }
    }
}

fn padded<const COUNT: usize>(rows: impl Iterator<Item = u32>) -> Option<[u32; COUNT]> {
    let mut places = [Output::SINK.row; COUNT];
    for (place, row) in rows.enumerate() {
        *places.get_mut(place)? = row;
    }
    Some(places)
}

impl Dataflow {
    pub fn push(&mut self, mut flow: Flow) {
        let written = flow.writes.iter().map(|write| write.row);
        let overwritten = written.filter(|&row| flow.rows_read().any(|read| read == row));
        flow.overwritten = overwritten.collect();
        // Any step may touch a product's registers.
        if !self.has_products && matches!(flow.pipeline, Some(Pipeline::Product(_))) {
            self.has_products = true;
            self.briefs.fill(Brief::NONE);
        }
        let brief = if self.has_products {
            None
        } else {
            Brief::of(&flow)
        };
        self.briefs.push(brief.unwrap_or(Brief::NONE));
        self.flows.push(flow);
    }
}

impl Flow {
    pub fn space(&self) -> Option<Space> {
        Some(self.address?.space)
    }

    pub fn rows_read(&self) -> impl Iterator<Item = u32> {
        let values = self.reads.iter().map(|read| read.row);
        values.chain(self.addresses.iter().copied())
    }

    /// `place` counts the step's inputs, with its constants.
    pub fn add_read(&mut self, input: Input, place: usize, is_predicate: bool) {
        self.reads.extend(input.rows().map(|row| Read {
            row,
            is_predicate,
            is_odd: place % 2 == 1,
            partner: None,
        }));
    }

    /// `bits` is the width of the register, which is 1 for a predicate.
    pub fn add_write(&mut self, output: Output, bits: u16) {
        let mask = match bits {
            2..32 => (1 << bits) - 1,
            _ => u32::MAX,
        };
        if output != Output::SINK {
            let rows = output.as_input().rows();
            self.writes.extend(rows.map(|row| Write { row, mask }));
        }
    }
}

impl Derivation {
    pub fn reads_memory(self) -> bool {
        matches!(self, Self::Load | Self::TileProduct)
    }

    /// Whether the bits of the results are only copies.
    pub fn copies(self) -> bool {
        matches!(self, Self::Move | Self::Load | Self::Rearrangement)
    }
}
