// The arguments, the references and the CUDA C++ peers for examples/math. NVRTC compiles it.

typedef unsigned long long u64;

__device__ u64 thread_index() { return blockIdx.x * (u64)blockDim.x + threadIdx.x; }

__device__ u64 scramble(u64 seed) {
  for (int round = 0; round < 3; round++) seed = (seed ^ (seed >> 29)) * 0x9e3779b97f4a7c15ull + 1;
  return seed ^ (seed >> 32);
}

__device__ float special(u64 choice) {
  const unsigned bits[16] = {0x00000000, 0x00000001, 0x007fffff, 0x00800000, 0x3f000000, 0x3f7fffff,
                             0x3f800000, 0x3f800001, 0x40000000, 0x40200000, 0x40400000, 0x4b7fffff,
                             0x4b800000, 0x7f7fffff, 0x7f800000, 0x7fc00000};
  return __uint_as_float(bits[choice & 15] | (unsigned)(choice >> 4) << 31);
}

// `x` takes every value. Most `y` keep a power of it in range; some are whole, and some are any bits.
// After 2^32 sets, the arguments are the special values.
extern "C" __global__ void fill(float3* arguments, u64 first) {
  u64 number = first + thread_index(), random = scramble(number);
  float x = __uint_as_float(number), y = __uint_as_float(random >> 32);
  float z = __uint_as_float(scramble(random));
  if (random & 3) y = ((random >> 32) * (282.0 / 4294967296.0) - 152.0) / log2f(fabsf(x));
  if ((random & 3) == 1) y = rintf(y);
  if (number >> 32) {
    if (random & 12) x = special(random >> 8);
    if (random & 48) y = special(random >> 16);
    z = special(random >> 24);
  }
  arguments[thread_index()] = make_float3(x, y, z);
}

extern "C" __global__ void fill_f64(double3* arguments, u64 first) {
  u64 random = scramble(first + thread_index());
  double values[3];
  for (double& value : values) {
    random = scramble(random);
    value = (random & 15) == 0 ? special(random >> 8) : __longlong_as_double(scramble(~random));
    if ((random & 15) > 8) value = (long long)random * ldexp(1.0, -(int)(random >> 4 & 63));
  }
  arguments[thread_index()] = make_double3(values[0], values[1], values[2]);
}

__device__ u64 bits_of(float value) { return __float_as_uint(value); }
__device__ u64 bits_of(double value) { return __double_as_longlong(value); }

// The steps between two values. A wrong sign, even of a zero, or a wrong NaN counts as very many.
template <class T>
__device__ void record(u64* worst, T got, T wanted) {
  u64 a = bits_of(got), b = bits_of(wanted), steps = a > b ? a - b : b - a;
  if (isnan(got) || isnan(wanted)) steps = isnan(got) && isnan(wanted) ? 0 : ~0ull;
  if (steps > *(volatile u64*)worst) atomicMax(worst, steps);
}

// One step of Newton's method, on a residual that has no rounding error to speak of.
__device__ double exact_rsqrt(double x) {
  double guess = 1 / sqrt(x), product = x * guess, lost = fma(x, guess, -product);
  double residual = fma(-lost, guess, fma(-product, guess, 1.0));
  return isnan(residual) ? guess : fma(0.5 * guess, residual, guess);
}

#define JUDGE(name, T, reference)                                                               \
  extern "C" __global__ void judge_##name(const T##3 * arguments, const T* results, u64* worst) { \
    T##3 given = arguments[thread_index()];                                                     \
    [[maybe_unused]] double x = given.x, y = given.y, z = given.z;                              \
    record<T>(worst, results[thread_index()], reference);                                       \
  }

#define REPEAT(name, value)                                                           \
  extern "C" __global__ void repeat_##name(unsigned* digests, unsigned count, float step) { \
    float x = 0.25f + threadIdx.x * step;                                             \
    unsigned digest = 0;                                                              \
    _Pragma("unroll 16") for (unsigned done = 0; done < count; done++) {              \
      digest ^= __float_as_uint(value);                                               \
      x += step;                                                                      \
    }                                                                                 \
    digests[thread_index()] = digest;                                                 \
  }

#define PLAIN(name, function) JUDGE(name, float, function(x)) REPEAT(name, function##f(x))

PLAIN(sqrt, sqrt)
PLAIN(rsqrt, rsqrt)
PLAIN(floor, floor)
PLAIN(ceil, ceil)
PLAIN(trunc, trunc)
PLAIN(round, round)
PLAIN(exp, exp)
PLAIN(exp2, exp2)
PLAIN(ln, log)
PLAIN(log2, log2)
PLAIN(sin, sin)
PLAIN(cos, cos)
PLAIN(tanh, tanh)
PLAIN(erf, erf)
JUDGE(mul_add, float, fmaf(x, y, z))
REPEAT(mul_add, fmaf(x, x, step))
JUDGE(powf, float, pow(x, y))
REPEAT(powf, powf(x, x))
REPEAT(gelu, 0.5f * x * (1.0f + erff(x * 0.70710678f)))

JUDGE(sqrt_f64, double, sqrt(x))
JUDGE(rsqrt_f64, double, exact_rsqrt(x))
JUDGE(mul_add_f64, double, fma(x, y, z))
JUDGE(floor_f64, double, floor(x))
JUDGE(ceil_f64, double, ceil(x))
JUDGE(trunc_f64, double, trunc(x))
