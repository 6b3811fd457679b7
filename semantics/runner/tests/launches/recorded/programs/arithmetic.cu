// Intrinsics that become one instruction or a few.
// record arithmetic: -arch=compute_90
// record arithmetic-fast: -arch=compute_80 --use_fast_math
#include "inputs.cuh"

// Each result has a row, with a column for each thread.
template <class T, class... Values> __device__ void write_rows(T *out, Values... values) {
  int row = 0;
  ((out[row++ * blockDim.x + threadIdx.x] = values), ...);
}

KERNEL integers(const u32 *in, u32 *out) {
  u32 a = in[thread()], b = in[thread() + 64] >> thread() % 32, c = in[thread() + 128];
  u64 wide = (u64)a << 32 | c;
  write_rows(out, __byte_perm(a, b, c), __funnelshift_l(a, b, c), __funnelshift_rc(a, b, c % 40), __brev(a),
             __clz(b), __ffsll(wide << b % 64), __popcll(wide), __mulhi(a, c), __umul64hi(wide, wide) >> 5,
             __mul24(a, b), __sad(a, b, c), __hadd((int)a, (int)c), __urhadd(a, c), __dp4a((int)a, (int)b, (int)c),
             __dp2a_hi(a, b, c), __fns(a, c % 32, (int)(b % 7) - 3), (int)a / (int)(b | 1), (int)a % 1000,
             wide / (b | 1), (i64)wide % (i64)(b | 2), (short)a * (signed char)b, abs((int)a) >> (c & 31),
             __vaddss4(a, c), __vabsdiffu2(a, c), __vcmpgts4(a, c), __vsadu4(a, c), __vavgs2(a, c),
             __vimax3_s16x2_relu(a, b, c), __viaddmin_s32(a >> 1, b >> 2, c));
}

KERNEL carry_chains(const uint4 *in, uint4 *out) {
  uint4 a = in[thread()], b = in[thread() + 32], r;
  asm("{ add.cc.u32 %0, %4, %8; addc.cc.u32 %1, %5, %9; madc.lo.cc.u32 %2, %6, %10, %0;"
      "  madc.hi.u32 %3, %7, %11, %1; sub.cc.u32 %0, %0, %3; subc.cc.u32 %1, %1, %2; subc.u32 %2, %2, 0; }"
      : "=&r"(r.x), "=&r"(r.y), "=&r"(r.z), "=&r"(r.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "r"(b.z), "r"(b.w));
  asm("{ .reg .pred p; .reg .b16 low, high; mov.b32 {low, high}, %0; setp.lt.s16 p, low, high;"
      "  @!p bra KEEP; lop3.b32 %0, %0, %1, 0x0f0f0f0f, (0xf0 & 0xcc) ^ 0xaa; KEEP: }"
      : "+r"(r.w) : "r"(r.x));
  out[thread()] = r;
}

KERNEL singles(const float *in, const float *other, float *out) {
  float a = in[thread()], b = other[thread()], c = in[63 - thread()];
  write_rows(out, a + b, a * b + c, a / b, sqrtf(a), 1 / a, __fadd_rd(a, b), __fmul_ru(a, b), __fmaf_rz(a, b, c),
             __fdiv_ru(a, b), __fsqrt_rd(a), __frcp_rz(a), fminf(a, b), fmaxf(a, c), __saturatef(a), floorf(a),
             rintf(a), truncf(a), copysignf(a, b), a < b ? c : b, !(a >= b), __expf(a), __log2f(a), __sinf(a),
             __cosf(a), rsqrtf(a), __fdividef(a, b), __powf(a, b), __tanf(a));
}

KERNEL doubles(const double *in, const double *other, double *out) {
  double a = in[thread()], b = other[thread()], c = in[63 - thread()];
  write_rows(out, a - b, a * b + c, a / b, sqrt(a), 1 / a, __dadd_ru(a, b), __dmul_rz(a, b), __fma_rd(a, b, c),
             __ddiv_rd(a, b), __dsqrt_ru(a), fmin(a, b), ceil(a), rint(a), (float)a, __double2float_rz(a));
}

KERNEL conversions(const float *singles, const double *doubles, i64 *out) {
  float a = singles[thread()];
  double b = doubles[thread()];
  i64 bits = __double_as_longlong(b);
  write_rows(out, __float2int_rz(a), __float2uint_ru(a), __float2ll_rd(a), __float2ull_rn(a), __double2int_rn(b),
             __double2ull_rz(b), __float_as_int(__ll2float_ru(bits)), __float_as_int(__uint2float_rz(bits)),
             __double_as_longlong(__ull2double_rd(bits)), __double_as_longlong(a), __double2hiint(b));
}

KERNEL escape_times(u8 *out) {
  float x0 = threadIdx.x / 12.0f - 2, y0 = blockIdx.x / 12.0f, x = 0, y = 0;
  int steps = 0;
  for (; steps < 100 && x * x + y * y < 4; steps++) {
    float next = x * x - y * y + x0;
    y = 2 * x * y + y0;
    x = next;
  }
  out[thread()] = steps;
}

int main() {
  u32 *words = random_bits<u32>(256);
  integers<<<1, 64>>>(words, zeros<u32>(64 * 29));
  carry_chains<<<1, 32>>>((uint4 *)words, zeros<uint4>(32));
  singles<<<1, 64>>>(awkward<float>(64), awkward<float>(64, 1), zeros<float>(64 * 28));
  doubles<<<1, 64>>>(awkward<double>(64), awkward<double>(64, 1), zeros<double>(64 * 15));
  conversions<<<1, 64>>>(awkward<float>(64), awkward<double>(64), zeros<i64>(64 * 11));
  escape_times<<<12, 32>>>(zeros<u8>(384));
  cudaDeviceSynchronize();
}
