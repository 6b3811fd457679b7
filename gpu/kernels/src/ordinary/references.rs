//! Kernels whose threads share memory through references, across barriers and past an `exit`.
//!
//! Each runs as one block of `SHARING_THREADS`, on that many words that start as ones. It gets their address twice.

use ptx::ptx;

use crate::shared::SHARING_THREADS;

type Words = [u32; SHARING_THREADS];

fn thread() -> usize {
    ptx!("%tid.x") as usize % SHARING_THREADS
}

/// A block's scan as a textbook has it.
macro_rules! scan {
    ($from:expr, $to:expr) => {
        let me = thread();
        for distance in [1, 2, 4, 8, 16, 32, 64, 128] {
            let sum = $from[me]
                + if me >= distance {
                    $from[me - distance]
                } else {
                    0
                };
            ptx!("bar.sync", 0);
            $to[me] = sum;
            ptx!("bar.sync", 0);
        }
    };
}

#[ptx::kernel]
unsafe fn references_scan(words: &mut Words, _: *const Words) {
    scan!(words, words);
}

#[ptx::kernel]
unsafe fn references_scan_in_a_helper(words: *mut Words, _: *const Words) {
    unsafe fn scan(words: &mut Words) {
        scan!(words, words);
    }
    scan(&mut *words);
}

#[ptx::kernel]
unsafe fn references_scan_in_place(output: &mut Words, input: &Words) {
    scan!(input, output);
}

/// Each thread reads its neighbour's word before and after the neighbour changes it.
#[ptx::kernel]
unsafe fn references_read_again(output: &mut Words, input: &Words) {
    let (me, neighbour) = (thread(), thread() ^ 1);
    let before = input[neighbour];
    ptx!("bar.sync", 0);
    output[me] = neighbour as u32;
    ptx!("bar.sync", 0);
    let after = input[neighbour];
    ptx!("bar.sync", 0);
    output[me] = before + after;
}

/// Every thread stores its number from 1, and leaves before it could overwrite that.
#[ptx::kernel]
unsafe fn references_exit(words: &mut Words, _: *const Words) {
    let word = &mut words[thread()];
    let leaves = *word == 1;
    *word = thread() as u32 + 1;
    if leaves {
        ptx!("exit");
    }
    *word = 0;
}

#[ptx::kernel]
unsafe fn references_exit_in_a_helper(words: *mut u32, _: *const Words) {
    #[inline(never)]
    fn store_or_leave(word: &mut u32, leaves: bool) {
        *word = thread() as u32 + 1;
        if leaves {
            ptx!("exit");
        }
        *word = 0;
    }
    let word = words.add(thread());
    store_or_leave(&mut *word, *word == 1);
}
