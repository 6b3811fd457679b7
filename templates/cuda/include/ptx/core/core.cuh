// The types that the functions take and give. It needs no other header, so that NVRTC can compile it.
#pragma once

#include "build.cuh"

#define PTX_FUNCTION __device__ __forceinline__

namespace ptx {

using Register8 = unsigned char;
using Register16 = unsigned short;
using Register32 = unsigned;
using Register64 = unsigned long long;

namespace detail {

template <class One, class Other> constexpr bool is_same = false;
template <class One> constexpr bool is_same<One, One> = true;

template <bool condition> struct Condition {};
template <> struct Condition<true> { using Holds = int; };
template <bool condition> using When = typename Condition<condition>::Holds;

PTX_FUNCTION constexpr bool within(long long value, long long first, long long last, long long step) {
  return first <= value && value <= last && (value - first) % step == 0;
}

}  // namespace detail

// The same bits as another type of the same size: `bit_cast<F16x2>(my_half2)`.
template <class To, class From>
PTX_FUNCTION To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "the two types must have the same size");
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

// The bits of a type such as f16x2. Only an unsigned integer of its size converts to it, and a number does not.
template <class Register, class Tag>
struct Bits {
  Register bits;

  Bits() = default;
  template <class From, detail::When<detail::is_same<From, Register>> = 0>
  PTX_FUNCTION constexpr Bits(From from) : bits(from) {}
};

struct alignas(16) B128 {
  Register64 low, high;
};

// The registers of a vector or of a fragment. It is made from an array, or from a value for each element.
template <class Element, int count>
struct Array {
  Element values[count];

  Array() = default;
  template <class... Values, detail::When<sizeof...(Values) == count> = 0, class = decltype(Element{(Values(), ...)})>
  PTX_FUNCTION constexpr Array(Values... given) : values{given...} {}
  template <class From>
  PTX_FUNCTION Array(const From (&given)[count]) {
    static_assert(sizeof(From) == sizeof(Element), "the array's elements must have the size of the operand's");
#pragma unroll
    for (int index = 0; index < count; index++) values[index] = Element{given[index]};
  }
  template <class From>
  PTX_FUNCTION Array(const Array<From, count>& given) : Array(given.values) {}

  PTX_FUNCTION constexpr Element& operator[](int index) { return values[index]; }
  PTX_FUNCTION constexpr const Element& operator[](int index) const { return values[index]; }
};

// Several results, in the order of the statement. They suit `auto [d, p] = ...`.
template <class First, class Second>
struct Results2 {
  First first;
  Second second;
};

template <class First, class Second, class Third>
struct Results3 {
  First first;
  Second second;
  Third third;
};

// An address in one state space. Neither a pointer nor an address in another space converts to it.
template <class Register, class Space>
struct Address {
  Register bits;

  Address() = default;
  PTX_FUNCTION explicit constexpr Address(Register value) : bits(value) {}
  // A block's own shared memory is a part of its cluster's.
  template <class From, detail::When<detail::is_same<From, struct SharedSpace> && detail::is_same<Space, struct ClusterSpace>> = 0>
  PTX_FUNCTION constexpr Address(Address<Register, From> own) : bits(own.bits) {}

  // So many bytes further.
  PTX_FUNCTION constexpr Address operator+(long long bytes) const { return Address(bits + Register(bytes)); }
};

using Global = Address<Register64, struct GlobalSpace>;
using Shared = Address<Register32, SharedSpace>;
using SharedCluster = Address<Register32, ClusterSpace>;
using Local = Address<Register64, struct LocalSpace>;
using Const = Address<Register64, struct ConstSpace>;
using Param = Address<Register64, struct ParamSpace>;
using Tmem = Address<Register32, struct TensorSpace>;

// The pointer must point into that space.
PTX_FUNCTION Global to_global(const void* pointer) { return Global(__cvta_generic_to_global(pointer)); }
PTX_FUNCTION Shared to_shared(const void* pointer) { return Shared(Register32(__cvta_generic_to_shared(pointer))); }
PTX_FUNCTION Local to_local(const void* pointer) { return Local(__cvta_generic_to_local(pointer)); }
PTX_FUNCTION Const to_const(const void* pointer) { return Const(__cvta_generic_to_constant(pointer)); }

namespace detail {

// Moves a result out of the register that carried it.
template <class Result>
PTX_FUNCTION void assign(Result& result, Register64 value) { result = Result(value); }
template <class Register, class Tag>
PTX_FUNCTION void assign(Bits<Register, Tag>& result, Register64 value) { result.bits = Register(value); }

// Keeps the compiler from moving a use of some registers across this point.
PTX_FUNCTION void hold(float& value) { asm volatile("" : "+f"(value) : : "memory"); }
PTX_FUNCTION void hold(int& value) { asm volatile("" : "+r"(value) : : "memory"); }
PTX_FUNCTION void hold(unsigned& value) { asm volatile("" : "+r"(value) : : "memory"); }
template <class Tag>
PTX_FUNCTION void hold(Bits<Register32, Tag>& value) { hold(value.bits); }
template <class Element, int count>
PTX_FUNCTION void hold(Array<Element, count>& array) {
#pragma unroll
  for (int index = 0; index < count; index++) hold(array.values[index]);
}
template <class First, class Second>
PTX_FUNCTION void hold(Results2<First, Second>& results) { hold(results.first), hold(results.second); }
template <class First, class Second, class Third>
PTX_FUNCTION void hold(Results3<First, Second, Third>& results) { hold(results.first), hold(results.second), hold(results.third); }

struct Access;

}  // namespace detail

// The sums of `wgmma`, which goes on writing them after its statement. Only `wait` gives them out.
template <class Element, int count>
class Accumulator {
  Array<Element, count> registers;
  friend struct detail::Access;

 public:
  // Zeros.
  PTX_FUNCTION Accumulator() : registers{} { detail::hold(registers); }
  PTX_FUNCTION explicit Accumulator(const Array<Element, count>& values) : registers(values) { detail::hold(registers); }
  Accumulator(const Accumulator&) = delete;

  // Waits until at most `newer` committed groups are unfinished. Every product into these sums must be in an older one.
  template <int newer = 0>
  PTX_FUNCTION Array<Element, count> wait() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" : : "n"(newer) : "memory");
    detail::hold(registers);
    return registers;
  }
};

// What `tcgen05.ld` is loading. Only `wait` gives it out.
template <class Results>
class [[nodiscard]] Pending {
  Results results;

 public:
  PTX_FUNCTION explicit Pending(const Results& started) : results(started) {}

  PTX_FUNCTION Results wait() {
    asm volatile("tcgen05.wait::ld.sync.aligned;" : : : "memory");
    detail::hold(results);
    return results;
  }
};

struct detail::Access {
  template <class Element, int count>
  static PTX_FUNCTION Element* registers_of(Accumulator<Element, count>& sums) { return sums.registers.values; }
};

}  // namespace ptx

#include "types.cuh"
