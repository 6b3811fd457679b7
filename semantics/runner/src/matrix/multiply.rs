//! What `mma`, `wmma.mma` and `wgmma` have in common: a warp's product of whole matrices.

use std::cell::RefCell;
use std::sync::Arc;

use ptxgen_matrix::{Error, Form, Inputs, Instruction, Product, Shape};

use crate::decode::{Decoded, Decoder};
use crate::stop::{Outcome, Stop};

/// Moving so many elements between registers and lists takes about as long as a step.
const ELEMENTS_IN_A_STEP: usize = 5;

/// A warp's operands, row by row. Each thread of the host keeps their memory from one statement to the next.
#[derive(Default)]
pub(super) struct Matrices {
    pub a: Vec<u64>,
    pub b: Vec<u64>,
    pub c: Vec<u64>,
    pub d: Vec<u64>,
    pub metadata: Vec<u8>,
    pub scale_a: Vec<u64>,
    pub scale_b: Vec<u64>,
}

thread_local! {
    static MATRICES: RefCell<Matrices> = RefCell::default();
}

/// The part of the statement's product that one warp computes.
pub(super) fn product(decoder: &mut Decoder<'_, '_>) -> Decoded<Arc<Product>> {
    decoder.qualifiers.take_all();
    let (spelling, chip) = (decoder.spelling(), decoder.chip());
    let product = decoder.meaning(spelling, || {
        Ok(Product::decode(spelling, &chip.to_string())?.of_one_warp())
    })?;
    if !product.is_exact() {
        decoder.note_inexactness(product.source());
    }
    Ok(product)
}

/// About how many steps take as long as a warp's product.
pub(super) fn steps_of(form: &Form) -> u64 {
    let (Shape { m, n, k }, kept) = (form.shape, form.kept_columns());
    let (types, mut steps) = (
        form.types,
        (m * kept + k * n + 2 * m * n) / ELEMENTS_IN_A_STEP,
    );
    if form.sparsity.is_some() {
        steps += m * kept;
    }
    let is_unusual = form.products() > 1 || form.scaling.is_some() || types.c != types.d;
    let products_in_a_step = match (types.a.format(), types.a.bits()) {
        (None, _) => 24,
        (Some(_), 64) => 1,
        (Some(_), _) if is_unusual => 1,
        (Some(_), ..=8) if form.instruction == Instruction::Mma => 8,
        (Some(_), _) => 32,
    };
    (form.products() * (steps + m * n * kept / products_in_a_step)) as u64
}

/// What a `wgmma` can change in its product.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Options {
    pub ignores_c: bool,
    pub negates_a: bool,
    pub negates_b: bool,
}

impl Matrices {
    /// Lends the memory. The lists that only some forms have are empty.
    pub fn with<T>(act: impl FnOnce(&mut Self) -> T) -> T {
        MATRICES.with_borrow_mut(|matrices| {
            matrices.metadata.clear();
            matrices.scale_a.clear();
            matrices.scale_b.clear();
            act(matrices)
        })
    }

    /// Computes D from the others.
    pub fn multiply(&mut self, product: &Product, options: Options) -> Outcome {
        let mut outcome = self.compute(product, options);
        if let Err(Error::Metadata { .. }) = outcome {
            self.mend_unused_metadata(product.form());
            outcome = self.compute(product, options);
        }
        outcome.map_err(|error| Stop::illegal(error.to_string()))
    }

    fn compute(&mut self, product: &Product, options: Options) -> Result<(), Error> {
        let form = product.form();
        let (Shape { m, n, .. }, count) = (form.shape, form.products());
        self.d.resize(count * m * n, 0);
        for (index, d) in self.d.chunks_mut(m * n).enumerate() {
            let inputs = Inputs {
                a: part(&self.a, index, count),
                b: part(&self.b, index, count),
                c: (!options.ignores_c).then(|| part(&self.c, index, count)),
                metadata: &self.metadata,
                scale_a: &self.scale_a,
                scale_b: &self.scale_b,
                negates_a: options.negates_a,
                negates_b: options.negates_b,
            };
            product.compute_into(&inputs, d)?;
        }
        Ok(())
    }

    /// Kernels fill both A and its metadata with zeros past a matrix's edge. PTX forbids such metadata, but it does not
    /// matter where zeros are placed.
    fn mend_unused_metadata(&mut self, form: &Form) {
        let Some(sparsity) = form.sparsity else {
            return;
        };
        let groups = self.a.chunks(sparsity.group() / 2);
        for (pattern, kept) in self.metadata.iter_mut().zip(groups) {
            let is_zero = |&bits: &u64| {
                form.types
                    .a
                    .value(bits & form.types.a.lane_mask())
                    .is_zero()
            };
            if !sparsity.patterns().contains(pattern) && kept.iter().all(is_zero) {
                *pattern = sparsity.patterns()[0];
            }
        }
    }
}

/// One of several matrices that follow each other.
fn part(matrices: &[u64], index: usize, count: usize) -> &[u64] {
    let size = matrices.len() / count;
    &matrices[index * size..][..size]
}
