//! What ptxas said. The few distinct floor patterns stand in a file of their own, named by a hash
//! so that a new one leaves the other lines as they are.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    ByForm, FLOORS, LineResult, Snapshot, SnapshotError, VERDICTS, fields, grouped_lines,
    one_field, unfactor,
};
use ptxgen_isa_model::{Assembler, Floors, Isa, Target, Verdict};

const FLOORS_HEAD: &str = "# Written by `ptxgen snapshot`. An assembler: id, release, newest version and targets judged.\n\
                           # A floor pattern: id, assembler, and each target that accepts with its first and last version.\n";
const VERDICTS_HEAD: &str = "# Written by `ptxgen snapshot`. Spellings, shape, floor pattern, whether it compiled, message.\n";

/// The texts of the floors' file and of the verdicts' file.
pub(super) fn write(isa: &Isa) -> (String, String) {
    let mut definitions: BTreeMap<String, String> = BTreeMap::new();
    let mut define = |kind: char, text: String| {
        let id = format!("{kind}{}", crate::short_digest(&text, 4));
        definitions.insert(id.clone(), text);
        id
    };
    let mut texts: FxHashMap<*const Verdict, String> = FxHashMap::default();
    let rows = isa.candidates().filter_map(|form| {
        let verdict = form.verdict.as_ref()?;
        let text = texts.entry(Arc::as_ptr(verdict)).or_insert_with(|| {
            let Assembler {
                release,
                max_version,
                targets,
            } = &*verdict.assembler;
            let assembler = define(
                'A',
                format!(
                    "{release}\t{max_version} {}",
                    targets.iter().map(|target| target.short()).join(" ")
                ),
            );
            let cells = verdict
                .floors
                .iter()
                .map(|(target, floor)| format!("{}={floor}", target.short()))
                .join(" ");
            let floors = define('F', format!("{assembler}\t{cells}"));
            let message = one_field(verdict.message.as_deref().unwrap_or_default());
            format!(
                "{floors}\t{}\t{message}",
                if verdict.assembles { "yes" } else { "no" }
            )
        });
        Some((form, text.clone()))
    });
    let verdicts = grouped_lines(rows);
    let floors: String = definitions
        .iter()
        .map(|(id, text)| format!("{id}\t{text}\n"))
        .collect();
    (
        format!("{FLOORS_HEAD}{floors}"),
        format!("{VERDICTS_HEAD}{verdicts}"),
    )
}

pub(super) fn read(snapshot: &Snapshot<'_>) -> Result<ByForm<Arc<Verdict>>, SnapshotError> {
    let mut assemblers: FxHashMap<&str, Arc<Assembler>> = FxHashMap::default();
    let mut patterns: FxHashMap<&str, (Arc<Assembler>, Arc<Floors>)> = FxHashMap::default();
    snapshot.each_line(FLOORS, |line| {
        let [id, owner, cells] = fields(line)?;
        let mut cells = cells.split_whitespace();
        if id.starts_with('A') {
            let max_version = cells.next().unwrap_or_default().parse()?;
            let targets = cells.map(str::parse::<Target>).collect::<Result<_, _>>()?;
            assemblers.insert(
                id,
                Arc::new(Assembler {
                    release: owner.to_owned(),
                    max_version,
                    targets,
                }),
            );
        } else {
            let cell = |cell: &str| -> LineResult<_> {
                let (target, floor) = cell.split_once('=').ok_or("a cell lacks `=`")?;
                Ok((target.parse()?, floor.parse()?))
            };
            let assembler = assemblers
                .get(owner)
                .ok_or("its assembler is unknown")?
                .clone();
            patterns.insert(
                id,
                (
                    assembler,
                    Arc::new(cells.map(cell).collect::<LineResult<Floors>>()?),
                ),
            );
        }
        Ok(())
    })?;

    let mut shared: FxHashMap<[&str; 3], Arc<Verdict>> = FxHashMap::default();
    let mut verdicts: ByForm<Arc<Verdict>> = ByForm::default();
    snapshot.each_line(VERDICTS, |line| {
        let [spellings, shape, pattern, assembles, message] = fields(line)?;
        let (assembler, floors) = patterns
            .get(pattern)
            .ok_or("its floor pattern is unknown")?
            .clone();
        let verdict = shared
            .entry([pattern, assembles, message])
            .or_insert_with(|| {
                let message = (!message.is_empty()).then(|| message.to_owned());
                Arc::new(Verdict {
                    assembler,
                    floors,
                    assembles: assembles == "yes",
                    message,
                })
            });
        let forms = unfactor(spellings)
            .into_iter()
            .map(|spelling| (spelling, verdict.clone()));
        verdicts.entry(shape.to_owned()).or_default().extend(forms);
        Ok(())
    })?;
    Ok(verdicts)
}
