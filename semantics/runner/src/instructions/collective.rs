//! The statements at which the threads of a warp exchange values.

use ptxgen_forms::number::Type;
use ptxgen_syntax::{Constant, Operand, OperandKind, Span};

use crate::decode::{Decoded, Decoder};
use crate::program::Op;
use crate::program::collective::Collective;
use crate::program::compute::Compute;

/// Stands for the mask in the forms from before sm_70, which act on the lanes that happen to run together.
static EVERY_LANE: [Operand<'_>; 1] = [Operand {
    span: Span { start: 0, end: 0 },
    kind: OperandKind::Constant(Constant::Integer(-1)),
}];

pub(super) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    let spelling = decoder.spelling().to_owned();
    if decoder.opcode() == "activemask" {
        decoder.qualifiers.take_type()?;
        let result = decoder.output_at(0)?;
        return Ok(Op::act(move |context| {
            context.registers.fill(result, context.active().0.into());
            Ok(())
        }));
    }
    let has_mask = decoder.qualifiers.has("sync");
    let compute = if decoder.qualifiers.take("warp") {
        decoder.qualifiers.take("sync");
        None
    } else if has_mask {
        Some(Compute::decode(decoder, &spelling, &[])?)
    } else {
        Some(Compute::decode(
            decoder,
            &format!("{spelling}.sync"),
            &EVERY_LANE,
        )?)
    };
    let members = match compute.as_ref().and_then(|it| it.inputs.last()) {
        Some(&members) => members,
        None => decoder.input_at(0, Type::B32)?,
    };
    let collective = Collective {
        spelling,
        members,
        compute,
    };
    Ok(match has_mask {
        true => Op::Collective(Box::new(collective)),
        false => Op::act(move |context| collective.run(context, context.active())),
    })
}
