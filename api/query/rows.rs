//! The answer to a query, with a row for each form.

use ptxgen_isa_model::timing::Figure;
use ptxgen_isa_model::{
    Disposition, Evidence, Form, Isa, LoweringClass, Manual, Standing, Target, Version, Vocabulary,
};
use ptxgen_isa_store::store::Selection;
use serde::{Serialize, Serializer};

/// The forms that a query found. They are serialised as their [`rows`](Self::rows).
#[derive(Debug)]
pub struct Forms {
    pub forms: Vec<Form>,
    pub manual: Manual,
    /// The target that the filters named, whose floors and lowerings the rows give.
    pub target: Option<Target>,
    /// The target whose timings the rows give.
    pub timed_on: Option<Target>,
    pub(super) selection: Selection,
    vocabulary: Vocabulary,
}

/// The fields are the columns of `ptxgen query --format csv`.
#[derive(Debug, Serialize)]
pub struct Row<'a> {
    pub spelling: &'a str,
    pub operands: String,
    pub shape: String,
    pub instruction: &'a str,
    pub category: &'a str,
    pub deprecated: bool,
    pub disposition: Disposition,
    pub evidence: Evidence,
    pub min_version: Option<Version>,
    pub max_version: Option<Version>,
    pub removed: bool,
    pub targets: Vec<Target>,
    pub lowering: Option<LoweringClass>,
    pub message: Option<&'a str>,
    pub latency: Option<Figure>,
    pub throughput: Option<Figure>,
    pub operations: Option<Figure>,
}

impl Forms {
    pub(super) fn new(isa: Isa, selection: Selection, vocabulary: Vocabulary) -> Self {
        let mut forms = isa.forms;
        forms.extend(isa.registers);
        forms.extend(isa.refused);
        let target = selection.needs.or(selection.target);
        Self {
            forms,
            manual: isa.manual,
            target,
            timed_on: target,
            selection,
            vocabulary,
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.forms.iter().map(|form| self.row(form))
    }

    fn row<'a>(&'a self, form: &'a Form) -> Row<'a> {
        let section = self.manual.section(form.rule);
        let floor = form.floors.span(self.target);
        let max_version = floor.and_then(|floor| floor.max);
        let lowering = self.target.and_then(|it| form.lowering.as_ref()?.get(&it));
        let timing = self.timed_on.and_then(|it| form.timing_on(it));
        Row {
            spelling: form.spelling.as_str(),
            operands: form.signature.names(),
            shape: form.signature.shape(),
            instruction: &section.anchor,
            category: &section.category,
            deprecated: Standing::of(form, &self.manual, &self.vocabulary).is_deprecated,
            disposition: form.disposition,
            evidence: form.evidence(),
            min_version: floor.map(|floor| floor.min),
            max_version,
            removed: max_version.is_some(),
            targets: form.floors.iter().map(|(target, _)| target).collect(),
            lowering: lowering.map(|lowering| lowering.class),
            message: form.verdict.as_ref().and_then(|it| it.message.as_deref()),
            latency: timing.and_then(|it| it.latency),
            throughput: timing.and_then(|it| it.throughput),
            operations: timing.and_then(|it| it.operations),
        }
    }
}

impl Serialize for Forms {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}
