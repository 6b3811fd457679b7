//! Kernels with every kind of parameter. Each writes what it was given to `out`.
#![no_std]
#![allow(unsafe_op_in_unsafe_fn)]

use core::cell::Cell;
use core::ffi::c_void;
use core::num::NonZeroU32;
use core::ptr::NonNull;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use ptx::Global;
use ptx::kernel::TensorMap;
use shared::r#mod::Row;
use shared::*;

pub use own::Own;

mod own {
    pub struct Own(pub u16, pub u64);
    pub struct Unexported(pub u8);
}

/// Writes each value as a `u64`.
macro_rules! report {
    ($out:ident: $($value:expr),*) => {{
        let values = [$($value as u64),*];
        $out[..values.len()].copy_from_slice(&values);
    }};
}

#[ptx::kernel]
pub unsafe fn numbers(
    out: &mut [u64], a: u8, b: i8, c: u16, d: i16, e: u32, f: i32, g: u64, h: i64, i: u128, j: i128,
    k: usize, l: isize, m: f32, n: f64, o: bool, p: char, q: NonZeroU32, r: ptx::Bf16,
) {
    report!(out: a, b, c, d, e, f, g, h, i >> 64, j >> 64, k, l, m, n, o, p, q.get(), r.0);
}

#[ptx::kernel]
pub unsafe fn values(
    out: &mut [u64], _: (), array: [u16; 3], (x, y): (u8, u32), _marker: Marker, settings: Settings,
    row: Row<Renamed, 2, true>, mode: Mode, shape: Shape<f32>, bits: Bits, packed: Packed, own: Own,
    maybe: Option<Mode>, span: Span<'_>,
) {
    let Shape::Box { width, r#in } = shape else { return };
    report!(out: array[2], x, y, settings.r#type, settings.größe, settings.corners[1].y, settings.inner.1,
        settings.secret(), row.0[1].1, mode, width, r#in, bits.integer, packed.1, own.1, maybe.is_none(),
        span.start.add(1).read());
}

#[ptx::kernel]
pub unsafe fn pointers(
    out: &mut [u64], global: Global<u32>, raw: *const u32, r#ref: &[u32; 2], some: Option<&u32>,
    none: Option<&mut u32>, slice: *const [u32], non_null: NonNull<u32>, untyped: *const c_void,
    counter: &AtomicU32, flags: &[AtomicBool], cell: &Cell<Renamed>, halves: &[ptx::F16],
) {
    report!(out: global.read(), *raw, r#ref[1], *some.unwrap(), none.is_none(), slice.len(), non_null.read(),
        *untyped.cast::<u32>(), counter.fetch_add(1, Ordering::Relaxed), flags.len(), cell.get().1, halves[0].0);
}

#[ptx::kernel]
pub unsafe fn maps(out: &mut [u64], map: TensorMap, more: Maps) {
    ptx::ptx!("prefetch.tensormap", map.address());
    ptx::ptx!("prefetch.tensormap", more.input.address());
    report!(out: more.step);
}

#[ptx::kernel(scale_u8 = <u8, 32>, scale_u32 = <u32, 64>)]
pub unsafe fn scale<T: Copy + Into<u64>, const THREADS: usize>(out: &mut [u64], mut scale: T, other: &T) {
    ptx::attributes!(threads = THREADS, dynamic_shared = THREADS * 1024);
    if ptx::sreg::tid_x() == 0 {
        let first = core::mem::replace(&mut scale, *other);
        report!(out: first.into(), scale.into(), TILE.len());
    }
}

ptx::shared! {
    static TILE: [u32];
}

ptx::constant! {
    static WEIGHTS: [u32; 2];
    static UNUSED: Renamed;
}

#[ptx::kernel]
pub unsafe fn load(out: &mut [u64], launch: u8, self_: u8) {
    ptx::attributes!(max_threads = (8, 4));
    TILE.at(0).write(1);
    report!(out: launch, self_, WEIGHTS.at(1).read(), TILE.len());
}

#[ptx::kernel]
pub unsafe fn r#type() {
    ptx::attributes!(cluster = 2, threads = (8, 2));
}

#[ptx::kernel]
pub unsafe fn set_weights() {}

pub fn fibonacci(n: u32) -> u32 {
    if n < 2 { n } else { fibonacci(n - 1) + fibonacci(n - 2) }
}

#[cfg(target_arch = "nvptx64")]
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn by_hand(out: *mut u64, n: u32) {
    ptx::attributes!(stack = 2048);
    *out = fibonacci(n).into();
}

/// No host can launch these.
pub mod refused {
    pub struct Borrowing<'a>(pub &'a u32);

    #[ptx::kernel]
    pub unsafe fn holds_reference(_held: Borrowing<'_>) {}
    #[ptx::kernel]
    pub unsafe fn text(_text: &str) {}
    #[ptx::kernel]
    pub unsafe fn object(_object: &dyn Send) {}
    #[ptx::kernel]
    pub unsafe fn function(_function: fn(u8)) {}
    #[ptx::kernel]
    pub unsafe fn private(_private: ptx::Global<crate::own::Unexported>) {}
}

#[cfg(feature = "unlike")]
#[ptx::kernel]
pub unsafe fn unlike(
    _: unlike::Outer, _: &[ptx::Vector<unlike::Debugged>], _: unlike::Retyped, _: *mut unlike::Aligned,
    _: unlike::Renumbered, _: unlike::Reordered,
) {
}
