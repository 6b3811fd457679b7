//! Uses each macro and helper that release 422ac75 added, as its guide shows them.

use core::sync::atomic::Ordering;

use ptx::atomic::Scope;
use ptx::kernel::{BlockScaledDescriptor, Element, InstructionDescriptor};
use ptx::layout::mma_cd_m16n8_b32 as sums;
use ptx::math::{Convert, Float};
use ptx::matrix::{Accumulate, Fragment, Mma, Shape, Wgmma, WgmmaTransposed};
use ptx::{Bf16, F16, Global, match_target, sreg, warp};

ptx::constant! {
    static WEIGHTS: [f32; 16];
    static BIAS: f32;
}

const DESCRIPTORS: [u32; 3] = [
    InstructionDescriptor::new(128, 8, Element::F32, Element::F16, Element::F16)
        .max_shift(8)
        .to_bits(),
    BlockScaledDescriptor::mxf8f6f4(128, 16, Element::E4m3, Element::E4m3)
        .sparse()
        .negate(true, false)
        .transpose(false, true)
        .scale_ids(0, 2)
        .to_bits(),
    BlockScaledDescriptor::mxf4(128, 8, Element::Ue8m0)
        .k(64)
        .to_bits(),
];

#[derive(Clone, Copy)]
#[repr(align(16))]
struct Four([f32; 4]);

#[ptx::kernel(scale_f32 = <f32>, scale_f16 = <F16>, scale_bf16 = <Bf16>)]
pub unsafe fn scale<T: Convert>(values: Global<T>, factor: f32) {
    let tile = ptx::shared_array!([T; 32], align = 16);
    let lane = sreg::laneid() as usize;
    tile.at(lane).write(values.add(lane).read());
    values.write(T::from_f32(tile.at(lane).read().to_f32() * factor));
}

#[ptx::kernel]
pub unsafe fn arithmetic(values: Global<f32>, length: usize) {
    let Four([a, b, c, d]) = values.cast::<Four>().read();
    let mut sum = a.exp().exp2().ln().log2().powf(b) + c.sin().cos().tanh().erf();
    sum += d.sqrt().rsqrt().mul_add(a, b).floor() + a.ceil() + b.trunc() + c.round();
    ptx::unroll!(
        4,
        for index in (0..length).step_by(2) {
            sum += WEIGHTS.at(index % 16).read();
        }
    );
    let (half, brain) = (F16::from_f32(a), Bf16::from_f32(b));
    if half == F16::from_f32(c) && brain != Bf16::from_f32(d) {
        sum += (-half * half + half - half / half).to_f32() + (brain * brain).to_f32();
    }
    values.write(sum + BIAS.address().read());
}

#[ptx::kernel]
pub unsafe fn together(counter: Global<u32>) {
    let pair = warp::shuffle_xor((sreg::tid_x(), 1.0f32), 1, warp::ALL);
    let up = warp::shuffle_up(warp::shuffle(pair.0, 0, warp::ALL), 1, warp::ALL);
    let mut value = warp::shuffle_down(up, 1, warp::ALL);
    for scope in [Scope::Block, Scope::Cluster, Scope::Device, Scope::System] {
        value = counter.atomic(scope).fetch_add(value, Ordering::Relaxed);
    }
    let atomic = counter.atomic(Scope::Device);
    value = atomic.swap(value, Ordering::AcqRel) + atomic.fetch_sub(1, Ordering::Relaxed);
    value = atomic.fetch_min(value, Ordering::Relaxed) + atomic.fetch_max(1, Ordering::Relaxed);
    value = atomic.fetch_and(value, Ordering::Relaxed) + atomic.fetch_or(1, Ordering::Relaxed);
    value = atomic.fetch_xor(value, Ordering::Relaxed) + atomic.load(Ordering::Acquire);
    let exchanged: Result<u32, u32> = atomic.compare_exchange(0, value, Ordering::AcqRel);
    atomic.store(exchanged.unwrap_or(DESCRIPTORS[1]), Ordering::Release);
}

#[inline(always)]
unsafe fn product<S: Mma<F16, F16, f32>>(word: u32) -> S::C {
    S::mma(S::A::from_words(|_| word), S::B::ZERO, S::C::ZERO)
}

#[inline(always)]
#[allow(dead_code, reason = "only sm_90a calls it")]
unsafe fn wide_product<S: WgmmaTransposed<F16, F16, f32>>(descriptor: u64) -> f32 {
    let mut sums = S::Accumulator::zeroed();
    match_target! { sm_90a => { ptx::wgmma_fence_sync_aligned() } _ => {} }
    <S as Wgmma<F16, F16, f32>>::wgmma(&mut sums, descriptor, descriptor, false);
    S::wgmma_areg(&mut sums, S::A::ZERO, descriptor, true);
    S::wgmma_transposed::<1, 0>(&mut sums, descriptor, descriptor, true);
    match_target! { sm_90a => { ptx::wgmma_commit_group_sync_aligned() } _ => {} }
    sums.wait::<0>()[0]
}

#[ptx::kernel]
pub unsafe fn products(out: Global<f32>, descriptor: u64) {
    let (lane, d) = (
        sreg::laneid(),
        product::<Shape<16, 8, 16>>(descriptor as u32),
    );
    for index in 0..sums::ELEMENTS {
        let place = sums::row(lane, index) * sums::COLUMNS + sums::column(lane, index);
        out.add(place as usize).write(d[index]);
    }
    match_target! {
        sm_90a => { out.write(wide_product::<Shape<64, 8, 16>>(descriptor)) }
        _ => {}
    }
}
