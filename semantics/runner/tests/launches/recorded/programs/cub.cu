// The primitives of CUB for a block and for a warp.
// record-results cub: -arch=compute_90
#include "inputs.cuh"
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

KERNEL block_radix_sort(float *keys, int *places) {
  float own[4];
  int from[4];
  cub::BlockLoad<float, 96, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>().Load(keys, own);
  for (int i = 0; i < 4; i++) from[i] = thread() * 4 + i;
  cub::BlockRadixSort<float, 96, 4, int>().SortDescending(own, from);
  cub::BlockStore<float, 96, 4, cub::BLOCK_STORE_TRANSPOSE>().Store(keys, own);
  cub::BlockStore<int, 96, 4, cub::BLOCK_STORE_VECTORIZE>().Store(places, from);
}

KERNEL block_merge_sort(i64 *keys) {
  i64 own[3];
  cub::LoadDirectBlocked(thread(), keys, own);
  cub::BlockMergeSort<i64, 64, 3>().Sort(own, [](i64 a, i64 b) { return a < b; });
  cub::StoreDirectBlocked(thread(), keys, own);
}

KERNEL block_sums(const int *in, int *out, u32 *histogram) {
  int value = in[thread()], raking, by_warps;
  cub::BlockScan<int, 160, cub::BLOCK_SCAN_RAKING>().ExclusiveSum(value, raking);
  cub::BlockScan<int, 160, cub::BLOCK_SCAN_WARP_SCANS>().InclusiveSum(value, by_warps);
  int total = cub::BlockReduce<int, 160>().Sum(value, 150);
  out[thread()] = raking * 3 + by_warps + (thread() == 0 ? total : 0);
  __shared__ u32 bins[32];
  u8 samples[2] = {u8(value % 32), u8(value / 32)};
  cub::BlockHistogram<u8, 160, 2, 32, cub::BLOCK_HISTO_SORT>().Histogram(samples, bins);
  __syncthreads();
  if (thread() < 32) histogram[thread()] = bins[thread()];
}

KERNEL warp_sums(const int *in, int *out) {
  __shared__ cub::WarpScan<i64, 8>::TempStorage scans[4];
  __shared__ cub::WarpReduce<int>::TempStorage reduction;
  int value = in[thread()];
  i64 prefix;
  cub::WarpScan<i64, 8>(scans[thread() / 8]).InclusiveSum((i64)value << 28, prefix);
  bool is_head = value % 4 == 0;
  int segment = cub::WarpReduce<int>(reduction).HeadSegmentedSum(value, is_head);
  out[thread()] = (prefix >> 26) + (is_head ? segment : 0);
}

int main() {
  int *in = uniform<int>(512, 0, 1000);
  block_radix_sort<<<1, 96>>>(uniform<float>(384, -9, 9), zeros<int>(384));
  block_merge_sort<<<1, 64>>>(random_bits<i64>(192));
  block_sums<<<1, 160>>>(in, zeros<int>(160), zeros<u32>(32));
  warp_sums<<<1, 32>>>(in, zeros<int>(32));
  cudaDeviceSynchronize();
}
