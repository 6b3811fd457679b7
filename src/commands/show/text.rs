//! The answer for people.

use std::cmp::Reverse;
use std::io::{self, Write};

use itertools::Itertools;
use ptxgen::builtin;
use ptxgen::words::{counted, printable};
use ptxgen_codegen::{cuda, rust};
use ptxgen_isa_model::expr::Candidate;
use ptxgen_isa_model::{
    Disposition, Form, Isa, Manual, Rule, Section, Standing, Vocabulary, describe,
};
use ptxgen_isa_rules::expand::documented_floors;

use super::{Relatives, costs};
use crate::commands::{descriptor, layout};
use crate::listing::{heading, title};
use crate::output::{ACCENT, BOLD, align};

/// How many sets of floors an instruction's overview lists.
const MOST_FLOORS: usize = 6;

pub fn forms(
    out: &mut impl Write,
    forms: &[&Form],
    manual: &Manual,
    relatives: &Relatives<'_>,
    vocabulary: &Vocabulary,
) -> io::Result<()> {
    for (index, form) in forms.iter().enumerate() {
        let section = manual.section(form.rule);
        writeln!(
            out,
            "{}{BOLD}{}{BOLD:#}",
            if index > 0 { "\n" } else { "" },
            printable(&form.syntax())
        )?;
        write!(out, "  ")?;
        // The summary was written for the reviewed forms.
        if form.contract.reviewed {
            heading(out, section)?;
        } else {
            writeln!(out, "{}", title(section))?;
        }
        let caveat = Standing::of(form, manual, vocabulary).caveat();
        field(out, "Caution", caveat.map(|it| format!("This form {it}.")))?;
        field(out, "Syntax", grid(&[manual.rule(form.rule)]))?;
        let operands = form.signature.operands.iter();
        let operands = operands.map(|operand| {
            vec![
                operand.name.clone(),
                operand.direction.to_string(),
                describe::operand(operand),
            ]
        });
        field(out, "Operands", align(&operands.collect_vec()))?;
        field(out, "Floors", [describe::floors(&form.floors, manual)])?;
        field(
            out,
            "CUDA",
            Some(describe::cuda(&form.floors, manual)).filter(|releases| !releases.is_empty()),
        )?;
        field(
            out,
            "Manual says",
            (form.documented != form.floors).then(|| describe::floors(&form.documented, manual)),
        )?;
        field(
            out,
            "Contract",
            [describe::contract(&form.contract)]
                .into_iter()
                .chain(form.contract.safety.clone()),
        )?;
        field(
            out,
            "Disposition",
            [form.disposition.to_string()]
                .into_iter()
                .chain(form.reason.as_deref().map(Into::into)),
        )?;
        field(out, "Evidence", evidence(form))?;
        field(out, "Lowering", costs::lowering(form, relatives, manual))?;
        field(out, "Timing", costs::timing(form, relatives))?;
        field(out, "Layouts", layout::pointer(form))?;
        field(out, "Descriptors", descriptor::pointers(form))?;
        field(out, "Rust", rust::call(form))?;
        field(
            out,
            "C++",
            cuda_call(form, manual).map_err(io::Error::other)?,
        )?;
        field(out, "Link", [manual.link(section)])?;
    }
    Ok(())
}

fn cuda_call(form: &Form, manual: &Manual) -> Result<Vec<String>, ptxgen_codegen::Error> {
    let call = cuda::call(form, manual, &cuda::templates(&builtin::template_files())?)?;
    let how = (form.disposition == Disposition::Generic).then(|| {
        "`emit cuda` writes it with --disposition strict,generic, or with a --match that fits"
            .to_owned()
    });
    Ok(call
        .into_iter()
        .flat_map(|call| [call].into_iter().chain(how.clone()))
        .collect())
}

