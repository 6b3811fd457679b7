//! `wgmma`.
//!
//! Each warp reads its tiles and writes its sums when it issues a product, which is one of the orders that PTX allows. On a
//! GPU a product starts only once all four warps have issued it, and kernels rely on that when one thread releases a tile.
//! So a wait ends only then.

use std::sync::Arc;

use ptxgen_forms::number::Type;
use ptxgen_isa_model::descriptor::Major;
use ptxgen_matrix::{Form, Product, Shape};

use super::fragments::Fragments;
use super::layouts::Layout;
use super::lockstep::{self, uniform};
use super::multiply::{self, Matrices, Options};
use super::selected::Selected;
use super::tiles::{Factor, SharedTile};
use crate::context::Context;
use crate::decode::{B64, Decoded, Decoder, unsupported};
use crate::program::Op;
use crate::registers::{Input, Output};
use crate::state::block::WARPS_IN_WARPGROUP;
use crate::stop::{Awaited, Outcome, Stop};

/// A warp remembers so many groups of products, which is more than a GPU keeps in flight.
const MOST_GROUPS: usize = 64;

pub(super) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    if decoder.qualifiers.take("fence") {
        Ok(lockstep::step(0, |_| Ok(())))
    } else if decoder.qualifiers.take("commit_group") {
        Ok(lockstep::step(0, commit))
    } else if decoder.qualifiers.take("wait_group") {
        let pending = decoder.integer(decoder.operand(0)?)? as usize;
        Ok(lockstep::step(0, move |context| wait(context, pending)))
    } else {
        let statement = Statement::decode(decoder)?;
        let steps = multiply::steps_of(statement.product.form());
        Ok(lockstep::step(steps, move |context| {
            statement.issue(context)
        }))
    }
}

fn commit(context: &mut Context<'_>) -> Outcome {
    let issued = context.memory.own_block().issued_products[context.warp.number];
    context.warp.product_groups.truncate(MOST_GROUPS - 1);
    context.warp.product_groups.push_front(issued);
    context.observe(|it| it.use_groups(0));
    Ok(())
}

/// Waits for all but some number of the newest groups.
fn wait(context: &mut Context<'_>, pending: usize) -> Outcome {
    if let Some(&products) = context.warp.product_groups.get(pending) {
        let block = &context.memory.blocks[context.warp.rank];
        if block
            .warps_behind(context.warp.number, products)
            .next()
            .is_some()
        {
            return Err(Stop::Waits(Awaited::Warpgroup(products)));
        }
    }
    context.observe(|it| it.use_groups(pending));
    Ok(())
}

enum SourceOfA {
    Registers(Fragments<Input>),
    Shared(SharedTile),
}

/// A `wgmma.mma_async`.
struct Statement {
    product: Arc<Product>,
    a: SourceOfA,
    b: SharedTile,
    c: Fragments<Input>,
    d: Fragments<Output>,
    metadata: Option<Selected>,
    /// The operand `scale-d`.
    adds_c: Input,
    negates_a: bool,
    negates_b: bool,
}

impl Statement {
    fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Self> {
        let product = multiply::product(decoder)?;
        let form = product.form();
        let (mut metadata, mut next) = (None, 3);
        if form.sparsity.is_some() {
            metadata = Some(Selected::decode(decoder, next, "sp_meta", &["sp_sel"])?);
            next += 2;
        }
        let adds_c = decoder.input_at(next, Type::PREDICATE)?;
        let has_a_in_registers = decoder.elements(decoder.operand(1)?) > 1;
        let constants = Constants::decode(decoder, next + 1, form, has_a_in_registers)?;

        let a = if has_a_in_registers {
            let layout = Layout::curated(decoder, "a")?;
            SourceOfA::Registers(Fragments::inputs(decoder, 1, layout)?)
        } else {
            let descriptor = decoder.input_at(1, B64)?;
            SourceOfA::Shared(SharedTile::new(
                decoder,
                descriptor,
                form,
                Factor::A,
                constants.major_of_a,
            )?)
        };
        let (descriptor, sums) = (decoder.input_at(2, B64)?, Layout::curated(decoder, "d")?);
        if sums.size != form.shape.m * form.shape.n {
            return unsupported("PTX has no such shape");
        }
        Ok(Self {
            a,
            b: SharedTile::new(decoder, descriptor, form, Factor::B, constants.major_of_b)?,
            c: Fragments::inputs(decoder, 0, sums.clone())?,
            d: Fragments::outputs(decoder, 0, sums)?,
            metadata,
            adds_c,
            negates_a: constants.negates_a,
            negates_b: constants.negates_b,
            product,
        })
    }

