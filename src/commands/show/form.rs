//! A form, for people.

use std::io::Write;

use anyhow::Result;
use itertools::Itertools;
use ptxgen::show::ExplainedForm;
use ptxgen::words::printable;
use ptxgen::{descriptor, layout};
use ptxgen_isa_model::timing::TIMING_RULES;
use ptxgen_isa_model::{Disposition, Form, Manual, describe};

use super::fields::{cuda_field, field, grid, wrapped};
use super::meaning;
use crate::listing::{summarised, title};
use crate::output::{BOLD, align};

pub fn write(out: &mut impl Write, explained: &ExplainedForm, manual: &Manual) -> Result<()> {
    let form = &explained.form;
    let section = manual.section(form.rule);
    writeln!(out, "{BOLD}{}{BOLD:#}", printable(&form.syntax()))?;
    // The summary was written for the reviewed forms.
    if form.contract.reviewed {
        writeln!(out, "  {}", summarised(section))?;
    } else {
        writeln!(out, "  {}", title(section))?;
    }
    field(out, "Caution", explained.caveat())?;
    field(out, "Syntax", grid(&[manual.rule(form.rule)]))?;
    field(out, "Operands", operands(form))?;
    meaning::write(out, explained, manual)?;
    field(out, "Floors", [describe::floors(&form.floors, manual)])?;
    cuda_field(out, &form.floors, manual)?;
    if form.documented != form.floors {
        field(
            out,
            "Manual says",
            [describe::floors(&form.documented, manual)],
        )?;
    }
    let mut contract = vec![describe::contract(&form.contract)];
    contract.extend(form.contract.safety.iter().cloned());
    field(out, "Contract", contract)?;
    if let Some(ordering) = explained.ordering() {
        let lines = ordering.sentences.iter().flat_map(|it| wrapped("", it));
        field(out, "Ordering", lines)?;
    }
    let mut disposition = vec![form.disposition.to_string()];
    disposition.extend(form.reason.as_deref().map(str::to_owned));
    field(out, "Disposition", disposition)?;
    field(out, "Evidence", evidence(form))?;
    field(out, "Lowering", lowering(explained, manual))?;
    field(out, "Timing", timing(explained))?;
    field(out, "Layouts", layouts(form))?;
    field(
        out,
        "Descriptors",
        descriptor::uses(form).iter().map(ToString::to_string),
    )?;
    field(out, "Rust", explained.rust_call())?;
    field(out, "C++", cuda_call(explained)?)?;
    Ok(field(out, "Link", [manual.link(section)])?)
}

fn operands(form: &Form) -> Vec<String> {
    let rows = form.signature.operands.iter().map(|operand| {
        vec![
            operand.name.clone(),
            operand.direction.to_string(),
            describe::operand(operand),
        ]
    });
    align(&rows.collect_vec())
}

fn evidence(form: &Form) -> Vec<String> {
    let mut lines = vec![form.evidence().to_string()];
    if let Some(verdict) = &form.verdict {
        lines[0] += &format!("; measured with ptxas {}", verdict.assembler.release);
        lines.extend(
            verdict
                .message
                .as_ref()
                .map(|message| format!("ptxas says: {message}")),
        );
    }
    if let Some(proof) = &form.proof {
        let outdated = if proof.outdated {
            ", with a binding that has changed since"
        } else {
            ""
        };
        let reason = proof
            .reason
            .as_ref()
            .map(|reason| format!(": {reason}"))
            .unwrap_or_default();
        lines.push(format!(
            "{} on {}, {}{outdated}{reason}",
            proof.outcome, proof.run.device, proof.run.date
        ));
    }
    lines
}

fn lowering(explained: &ExplainedForm, manual: &Manual) -> Vec<String> {
    if explained.form.lowering.is_some() {
        return describe::lowerings(&explained.form, manual);
    }
    let mut lines =
        vec!["not measured; `ptxgen lower` measures it, or says why it cannot".to_owned()];
    if let Some(relative) = &explained.lowered_relative {
        lines.extend(of_relative(
            relative,
            &describe::lowerings(relative, manual),
        ));
    }
    lines
}

fn timing(explained: &ExplainedForm) -> Vec<String> {
    let form = &explained.form;
    if form.timing.is_some() {
        return timing_lines(form);
    }
    if let Some(why) = TIMING_RULES.skip_reason(form) {
        return vec![format!("not measured. {why}")];
    }
    let mut lines = vec!["not measured".to_owned()];
    if let Some(relative) = &explained.timed_relative {
        lines.extend(of_relative(relative, &timing_lines(relative)));
    }
    lines
}

fn timing_lines(form: &Form) -> Vec<String> {
    let timings = form.timing.iter().flat_map(|all| all.iter());
    timings
        .map(|(chip, timing)| format!("{chip}: {timing} ({})", timing.run.device))
        .collect()
}

fn of_relative(relative: &Form, measurements: &[String]) -> Vec<String> {
    let mut lines = vec![format!(
        "The nearest measured relative is {}:",
        relative.syntax()
    )];
    lines.extend(measurements.iter().map(|line| format!("  {line}")));
    lines
}

fn layouts(form: &Form) -> Option<String> {
    if let Some(reason) = layout::why_opaque(form.spelling.borrowed()) {
        return Some(format!("opaque: {reason}"));
    }
    let fragments = form.fragments.as_ref()?;
    let operands = fragments.operands.iter().map(|(name, _)| name).join(", ");
    Some(format!(
        "{operands} ({}): `ptxgen layout {}`",
        fragments.evidence(),
        form.spelling
    ))
}

fn cuda_call(explained: &ExplainedForm) -> Result<Vec<String>> {
    let mut lines = Vec::from_iter(explained.cuda_call()?);
    if !lines.is_empty() && explained.form.disposition == Disposition::Generic {
        let how =
            "`emit cuda` writes it with --disposition strict,generic, or with a --match that fits";
        lines.push(how.to_owned());
    }
    Ok(lines)
}
