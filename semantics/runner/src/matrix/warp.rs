//! `mma`, `mma.sp` and `wmma.mma`, whose operands are all in one warp's registers.

use ptxgen_matrix::Instruction;

use super::fragments::Fragments;
use super::layouts::{Layout, Order};
use super::lockstep;
use super::multiply::{self, Matrices, Options};
use super::selected::Selected;
use crate::decode::{Decoded, Decoder};
use crate::program::Op;

pub(super) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    let product = multiply::product(decoder)?;
    let form = *product.form();
    let mut layout = |operand, element| match form.instruction {
        Instruction::Wmma => Layout::of_wmma(decoder, operand, form.shape, element, Order::ByRows),
        _ => Layout::curated(decoder, operand),
    };
    let (a, b) = (layout("a", form.types.a)?, layout("b", form.types.b)?);
    let (c, d) = (layout("c", form.types.c)?, layout("d", form.types.d)?);
    let d = Fragments::outputs(decoder, 0, d)?;
    let a = Fragments::inputs(decoder, 1, a)?;
    let b = Fragments::inputs(decoder, 2, b)?;
    let c = Fragments::inputs(decoder, 3, c)?;

    let (mut metadata, mut scales, mut next) = (None, None, 4);
    if form.sparsity.is_some() {
        metadata = Some(Selected::decode(decoder, next, "e", &["f"])?);
        next += 2;
    }
    if form.scaling.is_some() {
        scales = Some([
            Selected::decode(decoder, next, "scale_a_data", &["byte_id_a", "thread_id_a"])?,
            Selected::decode(
                decoder,
                next + 2,
                "scale_b_data",
                &["byte_id_b", "thread_id_b"],
            )?,
        ]);
    }

    Ok(lockstep::step(multiply::steps_of(&form), move |context| {
        let registers = &mut context.registers;
        Matrices::with(|matrices| {
            a.read_into(registers, &mut matrices.a);
            b.read_into(registers, &mut matrices.b);
            c.read_into(registers, &mut matrices.c);
            if let Some(metadata) = &metadata {
                matrices.metadata.extend(metadata.read(registers)?);
            }
            if let Some([of_a, of_b]) = &scales {
                matrices
                    .scale_a
                    .extend(of_a.read(registers)?.map(u64::from));
                matrices
                    .scale_b
                    .extend(of_b.read(registers)?.map(u64::from));
            }
            matrices.multiply(&product, Options::default())?;
            let sums = matrices.d.as_slice();
            d.write(registers, |place| sums[place]);
            Ok(())
        })
    }))
}
