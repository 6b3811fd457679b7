//! A kernel with a bounds check, a wide product and inline assembly.
#![no_std]
#![feature(abi_ptx, asm_experimental_arch)]

use core::arch::asm;
use core::sync::atomic::{AtomicU32, Ordering};

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe { asm!("trap;", options(noreturn)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn histogram(values: *const f32, bins: &[AtomicU32; 16], seed: u64) {
    let (thread, total): (u32, u32);
    unsafe { asm!("mov.u32 {}, %tid.x;", out(reg32) thread) };
    let value = unsafe { *values.add(thread as usize) };
    let mixed = (u128::from(seed) * 0x9e37_79b9_7f4a_7c15 >> 100) as u32;
    unsafe { asm!("redux.sync.add.u32 {}, {}, -1;", out(reg32) total, in(reg32) mixed.rotate_left(thread)) };
    bins[value.clamp(0.0, 99.0) as usize].fetch_add(total, Ordering::Relaxed);
}
