use ptxgen_isa_model::{Form, words};
use strum::{IntoStaticStr, VariantArray};

use super::row::text_cells;

/// Which list of an [`ptxgen_isa_model::Isa`] a candidate is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum CandidateKind {
    Form,
    SpecialRegister,
    Refusal,
}
words!(CandidateKind);
text_cells!(CandidateKind);

impl CandidateKind {
    pub(crate) fn of(form: &Form) -> Self {
        if form.is_refused() {
            Self::Refusal
        } else if form.spelling.is_special_register() {
            Self::SpecialRegister
        } else {
            Self::Form
        }
    }
}
