// CUB's inclusive sums, as C functions for cub.rs. Each returns a cudaError_t.

#include <cstdint>
#include <cub/device/device_scan.cuh>

#define INCLUSIVE_SUM(name, T)                                                                      \
  extern "C" int name(void *scratch, size_t *scratch_bytes, const T *input, T *output, int length, \
                      cudaStream_t stream) {                                                        \
    return cub::DeviceScan::InclusiveSum(scratch, *scratch_bytes, input, output, length, stream);  \
  }

INCLUSIVE_SUM(cub_u32, uint32_t)
INCLUSIVE_SUM(cub_f32, float)
INCLUSIVE_SUM(cub_u64, uint64_t)
