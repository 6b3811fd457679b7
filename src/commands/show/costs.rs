//! A form's lowering and timing, for people.

use itertools::Itertools;
use ptxgen_isa_model::timing::TIMING_RULES;
use ptxgen_isa_model::{Form, Lowerings, Manual, describe};

use super::Relatives;

pub fn lowering(form: &Form, relatives: &Relatives<'_>, manual: &Manual) -> Vec<String> {
    if let Some(lowerings) = &form.lowering {
        return lowering_lines(lowerings, manual);
    }
    let mut lines =
        vec!["not measured; `ptxgen lower` measures it, or says why it cannot".to_owned()];
    if let Some(relative) = relatives.for_lowering(form) {
        lines.push(format!(
            "The nearest measured relative is {}:",
            relative.syntax()
        ));
        let theirs = relative
            .lowering
            .iter()
            .flat_map(|all| lowering_lines(all, manual));
        lines.extend(theirs.map(|line| format!("  {line}")));
    }
    lines
}

fn lowering_lines(lowerings: &Lowerings, manual: &Manual) -> Vec<String> {
    let groups = lowerings
        .iter()
        .map(|(&target, lowering)| (lowering, target))
        .into_group_map();
    let line = |(lowering, targets)| {
        format!(
            "{}: {}",
            describe::targets(targets, manual),
            describe::lowering(lowering)
        )
    };
    groups
        .into_iter()
        .sorted_by_key(|(_, targets)| targets[0])
        .map(line)
        .collect()
}

pub fn timing(form: &Form, relatives: &Relatives<'_>) -> Vec<String> {
    if form.timing.is_some() {
        return timing_lines(form);
    }
    if let Some(why) = TIMING_RULES.skip_reason(form) {
        return vec![format!("not measured. {why}")];
    }
    let mut lines = vec!["not measured".to_owned()];
    if let Some(relative) = relatives.for_timing(form) {
        lines.push(format!(
            "The nearest measured relative is {}:",
            relative.syntax()
        ));
        lines.extend(
            timing_lines(relative)
                .iter()
                .map(|line| format!("  {line}")),
        );
    }
    lines
}

fn timing_lines(form: &Form) -> Vec<String> {
    let timings = form.timing.iter().flat_map(|all| all.iter());
    timings
        .map(|(chip, timing)| format!("{chip}: {timing} ({})", timing.run.device))
        .collect()
}
