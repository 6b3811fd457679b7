//! How the work is divided among the blocks.

use ptx::sreg;

use crate::tile;

/// One tile of queries, against all the keys that they see.
#[derive(Clone, Copy)]
pub struct Task {
    pub head: u32,
    pub first_query: u32,
    /// The number of tiles of keys. They are taken from the last, which alone needs a mask.
    pub steps: u32,
}

/// This block's tasks.
///
/// Causal tasks come in pairs, a long and a short one, so that every block's share is the same work. The blocks of a
/// cluster must stay on the same head, so a head's last task may lie wholly past the sequence's end.
#[inline(always)]
pub fn tasks<const CAUSAL: bool, const CLUSTER: u32>(
    heads: u32,
    length: u32,
) -> impl Iterator<Item = Task> {
    let tiles = (length - 1) / tile::ROWS + 1;
    let shares = if CAUSAL {
        tiles.div_ceil(2)
    } else {
        tiles.next_multiple_of(CLUSTER)
    };
    let (mut share, mut is_second) = (sreg::ctaid_x(), false);
    core::iter::from_fn(move || {
        let (head, place) = (share / shares, share % shares);
        let is_long = CAUSAL && !is_second;
        let tile = if is_long { tiles - 1 - place } else { place };
        is_second = is_long && tile != place;
        if !is_second {
            share += sreg::nctaid_x();
        }
        (head < heads).then_some(Task {
            head,
            first_query: tile * tile::ROWS,
            steps: if CAUSAL { tile + 1 } else { tiles },
        })
    })
}
