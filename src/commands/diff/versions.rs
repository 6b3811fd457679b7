//! What changed between two ISA versions, as release notes.

use std::io::{self, Write};

use itertools::Itertools;
use ptxgen::diff::{Changes, SectionChanges, VersionDiff};
use ptxgen::named::{NamedForm, NamedSection};
use ptxgen::words::{counted, printable};
use ptxgen_isa_model::{Manual, describe};

use crate::listing::{Listing, heading};
use crate::output::{BOLD, DIM};

const PATTERNS_OF_A_GROUP: usize = 3;

pub fn write(out: &mut impl Write, diff: &VersionDiff, all: bool) -> io::Result<()> {
    let mut notes = ReleaseNotes {
        out,
        listing: Listing::new(if all { usize::MAX } else { PATTERNS_OF_A_GROUP }),
        old: &diff.old_manual,
        new: &diff.new_manual,
    };
    notes.write(diff)
}

/// Writes a diff as release notes.
struct ReleaseNotes<'a, W> {
    out: W,
    listing: Listing,
    old: &'a Manual,
    new: &'a Manual,
}

impl<W: Write> ReleaseNotes<'_, W> {
    fn write(&mut self, diff: &VersionDiff) -> io::Result<()> {
        let total = |of: fn(&SectionChanges) -> usize| diff.changes.iter().map(of).sum::<usize>();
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
        if !diff.deprecated_forms.is_empty() {
            writeln!(self.out, "\n{BOLD}Deprecated forms{BOLD:#}")?;
            let spellings = diff.deprecated_forms.iter().map(NamedForm::spelling);
            self.listing.write(&mut self.out, "  ", spellings)?;
        }

        let listed = kinds
            .iter()
            .flat_map(|(_, of_kind)| of_kind.added.iter().chain(&of_kind.removed))
            .map(|name| &name.0.anchor)
            .collect_vec();
        for (index, changes) in diff
            .changes
            .iter()
            .filter(|changes| !listed.contains(&&changes.section.0.anchor))
            .enumerate()
        {
            if index == 0 {
                writeln!(self.out, "\n{BOLD}Changed instructions{BOLD:#}")?;
            }
            write!(self.out, "  ")?;
            heading(&mut self.out, &changes.section.0)?;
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
        names: &[NamedSection],
        changes: &[SectionChanges],
    ) -> io::Result<()> {
        if !names.is_empty() {
            writeln!(self.out, "\n{BOLD}{title}{BOLD:#}")?;
        }
        for name in names {
            write!(self.out, "  ")?;
            heading(&mut self.out, &name.0)?;
            let forms = changes
                .iter()
                .filter(|changes| changes.section.0.anchor == name.0.anchor)
                .flat_map(|section| &section.forms.added);
            for (floors, count) in forms
                .map(|added| &added.0.floors)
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
        }: &SectionChanges,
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
            .into_group_map_by(|added| &added.0.floors)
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

    fn forms(&mut self, what: &str, forms: &[&NamedForm]) -> io::Result<()> {
        if forms.is_empty() {
            return Ok(());
        }
        writeln!(self.out, "    {} {what}", counted(forms.len(), "form"))?;
        self.listing.write(
            &mut self.out,
            "      ",
            forms.iter().map(|name| name.spelling()),
        )
    }
}