    fn issue(&self, context: &mut Context<'_>) -> Outcome {
        let (warp, warps) = (
            context.warp.number,
            context.grid.shape.warps_in_block() as usize,
        );
        if warp >= warps - warps % WARPS_IN_WARPGROUP {
            return Err(Stop::illegal(format!(
                "`wgmma` needs a warpgroup of 128 threads, but the block ends after {} threads",
                context.grid.shape.threads_in_block()
            )));
        }
        let adds_c = context
            .registers
            .read(self.adds_c)
            .map(|bits| u64::from(bits & 1));
        let options = Options {
            ignores_c: uniform("scale-d", adds_c)? == 0,
            negates_a: self.negates_a,
            negates_b: self.negates_b,
        };
        Matrices::with(|matrices| {
            let Shape { m, .. } = self.product.form().shape;
            match &self.a {
                SourceOfA::Registers(a) => a.read_into(&context.registers, &mut matrices.a),
                SourceOfA::Shared(a) => {
                    a.read_into(context, warp % WARPS_IN_WARPGROUP * m, &mut matrices.a)?
                }
            }
            self.b.read_into(context, 0, &mut matrices.b)?;
            if !options.ignores_c {
                self.c.read_into(&context.registers, &mut matrices.c);
            }
            if let Some(metadata) = &self.metadata {
                matrices.metadata.extend(metadata.read(&context.registers)?);
            }
            matrices.multiply(&self.product, options)?;
            let sums = matrices.d.as_slice();
            self.d.write(&mut context.registers, |place| sums[place]);
            context.observe(|it| it.start_product());
            if !context.memory.probe.is_rehearsal() {
                context.memory.own_block().issued_products[warp] += 1;
                context.note_change();
            }
            Ok(())
        })
    }
}

/// What the last operands say.
struct Constants {
    negates_a: bool,
    negates_b: bool,
    major_of_a: Major,
    major_of_b: Major,
}

impl Constants {
    fn decode(
        decoder: &Decoder<'_, '_>,
        first: usize,
        form: &Form,
        has_a_in_registers: bool,
    ) -> Decoded<Self> {
        let operands = decoder.instruction.operands.iter().skip(first);
        let values: Vec<i64> = operands
            .map(|it| decoder.integer(it))
            .collect::<Decoded<_>>()?;
        let (scales, transposes) = match values[..] {
            [] if !form.can_negate() => ([1, 1], [0, 0]),
            [a, b] => ([a, b], [0, 0]),
            [a, b, transposes_b] if has_a_in_registers => ([a, b], [0, transposes_b]),
            [a, b, transposes_a, transposes_b] => ([a, b], [transposes_a, transposes_b]),
            _ => return unsupported("it has the wrong number of operands"),
        };
        let [major_of_a, major_of_b] =
            transposes.map(|it| if it == 0 { Major::K } else { Major::Mn });
        // A scale is a constant of 32 bits, so 0xffffffff is -1 too.
        let [negates_a, negates_b] = scales.map(|scale| (scale as i32) < 0);
        Ok(Self {
            negates_a,
            negates_b,
            major_of_a,
            major_of_b,
        })
    }
}
