// Kernels for the tests of launches.

#include <stdio.h>

namespace lib {
__global__ void scale(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i];
}
}

__global__ void strided(float *x, long long stride, size_t n) {
  if (threadIdx.x < n) x[threadIdx.x * stride] += 1;
}

__global__ void clear(float *begin, const float *end) {
  for (float *p = begin + threadIdx.x; p < end; p += blockDim.x) *p = 0;
}

// The second load sees the store only if the two pointers alias.
__global__ void alias(int *a, int *b, int *seen) {
  *a = 41;
  *seen = *b + 1;
}

__global__ void copy_bytes(const char *from, char *to) { to[threadIdx.x] = from[threadIdx.x]; }

__global__ void copy_vector(const float4 *from, float4 *to) { *to = *from; }

__global__ void optional(const float *bias, float *out) { *out = bias ? *bias : -1; }

struct Plain { char tag; double weight; int count; };
__global__ void plain(Plain p, double *out) { *out = p.tag + p.weight * p.count; }

struct Pointing { int count; float *out; float value; };
__global__ void pointing(Pointing p) { for (int i = 0; i < p.count; i++) p.out[i] = p.value; }

__global__ void pair(float2 p, float *out) { *out = p.x + p.y; }

__global__ void distance(const float *begin, const float *end, long long *out) { *out = end - begin; }

__constant__ float weights[4];
__device__ int counter = 10;
__global__ void weigh(float *out) { out[threadIdx.x] = weights[threadIdx.x]; }
__global__ void count() { atomicAdd(&counter, 1); }

__global__ void greet(int n) { printf("hello %d\n", n); }

__global__ void race(int *x) {
  __shared__ int tile[64];
  tile[threadIdx.x] = threadIdx.x;
  x[threadIdx.x] = tile[63 - threadIdx.x];
}

__global__ void agree(int *x) { *x = 1; }

__global__ void first_come(int *order) { order[1 + atomicAdd(order, 1)] = blockIdx.x; }

__global__ void endless(volatile unsigned *x) { for (;;) *x = *x + 1; }

__global__ void dynamic(int *out, int last) {
  extern __shared__ int words[];
  words[last - threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = words[last - (blockDim.x - 1 - threadIdx.x)];
}

__global__ void ranks(unsigned *out) {
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(out[blockIdx.x]));
}

// Waits for the kernel before it, which a launch with `overlap` does not do by itself.
__global__ void increment(int *x) {
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
  x[threadIdx.x] += 1;
}

// Copies the box of 1,024 bytes at a column and a row to `out`, as it lies in shared memory.
struct alignas(64) Map { char bytes[128]; };
__device__ void load_box(const Map *map, int column, int row, unsigned *out) {
  __shared__ alignas(1024) unsigned box[256];
  __shared__ unsigned long long barrier;
  unsigned to = __cvta_generic_to_shared(box), at = __cvta_generic_to_shared(&barrier), done = 0;
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(at) : "memory");
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 1024;" ::"r"(at) : "memory");
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
               ::"r"(to), "l"(map), "r"(column), "r"(row), "r"(at) : "memory");
  while (!done)
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                 : "=r"(done) : "r"(at) : "memory");
#pragma unroll 1
  for (int i = 0; i < 256; i++) out[i] = box[i];
}
__global__ void box_by_value(const __grid_constant__ Map map, int column, int row, unsigned *out) {
  load_box(&map, column, row, out);
}
__global__ void box_by_pointer(const Map *map, int column, int row, unsigned *out) { load_box(map, column, row, out); }
