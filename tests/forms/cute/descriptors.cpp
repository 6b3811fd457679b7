// Prints descriptors as CuTe builds them, each after the arguments with which `ptxgen descriptor` must give the same.
#include <cute/tensor.hpp>
#include <cute/atom/mma_atom.hpp>
using namespace cute;
using UMMA::Major;
using UMMA::ScaleIn;

void line(const char* arguments, uint64_t value) { printf("\ndescriptor\t%s\t%llu\n", arguments, (unsigned long long)value); }

template <class A, class B, class D, int M, int N, Major AMajor = Major::K, Major BMajor = Major::K, ScaleIn ANegate = ScaleIn::One,
          ScaleIn BNegate = ScaleIn::One, UMMA::Saturate Saturate = UMMA::Saturate::False, bool Sparse = false,
          UMMA::MaxShift Shift = UMMA::MaxShift::NoShift>
uint32_t plain() { return uint32_t(UMMA::make_instr_desc<A, B, D, M, N, AMajor, BMajor, ANegate, BNegate, Saturate, Sparse, Shift>()); }

template <class A, class B, class Scale, int M, int N, bool Sparse = false>
auto scaled() { return UMMA::make_instr_desc_block_scaled<A, B, float, Scale, M, N, Major::K, Major::K, ScaleIn::One, ScaleIn::One, Sparse>(); }

// A tile of 128 by 64, in strips. After its descriptors comes the byte of each element.
template <class T, Major major, class Atom>
void tile(const char* arguments) {
  using Order = conditional_t<major == Major::K, Step<_1, _2>, Step<_2, _1>>;
  auto tensor = make_tensor(make_smem_ptr<T>(nullptr), tile_to_shape(Atom{}, Shape<_128, _64>{}, Order{}));
  auto step = local_tile(tensor, Shape<_128, Int<32 / sizeof(T)>>{}, make_coord(0, 0));
  line((std::string("tcgen05 mn=128 k=64 ") + arguments).c_str(), UMMA::make_umma_desc<major>(step));
  if constexpr (sizeof(T) == 2) line((std::string("wgmma mn=128 k=64 ") + arguments).c_str(), GMMA::make_gmma_desc<GMMA::Major(major)>(step));
  printf("\nbytes\t%s\t", arguments);
  for (int mn = 0; mn < 128; mn++)
    for (int k = 0; k < 64; k++) printf("%zu ", (size_t)&tensor(mn, k));
  printf("\n");
}

int main() {
  using E4m3 = float_e4m3_t;
  using E2m1 = float_e2m1_t;
  using Ue8m0 = float_ue8m0_t;
  line("f16 m=128 n=256 d_type=f32 a_type=bf16 b_type=bf16", plain<bfloat16_t, bfloat16_t, float, 128, 256>());
  line("f16 m=64 n=8 d_type=f16 a_type=f16 b_type=f16 a_transpose=true b_negate=true",
       plain<half_t, half_t, half_t, 64, 8, Major::MN, Major::K, ScaleIn::One, ScaleIn::Neg>());
  line("tf32 m=256 n=48 b_transpose=1 a_negate=1", plain<tfloat32_t, tfloat32_t, float, 256, 48, Major::K, Major::MN, ScaleIn::Neg>());
  line("f8f6f4 m=128 n=64 d_type=f16 a_type=e4m3 b_type=e5m2", plain<E4m3, float_e5m2_t, half_t, 128, 64>());
  line("f8f6f4 m=128 n=64 d_type=f32 a_type=e2m3 b_type=e3m2",
       plain<cutlass::detail::float_e2m3_unpacksmem_t, cutlass::detail::float_e3m2_unpacksmem_t, float, 128, 64>());
  line("i8 m=32 n=128 a_type=s8 b_type=u8 saturate=true sparse=true max_shift=16",
       plain<int8_t, uint8_t, int32_t, 32, 128, Major::K, Major::K, ScaleIn::One, ScaleIn::One, UMMA::Saturate::True, true, UMMA::MaxShift::MaxShift16>());

  auto bytes = scaled<cutlass::detail::float_e2m1_unpacksmem_t, E4m3, Ue8m0, 256, 128, true>();
  bytes.a_sf_id_ = 1, bytes.b_sf_id_ = 3;
  line("mxf8f6f4 m=256 n=128 a_type=e2m1 b_type=e4m3 sparse=true a_scale_id=1 b_scale_id=3", uint32_t(bytes));
  line("mxf4 m=128 n=192", uint32_t(scaled<E2m1, E2m1, Ue8m0, 128, 192>()));
  auto nibbles = scaled<E2m1, E2m1, float_ue4m3_t, 128, 256>();
  nibbles.k_size_ = 1;
  line("mxf4nvf4 m=128 n=256 scale_type=ue4m3 k=96", uint32_t(nibbles));

  UMMA::SmemDescriptor absolute;
  absolute.start_address_ = 0x123, absolute.leading_byte_offset_ = 0x2345, absolute.stride_byte_offset_ = 0x3456;
  absolute.version_ = 1, absolute.lbo_mode_ = 1, absolute.layout_type_ = uint8_t(UMMA::LayoutType::SWIZZLE_128B);
  line("tcgen05 start=0x1230 leading=0x23450 stride=0x34560 leading_mode=absolute swizzle=128B", absolute);
  GmmaDescriptor shifted;
  shifted.bitfield.start_address_ = 0x3fff, shifted.bitfield.base_offset_ = 5, shifted.bitfield.layout_type_ = uint8_t(GMMA::LayoutType::B64);
  line("wgmma start=0x3fff0 base_offset=5 swizzle=64B", shifted);

  tile<half_t, Major::K, UMMA::Layout_K_INTER_Atom<half_t>>("type=f16 major=k swizzle=none");
  tile<half_t, Major::K, UMMA::Layout_K_SW32_Atom<half_t>>("type=f16 major=k swizzle=32B");
  tile<half_t, Major::K, UMMA::Layout_K_SW64_Atom<half_t>>("type=f16 major=k swizzle=64B");
  tile<half_t, Major::K, UMMA::Layout_K_SW128_Atom<half_t>>("type=f16 major=k swizzle=128B");
  tile<half_t, Major::MN, UMMA::Layout_MN_INTER_Atom<half_t>>("type=f16 major=mn swizzle=none");
  tile<half_t, Major::MN, UMMA::Layout_MN_SW32_Atom<half_t>>("type=f16 major=mn swizzle=32B");
  tile<half_t, Major::MN, UMMA::Layout_MN_SW128_Atom<half_t>>("type=f16 major=mn swizzle=128B");
  tile<half_t, Major::MN, UMMA::Layout_MN_SW64_Atom<half_t>>("type=f16 major=mn swizzle=64B");
  tile<int8_t, Major::MN, UMMA::Layout_MN_SW64_Atom<int8_t>>("type=s8 major=mn swizzle=64B");
  tile<tfloat32_t, Major::MN, UMMA::Layout_MN_SW128_32B_Atom<tfloat32_t>>("type=tf32 major=mn swizzle=128B-atom32");
}
