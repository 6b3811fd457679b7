//! What changed between two ISA versions, as release notes.

use std::io::{self, Write};

use anyhow::Result;
use itertools::Itertools;
use ptxgen::builtin;
use ptxgen::database::Database;
use ptxgen::filters::Filters;
use ptxgen::words::{counted, printable};
use ptxgen_check::diff::{Changes, Diff, FormName, Name, SectionChanges, deprecated_forms, diff};
use ptxgen_isa_model::{Manual, Version, describe};

use super::Args;
use crate::listing::{Listing, heading};
use crate::output::{self, BOLD, DIM, TextOrJson};

const PATTERNS_OF_A_GROUP: usize = 3;

pub fn compare(from: Version, to: Version, args: &Args, database: &Database) -> Result<()> {
    let load = |version| database.at(version).load(&Filters::default());
    let (old, new) = (load(from)?, load(to)?);
    let vocabulary = builtin::vocabulary()?;
    let answer = Answer {
        diff: diff(&old, &new, &vocabulary),
        deprecated_forms: deprecated_forms(from, &new, &vocabulary),
    };
    let mut out = output::stdout();
    match args.format {
        TextOrJson::Json => writeln!(out, "{}", serde_json::to_string(&answer)?)?,
        TextOrJson::Text => {
            let listing = Listing::new(if args.all {
                usize::MAX
            } else {
                PATTERNS_OF_A_GROUP
            });
            ReleaseNotes {
                out: &mut out,
                listing,
                old: &old.manual,
                new: &new.manual,
            }
            .write(&answer)?;
        }
    }
    out.flush()?;
    Ok(())
}

#[derive(serde::Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    diff: Diff<'a>,
    deprecated_forms: Vec<FormName<'a>>,
}

/// Writes a diff as release notes.
struct ReleaseNotes<'a, W> {
    out: W,
    listing: Listing,
    old: &'a Manual,
    new: &'a Manual,
}

impl<W: Write> ReleaseNotes<'_, W> {
    fn write(&mut self, answer: &Answer<'_>) -> io::Result<()> {
        let diff = &answer.diff;
        let total =
            |of: fn(&SectionChanges<'_>) -> usize| diff.changes.iter().map(of).sum::<usize>();
        let (added, removed) = (
            counted(total(|section| section.forms.added.len()), "form"),
            total(|section| section.forms.removed.len()),
        );
        let changed = total(|section| section.floors.iter().map(|change| change.forms.len()).sum());
        write!(
            self.out,
            "{BOLD}From PTX ISA {} to {}{BOLD:#}: ",
            diff.from, diff.to
        )?;
        writeln!(
            self.out,
            "{added} added, {removed} removed, {changed} with other floors."
        )?;
        for (title, targets) in [
            ("New targets", &diff.targets.added),
            ("Removed targets", &diff.targets.removed),
        ] {
            if !targets.is_empty() {
                writeln!(
                    self.out,
                    "\n{BOLD}{title}{BOLD:#}\n  {}",
                    targets.iter().join(", ")
                )?;
            }
        }
        let kinds = [
            ("instructions", &diff.instructions),
            ("special registers", &diff.special_registers),
            ("directives", &diff.directives),
        ];
        for (kind, Changes { added, removed }) in kinds {
            self.sections(&format!("New {kind}"), added, &diff.changes)?;
            self.sections(&format!("Removed {kind}"), removed, &[])?;
        }
        self.sections("Deprecated", &diff.deprecated, &[])?;
        if !answer.deprecated_forms.is_empty() {
            writeln!(self.out, "\n{BOLD}Deprecated forms{BOLD:#}")?;
            let spellings = answer.deprecated_forms.iter().map(|name| name.spelling);
            self.listing.write(&mut self.out, "  ", spellings)?;
        }

        let listed = kinds
            .iter()
            .flat_map(|(_, of_kind)| of_kind.added.iter().chain(&of_kind.removed))
            .map(|name| name.anchor)
            .collect_vec();
        for (index, changes) in diff
            .changes
            .iter()
            .filter(|section| !listed.contains(&section.name.anchor))
            .enumerate()
        {
            if index == 0 {
                writeln!(self.out, "\n{BOLD}Changed instructions{BOLD:#}")?;
            }
            write!(self.out, "  ")?;
            heading(&mut self.out, changes.name.section)?;
            self.changes(changes)?;
        }
        if let Some(legend) = self.listing.legend() {
            writeln!(self.out, "\n{DIM}{legend}{DIM:#}")?;
        }
        Ok(())
    }

    fn sections(
        &mut self,
        title: &str,
        names: &[Name<'_>],
        changes: &[SectionChanges<'_>],
    ) -> io::Result<()> {
        if !names.is_empty() {
            writeln!(self.out, "\n{BOLD}{title}{BOLD:#}")?;
        }
        for name in names {
            write!(self.out, "  ")?;
            heading(&mut self.out, name.section)?;
            let forms = changes
                .iter()
                .filter(|section| section.name.anchor == name.anchor)
                .flat_map(|section| &section.forms.added);
            for (floors, count) in forms
                .map(|added| &added.form.floors)
                .counts()
                .into_iter()
                .sorted()
            {
                writeln!(
                    self.out,
                    "    {}: {}",
                    counted(count, "form"),
                    describe::floors(floors, self.new)
                )?;
            }
        }
        Ok(())
    }

    fn changes(
        &mut self,
        SectionChanges {
            qualifiers,
            forms,
            floors,
            ..
        }: &SectionChanges<'_>,
    ) -> io::Result<()> {
        for (title, qualifiers) in [("new", &qualifiers.added), ("removed", &qualifiers.removed)] {
            if !qualifiers.is_empty() {
                writeln!(
                    self.out,
                    "    {title} qualifiers: {}",
                    printable(&qualifiers.join(" "))
                )?;
            }
        }
        for (floors, forms) in forms
            .added
            .iter()
            .into_group_map_by(|added| &added.form.floors)
            .into_iter()
            .sorted_by_key(|&(floors, _)| floors)
        {
            self.forms(
                &format!("added, for {}", describe::floors(floors, self.new)),
                &forms,
            )?;
        }
        self.forms("removed", &forms.removed.iter().collect_vec())?;
        for change in floors {
            let (before, after) = (
                describe::floors(&change.before, self.old),
                describe::floors(&change.after, self.old),
            );
            self.forms(
                &format!("now for {after}, and before for {before}"),
                &change.forms.iter().collect_vec(),
            )?;
        }
        Ok(())
    }

    fn forms(&mut self, what: &str, forms: &[&FormName<'_>]) -> io::Result<()> {
        if forms.is_empty() {
            return Ok(());
        }
        writeln!(self.out, "    {} {what}", counted(forms.len(), "form"))?;
        self.listing.write(
            &mut self.out,
            "      ",
            forms.iter().map(|name| name.spelling),
        )
    }
}
