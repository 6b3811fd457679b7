//! The forms that map registers to registers, with the meanings that `ptxgen eval` gives them.

use std::fmt::Write;

use itertools::Itertools;
use ptxgen_forms::{Error, Operation, Port};
use ptxgen_syntax::{Operand, OperandKind, Sign};

use super::fast;
use crate::decode::{Decoded, Decoder, unsupported};
use crate::module::variable::bits_of;
use crate::program::Op;
use crate::program::compute::Compute;
use crate::registers::{Output, Registers};

pub(super) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    if let Some(op) = move_of_special(decoder)? {
        return Ok(op);
    }
    if let Some(product) = product_for_quotient(decoder)? {
        return Ok(Op::act(move |context| product.run(context)));
    }
    let compute = Compute::decode(decoder, decoder.spelling(), &[])?;
    if compute.operation.is_warp_wide() {
        return Ok(Op::together(move |context| compute.run(context)));
    }
    let is_plain = decoder
        .instruction
        .operands
        .iter()
        .all(|it| decoder.selector(it).is_none());
    if is_plain && let Some(action) = fast::decode(decoder.instruction.spelling(), &compute) {
        return Ok(Op::Act(action));
    }
    let spelling = decoder.instruction.spelling();
    if spelling.opcode() == "subc" || spelling.opcode() == "sub" && spelling.has(".cc") {
        return Ok(with_borrow(compute));
    }
    Ok(Op::act(move |context| compute.run(context)))
}

/// ptxas turns an approximate division by a constant into a product with the correctly rounded reciprocal. The GPU's
/// own reciprocal often differs from that in the last bit.
fn product_for_quotient(decoder: &mut Decoder<'_, '_>) -> Decoded<Option<Compute>> {
    let has = |qualifier: &str| decoder.qualifiers.has(qualifier);
    if decoder.opcode() != "div" || !(has("full") || has("approx")) {
        return Ok(None);
    }
    let spelling = if has("ftz") { "mul.ftz.f32" } else { "mul.f32" };
    let known = decoder.known_value(decoder.operand(2)?);
    let Some(bits) = known.and_then(|constant| bits_of(constant, 32)) else {
        return Ok(None);
    };
    let divisor = f32::from_bits(bits as u32);
    if !(divisor.is_normal() && divisor.recip().is_normal()) {
        return Ok(None);
    }
    let mut product = Compute::decode(decoder, spelling, &[])?;
    product.inputs[1] = decoder.constant(divisor.recip().to_bits().into());
    Ok(Some(product))
}

/// A GPU keeps a borrow as the opposite of a carry, which shows where a program mixes the two.
fn with_borrow(compute: Compute) -> Op {
    let invert = |registers: &mut Registers<'_>| {
        let inverted = registers.read(Output::CARRY.as_input()).map(|bits| !bits);
        registers.write(Output::CARRY, &inverted);
    };
    Op::act(move |context| {
        invert(&mut context.registers);
        compute.run(context)?;
        invert(&mut context.registers);
        Ok(())
    })
}