/// `isa` must hold the forms of these sections.
pub fn sections(
    out: &mut impl Write,
    sections: &[usize],
    isa: &Isa,
    vocabulary: &Vocabulary,
) -> io::Result<()> {
    let manual = &isa.manual;
    for (index, &place) in sections.iter().enumerate() {
        let section: &Section = &manual.sections[place];
        let forms = isa
            .forms
            .iter()
            .chain(&isa.registers)
            .filter(|form| form.rule.section == place)
            .collect_vec();
        write!(out, "{}", if index > 0 { "\n" } else { "" })?;
        heading(out, section)?;
        let documented = section.rules.iter().filter(|rule| rule.is_documented());
        field(out, "Syntax", grid(&documented.collect_vec()))?;
        field(out, "Caution", cautions(&forms, manual, vocabulary))?;
        if let Some(plainest) = forms
            .iter()
            .min_by_key(|form| (form.disposition, form.spelling.as_str().len()))
        {
            field(out, "Floors", floors(&forms, manual))?;
            field(
                out,
                "Disposition",
                [tally(forms.iter().map(|form| form.disposition))],
            )?;
            field(
                out,
                "Evidence",
                [tally(forms.iter().map(|form| form.evidence()))],
            )?;
            field(
                out,
                "Example",
                [plainest.syntax()].into_iter().chain(rust::call(plainest)),
            )?;
        } else {
            let floors =
                documented_floors(&section.clauses, &Candidate::default(), manual, vocabulary);
            field(out, "Manual says", [describe::floors(&floors, manual)])?;
        }
        field(out, "Link", [manual.link(section)])?;
    }
    Ok(())
}

pub fn field(
    out: &mut impl Write,
    name: &str,
    lines: impl IntoIterator<Item = String>,
) -> io::Result<()> {
    let names = std::iter::once(name).chain(std::iter::repeat(""));
    for (name, line) in names.zip(lines) {
        writeln!(out, "  {ACCENT}{name:11}{ACCENT:#}  {}", printable(&line))?;
    }
    Ok(())
}

/// Each run of rules that share their slots, and then what those slots take.
fn grid(rules: &[&Rule]) -> Vec<String> {
    let slots = |rule: &Rule| {
        let named = rule
            .grid
            .iter()
            .filter(|slot| !slot.name.is_empty() && slot.choices().count() > 1);
        named
            .map(|slot| (slot.name.clone(), slot.choices().join(" ")))
            .collect_vec()
    };
    let (mut lines, mut defined) = (Vec::new(), Vec::<(String, String)>::new());
    let define = |(name, values): (String, String)| format!("  .{name} = {values}");
    for rule in rules {
        let rule_slots = slots(rule);
        if rule_slots.iter().any(|(name, values)| {
            defined
                .iter()
                .any(|known| known.0 == *name && known.1 != *values)
        }) {
            lines.extend(defined.drain(..).unique().map(define));
        }
        lines.push(rule.to_string());
        defined.extend(rule_slots);
    }
    lines.extend(defined.into_iter().unique().map(define));
    lines
}

/// A line for each caveat that some of `forms` have.
fn cautions(forms: &[&Form], manual: &Manual, vocabulary: &Vocabulary) -> Vec<String> {
    let with_caveat = |form: &&Form| {
        let caveat = Standing::of(form, manual, vocabulary).caveat()?;
        Some((caveat, form.spelling.to_string()))
    };
    let line = |(caveat, spellings): (String, Vec<String>)| match spellings.len() - 1 {
        0 => format!("{} {caveat}.", spellings[0]),
        others => format!(
            "{}, like {}, {caveat}.",
            spellings[0],
            counted(others, "other form")
        ),
    };
    let groups = forms.iter().filter_map(with_caveat).into_group_map();
    groups.into_iter().sorted().map(line).collect()
}

fn floors(forms: &[&Form], manual: &Manual) -> Vec<String> {
    let groups = forms.iter().into_group_map_by(|form| &form.floors);
    let groups = groups
        .into_iter()
        .sorted_by_key(|(floors, forms)| (Reverse(forms.len()), *floors))
        .collect_vec();
    let line = |(floors, forms): &(_, Vec<&&Form>)| {
        let example = forms
            .iter()
            .map(|form| form.spelling.as_str())
            .min_by_key(|text| text.len())
            .unwrap_or_default();
        let which = if forms.len() > 1 {
            format!("{} such as ", counted(forms.len(), "form"))
        } else {
            String::new()
        };
        format!(
            "{which}{example}: {}",
            describe::floors(AsRef::as_ref(*floors), manual)
        )
    };
    let rest = groups
        .iter()
        .skip(MOST_FLOORS)
        .map(|(_, forms)| forms.len())
        .sum();
    let more = (rest > 0).then(|| {
        format!(
            "and {}, which `ptxgen query` lists",
            counted(rest, "other form")
        )
    });
    groups
        .iter()
        .take(MOST_FLOORS)
        .map(line)
        .chain(more)
        .collect()
}

fn tally<T: Ord + std::fmt::Display>(words: impl Iterator<Item = T>) -> String {
    words
        .sorted()
        .dedup_with_count()
        .map(|(count, word)| format!("{count} {word}"))
        .join(", ")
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
