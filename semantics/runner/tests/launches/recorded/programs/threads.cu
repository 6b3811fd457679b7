// Threads that work together. No result depends on their order.
// record threads: -arch=compute_90
// record threads-debug: -arch=compute_80 -G
#include "inputs.cuh"

constexpr u32 ALL = ~0u;

KERNEL indices(u32 *out) {
  int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  u32 lane, below, above;
  asm("mov.u32 %0, %%laneid; mov.u32 %1, %%lanemask_lt; mov.u32 %2, %%lanemask_ge;"
      : "=r"(lane), "=r"(below), "=r"(above));
  out[block * blockDim.x * blockDim.y * blockDim.z + t] =
      (threadIdx.x | threadIdx.y << 4 | threadIdx.z << 8 | lane << 12 | block << 20) + below * 3 + above + warpSize;
}

KERNEL warp_collectives(const u32 *in, u32 *out) {
  int t = thread(), lane = t % 32;
  u32 value = in[t];
  out += t * 10;
  out[0] = __shfl_sync(ALL, value, value, 8) + __shfl_up_sync(ALL, value, 3, 16);
  out[1] = __shfl_down_sync(ALL, (u64)value << 7, 5) >> 9 ^ __shfl_xor_sync(ALL, value, 21, 4);
  u32 odd = out[2] = __ballot_sync(ALL, value & 1);
  u32 peers = out[3] = __match_any_sync(ALL, (u64)(value % 5) << 33);
  out[4] = __reduce_add_sync(peers, value) ^ __reduce_min_sync(peers, (int)value);
  int same;
  if (value & 1) {
    out[5] = __shfl_sync(odd, value, __ffs(odd) - 1) + __all_sync(odd, value & 2);
    out[6] = __match_all_sync(odd, value & 1, &same) + same;
  } else {
    out[5] = __reduce_xor_sync(~odd, value) + __any_sync(~odd, value % 16 == 0) + __uni_sync(~odd, value & 4);
  }
  // The two halves meet, although they are at different statements.
  if (lane < 16) out[7] = __shfl_xor_sync(ALL, value + 1, 16);
  else out[8] = __shfl_xor_sync(ALL, value * 3, 16);
  if (lane >= 20) return;
  out[9] = __ballot_sync(ALL, value & 8);
}

KERNEL block_barriers(const u32 *in, u32 *out) {
  __shared__ u32 mailbox[32];
  int t = threadIdx.x;
  u32 value = in[t];
  u32 result = __syncthreads_count(value & 1) + 256 * !!__syncthreads_and(value) + 512 * !!__syncthreads_or(value < 9);
  for (int round = 0; round < 4; round++) {
    if (t < 32) {
      mailbox[t] = value + round;
      asm volatile("bar.arrive 1, 64;" ::: "memory");
      asm volatile("bar.sync 2, 64;" ::: "memory");
    } else if (t < 64) {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      result = result * 5 + mailbox[63 - t];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
  out[t] = result;
  if (t >= 70) return;
  __syncthreads();
  if (t < 20) mailbox[t] = out[t + 40];
  __syncthreads();
  out[t] += mailbox[t % 20];
}

struct Totals {
  u32 sum, any, all, parity, wrapping, falling, product;
  int least, most;
  float real;
  double precise;
  u64 wide, widest;
  u16 narrow;
};
__device__ void accumulate(Totals *totals, u32 value) {
  atomicAdd(&totals->sum, value);
  atomicOr(&totals->any, 1u << value % 29);
  atomicAnd(&totals->all, value | 0xf0f0);
  atomicXor_system(&totals->parity, value);
  atomicInc(&totals->wrapping, 17);
  atomicDec(&totals->falling, 23);
  atomicMin(&totals->least, (int)value);
  atomicMax(&totals->most, (int)value);
  atomicAdd(&totals->real, value % 64 * 0.25f);
  atomicAdd(&totals->precise, value * 0.5);
  atomicAdd(&totals->wide, (u64)value << 9);
  atomicMax(&totals->widest, (u64)value * value);
  for (u32 old = 0, seen; (seen = atomicCAS(&totals->product, old, (old + 1) * (value | 1) - 1)) != old;) old = seen;
  for (u16 old = 0, seen; (seen = atomicCAS(&totals->narrow, old, u16(old + value))) != old;) old = seen;
}

KERNEL atomics(const u32 *in, Totals *totals) {
  __shared__ Totals block;
  if (threadIdx.x == 0) memset(&block, 0, sizeof block), block.all = ALL;
  __syncthreads();
  accumulate(&block, in[thread()]);
  accumulate(totals, in[thread()]);
  __syncthreads();
  if (threadIdx.x == 0) memcpy(&totals[1 + blockIdx.x], &block, offsetof(Totals, narrow) + 2);
}

KERNEL spin_lock(int *lock, volatile u32 *total) {
  while (atomicCAS(lock, 0, 1) != 0) {}
  __threadfence();
  *total = *total + thread();
  __threadfence();
  atomicExch(lock, 0);
}

KERNEL lanes_take_turns(u32 *out) {
  __shared__ volatile int turn;
  __shared__ volatile u32 hash;
  if (threadIdx.x == 0) turn = blockDim.x - 1, hash = 1;
  __syncthreads();
  while (turn != threadIdx.x) __nanosleep(20);
  __threadfence_block();
  out[threadIdx.x] = hash = hash * 31 + threadIdx.x;
  __threadfence_block();
  turn = threadIdx.x - 1;
}

KERNEL look_back_scan(const u8 *in, u32 *out, u32 *ticket, volatile u64 *states) {
  constexpr u64 PARTIAL = 1ull << 32, COMPLETE = 2ull << 32;
  __shared__ u32 tile, before, warp_sums[2];
  if (threadIdx.x == 0) tile = atomicAdd(ticket, 1);
  __syncthreads();
  int at = tile * 64 + threadIdx.x, lane = threadIdx.x % 32;
  u32 sum = in[at];
  for (int step = 1; step < 32; step *= 2) {
    u32 other = __shfl_up_sync(ALL, sum, step);
    if (lane >= step) sum += other;
  }
  if (lane == 31) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) sum += warp_sums[0];
  if (threadIdx.x == 63) {
    states[tile] = PARTIAL | sum;
    u32 prefix = 0;
    for (int other = tile - 1; other >= 0; other--) {
      u64 state;
      do state = states[other]; while (state == 0);
      prefix += state;
      if (state & COMPLETE) break;
    }
    states[tile] = COMPLETE | (prefix + sum);
    before = prefix;
  }
  __syncthreads();
  out[at] = before + sum;
}

KERNEL blocks_wait_for_later_ones(u32 *arrived, volatile u32 *values, u32 *out) {
  values[thread()] = thread() * thread();
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    while (*(volatile u32 *)arrived < gridDim.x) {}
    __threadfence();
  }
  __syncthreads();
  out[thread()] = values[gridDim.x * blockDim.x - 1 - thread()];
}

