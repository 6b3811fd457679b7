//! Checks the scan against the CPU. On a GPU it also times the scan beside CUB's, which nvcc compiles.

mod cub;

use anyhow::{Result, ensure};
use fastrand::Rng;
use ptx::Number;
use ptx_host::{Buffer, Device, Launch, Memory};
use ptxgen_examples::{device, include_kernels, race, seeds};

use cub::Cub;
use kernels::Kernels;

include_kernels!("scan");

/// A block's part of the input.
const TILE_BYTES: usize = 32 << 10;
/// More tiles than a warp looks back over at once.
const MANY_TILES: usize = 40;
const LONGEST: usize = 1 << 27;
const TIMED_LENGTHS: [usize; 4] = [1 << 20, 1 << 24, 100_000_003, LONGEST];

type Array<'a, T> = &'a dyn Memory<T>;
type Kernel<T> = unsafe fn(
    &Kernels,
    Launch,
    Array<T>,
    Array<T>,
    usize,
    Array<u64>,
    Array<[u128; 2]>,
) -> ptx_host::Result<()>;

/// The kernel for one type of element.
struct Instance<T> {
    name: &'static str,
    kernel: Kernel<T>,
    random: fn(&mut Rng) -> T,
}

/// The kernels, with the memory that all their launches use in turn. Nothing clears it between them.
struct Scanner {
    device: Device,
    kernels: Kernels,
    counter: Buffer<u64>,
    states: Buffer<[u128; 2]>,
}

fn main() -> Result<()> {
    let device = device()?;
    let (most_bytes, cub) = match device.stream() {
        Some(stream) => (8 * LONGEST, Some(Cub::compile(stream)?)),
        None => (MANY_TILES * TILE_BYTES, None),
    };
    let scanner = Scanner {
        kernels: Kernels::load(&device)?,
        counter: device.zeros(1)?,
        states: device.zeros(most_bytes / TILE_BYTES)?,
        device,
    };
    let words = Instance {
        name: "u32",
        kernel: Kernels::scan_u32,
        random: |random| random.u32(..),
    };
    let floats = Instance {
        name: "f32",
        kernel: Kernels::scan_f32,
        // The sums of small whole numbers of both signs are exact in any order.
        random: |random| random.i8(-100..=100).into(),
    };
    let long_words = Instance {
        name: "u64",
        kernel: Kernels::scan_u64,
        random: |random| random.u64(..),
    };
    words.try_all(&scanner, cub.as_ref())?;
    floats.try_all(&scanner, cub.as_ref())?;
    long_words.try_all(&scanner, cub.as_ref())
}

impl<T: Number + Default + PartialEq> Instance<T> {
    fn try_all(&self, scanner: &Scanner, cub: Option<&Cub>) -> Result<()> {
        self.check_edges(scanner)?;
        match cub {
            Some(cub) => self.benchmark(scanner, cub),
            None => Ok(()),
        }
    }

    /// Checks lengths around the end of a tile, an output that is not aligned, and many tiles in place.
    fn check_edges(&self, scanner: &Scanner) -> Result<()> {
        let (name, device) = (self.name, &scanner.device);
        let tile = TILE_BYTES / size_of::<T>();
        let (values, sums) = self.values_and_sums(MANY_TILES * tile - 3);
        for seed in seeds(device) {
            for length in [3 * tile + 5, 0, 1, tile, tile + 1] {
                let (input, output) = (device.upload(&values[..length])?, device.zeros(length)?);
                self.run(scanner, seed, &input, &output, length)?;
                let is_right = output.download()? == sums[..length];
                ensure!(is_right, "the sums of {length} {name} are wrong");
            }
        }
        let (input, shifted) = (device.upload(&values)?, device.zeros(1 + tile)?);
        let shifted = shifted.slice(1..)?;
        self.run(scanner, 2, &input, &shifted, tile)?;
        ensure!(
            shifted.download()? == sums[..tile],
            "unaligned {name} are wrong"
        );
        self.run(scanner, 3, &input, &input, values.len())?;
        ensure!(input.download()? == sums, "{name} in place are wrong");
        println!("scan of {name}: right");
        Ok(())
    }

    fn benchmark(&self, scanner: &Scanner, cub: &Cub) -> Result<()> {
        let (name, device) = (self.name, &scanner.device);
        let (values, sums) = self.values_and_sums(LONGEST);
        let input = device.upload(&values)?;
        for length in TIMED_LENGTHS {
            let (our_output, their_output) = (device.zeros(length)?, device.zeros(length)?);
            let ours = || self.run(scanner, 0, &input, &our_output, length);
            let theirs = cub.inclusive_sum(name, &input, &their_output)?;
            let [ours, theirs] = race(device, [&ours, &theirs])?;
            for (whose, output) in [("our", &our_output), ("CUB's", &their_output)] {
                let is_right = holds(output, &sums[..length])?;
                ensure!(is_right, "{whose} sums of {length} {name} are wrong");
            }
            println!(
                "scan of {length} {name}: right; {:.1} us, {:.0} GB/s; CUB {:.1} us; ratio {:.3}",
                1e6 * ours,
                2e-9 * (length * size_of::<T>()) as f64 / ours,
                1e6 * theirs,
                theirs / ours
            );
        }
        Ok(())
    }

    fn run(
        &self,
        scanner: &Scanner,
        seed: u64,
        input: Array<T>,
        output: Array<T>,
        length: usize,
    ) -> Result<()> {
        let tiles = (length * size_of::<T>()).div_ceil(TILE_BYTES).max(1);
        let (launch, kernels) = (Launch::grid(tiles).seed(seed), &scanner.kernels);
        let (counter, states) = (&scanner.counter, &scanner.states);
        // SAFETY: both arrays have `length` elements, there is a state for each tile, and one stream has all launches.
        unsafe { (self.kernel)(kernels, launch, input, output, length, counter, states)? };
        Ok(())
    }

    fn values_and_sums(&self, length: usize) -> (Vec<T>, Vec<T>) {
        let mut random = Rng::with_seed(1);
        let values = Vec::from_iter((0..length).map(|_| (self.random)(&mut random)));
        let mut sums = values.clone();
        for index in 1..length {
            sums[index] = sums[index - 1].plus(values[index]);
        }
        (values, sums)
    }
}

/// Compares a large buffer piece by piece, which spares the host a second copy of it.
fn holds<T: Copy + PartialEq>(buffer: &Buffer<T>, wanted: &[T]) -> Result<bool> {
    const PIECE: usize = 1 << 20;
    for (index, piece) in wanted.chunks(PIECE).enumerate() {
        let start = index * PIECE;
        if buffer.slice(start..start + piece.len())?.download()? != piece {
            return Ok(false);
        }
    }
    Ok(true)
}
