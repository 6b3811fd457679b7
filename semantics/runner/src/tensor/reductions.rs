//! The reductions that a tensor can have.

use itertools::Itertools;
use ptxgen_forms::number::Type;
use ptxgen_launch::tensor::TensorElement::{self, Bf16, F16, F32, F32Ftz, F64, S32, S64, U32, U64};

use crate::decode::{Decoded, unsupported};
use crate::state::reduction::{Operator, Reduction};
use crate::stop::{Outcome, Stop};

/// The types on which the hardware has an operator. With any other, it faults.
fn elements_of(operator: Operator) -> &'static [TensorElement] {
    match operator {
        Operator::Add => &[U32, S32, U64, F16, Bf16, F32, F32Ftz, F64],
        Operator::Least | Operator::Greatest => &[U32, S32, U64, S64, F16, Bf16],
        Operator::And | Operator::Or | Operator::Xor => &[U32, S32, U64],
        Operator::Increment | Operator::Decrement => &[U32],
    }
}

/// One operator on each of its types, since only the map says which type a statement meets.
pub(super) struct Reductions(Vec<(TensorElement, Reduction)>);

impl Reductions {
    pub fn new(operator: Operator) -> Decoded<Self> {
        let mut reductions = Vec::new();
        for &element in elements_of(operator) {
            let flushes = element == F32Ftz;
            let name = if flushes { F32 } else { element }.to_string();
            let Some(value_type) = Type::named(&name) else {
                return unsupported(format!("no reduction is on `.{name}`"));
            };
            let reduction = Reduction::new(operator, value_type, flushes)?;
            reductions.push((element, reduction.in_global_memory()));
        }
        Ok(Self(reductions))
    }

    pub fn on(&self, element: TensorElement) -> Outcome<Reduction> {
        match self.0.iter().find(|(known, _)| *known == element) {
            Some((_, reduction)) => Ok(reduction.clone()),
            None => Err(Stop::illegal(format!(
                "the tensor map has the type {element}, and this reduction is only on {}",
                self.0.iter().map(|(known, _)| known).join(", ")
            ))),
        }
    }
}
