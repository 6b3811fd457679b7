//! What the statements of one kernel have in common while they are decoded.

use std::any::{Any, TypeId};
use std::sync::Arc;

use ptxgen_isa_model::Target;
use ptxgen_isa_model::ordering::{ORDERING, Ordering};
use rustc_hash::FxHashMap;

use crate::module::Outline;
use crate::registers::{Input, LANES, Row, RowIndex};

/// Why the runner cannot run a statement. That is a fault only if a thread reaches the statement.
#[derive(Debug, Clone)]
pub(crate) struct Unsupported(pub String);

pub(crate) type Decoded<T> = Result<T, Unsupported>;

impl<E: std::error::Error> From<E> for Unsupported {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

pub(crate) fn unsupported<T>(reason: impl Into<String>) -> Decoded<T> {
    Err(Unsupported(reason.into()))
}

pub(super) struct Common<'a> {
    pub outline: &'a Outline,
    pub chip: Target,
    /// The offset of each shared variable, by its index in the module.
    pub shared_offsets: FxHashMap<usize, u32>,
    pub constants: Vec<Row>,
    rows_of_constants: FxHashMap<u32, u32>,
    pub meanings: FxHashMap<(TypeId, String), Arc<dyn Any + Send + Sync>>,
    orderings: FxHashMap<String, Arc<Ordering>>,
}

impl<'a> Common<'a> {
    pub fn new(outline: &'a Outline, chip: Target, shared_offsets: FxHashMap<usize, u32>) -> Self {
        Self {
            outline,
            chip,
            shared_offsets,
            constants: vec![Row::default()],
            rows_of_constants: FxHashMap::from_iter([(0, RowIndex::ZERO.index)]),
            meanings: FxHashMap::default(),
            orderings: FxHashMap::default(),
        }
    }

    pub fn ordering(&mut self, spelling: &str) -> Arc<Ordering> {
        if let Some(known) = self.orderings.get(spelling) {
            return Arc::clone(known);
        }
        let entry = self.orderings.entry(spelling.to_owned());
        Arc::clone(entry.or_insert(Arc::new(ORDERING.of(spelling))))
    }

    pub fn constant(&mut self, value: u64) -> Input {
        let [low, high] = [value as u32, (value >> 32) as u32].map(|half| {
            RowIndex::constant(*self.rows_of_constants.entry(half).or_insert_with(|| {
                self.constants.push(Row([half; LANES]));
                self.constants.len() as u32 - 1
            }))
        });
        Input { low, high }
    }
}
