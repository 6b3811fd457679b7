//! Uses each macro and each hand-written type of the released `ptx` crate.

#![no_std]
#![allow(unsafe_op_in_unsafe_fn)]

#[cfg(feature = "helpers")]
mod helpers;

use ptx::kernel::{
    Element, InstructionDescriptor, MatrixDescriptor, SharedArray, Swizzle, TensorMap,
};
use ptx::{
    Const, F16, F16x2, Global, Local, Param, Registers, Selector, Shared, match_target, ptx,
    ptx_raw, sreg,
};

ptx::shared! {
    /// One for each thread.
    static SUMS: [u32; 64];
    pub static TILE: [F16], align = 1024;
}

const PRODUCT: u32 = InstructionDescriptor::new(128, 8, Element::F32, Element::F16, Element::F16)
    .sparse(0)
    .saturate()
    .negate(true, false)
    .transpose(false, true)
    .to_bits();

fn last<T, D: ptx::kernel::Declaration>(array: SharedArray<T, D>) -> Shared<T> {
    array.at(array.len() - 1)
}

fn first<T: Registers>(pair: (T, T)) -> T {
    pair.0
}

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn everyday(values: Global<u32>, map: TensorMap, flag: bool) {
    ptx::attributes!(threads = 64, min_blocks = 1, max_registers = 128);
    let thread = sreg::tid_x() as usize;
    let own = values.add(thread).offset(-1).byte_add(4);
    let loaded = ptx!(@flag, "ld.global.nc.L1::no_allocate.u32", [own + 16]).unwrap_or(PRODUCT);
    SUMS.at(thread)
        .write(ptx::add_u32(loaded, ptx::ld_global_u32(own)));
    ptx::bar_sync(0);

    let (low, carry) = ptx::add_cc_u32(last(SUMS).read(), ptx::lop3_b32::<0xe8>(loaded, 1, 2));
    let merged =
        ptx!("vadd.u32.u32.u32" => ".b1", ptx::addc_u32(low, 0, carry) => ".h1", loaded, loaded);
    let (shuffled, _) = ptx!("shfl.sync.up.b32 +pred", merged, 1, 0, u32::MAX);
    let halves: [F16; 2] = F16x2::from_bits(shuffled).into();
    last(TILE).write(halves[1]);
    let doubled: u32;
    ptx_raw!("shl.b32 {}, {}, {};", out(reg32) doubled, in(reg32) shuffled, const 1);

    let mut local = first((doubled, Selector::B0 as u32));
    let pointers = [
        Local::from_ptr(&raw mut local).to_ptr(),
        Const::from_bits(0).to_ptr(),
        SUMS.address().to_ptr(),
    ];
    let parameter: Param<TensorMap> = Param::from_ptr(map.address());
    let total = *pointers[thread % 3] + parameter.to_bits() as u32;
    let descriptor = MatrixDescriptor::new(TILE.address())
        .swizzle(Swizzle::Bytes128)
        .leading(16)
        .stride(1024);
    let descriptor = descriptor.base_offset(1);
    let total = match_target! {
        sm_100a | sm_103a if ptx >= 8.6 => {
            let tmem = ptx::Tmem::from_bits(total).add(0, 1);
            ptx!("tcgen05.cp.cta_group::1.128x256b", tmem, descriptor.tcgen05());
            let pending: ptx::Pending<[u32; 1]> = ptx::tcgen05_ld_sync_aligned_32x32b_x1_b32(tmem);
            let (a, b) = pending.and(ptx::tcgen05_ld_sync_aligned_32x32b_x1_b32(tmem)).wait();
            a[0] + b[0] + tmem.to_bits()
        }
        sm_90a => {
            let mut sums = ptx::Accumulator::<f32, 4>::new([total as f32; 4]);
            let operand = descriptor.wgmma();
            ptx::wgmma_fence_sync_aligned();
            ptx::wgmma_mma_async_sync_aligned_m64n8k16_f32_f16_f16::<1, 1, 0, 0>(&mut sums, operand, operand, true);
            ptx::wgmma_commit_group_sync_aligned();
            let remote: ptx::SharedCluster<u32> = SUMS.address().to_cluster();
            sums.wait::<0>()[0] as u32 + *remote.to_ptr()
        }
        _ => { ptx::redux_sync_add_u32(total ^ descriptor.wgmma() as u32, u32::MAX) }
    };
    ptx::st_global_u32(Global::from_ptr(own.cast::<u8>().to_ptr()), total);
    #[cfg(feature = "printing")]
    if thread == 0 {
        ptx::print!("the total is ");
        ptx::println!("{total}");
    }
}
