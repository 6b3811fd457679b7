//! Tensor maps as kernel parameters.

use crate::__private::requires;

/// A `CUtensorMap` that a kernel takes by value, as CUDA C++ does with `__grid_constant__`. It needs `ptxgen build`.
///
/// ```ignore
/// #[ptx::kernel]
/// pub unsafe fn copy(map: TensorMap) {
///     let map = map.address();
///     ptx::ptx!("cp.async.bulk.prefetch.tensor.2d.L2.global", map, [0, 0]);
/// }
/// ```
#[repr(C)]
pub struct TensorMap([u64; 16]);

impl TensorMap {
    /// The generic address of the parameter itself. A reference would be to a copy, which the copy engine cannot read.
    ///
    /// Call it in the kernel, and pass on the pointer.
    #[requires("cvta.param.u64")]
    #[inline(always)]
    pub fn address(&self) -> *const Self {
        crate::__private::device! {
            let address: *const Self;
            // SAFETY: `ptxgen build` turns it into statements that compute a number. ptxas refuses it as it is.
            unsafe {
                core::arch::asm!("address_of_parameter {}, {};", out(reg64) address, in(reg64) self.0[0], options(pure, nomem, nostack));
            }
            address
        }
    }
}
