// Buffers on the device with reproducible contents.
#pragma once
#include <cstdint>
#include <cstring>
#include <cuda_runtime.h>
#include <vector>

#define KERNEL extern "C" __global__ void

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = unsigned long long;
using i64 = long long;

__device__ inline int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

// This is SplitMix64, whose nth value depends on nothing but n and the seed.
inline u64 random_word(u64 seed, u64 index) {
  u64 z = (seed << 32) + (index + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

template <class T> T *upload(const std::vector<T> &values) {
  T *buffer;
  cudaMalloc(&buffer, values.size() * sizeof(T));
  cudaMemcpy(buffer, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return buffer;
}

template <class T> T *zeros(size_t count) { return (T *)upload(std::vector<u8>(count * sizeof(T))); }

template <class T> T *random_bits(size_t count, u64 seed = 0) {
  std::vector<u8> bytes(count * sizeof(T));
  for (size_t i = 0; i < bytes.size(); i++) bytes[i] = random_word(seed, i);
  return (T *)upload(bytes);
}

template <class T> T *uniform(size_t count, double low, double high, u64 seed = 0) {
  std::vector<T> values(count);
  for (size_t i = 0; i < count; i++)
    values[i] = T(low + (high - low) * (random_word(seed, i) >> 11) * 0x1p-53);
  return upload(values);
}

// These are special values, then moderate ones, and then any bits.
template <class T> T *awkward(size_t count, u64 seed = 0) {
  const double special[] = {0.0, -0.0, 1, -1, 0.5, 2.5, -3.5, 1e-40, -1e-310, 65520, 3e9, -1e19,
                            3.4e38, __builtin_inf(), -__builtin_inf(), __builtin_nan("")};
  std::vector<T> values(count);
  for (size_t i = 0; i < count; i++) {
    u64 word = random_word(seed, i);
    if (i < count / 4) values[i] = T(special[word % 16]);
    else if (i < count * 3 / 4) values[i] = T((i64)word * 0x1p-63 * (i % 2 ? 1 : 12));
    else memcpy((void *)&values[i], &word, sizeof(T));
  }
  return upload(values);
}
