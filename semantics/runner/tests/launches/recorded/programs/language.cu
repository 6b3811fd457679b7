// The features of C++ that need calls, a stack, a heap or variables.
// record language: -arch=compute_90
// record language-debug: -arch=compute_90 -G
// record language-sm75: -arch=compute_75 -lineinfo
#include "inputs.cuh"
#include <cassert>
#include <cstdarg>
#include <cstdio>

KERNEL wide_integers(const u64 *in, unsigned __int128 *out) {
  int t = thread();
  unsigned __int128 a = (unsigned __int128)in[t] << 64 | in[t + 32];
  unsigned __int128 b = ((unsigned __int128)in[t + 64] << 64 | in[t + 96]) >> (t * 4) | 1;
  out[t * 5] = a * b + (a << t);
  out[t * 5 + 1] = a / b;
  out[t * 5 + 2] = (__int128)a % (__int128)b;
  out[t * 5 + 3] = (__int128)a >> (t * 3);
  out[t * 5 + 4] = (unsigned __int128)((double)b * 0.75);
}

struct Shape {
  __device__ virtual int area() const = 0;
  __device__ virtual ~Shape() {}
};
struct Named {
  __device__ virtual const char *name() const { return "shape"; }
};
struct Square : Shape {
  int side;
  __device__ Square(int side) : side(side) {}
  __device__ int area() const override { return side * side; }
};
struct Triangle : Shape, Named {
  int base, height;
  __device__ Triangle(int base, int height) : base(base), height(height) {}
  __device__ int area() const override { return base * height / 2; }
  __device__ const char *name() const override { return base & 2 ? "wide triangle" : "triangle"; }
};
__device__ __noinline__ int letter(const Named *named, int at) { return named->name()[at]; }

KERNEL virtual_calls(const u8 *in, int *out) {
  int t = thread();
  Shape *shape = in[t] & 1 ? (Shape *)new Square(in[t]) : new Triangle(in[t], t);
  Triangle triangle(t, 1);
  Named plain;
  out[t] = shape->area() * 256 + letter(t % 3 ? &triangle : &plain, t % 5);
  delete shape;
}

__device__ u32 rotate(u32 a, u32 b) { return a << (b & 31) | a >> (-b & 31); }
__device__ u32 divide(u32 a, u32 b) { return a / (b >> 20 | 1); }
__device__ u32 common_divisor(u32 a, u32 b) { return b ? common_divisor(b, a % b) : a; }
using Operation = u32 (*)(u32, u32);
__device__ Operation operations[] = {rotate, divide, common_divisor, nullptr};
__constant__ Operation favourite = divide;

KERNEL function_pointers(const u32 *in, u32 *out) {
  u32 value = in[thread()];
  for (int i = 0; i < 6; i++) {
    Operation operation = operations[in[thread() + i] % 4];
    value += (operation ? operation : favourite)(value, in[i]);
  }
  out[thread()] = value;
}

__device__ int ackermann(int m, int n) {
  if (m == 0) return n + 1;
  return ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}
__device__ __noinline__ int queens(const signed char *above, int row, int size) {
  if (row == size) return 1;
  signed char columns[8];
  for (int i = 0; i < row; i++) columns[i] = above[i];
  int count = 0;
  for (int column = 0; column < size; column++) {
    bool safe = true;
    for (int i = 0; i < row; i++) safe &= columns[i] != column && abs(columns[i] - column) != row - i;
    columns[row] = column;
    if (safe) count += queens(columns, row + 1, size);
  }
  return count;
}

KERNEL recursion(int *out) {
  int t = thread();
  out[t] = ackermann(t % 3, t % 2) * 100 + queens(nullptr, 0, t % 5 + 1);
}

