//! The answers for what is not PTX: everyday words, and the name of a function.

use std::io::Write;

use anyhow::Result;
use itertools::Itertools;
use ptxgen::database::Database;
use ptxgen::words::{counted, printable};
use ptxgen_codegen::rust;
use ptxgen_isa_model::{Form, Manual};
use ptxgen_isa_store::store::Selection;
use ptxgen_lookup::wording::WORDING;

use crate::gains::short_title;
use crate::output::{BOLD, DIM, align, write_wrapped};

/// The spelling whose function `text` names, as in `ptx::add_s32(a, b)`.
pub fn spelling_of_function(
    text: &str,
    manual: &Manual,
    database: &Database,
) -> Result<Option<String>> {
    let path = text
        .split(['(', '<'])
        .next()
        .unwrap_or_default()
        .trim()
        .trim_end_matches("::");
    let name = path.rsplit("::").next().unwrap_or_default();
    if name.contains('.') || (name == path && !name.contains('_')) {
        return Ok(None);
    }
    let rules = manual.sections.iter().flat_map(|section| &section.rules);
    let opcodes = rules
        .flat_map(|rule| rule.opcodes())
        .filter_map(|it| it.split('.').next());
    let possible = opcodes.filter(|opcode| name.starts_with(opcode.trim_start_matches('%')));

    let isa = database.load_opcodes(&possible.collect_vec())?;
    let mut forms = isa.forms.iter().chain(&isa.registers);
    let form = forms.find(|form| rust::function_name(form) == name);
    Ok(form.map(|form| form.spelling.to_string()))
}

/// Lists the instructions that `text` finds. It returns whether there are any, or nothing if it has no everyday word.
pub fn answer(out: &mut impl Write, text: &str, database: &Database) -> Result<Option<bool>> {
    let search = WORDING.search(text);
    let Some((_, first)) = search.everyday.first() else {
        return Ok(None);
    };
    let isa = database.select(|_| {
        Ok(Selection {
            globs: first.globs(),
            ..Selection::default()
        })
    })?;
    for (word, meaning) in &search.everyday {
        let starts = meaning
            .means
            .iter()
            .map(|start| start.trim_end_matches('.'))
            .join(", ");
        write_wrapped(
            out,
            "",
            &format!("{BOLD}{}{BOLD:#} is written {starts}", printable(word)),
        )?;
    }
    let forms = isa.forms.iter().chain(&isa.registers);
    let forms = forms
        .filter(|form| search.finds(form.spelling.as_str()))
        .collect_vec();
    if forms.is_empty() {
        writeln!(
            out,
            "No form of PTX ISA {} has all of these words.",
            isa.manual.version
        )?;
        return Ok(Some(false));
    }
    let row = |forms: &[&Form]| {
        let plainest = forms
            .iter()
            .min_by_key(|form| (form.disposition, form.spelling.as_str().len()));
        let example = printable(plainest.unwrap_or(&forms[0]).spelling.as_str());
        vec![
            short_title(isa.section(forms[0]), &isa.manual),
            counted(forms.len(), "form"),
            example,
        ]
    };
    let rows = forms
        .chunk_by(|a, b| a.rule.section == b.rule.section)
        .map(row);
    for line in align(&rows.collect_vec()) {
        writeln!(out, "  {line}")?;
    }
    writeln!(
        out,
        "{DIM}Each line ends with one of its spellings, which `ptxgen show` explains.{DIM:#}"
    )?;
    Ok(Some(true))
}
