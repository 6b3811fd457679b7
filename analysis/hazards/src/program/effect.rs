//! What a spelling does to memory and to the order of accesses.

use ptxgen_isa_model::ordering::{ORDERING, Ordering, Queue, Role};
use ptxgen_syntax::{SpellingRef, Type};

use crate::values::WARP_SIZE;

/// Each of eight lanes gives the address of one row of a matrix.
const MATRIX_ROWS: usize = 8;
const MATRIX_ROW_BYTES: i64 = 16;

/// The rules of ordering for a spelling, with the sizes that its qualifiers give.
pub(crate) struct Effect {
    pub ordering: Ordering,
    /// The space of each of the ordering's accesses.
    pub spaces: Vec<Space>,
    pub extent: Extent,
    /// An access to tensor memory covers at least so many columns.
    pub columns: i64,
    /// So many lanes of a warp give an address.
    pub lanes: usize,
    /// Whether the first operand is a result, unless it is an address or a constant.
    pub has_result: bool,
    pub is_matrix_load: bool,
    /// Whether a barrier or an operation on an mbarrier arrives, and whether it waits. A relaxed one counts too.
    pub arrives: bool,
    pub waits: bool,
    pub is_of_a_cluster: bool,
    /// Whether the form may signal the mbarriers of several blocks.
    pub is_multicast: bool,
    pub waits_by_parity: bool,
    pub expects_bytes: bool,
    pub allocates_tensor_memory: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Space {
    Generic,
    Shared,
    Global,
    Tensor,
    Other,
}

/// How many bytes an access at an address covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    /// The access covers at least so many.
    Bytes(i64),
    /// The operand after the addresses gives the number.
    Operand,
    /// A tensor map gives the number.
    Box,
}

impl Effect {
    /// Gives `None` for a spelling that the rules say nothing of.
    pub fn of(spelling: SpellingRef<'_>) -> Option<Self> {
        let ordering = ORDERING.of(spelling.as_str());
        let is_constant = spelling.opcode() == "ld" && ordering.accesses.is_empty();
        if ordering == Ordering::default() || is_constant {
            return None;
        }
        let moves_rows = matches!(spelling.opcode(), "ldmatrix" | "stmatrix");
        let is_copy = ordering.starts.is_some() && spelling.words().any(|it| it == "cp");
        let extent = match ordering.tensor_map {
            Some(_) => Extent::Box,
            None if moves_rows => Extent::Bytes(MATRIX_ROW_BYTES),
            None if is_copy && ordering.starts != Some(Queue::TensorOperations) => Extent::Operand,
            None => Extent::Bytes(bytes_of(spelling)),
        };
        let is_barrier = matches!(ordering.role, Some(Role::Barrier | Role::WarpBarrier));
        let spaces = ordering.accesses.iter().map(|it| Space::named(&it.space));
        Some(Self {
            spaces: spaces.collect(),
            extent,
            columns: number_after(spelling, "x") as i64,
            lanes: match moves_rows {
                true => MATRIX_ROWS * number_after(spelling, "x"),
                false => WARP_SIZE,
            },
            has_result: !is_barrier || spelling.has(".red"),
            is_matrix_load: spelling.opcode() == "ldmatrix",
            arrives: ordering.role == Some(Role::Arrival) || (is_barrier && !spelling.has(".wait")),
            waits: ordering.role == Some(Role::Wait) || (is_barrier && !spelling.has(".arrive")),
            is_of_a_cluster: is_barrier && spelling.has(".cluster"),
            is_multicast: (spelling.qualifier_names())
                .any(|it| it.starts_with("multicast") || it == "cta_group::2"),
            waits_by_parity: spelling.has(".parity"),
            expects_bytes: spelling.has(".expect_tx"),
            allocates_tensor_memory: spelling.has(".alloc"),
            ordering,
        })
    }

    /// Whether the form is an access that is complete when the next statement runs.
    pub fn is_plain_access(&self) -> bool {
        !self.spaces.is_empty() && self.ordering.starts.is_none()
    }

    /// Whether the form writes its results while later statements run.
    pub fn has_late_results(&self) -> bool {
        let queue = self.ordering.starts;
        matches!(queue, Some(Queue::Products | Queue::TensorLoads))
    }
}

impl Space {
    fn named(name: &str) -> Self {
        match name {
            "generic" => Self::Generic,
            "global" => Self::Global,
            "tmem" => Self::Tensor,
            _ if name.starts_with("shared") => Self::Shared,
            _ => Self::Other,
        }
    }
}

/// The bytes of the spelling's last type, times the length of its vector.
pub(super) fn bytes_of(spelling: SpellingRef<'_>) -> i64 {
    let data = spelling.words().rev().find_map(Type::named);
    let bytes = data.map_or(1, |it| i64::from(it.bits / 8).max(1));
    bytes * number_after(spelling, "v") as i64
}

/// The number in a qualifier such as `.v4` or `.x2`, or else 1.
fn number_after(spelling: SpellingRef<'_>, letter: &str) -> usize {
    let number = |name: &str| name.strip_prefix(letter)?.parse::<u8>().ok();
    let found = spelling.qualifier_names().find_map(number);
    found.map_or(1, usize::from)
}
