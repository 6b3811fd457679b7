//! The threads of a generated program, on the host.

use std::cell::Cell;
use std::sync::Barrier;

pub(crate) use crate::prelude::in_global_memory as in_shared_memory;

static BARRIER: Barrier = Barrier::new(crate::THREADS);

thread_local! {
    static THREAD: Cell<usize> = const { Cell::new(0) };
}

pub fn thread() -> usize {
    THREAD.get()
}

pub fn barrier() {
    BARRIER.wait();
}

/// The memory of one launch.
#[derive(Clone, Copy)]
pub struct Memory(*mut u8);

unsafe impl Send for Memory {}

impl Memory {
    pub unsafe fn value<T>(self, offset: usize) -> T {
        self.0.add(offset).cast::<T>().read()
    }

    /// `T` is a pointer or a reference.
    pub unsafe fn address<T>(self, offset: usize) -> T {
        std::mem::transmute_copy(&self.0.add(offset))
    }
}

/// Runs each kernel on its part of the file `memory`, and writes the file back. Each kernel comes with the size of one
/// launch's memory.
pub fn run(kernels: &[(usize, fn(Memory))], launches: usize) {
    let bytes = std::fs::read("memory").unwrap();
    let mut aligned = vec![0u128; bytes.len() / 16];
    let start = Memory(aligned.as_mut_ptr().cast());
    unsafe { start.0.copy_from(bytes.as_ptr(), bytes.len()) };
    std::thread::scope(|scope| {
        for thread in 0..crate::THREADS {
            scope.spawn(move || {
                THREAD.set(thread);
                let mut memory = start;
                for (size, kernel) in kernels {
                    for _ in 0..launches {
                        kernel(memory);
                        memory.0 = memory.0.wrapping_add(*size);
                    }
                }
            });
        }
    });
    std::fs::write("memory", unsafe { std::slice::from_raw_parts(start.0, bytes.len()) }).unwrap();
}
