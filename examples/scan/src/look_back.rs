//! How a block learns the sum of all earlier tiles: the decoupled look-back of Merrill and Garland.
//!
//! A block publishes the total of its own tile as soon as it has that. Then it adds the totals of earlier tiles, from
//! the nearest back, until it meets a tile that has published its whole prefix. At last it publishes its own prefix.
//!
//! A block thus waits for earlier tiles, and CUDA starts blocks in no promised order. So a block does not take the tile
//! with its own index. It draws the next tile from a counter, and every earlier tile then has a block that is running.
//!
//! The counter also counts launches, and each state names its launch. So nothing has to be cleared between launches.

use ptx::atomic::{Ordering, Scope};
use ptx::{Global, Number, ptx, sreg, warp};

/// The low bits of the counter have the next tile, and the high bits the launch. This allows arrays of 512 GiB.
const TILE_BITS: u32 = 24;

/// The place of a tile's state. The scan is faster if no two states share one of the cache's sectors of 32 bytes.
pub type Slot = [u128; 2];

/// A number that fits half of a tile's state.
pub trait Element: Number {
    fn to_word(self) -> u64;

    fn from_word(word: u64) -> Self;
}

impl Element for u32 {
    fn to_word(self) -> u64 {
        self.into()
    }

    fn from_word(word: u64) -> Self {
        word as u32
    }
}

impl Element for f32 {
    fn to_word(self) -> u64 {
        self.to_bits().into()
    }

    fn from_word(word: u64) -> Self {
        f32::from_bits(word as u32)
    }
}

impl Element for u64 {
    fn to_word(self) -> u64 {
        self
    }

    fn from_word(word: u64) -> Self {
        word
    }
}

/// What a tile has published. One atomic access of 16 bytes moves both fields, so neither needs a fence.
#[derive(Clone, Copy)]
struct State<T> {
    /// What the sum covers: [`Ticket::total_mark`] or [`Ticket::prefix_mark`]. A lower mark is from an earlier launch.
    mark: u64,
    sum: T,
}

impl<T: Element> State<T> {
    #[inline(always)]
    unsafe fn read(address: Global<Slot>) -> Self {
        let bits: u128 = unsafe { ptx!("ld.relaxed.gpu.global.b128", address) };
        Self {
            mark: (bits >> 64) as u64,
            sum: T::from_word(bits as u64),
        }
    }

    #[inline(always)]
    unsafe fn publish(self, address: Global<Slot>) {
        let bits = u128::from(self.mark) << 64 | u128::from(self.sum.to_word());
        unsafe { ptx!("st.relaxed.gpu.global.b128", address, bits) };
    }
}

/// A block's place among the tiles, and its launch's among the launches.
#[derive(Clone, Copy)]
pub struct Ticket {
    pub tile: u32,
    launch: u64,
}

impl Ticket {
    /// Draws the block's ticket. All its threads must make this call, once.
    #[inline(always)]
    pub unsafe fn draw(counter: Global<u64>) -> Self {
        let shared = ptx::shared_array!([Ticket; 1]).address();
        unsafe {
            if sreg::tid_x() == 0 {
                let counter = counter.atomic(Scope::Device);
                let drawn = counter.fetch_add(1, Ordering::Relaxed);
                let (launch, tile) = (drawn >> TILE_BITS, drawn as u32 % (1 << TILE_BITS));
                if tile == sreg::nctaid_x() - 1 {
                    counter.store((launch + 1) << TILE_BITS, Ordering::Relaxed);
                }
                shared.write(Self { tile, launch });
            }
            ptx::bar_sync(0);
            shared.read()
        }
    }

    /// The mark of a sum of one tile.
    fn total_mark(self) -> u64 {
        2 * self.launch + 1
    }

    /// The mark of a sum of one tile and all before it.
    fn prefix_mark(self) -> u64 {
        2 * self.launch + 2
    }

    /// Publishes the tile's total, looks back, and publishes its prefix. All threads must make this call, once.
    #[inline(always)]
    pub unsafe fn sum_of_earlier_tiles<T: Element>(self, states: Global<Slot>, total: T) -> T {
        let shared = ptx::shared_array!([T; 1]).address();
        let (thread, slot) = (sreg::tid_x(), states.add(self.tile as usize));
        unsafe {
            if thread == 0 {
                State {
                    mark: self.total_mark(),
                    sum: total,
                }
                .publish(slot);
            }
            if thread < 32 {
                let earlier: T = self.look_back(states);
                if thread == 0 {
                    State {
                        mark: self.prefix_mark(),
                        sum: earlier.plus(total),
                    }
                    .publish(slot);
                    shared.write(earlier);
                }
            }
            ptx::bar_sync(0);
            shared.read()
        }
    }

    /// Adds up the earlier tiles with one warp, 32 at a time. Lane 0 has the nearest.
    #[inline(always)]
    unsafe fn look_back<T: Element>(self, states: Global<Slot>) -> T {
        let lane = sreg::laneid();
        let (mut sum, mut tiles_left) = (T::ZERO, self.tile);
        loop {
            let state = if lane < tiles_left {
                unsafe { State::read(states.add((tiles_left - 1 - lane) as usize)) }
            } else {
                State {
                    mark: self.prefix_mark(),
                    sum: T::ZERO,
                }
            };
            let lanes_where = |is_so| unsafe { ptx::vote_sync_ballot_b32(is_so, warp::ALL) };
            let with_prefix = lanes_where(state.mark == self.prefix_mark());
            let with_nothing = lanes_where(state.mark < self.total_mark());
            // The nearest prefix covers all tiles behind it. With no prefix, this is 32 and every lane is needed.
            let last_needed = with_prefix.trailing_zeros();
            if with_nothing.trailing_zeros() < last_needed {
                continue;
            }
            let part = if lane <= last_needed {
                state.sum
            } else {
                T::ZERO
            };
            sum = sum.plus(unsafe { warp::sum(part) });
            if with_prefix != 0 {
                return sum;
            }
            tiles_left -= 32;
        }
    }
}
