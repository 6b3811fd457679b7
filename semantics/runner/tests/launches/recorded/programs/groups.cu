// Cooperative groups, and the synchronization of libcu++.
// record-results groups: -arch=compute_90
#include "inputs.cuh"
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/semaphore>

#pragma nv_diag_suppress static_var_with_dynamic_init
namespace cg = cooperative_groups;
constexpr auto BLOCK = cuda::thread_scope_block;

KERNEL tiles(const int *in, int *out) {
  auto block = cg::this_thread_block();
  auto eight = cg::tiled_partition<8>(block);
  auto two_warps = cg::tiled_partition<64>(block);
  int value = in[thread()];
  out += thread() * 5;
  out[0] = cg::reduce(eight, value, cg::plus<int>()) + eight.shfl_down(value, 1) + eight.ballot(value & 1);
  out[1] = cg::exclusive_scan(eight, value) + eight.meta_group_rank();
  out[2] = cg::reduce(two_warps, value, cg::greater<int>()) + two_warps.any(value == 5);
  out[3] = cg::inclusive_scan(two_warps, value) + two_warps.shfl(value, 40);
  out[4] = cg::reduce(cg::tiled_partition<32>(block), value * 0.37f, cg::plus<float>());
}

KERNEL partitions(const int *in, int *out, int *total) {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  int value = in[thread()];
  auto same = cg::labeled_partition(warp, value % 5);
  auto side = cg::binary_partition(warp, value > 400);
  out[thread() * 2] = cg::inclusive_scan(same, value) * 32 + same.thread_rank();
  out[thread() * 2 + 1] = cg::reduce(side, value, cg::bit_xor<int>()) + side.shfl(value, 0);
  if (value % 3 == 0) {
    auto active = cg::coalesced_threads();
    int sum = cg::reduce(active, value, cg::plus<int>());
    if (active.thread_rank() == 0) atomicAdd(total, sum);
  }
}

KERNEL grid_steps(int *even, int *odd) {
  auto grid = cg::this_grid();
  for (int step = 1; step < 9; step *= 2) {
    odd[thread()] = even[thread()] + even[(thread() + 37 * step) % grid.size()];
    grid.sync();
    even[thread()] = odd[grid.size() - 1 - thread()] / 2;
    grid.sync();
  }
}

KERNEL __cluster_dims__(4) cluster_histogram(const int *in, int *out) {
  __shared__ int bins[16];
  auto cluster = cg::this_cluster();
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  cluster.sync();
  int bin = in[thread()] % 64;
  int *place = cluster.map_shared_rank(bins, bin / 16) + bin % 16;
  atomicAdd(place, 1 + 256 * cluster.query_shared_rank(place));
  cluster.sync();
  if (threadIdx.x < 16)
    out[blockIdx.x * 16 + threadIdx.x] = *cluster.map_shared_rank(bins + threadIdx.x, cluster.block_rank() ^ 1);
  cluster.barrier_wait(cluster.barrier_arrive());
}

KERNEL group_copy(const int *in, int *out) {
  __shared__ alignas(16) int tile[2][100];
  auto block = cg::this_thread_block();
  cg::memcpy_async(block, tile[0], in, cuda::aligned_size_t<16>(400));
  cg::memcpy_async(block, tile[1], in + 101, 396);
  cg::wait(block);
  out[thread()] = tile[0][99 - thread()] - tile[1][thread()];
}

KERNEL barrier_phases(const int *in, int *out) {
  __shared__ cuda::barrier<BLOCK> barrier;
  __shared__ alignas(16) int tile[64];
  auto block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  block.sync();
  for (int round = 0; round < 4; round++) {
    if (round % 2) cuda::memcpy_async(block, tile, in + 64 * round, cuda::aligned_size_t<16>(256), barrier);
    else cuda::memcpy_async(tile + thread(), in + 64 * round + thread(), 4, barrier);
    barrier.arrive_and_wait();
    out[thread()] = out[thread()] * 3 + tile[63 - thread()];
    barrier.wait(barrier.arrive());
  }
  if (thread() % 2) barrier.arrive_and_drop();
  else for (int round = 0; round < 2; round++) barrier.arrive_and_wait();
}

KERNEL pipeline_roles(const int *in, int *out) {
  __shared__ cuda::pipeline_shared_state<BLOCK, 2> state;
  __shared__ int stages[2][32];
  int lane = threadIdx.x / 2;
  bool produces = threadIdx.x % 2;
  auto role = produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer;
  auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state, role);
  for (int round = 0; round < 7; round++) {
    if (produces) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&stages[round % 2][lane], in + round * 32 + lane, 4, pipeline);
      pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      out[lane] = out[lane] * 3 + stages[round % 2][31 - lane];
      pipeline.consumer_release();
    }
  }
}

KERNEL latch_and_semaphore(const int *in, int *out, u8 *bytes) {
  __shared__ alignas(8) char space[sizeof(cuda::latch<BLOCK>)];
  auto &latch = *(cuda::latch<BLOCK> *)space;
  __shared__ cuda::binary_semaphore<BLOCK> semaphore;
  __shared__ cuda::atomic<int, BLOCK> flag;
  __shared__ int total;
  if (threadIdx.x == 0) {
    new (&latch) cuda::latch<BLOCK>(blockDim.x);
    new (&semaphore) cuda::binary_semaphore<BLOCK>(1);
    flag.store(total = 0);
  }
  __syncthreads();
  semaphore.acquire();
  total += in[thread()];
  semaphore.release();
  latch.arrive_and_wait();
  if (threadIdx.x == 35) flag.store(total, cuda::memory_order_release), flag.notify_all();
  flag.wait(0, cuda::memory_order_acquire);
  out[thread()] = flag.load();
  cuda::atomic_ref<u8, cuda::thread_scope_device>(bytes[thread() % 8]).fetch_add(in[thread()]);
}

int main() {
  int *in = uniform<int>(512, 0, 1000);
  tiles<<<1, 128>>>(in, zeros<int>(640));
  partitions<<<1, 64>>>(in, zeros<int>(128), zeros<int>(1));
  int *even = uniform<int>(384, 0, 1000), *odd = zeros<int>(384);
  void *arguments[] = {&even, &odd};
  cudaLaunchCooperativeKernel((void *)grid_steps, 6, 64, arguments);
  cluster_histogram<<<8, 64>>>(in, zeros<int>(128));
  group_copy<<<1, 64>>>(in, zeros<int>(64));
  barrier_phases<<<1, 64>>>(in, zeros<int>(64));
  pipeline_roles<<<1, 64>>>(in, zeros<int>(32));
  latch_and_semaphore<<<2, 40>>>(in, zeros<int>(80), zeros<u8>(8));
  cudaDeviceSynchronize();
}
