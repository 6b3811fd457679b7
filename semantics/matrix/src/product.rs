//! A form of a matrix product, as one chip computes it.

use crate::error::Error;
use crate::form::{Form, Instruction};
use crate::operands::{Inputs, Operands, check_size};
use crate::parameters::{self, Evidence, Method, Parameters};
use crate::sparse::Compressed;
use crate::{integer, precision, scalar, tensor_core};

/// Each warp of a `wgmma` has so many rows of A and of D.
const ROWS_OF_A_WARP: usize = 16;

#[derive(Debug, Clone, Copy)]
pub struct Product {
    form: Form,
    parameters: Parameters,
}

impl Product {
    /// Decodes a spelling for a target such as `sm_90a`. The caller checks that the target has the form.
    pub fn decode(spelling: &str, target: &str) -> Result<Self, Error> {
        let form = Form::decode(spelling)?;
        let parameters = parameters::find(&form, target)?;
        Ok(Self { form, parameters })
    }

    /// The part of the product that one warp computes. That is all of it, except in a `wgmma`.
    pub fn of_one_warp(mut self) -> Self {
        if self.form.instruction == Instruction::Wgmma {
            self.form.shape.m = ROWS_OF_A_WARP;
        }
        self
    }

    /// The shape, the types and the other inputs that the spelling calls for.
    pub fn form(&self) -> &Form {
        &self.form
    }

    /// The M × N elements of D, row by row. Where a statement has four products, this is one of them.
    pub fn compute(&self, inputs: &Inputs<'_>) -> Result<Vec<u64>, Error> {
        let mut d = vec![0; self.form.shape.m * self.form.shape.n];
        self.compute_into(inputs, &mut d)?;
        Ok(d)
    }

    /// Computes D in the caller's memory. The common products then allocate nothing.
    pub fn compute_into(&self, inputs: &Inputs<'_>, d: &mut [u64]) -> Result<(), Error> {
        check_size("D", d.len(), self.form.shape.m, self.form.shape.n)?;
        let operands = Operands::check(&self.form, inputs)?;
        match self.parameters.method {
            Method::Integer => integer::multiply(&operands, d),
            Method::ChainFromC => scalar::chain_from_c(&operands, d),
            Method::ChainThenC => scalar::chain_then_c(&operands, d),
            Method::PairsToC => scalar::pairs_to_c(&operands, d),
            Method::Aligned(core) => tensor_core::multiply(core, &operands, d),
            Method::AlignedAsF16(core) => tensor_core::multiply_as_f16(core, &operands, d),
        }
        Ok(())
    }

    /// Turns a whole M × K matrix into the inputs `a` and `metadata`. A dense form keeps all of it.
    pub fn compress(&self, whole: &[u64]) -> Result<Compressed, Error> {
        let Form { shape, types, .. } = self.form;
        check_size("A", whole.len(), shape.m, shape.k)?;
        match self.form.sparsity {
            Some(sparsity) => sparsity.compress(whole, types.a, shape.k),
            None => Ok(Compressed {
                kept: whole.to_vec(),
                metadata: Vec::new(),
            }),
        }
    }

    pub fn evidence(&self) -> Evidence {
        self.parameters.evidence
    }

    /// Whether the results are known to be the chip's own bits.
    pub fn is_exact(&self) -> bool {
        self.evidence() != Evidence::Assumed
    }

    /// Says in a sentence or two where the parameters come from.
    pub fn source(&self) -> String {
        let Parameters { source, .. } = self.parameters;
        match self.parameters.relative {
            Some(chip) => format!("{source} The figures are those of sm_{chip}."),
            None if self.parameters.is_from_dense => {
                format!("{source} The figures are those of the dense form.")
            }
            None => source.to_owned(),
        }
    }

    /// Says in a few sentences how precise the sum is.
    pub fn precision(&self) -> String {
        precision::describe(&self.form, self.parameters.method)
    }
}
