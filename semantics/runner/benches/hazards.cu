// Kernels with the usual patterns of access, for `hazards.rs`. Each has blocks of 256 threads, and buffers of 2^22 words.
#define KERNEL(name) extern "C" __global__ void name(const unsigned *in, unsigned *out)

constexpr unsigned SIDE = 256;

__device__ unsigned thread() { return blockIdx.x * 256 + threadIdx.x; }

KERNEL(arithmetic) {
  unsigned x = in[thread()];
  for (unsigned round = 0; round < 2000; round++) x = (x * 1664525 + round) ^ x >> 13;
  out[thread()] = x;
}

KERNEL(stream) { out[thread()] += 3 * in[thread()]; }

KERNEL(reduction) {
  __shared__ unsigned sums[256];
  sums[threadIdx.x] = in[thread()];
  for (unsigned half = 128; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(out, sums[0]);
}

KERNEL(plain_product) {
  unsigned row = thread() / SIDE, column = thread() % SIDE, sum = 0;
  for (unsigned k = 0; k < SIDE; k++) sum += in[row * SIDE + k] * in[(SIDE + k) * SIDE + column];
  out[thread()] = sum;
}

KERNEL(tiled_product) {
  __shared__ unsigned a[16][16], b[16][16];
  unsigned x = threadIdx.x % 16, y = threadIdx.x / 16, sum = 0;
  unsigned row = blockIdx.x / 16 * 16 + y, column = blockIdx.x % 16 * 16 + x;
  for (unsigned start = 0; start < SIDE; start += 16) {
    a[y][x] = in[row * SIDE + start + x];
    b[y][x] = in[(SIDE + start + y) * SIDE + column];
    __syncthreads();
    for (unsigned k = 0; k < 16; k++) sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  out[row * SIDE + column] = sum;
}

KERNEL(transpose) {
  __shared__ unsigned tile[32][33];
  unsigned x = threadIdx.x % 32, row = blockIdx.x / 32 * 32, column = blockIdx.x % 32 * 32;
  for (unsigned y = threadIdx.x / 32; y < 32; y += 8) tile[y][x] = in[(row + y) * 1024 + column + x];
  __syncthreads();
  for (unsigned y = threadIdx.x / 32; y < 32; y += 8) out[(column + y) * 1024 + row + x] = tile[x][y];
}

// Each lane writes a line of its own.
KERNEL(strided) {
  for (unsigned k = 0; k < 32; k++) out[thread() * 32 + k] = in[thread() * 32 + k] + 1;
}

KERNEL(histogram) {
  __shared__ unsigned bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (unsigned k = 0; k < 16; k++) atomicAdd(&bins[in[k * 65536 + thread()] % 256], 1);
  __syncthreads();
  atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

// The lanes read shared memory at random, which is the worst case.
KERNEL(lookups) {
  __shared__ unsigned table[256];
  unsigned x = table[threadIdx.x] = in[thread()];
  __syncthreads();
  for (unsigned round = 0; round < 200; round++) x = (x >> 8 | x << 24) ^ table[x % 256];
  out[thread()] = x;
}

// Each block waits for the one before it, so it comes to know of all the earlier ones.
KERNEL(chain) {
  volatile unsigned *flags = out + (1 << 21);
  if (threadIdx.x == 0 && blockIdx.x > 0) {
    while (flags[blockIdx.x - 1] == 0) {}
    __threadfence();
  }
  __syncthreads();
  out[thread()] = in[thread()] + (blockIdx.x > 0 ? out[thread() - 256] : 0);
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    flags[blockIdx.x] = 1;
  }
}
