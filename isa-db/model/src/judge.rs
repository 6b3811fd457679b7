use std::sync::Arc;

use crate::{Floors, Form, Manual, PerGroup, Verdict};

/// Gives forms their verdicts, and the floors that follow.
#[derive(Debug, Default)]
pub struct Judge(PerGroup<Arc<Floors>>);

impl Judge {
    /// A ptxas cannot overrule a newer one's refusal, and changes no floor that it did not judge.
    pub fn give(&mut self, verdict: Arc<Verdict>, form: &mut Form, manual: &Manual) {
        let is_overruled = form.verdict.as_ref().is_some_and(|earlier| {
            form.is_refused() && verdict.assembler.is_older_than(&earlier.assembler, manual)
        });
        if is_overruled {
            return;
        }
        form.verdict = Some(verdict.clone());
        let settle = || Arc::new(verdict.settle_over(&form.floors, &form.documented, manual));
        form.floors = self.0.get(form, settle).clone();
    }
}
