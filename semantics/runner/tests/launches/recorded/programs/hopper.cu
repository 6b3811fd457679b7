// Asynchronous copies, clusters and tensor cores, in inline PTX.
// record hopper: -gencode=arch=compute_90a,code=compute_90a
#include "inputs.cuh"
#include <cuda.h>
#include <cuda_fp16.h>

#define PTX(text, ...) asm volatile(text ::__VA_ARGS__ : "memory")

__device__ u32 shared(const void *pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void start_barrier(u64 *barrier) {
  if (threadIdx.x == 0) {
    PTX("mbarrier.init.shared.b64 [%0], 1;", "r"(shared(barrier)));
    PTX("fence.mbarrier_init.release.cluster; fence.proxy.async;");
  }
  PTX("barrier.cluster.arrive; barrier.cluster.wait;");
}
__device__ void expect(u64 *barrier, int bytes) {
  PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;", "r"(shared(barrier)), "r"(bytes));
}
__device__ void wait(u64 *barrier) {
  PTX("{ .reg .pred done; AGAIN: mbarrier.try_wait.parity.acquire.cluster.shared.b64 done, [%0], 0;"
      "  @!done bra AGAIN; }", "r"(shared(barrier)));
}
__device__ void publish_to_copies() {
  PTX("fence.proxy.async;");
  __syncthreads();
}

KERNEL copy_then_multiply(const half *in, uint4 *out) {
  __shared__ alignas(16) half tile[2][16][16];
  int lane = threadIdx.x;
  for (int i = 0; i < 2; i++)
    PTX("cp.async.cg.shared.global [%0], [%1], 16, %2; cp.async.commit_group;",
        "r"(shared(tile[i]) + lane * 16), "l"(in + i * 256 + lane * 8), "r"(lane % 7 ? 16 : 6));
  PTX("cp.async.wait_group 0;");
  __syncwarp();
  u32 a[4], b[2], d[2] = {};
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
      : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3]) : "r"(shared(&tile[0][lane % 16][lane / 16 * 8])) : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
      : "=r"(b[0]), "=r"(b[1]) : "r"(shared(tile[1][lane % 16])) : "memory");
  asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
      : "+r"(d[0]), "+r"(d[1]) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
  __syncwarp();
  PTX("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0], {%1, %2};", "r"(shared(tile[0][lane % 16])), "r"(d[0]), "r"(d[1]));
  __syncwarp();
  out[lane] = ((uint4 *)tile)[lane];
}

KERNEL bulk_reduction(const u32 *in, u32 *sums) {
  __shared__ alignas(16) u32 tile[64];
  __shared__ u64 barrier;
  start_barrier(&barrier);
  if (threadIdx.x == 0) {
    expect(&barrier, 256);
    PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 256, [%2];",
        "r"(shared(tile)), "l"(in + blockIdx.x * 64), "r"(shared(&barrier)));
  }
  wait(&barrier);
  tile[threadIdx.x] *= threadIdx.x;
  publish_to_copies();
  if (threadIdx.x == 0)
    PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%0], [%1], 256;"
        "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;", "l"(sums), "r"(shared(tile)));
}

KERNEL __cluster_dims__(2) store_to_peer(u32 *out) {
  __shared__ u32 inbox[32];
  __shared__ u64 barrier;
  start_barrier(&barrier);
  if (threadIdx.x == 0) expect(&barrier, 128);
  PTX("{ .reg .b32 place, barrier; mapa.shared::cluster.u32 place, %0, %2; mapa.shared::cluster.u32 barrier, %1, %2;"
      "  st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [place], %3, [barrier]; }",
      "r"(shared(&inbox[31 - threadIdx.x])), "r"(shared(&barrier)), "r"(~blockIdx.x & 1), "r"(thread() * 7));
  wait(&barrier);
  out[thread()] = inbox[threadIdx.x];
  PTX("barrier.cluster.arrive; barrier.cluster.wait;");
}

// Both blocks get a tile that hangs over the tensor's edge. They write it out as it lies, and through a second map.
KERNEL __cluster_dims__(2) multicast_tile(const __grid_constant__ CUtensorMap from,
                                          const __grid_constant__ CUtensorMap to, u16 *raw) {
  __shared__ alignas(1024) u16 tile[16 * 32];
  __shared__ u64 barrier;
  start_barrier(&barrier);
  if (threadIdx.x == 0) expect(&barrier, sizeof tile);
  if (thread() == 0)
    PTX("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
        " [%0], [%1, {40, -3}], [%2], %3;", "r"(shared(tile)), "l"(&from), "r"(shared(&barrier)), "h"((u16)3));
  wait(&barrier);
  for (int i = threadIdx.x; i < 512; i += blockDim.x) raw[blockIdx.x * 512 + i] = tile[i]++;
  publish_to_copies();
  if (threadIdx.x == 0)
    PTX("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%2, 5}], [%1];"
        "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;", "l"(&to), "r"(shared(tile)), "r"(blockIdx.x * 40));
  PTX("barrier.cluster.arrive; barrier.cluster.wait;");
}

KERNEL image_columns(const __grid_constant__ CUtensorMap image, u16 *raw) {
  __shared__ alignas(1024) u16 tile[32 * 16];
  __shared__ u64 barrier;
  start_barrier(&barrier);
  if (threadIdx.x == 0) {
    expect(&barrier, sizeof tile);
    PTX("cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes"
        " [%0], [%1, {0, -1, 0, 0}], [%2], {%3, %4};",
        "r"(shared(tile)), "l"(&image), "r"(shared(&barrier)), "h"((u16)blockIdx.x), "h"((u16)1));
  }
  wait(&barrier);
  for (int i = threadIdx.x; i < 512; i += blockDim.x) raw[blockIdx.x * 512 + i] = tile[i];
}

template <class Function> Function *driver_function(const char *name) {
  void *function;
  cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault);
  return (Function *)function;
}
#define DRIVER(name) driver_function<decltype(name)>(#name)

const cuuint32_t ONES[] = {1, 1, 1, 1};

CUtensorMap matrix_map(u16 *matrix) {
  CUtensorMap map;
  cuuint64_t dimensions[] = {64, 16}, strides[] = {128};
  cuuint32_t box[] = {32, 16};
  DRIVER(cuTensorMapEncodeTiled)(&map, CU_TENSOR_MAP_DATA_TYPE_UINT16, 2, matrix, dimensions, strides, box, ONES,
      CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_64B, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

CUtensorMap image_map(u16 *image) {
  CUtensorMap map;
  cuuint64_t dimensions[] = {16, 6, 5, 2}, strides[] = {32, 192, 960};
  int corner[] = {-1, -1};
  DRIVER(cuTensorMapEncodeIm2col)(&map, CU_TENSOR_MAP_DATA_TYPE_UINT16, 4, image, dimensions, strides, corner, corner, 16, 32, ONES,
      CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_32B, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

int main() {
  u16 *bits = random_bits<u16>(1024);
  copy_then_multiply<<<1, 32>>>(uniform<half>(512, -2, 2), zeros<uint4>(32));
  bulk_reduction<<<4, 64>>>((u32 *)bits, zeros<u32>(64));
  store_to_peer<<<4, 32>>>(zeros<u32>(128));
  multicast_tile<<<2, 64>>>(matrix_map(bits), matrix_map(zeros<u16>(1024)), zeros<u16>(1024));
  image_columns<<<3, 32>>>(image_map(bits), zeros<u16>(1536));
  cudaDeviceSynchronize();
}
