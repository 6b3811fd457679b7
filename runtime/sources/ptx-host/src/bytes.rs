//! Values as the bytes that travel to a device.

use std::hint::black_box;
use std::slice;

/// The bytes of some values, with whatever their padding holds.
pub(crate) fn of<T>(values: &[T]) -> &[u8] {
    // Rust leaves padding undefined. After `black_box`, the compiler has to assume that it was written.
    let start = black_box(values.as_ptr());
    // SAFETY: these are the bytes of `values`, which stay borrowed.
    unsafe { slice::from_raw_parts(start.cast(), size_of_val(values)) }
}

pub(crate) fn of_one<T>(value: &T) -> &[u8] {
    of(slice::from_ref(value))
}
