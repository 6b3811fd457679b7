#include <ptx/add.cuh>
#include <ptx/atom.cuh>
#include <ptx/mma.cuh>
#include <ptx/shfl.cuh>
#include <ptx/sreg.cuh>
#include <ptx/wgmma.cuh>

extern "C" __global__ void kernel(float* out, const unsigned* in, unsigned long long descriptor) {
  __shared__ unsigned largest;
  unsigned lane = ptx::sreg::laneid();
  unsigned other = ptx::shfl_sync_bfly_b32(in[lane], 1, 31, ~0u);
  int sum = ptx::add_s32(other, ptx::atom_shared_max_u32(ptx::to_shared(&largest), other));
  out[lane] = sum;

#if __CUDA_ARCH__ >= 800
  unsigned a[4] = {in[0], in[1], in[2], in[3]};
  float c[4] = {};
  auto d = ptx::mma_sync_aligned_m16n8k16_row_col_f32_f16_f16_f32(a, {in[4], in[5]}, c);
  out[32 + lane] = d[0] + d[1] + d[2] + d[3];
#endif

#ifdef PTX_HAS_SM_90A
  ptx::Accumulator<float, 4> sums;
  ptx::wgmma_fence_sync_aligned();
  ptx::wgmma_mma_async_sync_aligned_m64n8k16_f32_f16_f16<1, 1, 0, 0>(sums, descriptor, descriptor, true);
  ptx::wgmma_commit_group_sync_aligned();
  out[64 + lane] = sums.wait()[0];
#endif
}
