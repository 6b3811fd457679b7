//! Has the driver make a tensor map, whose bytes may differ from one chip to the next.

use std::mem;

use cudarc::driver::CudaContext;
use cudarc::driver::sys::{
    self, CUtensorMapDataType, CUtensorMapFloatOOBfill, CUtensorMapInterleave,
    CUtensorMapL2promotion, CUtensorMapSwizzle,
};
use ptxgen_launch::tensor::{Interleave, Swizzle, TensorBox, TensorElement, TensorFill, TensorMap};

use crate::error::{DriverContext, Error, Result};

/// How many bytes a tensor copy brings into the L2 cache at once. It changes only the speed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum L2Promotion {
    None,
    Bytes64,
    #[default]
    Bytes128,
    Bytes256,
}

/// The bytes of a map for the GPU of `context`. The error names every limit that the map breaks.
pub fn encode_tensor_map(
    context: &CudaContext,
    map: &TensorMap,
    promotion: L2Promotion,
) -> Result<[u8; 128]> {
    map.check().map_err(|it| Error::Refused(it.to_string()))?;
    let action = "make a tensor map";
    context.bind_to_thread().to(action)?;
    let (element, rank) = (element(map.element), map.sizes.len() as u32);
    let (interleave, swizzle) = (interleave(map.interleave), swizzle(map.swizzle));
    let (promotion, fill) = (l2_promotion(promotion), fill(map.fill));
    // The driver wants a list of strides even where it reads none.
    let strides = [&map.strides[..], &[0]].concat();
    // SAFETY: a map is plain bytes, and the check has found that each list has its length.
    unsafe {
        let mut encoded: sys::CUtensorMap = mem::zeroed();
        let status = match &map.tensor_box {
            TensorBox::Tiled(sizes) => sys::cuTensorMapEncodeTiled(
                &mut encoded,
                element,
                rank,
                map.address as _,
                map.sizes.as_ptr(),
                strides.as_ptr(),
                sizes.as_ptr(),
                map.element_strides.as_ptr(),
                interleave,
                swizzle,
                promotion,
                fill,
            ),
            TensorBox::Im2col {
                lower_corner,
                upper_corner,
                channels,
                pixels,
            } => sys::cuTensorMapEncodeIm2col(
                &mut encoded,
                element,
                rank,
                map.address as _,
                map.sizes.as_ptr(),
                strides.as_ptr(),
                lower_corner.as_ptr(),
                upper_corner.as_ptr(),
                *channels,
                *pixels,
                map.element_strides.as_ptr(),
                interleave,
                swizzle,
                promotion,
                fill,
            ),
        };
        status.result().to(action)?;
        Ok(mem::transmute::<[u64; 16], [u8; 128]>(encoded.opaque))
    }
}

fn element(element: TensorElement) -> CUtensorMapDataType {
    use CUtensorMapDataType::*;
    match element {
        TensorElement::U8 => CU_TENSOR_MAP_DATA_TYPE_UINT8,
        TensorElement::U16 => CU_TENSOR_MAP_DATA_TYPE_UINT16,
        TensorElement::U32 => CU_TENSOR_MAP_DATA_TYPE_UINT32,
        TensorElement::S32 => CU_TENSOR_MAP_DATA_TYPE_INT32,
        TensorElement::U64 => CU_TENSOR_MAP_DATA_TYPE_UINT64,
        TensorElement::S64 => CU_TENSOR_MAP_DATA_TYPE_INT64,
        TensorElement::F16 => CU_TENSOR_MAP_DATA_TYPE_FLOAT16,
        TensorElement::F32 => CU_TENSOR_MAP_DATA_TYPE_FLOAT32,
        TensorElement::F32Ftz => CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ,
        TensorElement::F64 => CU_TENSOR_MAP_DATA_TYPE_FLOAT64,
        TensorElement::Bf16 => CU_TENSOR_MAP_DATA_TYPE_BFLOAT16,
        TensorElement::Tf32 => CU_TENSOR_MAP_DATA_TYPE_TFLOAT32,
        TensorElement::Tf32Ftz => CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ,
    }
}

fn interleave(interleave: Interleave) -> CUtensorMapInterleave {
    match interleave {
        Interleave::None => CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE,
        Interleave::Bytes16 => CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_16B,
        Interleave::Bytes32 => CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_32B,
    }
}

fn swizzle(swizzle: Swizzle) -> CUtensorMapSwizzle {
    match swizzle {
        Swizzle::None => CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_NONE,
        Swizzle::Bytes32 => CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_32B,
        Swizzle::Bytes64 => CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_64B,
        Swizzle::Bytes128 => CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_128B,
    }
}

fn l2_promotion(promotion: L2Promotion) -> CUtensorMapL2promotion {
    match promotion {
        L2Promotion::None => CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_NONE,
        L2Promotion::Bytes64 => CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_L2_64B,
        L2Promotion::Bytes128 => CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
        L2Promotion::Bytes256 => CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
    }
}

fn fill(fill: TensorFill) -> CUtensorMapFloatOOBfill {
    use CUtensorMapFloatOOBfill::*;
    match fill {
        TensorFill::Zero => CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
        TensorFill::Nan => CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA,
    }
}
