// Uses each type and helper of the released C++ headers.

#include <cuda_fp16.h>
#include <ptx/add.cuh>
#include <ptx/atom.cuh>
#include <ptx/ld.cuh>
#include <ptx/shfl.cuh>
#include <ptx/sreg.cuh>
#include <ptx/st.cuh>
#include <ptx/tcgen05.cuh>
#include <ptx/wgmma.cuh>

__constant__ unsigned weight;

__global__ void everyday(unsigned* values, __half2 halves, unsigned long long descriptor) {
  __shared__ float tile[4];
  unsigned own = values[ptx::sreg::tid_x()];
  ptx::Global global = ptx::to_global(values) + 16;
  ptx::Shared shared = ptx::to_shared(tile);
  ptx::SharedCluster remote = shared;
  ptx::Local local = ptx::to_local(&own);
  ptx::Const constant = ptx::to_const(&weight);
  ptx::Param parameter(descriptor);
  own += ptx::ld_local_u32(local) + ptx::ld_const_u32(constant) + remote.bits + parameter.bits;

  ptx::F16x2 sum = ptx::add_f16x2(ptx::bit_cast<ptx::F16x2>(halves), own);
  auto [shuffled, is_valid] = ptx::shfl_sync_up_b32_pred(sum.bits, 1, 0, 0xffffffffu);
  ptx::B128 wide = ptx::ld_global_b128(global);
  own = is_valid ? shuffled : unsigned(wide.low + wide.high);

  float pair[2] = {1, 2};
  ptx::Array<float, 2> loaded = ptx::ld_shared_v2_f32(shared);
  ptx::st_shared_v2_f32(shared, pair);
  ptx::st_shared_v2_f32(shared, loaded);
  ptx::st_shared_v2_f32(shared, {loaded[1], loaded[0]});

#ifdef PTX_HAS_SM_90A
  ptx::Accumulator<float, 4> sums;
  ptx::wgmma_fence_sync_aligned();
  ptx::wgmma_mma_async_sync_aligned_m64n8k16_f32_f16_f16<1, 1, 0, 0>(sums, descriptor, descriptor, true);
  ptx::wgmma_commit_group_sync_aligned();
  own += unsigned(sums.wait()[0]);
#elif defined(PTX_HAS_SM_100F)
  auto pending = ptx::tcgen05_ld_sync_aligned_32x32b_x2_b32(ptx::Tmem(own));
  own += pending.wait()[1];
#elif defined(__CUDA_ARCH__)
#error "the test's targets each have one of these macros"
#endif
  ptx::atom_global_max_u32(global, own);
}
