//! Textures and surfaces. They last as long as the process.

use std::mem::{MaybeUninit, zeroed};
use std::ptr::{null, null_mut};

use anyhow::{Result, ensure};
use cudarc::driver::sys::{self, CUarray_format as Format, CUmemorytype as Memory};

use ptxgen_gpu_judge::device::{Image, Number};

pub struct ImageObject {
    image: Image,
    handle: u64,
    levels: Vec<sys::CUarray>,
    linear: sys::CUdeviceptr,
}

impl ImageObject {
    pub fn new(image: Image) -> Result<Self> {
        let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
        let shape = sys::CUDA_ARRAY3D_DESCRIPTOR {
            Width: image.size[0],
            Height: image.size[1],
            Depth: image.size[2],
            Format: match (image.number, image.channel_bytes) {
                (Number::Float, _) => Format::CU_AD_FORMAT_FLOAT,
                (Number::Signed, _) => Format::CU_AD_FORMAT_SIGNED_INT32,
                (Number::Unsigned, 1) => Format::CU_AD_FORMAT_UNSIGNED_INT8,
                (Number::Unsigned, 2) => Format::CU_AD_FORMAT_UNSIGNED_INT16,
                (Number::Unsigned, _) => Format::CU_AD_FORMAT_UNSIGNED_INT32,
            },
            NumChannels: image.channels as u32,
            Flags: flag(image.layered, sys::CUDA_ARRAY3D_LAYERED)
                | flag(image.cube, sys::CUDA_ARRAY3D_CUBEMAP)
                | flag(image.surface, sys::CUDA_ARRAY3D_SURFACE_LDST),
        };
        let mut object = Self {
            image,
            handle: 0,
            linear: 0,
            levels: vec![null_mut(); if image.surface { 1 } else { 2 }],
        };
        // SAFETY: zeros are valid for these plain structures, and every pointer is to a local.
        unsafe {
            let mut resource: sys::CUDA_RESOURCE_DESC = zeroed();
            if image.surface {
                sys::cuArray3DCreate_v2(&mut object.levels[0], &shape).result()?;
                resource.res.array.hArray = object.levels[0];
                sys::cuSurfObjectCreate(&mut object.handle, &resource).result()?;
                return Ok(object);
            }
            let as_integers = flag(image.number != Number::Float, sys::CU_TRSF_READ_AS_INTEGER);
            if image.linear {
                sys::cuMemAlloc_v2(&mut object.linear, image.bytes(0)).result()?;
                resource.resType = sys::CUresourcetype::CU_RESOURCE_TYPE_LINEAR;
                let row = &mut resource.res.linear;
                (row.devPtr, row.format, row.numChannels, row.sizeInBytes) = (
                    object.linear,
                    shape.Format,
                    shape.NumChannels,
                    image.bytes(0),
                );
                let sampling = sys::CUDA_TEXTURE_DESC {
                    flags: as_integers,
                    ..zeroed()
                };
                sys::cuTexObjectCreate(&mut object.handle, &resource, &sampling, null())
                    .result()?;
                return Ok(object);
            }
            let mut mipmap = null_mut();
            sys::cuMipmappedArrayCreate(&mut mipmap, &shape, 2).result()?;
            for (level, array) in (0..).zip(&mut object.levels) {
                sys::cuMipmappedArrayGetLevel(array, mipmap, level).result()?;
            }
            resource.resType = sys::CUresourcetype::CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
            resource.res.mipmap.hMipmappedArray = mipmap;
            let sampling = sys::CUDA_TEXTURE_DESC {
                addressMode: [sys::CUaddress_mode::CU_TR_ADDRESS_MODE_CLAMP; 3],
                flags: sys::CU_TRSF_NORMALIZED_COORDINATES | as_integers,
                maxMipmapLevelClamp: 1.0,
                ..zeroed()
            };
            sys::cuTexObjectCreate(&mut object.handle, &resource, &sampling, null()).result()?;
        }
        Ok(object)
    }

    /// Returns its handle.
    pub fn fill(&self, levels: &[Vec<u8>]) -> Result<u64> {
        for (level, bytes) in levels.iter().enumerate() {
            self.copy(level, &mut bytes.clone(), true)?;
        }
        Ok(self.handle)
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.image.bytes(0)];
        self.copy(0, &mut bytes, false)?;
        Ok(bytes)
    }

    fn copy(&self, level: usize, bytes: &mut [u8], inward: bool) -> Result<()> {
        ensure!(
            bytes.len() == self.image.bytes(level),
            "the bytes do not fit the image"
        );
        if self.image.linear {
            // SAFETY: the memory has the size of the first level.
            return Ok(unsafe {
                sys::cuMemcpyHtoD_v2(
                    self.linear,
                    bytes.as_ptr().cast(),
                    if level == 0 { bytes.len() } else { 0 },
                )
            }
            .result()?);
        }
        let [width, height, depth] = self.image.extent(level);
        let (array, pitch) = (self.levels[level], width * self.image.texel_bytes());
        let (host, device) = (Memory::CU_MEMORYTYPE_HOST, Memory::CU_MEMORYTYPE_ARRAY);
        let mut copy = MaybeUninit::<sys::CUDA_MEMCPY3D>::zeroed();
        // SAFETY: zeros are valid for all but the two kinds of memory, which are set first; the
        // bytes fit the level.
        unsafe {
            (&raw mut (*copy.as_mut_ptr()).srcMemoryType).write(if inward { host } else { device });
            (&raw mut (*copy.as_mut_ptr()).dstMemoryType).write(if inward { device } else { host });
            let copy = copy.assume_init_mut();
            if inward {
                (copy.srcHost, copy.srcPitch, copy.srcHeight, copy.dstArray) =
                    (bytes.as_ptr().cast(), pitch, height, array);
            } else {
                (copy.dstHost, copy.dstPitch, copy.dstHeight, copy.srcArray) =
                    (bytes.as_mut_ptr().cast(), pitch, height, array);
            }
            (copy.WidthInBytes, copy.Height, copy.Depth) = (pitch, height, depth);
            Ok(sys::cuMemcpy3D_v2(copy).result()?)
        }
    }
}