impl Compute {
    /// Binds the statement's operands, and then `more`, to the form of a spelling.
    pub fn decode<'d, 'a>(
        decoder: &mut Decoder<'d, 'a>,
        spelling: &str,
        more: &'d [Operand<'a>],
    ) -> Decoded<Self> {
        decoder.qualifiers.take_all();
        let operands = decoder.instruction.operands.iter().chain(more);
        let operands = operands.flat_map(halves_of_pair).collect_vec();
        let mut described = described(decoder, &operands);
        let mut key = spelling.to_owned();
        for operand in &described {
            let sign = if operand.is_negated { '-' } else { ' ' };
            let _ = write!(
                key,
                "{sign}{}.{}",
                operand.name,
                operand.selector.unwrap_or_default()
            );
        }
        let operation = decoder.meaning(&key, || operation(spelling, &mut described))?;
        if let Some(reason) = operation.inexactness() {
            decoder.note_inexactness(reason);
        }

        let (mut operands, mut inputs, mut results) =
            (operands.into_iter(), Vec::new(), Vec::new());
        // Only the carry flag has a port and no operand.
        let is_carry = |port: &Port| port.name == "carry";
        for port in operation.results() {
            let outputs = match is_carry(port) {
                true => vec![Output::CARRY],
                false => decoder.outputs(next(&mut operands)?, port.value_type)?,
            };
            results.extend(outputs.into_iter().map(|output| (output, port.value_type)));
        }
        for port in operation.inputs() {
            match is_carry(port) {
                true => inputs.push(Output::CARRY.as_input()),
                false => inputs.extend(decoder.inputs(next(&mut operands)?, port.value_type)?),
            }
        }
        if (inputs.len(), results.len()) != (operation.input_words(), operation.result_words()) {
            return unsupported("one of its vectors has the wrong length");
        }
        let compute = Self {
            operation,
            inputs,
            results,
        };
        decoder.note_form(&compute);
        Ok(compute)
    }
}

fn halves_of_pair<'o, 'a>(operand: &'o Operand<'a>) -> &'o [Operand<'a>] {
    match &operand.kind {
        OperandKind::Pair(pair) => &pair[..],
        _ => std::slice::from_ref(operand),
    }
}

fn next<T>(operands: &mut impl Iterator<Item = T>) -> Decoded<T> {
    operands
        .next()
        .map_or_else(|| unsupported("it has too few operands"), Ok)
}

/// The operands under the names that most forms give them. Those that are optional always have these.
fn described<'d, 'a>(
    decoder: &Decoder<'d, 'a>,
    operands: &[&'d Operand<'a>],
) -> Vec<ptxgen_forms::Operand<'a>> {
    let has_pair = matches!(
        decoder.operand(0).map(|it| &it.kind),
        Ok(OperandKind::Pair(_))
    );
    let results: &[&str] = match (decoder.opcode(), has_pair) {
        ("setp", true) => &["p", "q"],
        (_, true) => &["d", "p"],
        (_, false) => &["d"],
    };
    let spelling = decoder.instruction.spelling();
    let packs = decoder.opcode() == "mov" && !spelling.has(".v2") && !spelling.has(".v4");
    let names = results
        .iter()
        .chain(&["a", "b", "c"])
        .chain(std::iter::repeat(&"more"));
    let describe = |(&operand, &name): (&&'d Operand<'a>, &&'static str)| ptxgen_forms::Operand {
        name: match decoder.elements(operand) {
            2 if packs => "halves",
            4 if packs => "quarters",
            _ => name,
        },
        selector: decoder.selector(operand),
        is_negated: operand
            .name()
            .is_some_and(|it| it.sign == Some(Sign::Minus)),
    };
    operands.iter().zip(names).map(describe).collect()
}

/// A form whose operands have other names says which.
fn operation(spelling: &str, operands: &mut [ptxgen_forms::Operand<'_>]) -> Decoded<Operation> {
    match Operation::decode(spelling, operands) {
        Err(Error::Operands(names)) if names.len() == operands.len() => {
            for (operand, name) in operands.iter_mut().zip(names) {
                operand.name = name;
            }
            Ok(Operation::decode(spelling, operands)?)
        }
        Err(Error::NotComputed) => unsupported("the runner does not know the instruction"),
        decoded => Ok(decoded?),
    }
}

/// A `mov` from one special register needs no spare row.
fn move_of_special(decoder: &mut Decoder<'_, '_>) -> Decoded<Option<Op>> {
    if decoder.opcode() == "mov"
        && let [result, source] = &decoder.instruction.operands[..]
        && source
            .name()
            .is_some_and(|it| it.sign.is_none() && it.offset.is_none())
        && let [special] = decoder.specials(source)?[..]
        && decoder.elements(result) == 1
    {
        decoder.qualifiers.take_type()?;
        return Ok(Some(special.read_into(decoder.output(result)?)));
    }
    Ok(None)
}