KERNEL switch_table(const u8 *program, u32 *out) {
  u32 a = thread(), b = 1;
  for (int at = thread(); at < 128; at++) {
    switch (program[at] % 20) {
    case 0: a += b; break;
    case 1: a *= 33; break;
    case 2: b ^= a; // This falls through.
    case 3: b += 7; break;
    case 4: a = __brev(a); break;
    case 5: at += a & 3; continue;
    case 6: a = a / (b | 1) + at; break;
    case 7: b = __popc(a); break;
    case 8: if (a % 29 == 0) goto done; break;
    case 9: a = ~a; break;
    case 10: b = max(a, b); break;
    case 11: a -= program[b % 128]; break;
    case 12: out[thread()] += a; break;
    case 13: b <<= 3; break;
    case 14: a = (int)a >> 2; break;
    case 15: a = __umulhi(a, b) + 5; break;
    case 16: b = b % 1000; break;
    default: a ^= b >> 1;
    }
  }
done:
  out[thread()] ^= a + b;
}

KERNEL print_formats(int number, double real, i64 wide) {
  if (thread() != 33) return;
  printf("plain\n");
  printf("%d %5d|%-5d|%05d %+d % d %u %x %#X %#o %c%%\n", -number, number, number, number, number,
         number, -number, number, number, number, 'a' + number % 26);
  printf("%lld %llu %llx %ld %hd %.5d %i\n", wide, wide, wide, (long)wide, (short)-number, number, 0);
  printf("%f %.2f %10.3e %E %g %g %G %#g %+.0f %08.2f\n", real, (float)real, real, -real, real,
         real * 1e10, real * 1e-10, 2.0, 2.5, -real);
  printf("%f %f %e %a %A\n", real * 1e308, real * -1e308, 0.0, real, 0.5);
  printf("%s|%8s|%-8s|%.2s|%p\n", "text", number > 0 ? "right" : "", "left", "short", (void *)0x1230);
}

KERNEL print_threads() {
  if (threadIdx.x % 13 == 0) printf("block %d, thread %d\n", blockIdx.x, threadIdx.x);
}

struct Node {
  Node *next;
  int value;
};

KERNEL heap_lists(const u8 *in, int *out) {
  __shared__ int *common;
  if (threadIdx.x == 0) common = (int *)malloc(blockDim.x * sizeof(int));
  __syncthreads();
  Node *head = nullptr;
  for (int i = 0; i < in[thread()] % 5; i++) head = new Node{head, in[i] + thread()};
  int sum = 0;
  while (head) {
    Node *next = head->next;
    sum = sum * 3 + head->value + (size_t)head % 16;
    delete head;
    head = next;
  }
  common[threadIdx.x] = sum;
  __syncthreads();
  out[thread()] = common[blockDim.x - 1 - threadIdx.x];
  __syncthreads();
  if (threadIdx.x == 0) free(common);
  free(nullptr);
}

__device__ __noinline__ int median(const u8 *in, int count) {
  int *sorted = (int *)alloca(count * sizeof(int));
  for (int i = 0; i < count; i++) {
    int at = i;
    for (; at > 0 && sorted[at - 1] > in[i]; at--) sorted[at] = sorted[at - 1];
    sorted[at] = in[i];
  }
  return sorted[count / 2];
}

KERNEL stack_allocation(const u8 *in, int *out) {
  for (int i = 0; i < 3; i++) out[thread()] += median(in + thread() + i, 1 + in[thread()] % 9);
}

struct Settings {
  char tag;
  short steps[5];
  double scale;
  int *out;
  bool negate;
  float4 bias;
};
struct Result {
  char low;
  double real;
  short parts[3];
};
__device__ __noinline__ Result apply(Settings settings, signed char by, bool twice) {
  settings.steps[by & 3] += by;
  return {char(settings.tag + by), settings.scale * settings.bias.z,
          {settings.steps[1], settings.steps[by & 3], short(twice ? -2 : 1)}};
}

KERNEL struct_parameters(u8 small, Settings settings, short offset, bool flag) {
  int t = thread();
  Result result = apply(settings, t * 9, flag ^ (t & 1));
  int value = result.low + (int)result.real + result.parts[t % 3] + settings.steps[t % 5] + small + offset;
  settings.out[t] = settings.negate ? -value : value;
}

__device__ __noinline__ int step_of(const Settings &settings, int at) { return settings.steps[at]; }

KERNEL grid_constant(const __grid_constant__ Settings settings) {
  settings.out[thread()] = step_of(settings, thread() % 5) + __isGridConstant(&settings);
}

