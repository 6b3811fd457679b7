//! What ptxas said. The few distinct floor patterns stand in a file of their own, named by a hash
//! so that a new one leaves the other lines as they are.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_model::{Assembler, Floor, Floors, Form, Isa, Target, Verdict, short_digest};
use rustc_hash::FxHashMap;

use super::fact::{ByForm, Fact};
use super::text::{
    File, LineResult, Snapshot, SnapshotError, fields, grouped_lines, one_field, yes_or_no,
};

const FLOORS_FILE: &str = "floors.tsv";
const FLOORS_HEAD: &str = "# Written by `ptxgen snapshot`. An assembler: id, release, newest version and targets judged.\n\
                           # A floor pattern: id, assembler, and each target that accepts with its first and last version.\n";
const VERDICTS_FILE: &str = "verdicts.tsv";
const VERDICTS_HEAD: &str = "# Written by `ptxgen snapshot`. Spellings, shape, floor pattern, whether it compiled, message.\n";

#[derive(Debug, Default)]
pub(super) struct Verdicts(ByForm<Arc<Verdict>>);

impl Fact for Verdicts {
    fn read(&mut self, snapshot: &Snapshot<'_>) -> Result<(), SnapshotError> {
        let patterns = read_patterns(snapshot)?;
        let mut shared: FxHashMap<[&str; 3], Arc<Verdict>> = FxHashMap::default();
        snapshot.each_line(VERDICTS_FILE, |line| {
            let Some(spellings) = snapshot.spellings_in(line) else {
                return Ok(());
            };
            let [_, shape, pattern, assembles, message] = fields(line)?;
            let found = patterns
                .get(pattern)
                .ok_or("its floor pattern is unknown")?;
            let verdict = shared
                .entry([pattern, assembles, message])
                .or_insert_with(|| {
                    Arc::new(Verdict {
                        assembler: found.assembler.clone(),
                        floors: found.floors.clone(),
                        assembles: assembles == yes_or_no(true),
                        message: (!message.is_empty()).then(|| message.to_owned()),
                    })
                });
            let forms = self.0.of_shape(shape);
            for spelling in spellings {
                forms.insert(spelling, verdict.clone());
            }
            Ok(())
        })
    }

    fn write(&self, candidates: &[&Form]) -> Vec<File> {
        let mut definitions = Definitions::default();
        let verdicts = grouped_lines(candidates.iter().copied(), |form| {
            let verdict = form.verdict.as_deref();
            Vec::from_iter(verdict.map(|verdict| definitions.rest_of_line(verdict)))
        });
        let mut floors = FLOORS_HEAD.to_owned();
        for (id, text) in definitions.0 {
            floors += &format!("{id}\t{text}\n");
        }
        let verdicts = VERDICTS_HEAD.to_owned() + &verdicts;
        vec![(FLOORS_FILE, floors), (VERDICTS_FILE, verdicts)]
    }

    fn absorb(&mut self, form: &Form, shape: &str) {
        let Some(verdict) = &form.verdict else { return };
        let held = self.0.entry(form, shape).or_insert_with(|| verdict.clone());
        if verdict.assembler.max_version >= held.assembler.max_version {
            *held = verdict.clone();
        }
    }

    fn lend_to(&self, isa: Isa) -> Isa {
        let mut verdict_of = self.0.finder();
        isa.judged(|form| verdict_of(form).cloned())
    }
}

/// The lines of the floors' file, by id.
#[derive(Default)]
struct Definitions(BTreeMap<String, String>);

impl Definitions {
    /// What follows the shape in the line of a verdict.
    fn rest_of_line(&mut self, verdict: &Verdict) -> String {
        let Assembler {
            release,
            max_version,
            targets,
        } = &*verdict.assembler;
        let targets = targets.iter().map(|target| target.short()).join(" ");
        let assembler = self.define('A', format!("{release}\t{max_version} {targets}"));
        let cell = |(target, floor): (Target, Floor)| format!("{}={floor}", target.short());
        let cells = verdict.floors.iter().map(cell).join(" ");
        let pattern = self.define('F', format!("{assembler}\t{cells}"));
        let message = one_field(verdict.message.as_deref().unwrap_or_default());
        format!("{pattern}\t{}\t{message}", yes_or_no(verdict.assembles))
    }

    fn define(&mut self, kind: char, text: String) -> String {
        let id = format!("{kind}{}", short_digest(&text, 4));
        self.0.insert(id.clone(), text);
        id
    }
}

struct Pattern {
    assembler: Arc<Assembler>,
    floors: Arc<Floors>,
}

fn read_patterns<'a>(
    snapshot: &Snapshot<'a>,
) -> Result<FxHashMap<&'a str, Pattern>, SnapshotError> {
    let mut assemblers = FxHashMap::default();
    let mut patterns = FxHashMap::default();
    snapshot.each_line(FLOORS_FILE, |line| {
        let [id, owner, cells] = fields(line)?;
        let mut cells = cells.split_whitespace();
        if id.starts_with('A') {
            let assembler = Assembler {
                release: owner.to_owned(),
                max_version: cells.next().unwrap_or_default().parse()?,
                targets: cells.map(str::parse).try_collect()?,
            };
            assemblers.insert(id, Arc::new(assembler));
        } else {
            let pattern = Pattern {
                assembler: assemblers
                    .get(owner)
                    .ok_or("its assembler is unknown")?
                    .clone(),
                floors: Arc::new(cells.map(read_cell).try_collect()?),
            };
            patterns.insert(id, pattern);
        }
        Ok(())
    })?;
    Ok(patterns)
}

fn read_cell(cell: &str) -> LineResult<(Target, Floor)> {
    let (target, floor) = cell.split_once('=').ok_or("a cell lacks `=`")?;
    Ok((target.parse()?, floor.parse()?))
}
