// Matrix and asynchronous instructions, through CUDA's own headers.
#include <cuda/atomic>
#include <cuda/ptx>
#include <mma.h>

using namespace nvcuda;

__global__ void product(const half *a, const half *b, float *c, int *done) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0.0f);
  wmma::load_matrix_sync(left, a, 16);
  wmma::load_matrix_sync(right, b, 16);
  wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(c, sum, 16, wmma::mem_row_major);
  cuda::atomic_ref<int, cuda::thread_scope_device>(*done).fetch_add(1, cuda::memory_order_release);
}

#if __CUDA_ARCH__ >= 900
namespace ptx = cuda::ptx;

__global__ void __cluster_dims__(2, 1, 1) fetch(const int *in, int *out, const void *map) {
  __shared__ alignas(128) int tile[256];
  __shared__ uint64_t arrived;
  int at[2] = {0, (int)ptx::get_sreg_cluster_ctarank()};
  ptx::mbarrier_init(&arrived, 1);
  ptx::fence_proxy_async();
  ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, in, 512, &arrived);
  ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile + 128, map, at, &arrived);
  ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &arrived, 1024);
  while (!ptx::mbarrier_try_wait_parity(&arrived, 0)) {}
  out[threadIdx.x] = tile[threadIdx.x];
}
#endif

#ifdef __CUDA_ARCH_FEAT_SM100_ALL
__global__ void tensor_memory(uint32_t *out) {
  __shared__ uint32_t address;
  uint32_t values[2];
  ptx::tcgen05_alloc(ptx::cta_group_1, &address, 32);
  ptx::tcgen05_ld_32x32b(values, address);
  ptx::tcgen05_wait_ld();
  out[threadIdx.x] = values[0] + values[1];
  ptx::tcgen05_dealloc(ptx::cta_group_1, address, 32);
}
#endif