struct Entry {
  const char *word;
  const int *number;
  float weight;
};
__constant__ int primes[8] = {2, 3, 5, 7, 11, 13};
__constant__ double halves[2][2] = {{0.5, -1.5}, {2.5}};
__device__ int squares[5] = {0, 1, 4, 9, -16};
__device__ Entry entries[] = {{"first", &squares[3], 1.5f}, {"second", squares + 4, -2}, {"third", &primes[2], 8}};
__device__ u32 arrivals;

KERNEL variables(int *out) {
  int t = thread();
  static __device__ short offsets[] = {-1, 300, -500};
  const Entry &entry = entries[t % 3];
  atomicAdd(&arrivals, 1);
  __syncthreads();
  out[t] = primes[t % 8] * 1000 + entry.word[t % 5] + *entry.number * (int)entry.weight +
           (int)(halves[t & 1][t >> 1 & 1] * 2) + offsets[t % 3] + arrivals;
}

__device__ __noinline__ int exchange(int *place, int value) {
  int old = *place;
  *place = value;
  return old * 16 + __isGlobal(place) + 2 * __isShared(place) + 4 * __isLocal(place);
}

KERNEL generic_addresses(int *scratch, int *out) {
  __shared__ int shared[64];
  int t = thread(), local[4] = {t, 2 * t, 3 * t, 4 * t};
  shared[t] = -t;
  int *places[] = {scratch + t, shared + t, local + t % 4};
  int first = exchange(places[t % 3], 7);
  out[t] = first + exchange(places[t / 2 % 3], 9) * 3 + local[t / 4 % 4] + shared[t];
}

struct __attribute__((packed)) Packet {
  u8 kind : 3;
  int delta : 13;
  u32 word;
  u64 wide : 40;
};

KERNEL packed_fields(const Packet *in, Packet *out, char *bytes) {
  int t = thread();
  Packet packet = in[t];
  packet.delta = packet.delta / 3 - packet.kind;
  packet.wide += packet.word;
  out[t] = packet;
  memset(bytes + t * 16, t, 16);
  memcpy(bytes + t * 16 + t % 3, (const char *)in + t, t % 13);
}

__device__ __noinline__ double sum_of(int count, ...) {
  va_list arguments;
  va_start(arguments, count);
  double sum = 0;
  for (int i = 0; i < count; i++) sum += i % 2 ? va_arg(arguments, double) : va_arg(arguments, int);
  va_end(arguments);
  return sum;
}

KERNEL variadic_function(double *out) {
  out[thread()] = sum_of(thread() % 5, thread(), 0.25, -7, thread() * 1.5);
}

KERNEL assertion(int limit) { assert(thread() != limit); }

int main() {
  u8 *bytes = random_bits<u8>(1024);
  wide_integers<<<1, 32>>>((u64 *)bytes, zeros<unsigned __int128>(160));
  virtual_calls<<<2, 40>>>(bytes, zeros<int>(80));
  function_pointers<<<1, 64>>>((u32 *)bytes, zeros<u32>(64));
  cudaDeviceSetLimit(cudaLimitStackSize, 4096);
  recursion<<<1, 40>>>(zeros<int>(40));
  switch_table<<<1, 64>>>(bytes, zeros<u32>(64));
  print_formats<<<1, 64>>>(42, 1234.56789, -123456789012345);
  print_threads<<<2, 32>>>();
  heap_lists<<<2, 48>>>(bytes, zeros<int>(96));
  stack_allocation<<<1, 64>>>(bytes, zeros<int>(64));
  static Settings settings = {'x', {1, -2, 3, -4, 5}, 2.5, zeros<int>(64), true, {1, 2, 3, 4}};
  struct_parameters<<<1, 64>>>(200, settings, -300, true);
  grid_constant<<<1, 64>>>(settings);
  variables<<<1, 64>>>(zeros<int>(64));
  generic_addresses<<<1, 64>>>(uniform<int>(64, 0, 1000), zeros<int>(64));
  packed_fields<<<1, 64>>>((Packet *)bytes, zeros<Packet>(64), zeros<char>(1024));
  variadic_function<<<1, 32>>>(zeros<double>(32));
  assertion<<<2, 32>>>(64);
  assertion<<<2, 32>>>(37);
  cudaDeviceSynchronize();
}
