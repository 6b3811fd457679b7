// What programs in the wild do, although the manuals are silent or advise against it.
// record habits: -arch=compute_90
#include "inputs.cuh"

// Before sm_70 a warp ran in lockstep, and much code still counts on that.
KERNEL lockstep_reduction(const int *in, int *out) {
  __shared__ volatile int sums[64];
  int t = threadIdx.x;
  sums[t] = in[t];
  __syncthreads();
  if (t >= 32) return;
  for (int step = 32; step > 0; step /= 2) sums[t] += sums[t + step];
  if (t == 0) *out = sums[0];
}

KERNEL active_masks(const int *in, u32 *out) {
  int t = thread();
  for (int i = 0; i < in[t] % 4; i++) out[t] = out[t] * 3 + __activemask();
  if (in[t] & 4) out[t + 48] = __shfl_sync(__activemask(), t, __ffs(__activemask()) - 1);
  out[t + 96] = __ballot_sync(__activemask(), t % 3);
}

// The second warp lacks half of the lanes that the mask names.
KERNEL full_mask_in_partial_warp(const int *in, int *out) {
  int value = in[thread()];
  for (int step = 8; step > 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
  out[thread()] = value + __reduce_max_sync(~0u, value) + __all_sync(~0u, value) + __match_any_sync(~0u, value);
}

// Whole warps wait at different statements, and half a warp has left.
KERNEL barrier_in_branches(int *out) {
  __shared__ int slots[96];
  int t = threadIdx.x;
  if (t >= 80) return;
  if (t < 32) {
    slots[t] = t * t;
    __syncthreads();
    out[t] = slots[t + 40];
  } else {
    slots[t] = -t;
    __syncthreads();
    out[t] = slots[t % 32] + 1;
  }
}

KERNEL aliased_dynamic_memory(int back, int *out) {
  extern __shared__ int words[];
  extern __shared__ __align__(16) u8 bytes[];
  __shared__ char odd[3];
  odd[thread() % 3] = 1;
  words[thread()] = thread() * 0x01020304;
  __syncthreads();
  u32 before_start = __cvta_generic_to_shared(words) - back, value, size;
  asm volatile("ld.shared.u32 %0, [%2 + 65536]; mov.u32 %1, %%dynamic_smem_size;"
               : "=r"(value), "=r"(size) : "r"(before_start + thread() * 4) : "memory");
  out[thread()] = bytes[thread() + 1] + odd[back % 3] + value + size + (size_t)bytes % 16;
}

KERNEL wait_for_clock(int *out) {
  for (i64 start = clock64(); clock64() - start < 20000;) {}
  out[thread()] = 1;
}

struct alignas(16) Wide {
  u64 low, high;
};
KERNEL wide_atomics(Wide *wide, float4 *sums) {
  Wide old = {}, seen;
  while (seen = atomicCAS(wide, old, Wide{old.low + thread(), old.high + 3}), seen.high != old.high) old = seen;
  atomicAdd(sums, make_float4(1, thread(), 1e-40f, -0.5f));
}

struct Large {
  u16 table[3000];
};
KERNEL large_parameter(Large large, int *out) { out[thread()] = large.table[thread() * 91]; }

int main() {
  int *in = uniform<int>(64, 0, 1000);
  lockstep_reduction<<<1, 64>>>(in, zeros<int>(1));
  active_masks<<<1, 48>>>(in, zeros<u32>(144));
  full_mask_in_partial_warp<<<1, 48>>>(in, zeros<int>(48));
  barrier_in_branches<<<1, 96>>>(zeros<int>(96));
  aliased_dynamic_memory<<<1, 32, 200>>>(65536, zeros<int>(32));
  wait_for_clock<<<2, 32>>>(zeros<int>(64));
  wide_atomics<<<2, 20>>>(zeros<Wide>(1), zeros<float4>(1));
  static Large large;
  for (int i = 0; i < 3000; i++) large.table[i] = i % 251;
  large_parameter<<<1, 32>>>(large, zeros<int>(32));
  cudaDeviceSynchronize();
}
