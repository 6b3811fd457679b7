//! The answer for people: by instruction, and within one by where its forms can be used.

use std::collections::BTreeMap;
use std::io::{self, Write};

use itertools::Itertools;
use ptxgen::query::Forms;
use ptxgen::words::{counted, printable};
use ptxgen_isa_model::{Floors, Form, GroupId, Groups, LoweringClass, Manual, Target, describe};

use crate::listing::{self, Listing};
use crate::output::{ACCENT, DIM, WARNING, write_wrapped};

/// Up to this many forms are each listed with their operands.
pub const SHORT_ANSWER: usize = 40;
/// About the number of patterns that a long answer shares out among its groups.
const PATTERNS: usize = 240;
const LEAST_PATTERNS_OF_A_GROUP: usize = 3;

/// What the forms of a group have in common.
#[derive(PartialEq, Eq, Hash, Clone)]
struct Place<'a> {
    floors: &'a Floors,
    lowering: Option<LoweringClass>,
    refusal: Option<&'a str>,
}

pub fn write(out: &mut impl Write, answer: &Forms, all: bool) -> io::Result<()> {
    let (manual, target) = (&answer.manual, answer.target);
    let forms = answer.forms.iter().collect_vec();
    if forms.is_empty() {
        return writeln!(
            out,
            "No form of PTX ISA {} passes these filters.",
            manual.version
        );
    }
    let sections = forms
        .chunk_by(|a, b| a.rule.section == b.rule.section)
        .map(|section| groups(section, target))
        .collect_vec();
    let share =
        (PATTERNS / sections.iter().map(Vec::len).sum::<usize>()).max(LEAST_PATTERNS_OF_A_GROUP);
    let mut listing = Listing::new(if all { usize::MAX } else { share });
    let is_short = forms.len() <= SHORT_ANSWER;

    for groups in &sections {
        write_wrapped(
            out,
            "",
            &listing::summarised(manual.section(groups[0].1[0].rule)),
        )?;
        for (place, forms) in groups {
            let count = counted(forms.len(), "form");
            let usable = place.describe(target, manual);
            write_wrapped(out, "  ", &format!("{ACCENT}{count}{ACCENT:#}: {usable}"))?;
            if is_short {
                forms
                    .iter()
                    .try_for_each(|form| write_wrapped(out, "    ", &printable(&form.syntax())))?;
            } else {
                listing.write(out, "    ", forms.iter().map(|form| form.spelling.as_str()))?;
            }
        }
        writeln!(out)?;
    }

    let spellings = forms.iter().map(|form| &form.spelling).unique().count();
    let totals = [
        counted(forms.len(), "form"),
        counted(spellings, "spelling"),
        counted(sections.len(), "instruction"),
    ];
    writeln!(out, "{} in PTX ISA {}.", totals.join(", "), manual.version)?;
    if let Some(legend) = listing.legend() {
        write_wrapped(
            out,
            "",
            &format!("{DIM}{legend} --format plain lists each spelling.{DIM:#}"),
        )?;
    }
    Ok(())
}

/// The forms by their place. The most widely usable come first.
fn groups<'a>(forms: &[&'a Form], target: Option<Target>) -> Vec<(Place<'a>, Vec<&'a Form>)> {
    // Most forms are placed by their group, without hashing forty targets.
    let mut ids = Groups::default();
    let mut by_group: BTreeMap<GroupId, Vec<&Form>> = BTreeMap::new();
    for &form in forms {
        by_group.entry(ids.id_of(form)).or_default().push(form);
    }
    let merged = by_group
        .into_values()
        .into_group_map_by(|forms| Place::of(forms[0], target));
    let in_order = |forms: Vec<Vec<&'a Form>>| {
        forms
            .concat()
            .into_iter()
            .sorted_by_key(|form| (form.rule, &form.spelling, form.signature.operands.len()))
    };
    let groups = merged
        .into_iter()
        .map(|(place, forms)| (place, in_order(forms).collect_vec()));
    groups
        .sorted_by_key(|(place, _)| (place.floors, place.lowering, place.refusal))
        .collect()
}

impl<'a> Place<'a> {
    fn of(form: &'a Form, target: Option<Target>) -> Self {
        let lowering = target
            .and_then(|target| form.lowering.as_ref()?.get(&target))
            .map(|lowering| lowering.class);
        let refusal = match &form.verdict {
            Some(verdict) if form.is_refused() => verdict.message.as_deref(),
            _ => None,
        };
        Self {
            floors: &form.floors,
            lowering: lowering.filter(|&class| class >= LoweringClass::Emulated),
            refusal,
        }
    }

    fn describe(&self, target: Option<Target>, manual: &Manual) -> String {
        if let Some(message) = self.refusal {
            return format!("ptxas says: {}", printable(message));
        }
        let last = self.floors.span(target).and_then(|floor| floor.max);
        let removed = last
            .map(|last| format!(", {WARNING}removed after {last}{WARNING:#}"))
            .unwrap_or_default();
        let Some((target, floor)) =
            target.and_then(|target| Some((target, self.floors.get(target)?)))
        else {
            return describe::floors(self.floors, manual) + &removed;
        };
        let emulated = self
            .lowering
            .map(|class| format!(", {WARNING}{class}{WARNING:#}"))
            .unwrap_or_default();
        let all = || self.floors.iter().map(|(listed, _)| listed);
        // Taking the target out would break up a phrase such as "sm_80 and later".
        let whole = describe::targets(all(), manual);
        let others = describe::targets(all().filter(|&listed| listed != target), manual);
        let elsewhere = if all().count() == 1 {
            "no other target".to_owned()
        } else if others.len() <= whole.len() {
            format!("also on {others}")
        } else {
            format!("on {whole}")
        };
        format!(
            "{target} from PTX {}{removed}{emulated}; {elsewhere}",
            floor.min
        )
    }
}
