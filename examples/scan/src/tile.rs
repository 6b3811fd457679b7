//! Which elements a thread holds, and their loads and stores.
//!
//! Each warp has one stretch of the tile, in rows of 32 vectors. A lane holds one vector of each row, so a warp reads
//! and writes 512 neighbouring bytes at a time.

use core::array;
use core::marker::PhantomData;

use ptx::{Global, Number, Vector, sreg};

pub const THREADS: u32 = 128;
/// The vectors of one thread.
const ROWS: usize = 16;

/// This thread's part of a tile.
pub struct Tile<T> {
    /// The index of the thread's first element.
    first: usize,
    /// How many elements the array has from there on, up to a tile's worth.
    remaining: u32,
    /// Whether the array has all elements of the tile.
    is_whole: bool,
    element: PhantomData<T>,
}

impl<T: Number> Tile<T> {
    const ROW: usize = 32 * Vector::<T>::LEN;
    const LEN: usize = THREADS as usize * ROWS * Vector::<T>::LEN;

    #[inline(always)]
    pub fn new(tile: u32, length: usize) -> Self {
        let covered = sreg::nctaid_x() as usize * Self::LEN;
        assert!(covered >= length, "the grid lacks a block for some tile");
        let (warp, lane) = (sreg::tid_x() as usize / 32, sreg::tid_x() as usize % 32);
        let start = tile as usize * Self::LEN;
        let first = start + warp * ROWS * Self::ROW + lane * Vector::<T>::LEN;
        Self {
            first,
            remaining: length.saturating_sub(first).min(Self::LEN) as u32,
            is_whole: start + Self::LEN <= length,
            element: PhantomData,
        }
    }

    /// Starts to bring the tile with this block's index into the L2 cache, while the block waits for its ticket.
    ///
    /// Blocks start roughly in order, so this block or another will soon draw that tile. A wrong guess only costs time.
    #[inline(always)]
    pub unsafe fn prefetch_likely(array: Global<T>, length: usize) {
        let tile = Self::new(sreg::ctaid_x(), length);
        if sreg::tid_x() == 0 && tile.moves_in_vectors(array) {
            ptx::match_target! {
                sm_90 => {
                    let bytes = (Self::LEN * size_of::<T>()) as u32;
                    unsafe { ptx::ptx!("cp.async.bulk.prefetch.L2.global", array.add(tile.first), bytes) }
                }
                _ => {}
            }
        }
    }

    /// Reads this thread's vectors, with zeros past the end of the array.
    #[inline(always)]
    pub unsafe fn load(&self, array: Global<T>) -> [Vector<T>; ROWS] {
        let first = array.add(self.first);
        if self.moves_in_vectors(array) {
            return array::from_fn(|row| unsafe { first.add(row * Self::ROW).cast().read() });
        }
        array::from_fn(|row| {
            Vector::from_fn(|index| {
                let offset = row * Self::ROW + index;
                if (offset as u32) < self.remaining {
                    unsafe { first.add(offset).read() }
                } else {
                    T::ZERO
                }
            })
        })
    }

    /// Writes this thread's vectors, up to the end of the array.
    #[inline(always)]
    pub unsafe fn store(&self, array: Global<T>, vectors: &[Vector<T>; ROWS]) {
        let first = array.add(self.first);
        if self.moves_in_vectors(array) {
            for (row, &vector) in vectors.iter().enumerate() {
                unsafe { first.add(row * Self::ROW).cast().write(vector) };
            }
            return;
        }
        for (row, vector) in vectors.iter().enumerate() {
            for (index, &element) in vector.iter().enumerate() {
                let offset = row * Self::ROW + index;
                if (offset as u32) < self.remaining {
                    unsafe { first.add(offset).write(element) };
                }
            }
        }
    }

    /// A ragged last tile moves element by element, and so does an array that is not aligned.
    #[inline(always)]
    fn moves_in_vectors(&self, array: Global<T>) -> bool {
        self.is_whole && array.to_bits().is_multiple_of(16)
    }
}
