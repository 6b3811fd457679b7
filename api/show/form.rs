//! All that is known of one form.

use std::collections::BTreeMap;
use std::sync::Arc;

use ptxgen_codegen::{cuda, rust};
use ptxgen_isa_model::timing::Timings;
use ptxgen_isa_model::{Form, Lowerings, Manual, Standing, Target, Version, Vocabulary};
use ptxgen_meaning::lines::{Lines, MEANINGS};
use ptxgen_meaning::ordering::StatedOrdering;
use ptxgen_meaning::sums::{self, Sum};
use ptxgen_syntax::Spelling;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::examples::{Example, examples_of};
use crate::builtin;
use crate::relatives::Relatives;

#[derive(Debug)]
pub struct ExplainedForm {
    pub form: Form,
    pub standing: Standing,
    /// The nearest form that has a lowering, if this one has none.
    pub lowered_relative: Option<Form>,
    /// The nearest form that has a timing, if this one has none.
    pub timed_relative: Option<Form>,
    manual: Arc<Manual>,
}

impl ExplainedForm {
    pub(super) fn new(
        form: Form,
        manual: &Arc<Manual>,
        relatives: &Relatives<'_>,
        vocabulary: &Vocabulary,
    ) -> Self {
        Self {
            standing: Standing::of(&form, manual, vocabulary),
            lowered_relative: relatives.for_lowering(&form).cloned(),
            timed_relative: relatives.for_timing(&form).cloned(),
            manual: manual.clone(),
            form,
        }
    }

    /// A sentence that says that the form is deprecated, undocumented or without effect.
    pub fn caveat(&self) -> Option<String> {
        Some(format!("This form {}.", self.standing.caveat()?))
    }

    /// The role of each operand, and the effect of each qualifier.
    pub fn lines(&self) -> Lines<'_> {
        MEANINGS.of(&self.form, &self.manual.section(self.form.rule).anchor)
    }

    /// Inputs that show what is particular to the form, with their results.
    pub fn examples(&self) -> Vec<Example> {
        examples_of(&self.form, &self.manual)
    }

    /// For a matrix product, the precision of its sum on each target.
    pub fn sums(&self) -> Vec<Sum> {
        sums::of(&self.form)
    }

    /// How the form accesses memory, what it leaves in flight, and what it orders.
    pub fn ordering(&self) -> Option<StatedOrdering> {
        StatedOrdering::of(&self.form)
    }

    /// A line of Rust that uses the form.
    pub fn rust_call(&self) -> Option<String> {
        rust::call(&self.form)
    }

    /// A line of C++ that uses the form.
    pub fn cuda_call(&self) -> anyhow::Result<Option<String>> {
        let templates = cuda::templates(&builtin::template_files())?;
        Ok(cuda::call(&self.form, &self.manual, &templates)?)
    }
}

#[derive(serde::Serialize)]
struct LoweredRelative<'a> {
    spelling: &'a Spelling,
    shape: String,
    lowering: Option<&'a Lowerings>,
}

/// The fields are those of `ptxgen show --format json`.
impl Serialize for ExplainedForm {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let form = &self.form;
        let section = self.manual.section(form.rule);
        let (no_lowerings, no_timings) = (Lowerings::new(), Timings::new());
        let relative = self.lowered_relative.as_ref().map(|it| LoweredRelative {
            spelling: &it.spelling,
            shape: it.signature.shape(),
            lowering: it.lowering.as_deref(),
        });
        let floors = form.floors.iter();
        let last_versions: BTreeMap<Target, Version> = floors
            .filter_map(|(target, floor)| Some((target, floor.max?)))
            .collect();
        let ptxas = form.verdict.as_ref().map(|it| &it.assembler.release);

        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("spelling", &form.spelling)?;
        fields.serialize_entry("instruction", &section.anchor)?;
        fields.serialize_entry("disposition", &form.disposition)?;
        fields.serialize_entry("evidence", &form.evidence())?;
        fields.serialize_entry("operands", &form.signature.operands)?;
        fields.serialize_entry("floors", &form.floors.least_versions())?;
        fields.serialize_entry(
            "lowering",
            form.lowering.as_deref().unwrap_or(&no_lowerings),
        )?;
        fields.serialize_entry("nearest_lowering", &relative)?;
        fields.serialize_entry("timing", form.timing.as_deref().unwrap_or(&no_timings))?;
        fields.serialize_entry("last_versions", &last_versions)?;
        fields.serialize_entry("documented_floors", &form.documented.least_versions())?;
        fields.serialize_entry("syntax", &form.syntax())?;
        fields.serialize_entry("shape", &form.signature.shape())?;
        fields.serialize_entry("deprecated", &self.standing.is_deprecated)?;
        fields.serialize_entry("documented", &self.standing.is_documented)?;
        fields.serialize_entry("caveat", &self.caveat())?;
        fields.serialize_entry("contract", &form.contract)?;
        fields.serialize_entry("reason", &form.reason)?;
        fields.serialize_entry("function", &rust::function_path(form))?;
        fields.serialize_entry("ptxas", &ptxas)?;
        fields.serialize_entry("link", &self.manual.link(section))?;
        let lines = self.lines();
        fields.serialize_entry("roles", &lines.roles)?;
        fields.serialize_entry("effects", &lines.effects)?;
        fields.serialize_entry("sums", &self.sums())?;
        fields.serialize_entry("examples", &self.examples())?;
        fields.serialize_entry("ordering", &self.ordering())?;
        fields.end()
    }
}
