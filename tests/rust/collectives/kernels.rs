// The kernels of this folder's tests. The module `operators` follows this text.

use operators::{Affine, Case, RESULTS, Segment};
use ptx::{Bf16, F16, Global, Number, Vector, block, sreg, warp};

/// Writes results, and moves the address past them.
#[inline(always)]
unsafe fn push<T: Copy>(next: &mut Global<u64>, results: &[T], to_word: impl Fn(T) -> u64) {
    for &result in results {
        next.write(to_word(result));
        *next = next.add(1);
    }
}

macro_rules! operator {
    ($next:ident, $word:ident, [$($threads:tt)*], $case:ty) => {
        let (value, initial) = (<$case>::from_word($word), <$case>::from_word(0x1234_5678_9abc_def0));
        let reduced = $($threads)*::reduce(value, Case::then);
        let inclusive = $($threads)*::inclusive_scan(value, Case::then);
        let exclusive = $($threads)*::exclusive_scan(value, initial, Case::then);
        push(&mut $next, &[reduced, inclusive.value, inclusive.total, exclusive.value, exclusive.total], Case::to_word);
    };
}

macro_rules! number {
    ($next:ident, [$($threads:tt)*], $value:expr, $to_word:expr) => {
        let value = $value;
        let reduced = [$($threads)*::sum(value), $($threads)*::min(value), $($threads)*::max(value)];
        let (inclusive, exclusive) = ($($threads)*::inclusive_sum(value), $($threads)*::exclusive_sum(value));
        push(&mut $next, &reduced, $to_word);
        push(&mut $next, &[inclusive.value, inclusive.total, exclusive.value, exclusive.total], $to_word);
    };
}

/// Every third group of `lanes` threads only waits at the end, so the groups of a warp do not all run together.
macro_rules! kernel {
    ($name:ident, $threads:tt) => {
        #[ptx::kernel]
        pub unsafe fn $name(
            words: Global<u64>,
            out: Global<[u64; RESULTS]>,
            rounds: usize,
            lanes: usize,
        ) {
            let threads = (sreg::ntid_x() * sreg::ntid_y() * sreg::ntid_z()) as usize;
            let thread = ((sreg::tid_z() * sreg::ntid_y() + sreg::tid_y()) * sreg::ntid_x()
                + sreg::tid_x()) as usize;
            let rounds = if thread / lanes % 3 == 2 { 0 } else { rounds };
            for round in 0..rounds {
                let word = words.add(round * threads + thread).read();
                let mut next = out.add(round * threads + thread).cast();
                operator!(next, word, $threads, Affine);
                operator!(next, word, $threads, Segment);
                operator!(next, word, $threads, [u8; 3]);
                number!(next, $threads, word as u32, |x| x as u64);
                number!(next, $threads, word as i8, |x| x as u64);
                number!(next, $threads, word as i64, |x| x as u64);
                number!(next, $threads, f32::from(word as i8), |x| x as i64 as u64);
            }
            ptx::ptx!("bar.sync", 0);
        }
    };
}
kernel!(whole_warp, [warp]);
kernel!(group_2, [warp::Group::<2>]);
kernel!(group_16, [warp::Group::<16>]);
kernel!(any_block, [block]);
kernel!(fixed_72, [block::Fixed::<72>]);
kernel!(fixed_256, [block::Fixed::<256>]);
kernel!(fixed_1024, [block::Fixed::<1024>]);

#[ptx::kernel]
pub unsafe fn extremes(values: Global<f32>, out: Global<[f32; 6]>) {
    let value = values.add(sreg::tid_x() as usize).read();
    let (half, brain) = (F16::from_f32(value), Bf16::from_f32(value));
    out.add(sreg::tid_x() as usize).write([
        block::min(value),
        block::max(value),
        block::min(half).to_f32(),
        block::max(half).to_f32(),
        block::min(brain).to_f32(),
        block::max(brain).to_f32(),
    ]);
}

#[ptx::kernel]
pub unsafe fn warp_sum(value: Global<u32>) {
    value.write(warp::sum(value.read()));
}

/// Reverses each vector, and takes the greater of each element and the vector's first.
#[ptx::kernel(
    vector_u8 = <u8>, vector_f16 = <F16>, vector_bf16 = <Bf16>, vector_f32 = <f32>, vector_u64 = <u64>, vector_u128 = <u128>,
)]
pub unsafe fn vector<T: Number>(from: Global<Vector<T>>, out: Global<Vector<T>>) {
    let thread = sreg::tid_x() as usize;
    let vector = from.add(thread).read();
    let mut reversed = Vector::splat(T::ZERO);
    for (index, element) in vector.into_iter().rev().enumerate() {
        reversed[index] = element;
    }
    out.add(thread)
        .write(reversed.map(|element| element.greater(vector[0])));
}