KERNEL bitonic_sort(u16 *keys) {
  extern __shared__ u16 tile[];
  int t = threadIdx.x;
  tile[t] = keys[thread()];
  for (int size = 2; size <= blockDim.x; size *= 2)
    for (int stride = size / 2; stride > 0; stride /= 2) {
      __syncthreads();
      u16 own = tile[t], other = tile[t ^ stride];
      __syncthreads();
      tile[t] = !(t & size) == !(t & stride) ? min(own, other) : max(own, other);
    }
  keys[thread()] = tile[t];
}

KERNEL cached_vectors(const uint4 *__restrict__ in, uint4 *out, short2 *narrow) {
  int t = thread();
  uint4 a = __ldg(in + t), b = __ldcs(in + 63 - t);
  char4 c = __ldca((const char4 *)in + t);
  ulonglong2 d = __ldcv((const ulonglong2 *)in + t / 2);
  asm volatile("prefetch.global.L2 [%0];" ::"l"(in + t));
  __stcs(out + t, make_uint4(a.w + b.x, a.z ^ c.x, d.y >> 20, a.x - b.y));
  __stwt(narrow + t, make_short2(c.y * c.z, c.w));
}

int main() {
  u32 *words = random_bits<u32>(256);
  indices<<<dim3(2, 1, 3), dim3(5, 3, 3)>>>(zeros<u32>(270));
  warp_collectives<<<1, 64>>>(words, zeros<u32>(640));
  block_barriers<<<1, 100>>>(words, zeros<u32>(100));
  atomics<<<3, 50>>>(words, zeros<Totals>(4));
  spin_lock<<<2, 48>>>(zeros<int>(1), zeros<u32>(1));
  lanes_take_turns<<<1, 40>>>(zeros<u32>(40));
  look_back_scan<<<16, 64>>>((u8 *)words, zeros<u32>(1024), zeros<u32>(1), zeros<u64>(16));
  blocks_wait_for_later_ones<<<20, 32>>>(zeros<u32>(1), zeros<u32>(640), zeros<u32>(640));
  bitonic_sort<<<1, 1024, 2048>>>(random_bits<u16>(1024));
  cached_vectors<<<2, 32>>>((uint4 *)words, zeros<uint4>(64), zeros<short2>(64));
  cudaDeviceSynchronize();
}
