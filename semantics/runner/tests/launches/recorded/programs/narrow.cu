// Narrow floating-point types, and the wmma interface.
// record-results narrow: -arch=compute_90
#include "inputs.cuh"
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <mma.h>

using namespace nvcuda::wmma;

template <class Pair> __device__ void pair_arithmetic(const Pair *in, Pair *out) {
  Pair a = in[thread()], b = in[63 - thread()], c = in[thread() ^ 5];
  Pair results[] = {__hadd2(a, b), __hmul2_rn(a, b), __hfma2(a, b, c), __hfma2_relu(a, b, c), __hsub2_sat(a, b),
                    __h2div(a, b), __hmax2(a, b),    __hmin2_nan(a, b), __hgtu2(a, b),        __habs2(a),
                    h2exp(a),      h2log(a),         h2sqrt(a),         h2rcp(a),             h2sin(a),
                    h2floor(a),    __lowhigh2highlow(__hneg2(a)),       __shfl_xor_sync(~0u, a, 3)};
  for (int row = 0; row < 18; row++) out[row * 64 + thread()] = results[row];
  atomicAdd(&out[18 * 64 + thread() % 4], __hgt2(a, b));
  atomicAdd(&out[18 * 64 + 4 + thread() % 4].y, __hlt2(a, b).x);
}

KERNEL half_pairs(const half2 *in, half2 *out) { pair_arithmetic(in, out); }
KERNEL bfloat_pairs(const nv_bfloat162 *in, nv_bfloat162 *out) { pair_arithmetic(in, out); }

KERNEL narrow_conversions(const float *in, u16 *out) {
  float a = in[thread()], b = in[63 - thread()];
  u16 e4m3 = __nv_cvt_float2_to_fp8x2({a, b}, __NV_SATFINITE, __NV_E4M3);
  u16 e5m2 = __nv_cvt_float2_to_fp8x2({a, b}, __NV_NOSAT, __NV_E5M2);
  u16 results[] = {e4m3, e5m2, __nv_cvt_fp8x2_to_halfraw2(e4m3, __NV_E4M3).y, __nv_cvt_fp8_to_halfraw(e5m2, __NV_E5M2).x,
                   __half_as_ushort(__float2half_rd(a)), __half_as_ushort(__double2half(a)),
                   __bfloat16_as_ushort(__float2bfloat16_rz(a)), (u16)__half2short_rn(a),
                   __bfloat16_as_ushort(__int2bfloat16_ru(__float_as_int(a)))};
  for (int row = 0; row < 9; row++) out[row * 64 + thread()] = results[row];
}

template <int M, int N, int K, class Element, class LayoutA, class LayoutB, class In, class Sum>
__device__ void product(const In *a, const In *b, Sum *c, layout_t layout) {
  fragment<matrix_a, M, N, K, Element, LayoutA> left;
  fragment<matrix_b, M, N, K, Element, LayoutB> right;
  fragment<accumulator, M, N, K, Sum> sum;
  load_matrix_sync(sum, c, 32, layout);
  load_matrix_sync(left, a, 32);
  load_matrix_sync(right, b, 32);
  mma_sync(sum, left, right, sum);
  for (int i = 0; i < sum.num_elements; i++) sum.x[i] += sum.x[i];
  store_matrix_sync(c, sum, 32, layout);
}

KERNEL wmma_f16(const half *a, float *c) { product<16, 16, 16, half, row_major, col_major>(a, a + 16, c, mem_row_major); }
KERNEL wmma_f16_sums(const half *a, half *c) { product<32, 8, 16, half, col_major, row_major>(a, a + 512, c, mem_col_major); }
KERNEL wmma_bf16(const nv_bfloat16 *a, float *c) { product<8, 32, 16, nv_bfloat16, row_major, row_major>(a, a + 512, c, mem_row_major); }
KERNEL wmma_tf32(const float *a, float *c) { product<16, 16, 8, precision::tf32, row_major, col_major>(a, a + 8, c, mem_col_major); }
KERNEL wmma_s8(const signed char *a, int *c) { product<16, 16, 16, signed char, row_major, col_major>(a, a + 512, c, mem_row_major); }
KERNEL wmma_f64(const double *a, double *c) { product<8, 8, 4, double, row_major, col_major>(a, a + 4, c, mem_row_major); }

int main() {
  half_pairs<<<1, 64>>>((half2 *)awkward<half>(128), zeros<half2>(64 * 19));
  bfloat_pairs<<<1, 64>>>((nv_bfloat162 *)awkward<nv_bfloat16>(128), zeros<nv_bfloat162>(64 * 19));
  narrow_conversions<<<1, 64>>>(awkward<float>(64), zeros<u16>(64 * 9));
  wmma_f16<<<1, 32>>>(uniform<half>(1024, -2, 2), uniform<float>(512, -2, 2));
  wmma_f16_sums<<<1, 32>>>(uniform<half>(1024, -2, 2), uniform<half>(256, -2, 2));
  wmma_bf16<<<1, 32>>>(uniform<nv_bfloat16>(1024, -2, 2), uniform<float>(512, -2, 2));
  wmma_tf32<<<1, 32>>>(uniform<float>(512, -2, 2), uniform<float>(512, -2, 2));
  wmma_s8<<<1, 32>>>(random_bits<signed char>(1024), uniform<int>(512, -99, 99));
  wmma_f64<<<1, 32>>>(uniform<double>(256, -2, 2), uniform<double>(256, -2, 2));
  cudaDeviceSynchronize();
}
