//! The values are by the manual's tables of fields.

use super::*;
use crate::Shared;

fn at(start: u32) -> MatrixDescriptor {
    MatrixDescriptor::new(Shared::<u8>::from_bits(start))
}

#[test]
fn a_tcgen05_descriptor_holds_an_address_past_256_kib() {
    let descriptor = at(0x4_0400).leading(0x5_0000).stride(1024);
    assert_eq!(descriptor.tcgen05(), 0x0000_4040_5000_4040);
}

#[test]
fn the_rank_of_a_block_in_its_cluster_is_left_out() {
    let descriptor = at(0x0100_0400).swizzle(Swizzle::Bytes128);
    assert_eq!(descriptor.tcgen05(), 0x4000_4000_0000_0040);
    let descriptor = at(0x0103_0400).leading(16).base_offset(2);
    assert_eq!(descriptor.wgmma(), 0x0004_0000_0001_3040);
}

#[test]
#[should_panic = "start"]
fn a_start_that_does_not_fit_is_refused() {
    at(512 << 10).tcgen05();
}

#[test]
#[should_panic = "leading"]
fn a_leading_offset_that_does_not_fit_is_refused() {
    at(0).leading(512 << 10).tcgen05();
}

#[test]
#[should_panic = "stride"]
fn a_stride_that_does_not_fit_is_refused() {
    at(0).stride(256 << 10).tcgen05();
}

#[test]
fn an_instruction_descriptor_has_the_fields_of_its_kind() {
    use Element::*;
    let halves = InstructionDescriptor::new(128, 256, F32, Bf16, Bf16);
    assert_eq!(halves.to_bits(), 0x0840_0490);
    let changed = halves.sparse(2).negate(true, false).transpose(false, true);
    assert_eq!(changed.max_shift(16).to_bits(), 0x8841_2496);
    assert_eq!(
        InstructionDescriptor::new(64, 8, S32, S8, U8)
            .saturate()
            .to_bits(),
        0x0402_00a8
    );
    assert_eq!(
        InstructionDescriptor::new(128, 16, S32, S1z4m11, S1z4m11).to_bits(),
        0x0804_0da0
    );
    assert_eq!(
        InstructionDescriptor::new(128, 16, F16, E4m3, E5m2)
            .double_k()
            .to_bits(),
        0x2804_0400
    );
}

#[test]
fn a_block_scaled_descriptor_has_the_fields_of_its_kind() {
    use Element::*;
    let bytes = BlockScaledDescriptor::mxf8f6f4(128, 128, E2m1, E5m2);
    assert_eq!(bytes.to_bits(), 0x08a0_0680);
    assert_eq!(bytes.sparse().k(128).scale_ids(1, 3).to_bits(), 0xa8a0_06b4);
    let nibbles = BlockScaledDescriptor::mxf4(256, 64, Ue4m3);
    assert_eq!(nibbles.to_bits(), 0x1010_0480);
    assert_eq!(nibbles.k(96).to_bits(), 0x9010_0480);
    assert_eq!(nibbles.k(128).sparsity_version(1).to_bits(), 0x1010_1488);
    assert_eq!(nibbles.k(128).sparse().to_bits(), 0x1010_0484);
}

#[test]
#[should_panic = "no kind"]
fn types_of_two_kinds_are_refused() {
    let _ = InstructionDescriptor::new(128, 64, Element::F32, Element::Bf16, Element::E5m2);
}

#[test]
#[should_panic = "wgmma"]
fn wgmma_has_no_atoms_of_32_bytes() {
    at(0).swizzle(Swizzle::Bytes128Atom32).wgmma();
}

#[test]
fn a_k_of_96_has_odd_scale_ids_and_a_leading_address() {
    let product = BlockScaledDescriptor::mxf4(128, 64, Element::Ue8m0);
    assert_eq!(product.scale_ids(3, 1).k(96).to_bits(), 0xe890_0490);
    let rest = Shared::<u8>::from_bits(0x0100_2400);
    let matrix = at(0x460).swizzle(Swizzle::Bytes128).leading_address(rest);
    assert_eq!(matrix.tcgen05(), 0x4010_4000_0240_0046);
    assert_eq!(at(0).second_lut_segment().tcgen05(), 0x0020_4000_0000_0000);
}

#[test]
#[should_panic = "128-byte swizzle"]
fn a_leading_address_needs_its_swizzle() {
    at(0).leading_address(Shared::<u8>::from_bits(0)).tcgen05();
}

#[test]
#[should_panic = "a_scale_id"]
fn an_odd_scale_id_is_refused_at_a_k_of_64() {
    let product = BlockScaledDescriptor::mxf4(128, 64, Element::Ue8m0);
    product.scale_ids(1, 0).to_bits();
}

#[test]
#[should_panic = "sparsity_selector must be 0"]
fn the_sparsity_selector_of_bytes_must_be_0() {
    let product = InstructionDescriptor::new(128, 64, Element::S32, Element::S8, Element::S8);
    product.sparse(1).to_bits();
}

#[test]
#[should_panic = "ti16, n must be"]
fn ti16_takes_n_in_steps_of_16_at_an_m_of_128() {
    use Element::*;
    InstructionDescriptor::new(128, 24, S32, S1z4m11, S1z4m11).to_bits();
}

#[test]
#[should_panic = "lacks a field"]
fn bytes_cannot_be_negated() {
    let product = InstructionDescriptor::new(128, 64, Element::S32, Element::S8, Element::S8);
    product.negate(true, false).to_bits();
}
