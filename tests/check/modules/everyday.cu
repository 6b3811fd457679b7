// What ordinary CUDA C++ turns into: calls of every kind, tables, atomics, textures and half precision.
#include <cuda_fp16.h>
#include <cstdio>

__constant__ float weights[4] = {0.5f, -1.0f, 2.0f, 1e-3f};
__managed__ int launches;

struct Shape {
  __device__ virtual float area() const { return 0; }
};
struct Square : Shape {
  float side;
  __device__ float area() const override { return side * side; }
};

__device__ __noinline__ double halve(double x) { return x / 2; }
__device__ __noinline__ double root(double x) { return sqrt(x); }
__device__ double (*steps[2])(double) = {halve, root};

__global__ void __launch_bounds__(256, 2) calls(double *values, Shape **shapes, Square *square, int pick) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  shapes[i] = new (square) Square;
  values[i] = steps[pick & 1](values[i]) + shapes[pick]->area();
  if (i == 0) printf("a string with ; and // and { %d\n", launches++);
}

__global__ void sums(const float4 *__restrict__ in, float *total, unsigned char *bytes, short *shorts, int n) {
  extern __shared__ float partial[];
  float sum = 0;
#pragma unroll 1
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    float4 v = in[i];
    sum += v.x * weights[i & 3] + __expf(v.y) + fminf(v.z, v.w) / (bytes[i] + shorts[i]);
  }
  for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  partial[threadIdx.x] = sum;
  if (__syncthreads_or(sum > 0)) atomicAdd(total, partial[n]);
  __threadfence();
  bytes[n] = __popc(__ballot_sync(~0u, sum < 1)) + clock64();
  atomicCAS((unsigned long long *)shorts, 0ull, (unsigned long long)n * n);
}

__global__ void images(cudaTextureObject_t texture, cudaSurfaceObject_t surface, __half2 *out) {
  float4 texel = tex2D<float4>(texture, threadIdx.x, threadIdx.y);
  surf2Dwrite(texel.x, surface, threadIdx.x * 4, threadIdx.y);
  out[threadIdx.x] = __hfma2(__floats2half2_rn(texel.y, texel.z), out[0], out[1]);
}
