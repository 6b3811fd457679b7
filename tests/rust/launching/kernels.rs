//! The kernels that `host.rs` launches.

#![no_std]

use core::hint::black_box;

use ptx::kernel::TensorMap;
use ptx::{Global, ptx, sreg};

ptx::shared! {
    static WORDS: [u32], align = 1024;
    static LANDED: [u64; 1];
}

fn synchronize() {
    unsafe { ptx!("bar.sync", 0) };
}

/// Reverses each block's values.
#[inline(always)]
unsafe fn reverse_through_shared(values: Global<u32>, first: usize, waits: bool) {
    let (thread, threads) = (sreg::tid_x() as usize, sreg::ntid_x() as usize);
    let place = values.add(sreg::ctaid_x() as usize * threads + thread);
    unsafe {
        WORDS.at(first + thread).write(place.read()); // the write
        if waits {
            synchronize();
        }
        place.write(WORDS.at(first + threads - 1 - thread).read());
    }
}

#[ptx::kernel]
pub unsafe fn reverse(values: Global<u32>, waits: bool) {
    unsafe { reverse_through_shared(values, 0, waits) }
}

#[ptx::kernel]
pub unsafe fn reverse_far(values: Global<u32>) {
    ptx::attributes!(threads = 64, dynamic_shared = 200 << 10);
    unsafe { reverse_through_shared(values, 50_000, true) }
}

#[ptx::kernel]
pub unsafe fn increment(values: &mut [u32]) {
    let index = (sreg::ctaid_x() * sreg::ntid_x() + sreg::tid_x()) as usize;
    if let Some(value) = values.get_mut(index) {
        *value += 1;
    }
}

/// Writes the slice's length, or 99 for `None`.
#[ptx::kernel]
pub unsafe fn measure(values: Option<&[u32]>, out: &mut usize) {
    *out = values.map_or(99, <[u32]>::len);
}

#[ptx::kernel]
pub unsafe fn clear_at(address: u64) {
    unsafe { Global::<u32>::from_bits(address).write(0) };
}

#[ptx::kernel]
pub unsafe fn swap_pairs(pairs: *mut [u32; 2]) {
    unsafe { (*pairs.add(sreg::tid_x() as usize)).reverse() };
}

#[ptx::kernel]
pub unsafe fn ranks(out: Global<u32>) {
    unsafe {
        out.add(sreg::ctaid_x() as usize)
            .write(sreg::cluster_ctarank())
    };
}

#[ptx::kernel]
pub unsafe fn ranks_in_pairs(out: Global<u32>) {
    ptx::attributes!(threads = 1, cluster = 2);
    unsafe {
        out.add(sreg::ctaid_x() as usize)
            .write(sreg::cluster_ctarank())
    };
}

#[inline(never)]
fn triangle(n: u32) -> u32 {
    let frame = black_box([n; 64]);
    if n == 0 {
        0
    } else {
        triangle(n - 1) + black_box(frame)[63]
    }
}

/// Needs several times the driver's default stack.
#[ptx::kernel]
pub unsafe fn recurse(depth: u32, out: &mut u32) {
    ptx::attributes!(stack = 16 << 10);
    *out = triangle(depth);
}

/// Keeps so many values alive that a block of 1,024 threads has too few registers.
#[ptx::kernel]
pub unsafe fn many_registers(values: *mut u32) {
    let held: [u32; 128] = core::array::from_fn(|at| unsafe { values.add(at).read_volatile() });
    for (at, value) in held.into_iter().rev().enumerate() {
        unsafe { values.add(at).write_volatile(value) };
    }
}

/// Copies a box of 256 words to `out`, as it lies in shared memory.
#[ptx::kernel]
pub unsafe fn load_box(map: TensorMap, column: i32, row: i32, out: &mut [u32; 256]) {
    ptx::attributes!(threads = 1, dynamic_shared = 1024);
    let (map, landed) = (map.address(), LANDED.address());
    unsafe {
        ptx!("mbarrier.init.shared.b64", landed, 1);
        ptx!("fence.proxy.async");
        ptx!("mbarrier.arrive.expect_tx.shared.b64", landed, 1024);
        ptx!(
            "cp.async.bulk.tensor.2d.shared::cta.global.mbarrier::complete_tx::bytes",
            WORDS.address(),
            map,
            [column, row],
            landed,
        );
        while !ptx!("mbarrier.try_wait.parity.shared.b64", landed, 0) {}
        for (at, word) in out.iter_mut().enumerate() {
            *word = WORDS.at(at).read();
        }
    }
}
