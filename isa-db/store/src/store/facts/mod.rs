//! The facts that a form may lack, as rows. A new one needs a module and a line here.

mod fragments;
mod lowerings;
mod proof;
mod timings;
mod verdict;

use ptxgen_isa_model::fragment::Fragments;
use ptxgen_isa_model::timing::Timings;
use ptxgen_isa_model::{Lowerings, Proof, Verdict};

use super::fact::FactColumn;

pub(super) const FACTS: &[FactColumn] = &[
    FactColumn::of::<Verdict>(),
    FactColumn::of::<Lowerings>(),
    FactColumn::of::<Proof>(),
    FactColumn::of::<Fragments>(),
    FactColumn::of::<Timings>(),
];
