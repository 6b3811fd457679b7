//! The panic handler of a kernel crate that has none of its own.

#![no_std]
#![feature(core_intrinsics)]

#[panic_handler]
fn trap(_: &core::panic::PanicInfo<'_>) -> ! {
    core::intrinsics::abort()
}
