//! The choices that a seed makes among legal orders.

use fastrand::Rng;

const LONGEST_SLICE_BITS: u32 = 12;
/// The most passes over a cluster's warps for which a copy stays in flight, if nothing waits for it.
const LONGEST_DELAY: u64 = 16;

/// The seed 0 makes no random choice: all take their turns in order, and copies land late.
#[derive(Debug)]
pub(crate) struct Order(Option<Rng>);

impl Order {
    pub fn new(seed: u64) -> Self {
        Self((seed != 0).then(|| Rng::with_seed(seed)))
    }

    pub fn fork(&mut self) -> Self {
        Self(self.0.as_mut().map(Rng::fork))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        if let Some(random) = &mut self.0 {
            random.shuffle(items);
        }
    }

    /// How many steps a warp runs before another does. Short slices are as common as long ones.
    pub fn slice(&mut self) -> u64 {
        let Some(random) = &mut self.0 else {
            return 1 << LONGEST_SLICE_BITS;
        };
        let most = 1 << random.u32(1..=LONGEST_SLICE_BITS);
        random.u64(1..=most)
    }

    pub fn delay(&mut self) -> u64 {
        let random = self.0.as_mut();
        random.map_or(LONGEST_DELAY, |random| random.u64(1..=LONGEST_DELAY))
    }
}
