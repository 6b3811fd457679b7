// The mathematical functions, with arguments that reach their slow paths.
// Those of f32 are left out, because their polynomials change from one release of CUDA to another.
// record-results libdevice: -arch=compute_90
#include "inputs.cuh"

KERNEL double_functions(const double *in, const double *other, double *out) {
  double a = in[thread()], b = other[thread()];
  double results[] = {
      sin(a),      cos(a),   tan(a),      asin(a),         atan2(a, b), exp(a),       expm1(a),
      log(a),      log1p(a), pow(a, b),   cbrt(a),         tanh(a),     sinh(a),      acosh(a),
      erf(a),      erfc(a),  lgamma(a),   tgamma(a),       hypot(a, b), fmod(a, b),   round(a),
      logb(a),     exp2(a),  log10(a),    remainder(a, b), ldexp(a, thread() - 32),   nextafter(a, b)};
  // Which of two NaNs an instruction passes on depends on how ptxas orders its operands.
  for (int row = 0; row < 27; row++) out[row * 64 + thread()] = isnan(results[row]) ? -123 : results[row];
}

int main() {
  double_functions<<<1, 64>>>(awkward<double>(64), awkward<double>(64, 1), zeros<double>(64 * 27));
  cudaDeviceSynchronize();
}
