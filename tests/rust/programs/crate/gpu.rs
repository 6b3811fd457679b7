//! The threads of a generated program, on the GPU.

pub use ptx::math::Float;

#[inline(always)]
pub fn thread() -> usize {
    ptx::ptx!("%tid.x") as usize % crate::THREADS
}

#[inline(always)]
pub unsafe fn barrier() {
    ptx::bar_sync(0);
}

macro_rules! in_shared_memory {
    ($element:ty) => {
        ptx::shared_array!([$element; crate::THREADS]).address().to_ptr()
    };
}
pub(crate) use in_shared_memory;
