//! What forms become in machine code, with a line for the targets that agree.

use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_model::{Form, Isa, Lowering, Lowerings, Target};
use rustc_hash::FxHashSet;

use super::fact::{ByForm, Fact};
use super::text::{File, Snapshot, SnapshotError, fields, grouped_lines, yes_or_no};

const FILE: &str = "lowerings.tsv";
const HEAD: &str = "# Written by `ptxgen snapshot`. Spellings, shape, targets, class, count, whether it has a slow path, opcodes.\n";

#[derive(Debug, Default)]
pub(super) struct AllLowerings(ByForm<Lowerings>);

impl Fact for AllLowerings {
    fn read(&mut self, snapshot: &Snapshot<'_>) -> Result<(), SnapshotError> {
        snapshot.each_line(FILE, |line| {
            let Some(spellings) = snapshot.spellings_in(line) else {
                return Ok(());
            };
            let [_, shape, targets, class, count, slow_path, opcodes] = fields(line)?;
            let targets: Vec<Target> = targets.split(' ').map(str::parse).try_collect()?;
            let lowering = Lowering {
                class: class.parse()?,
                count: count.parse()?,
                opcodes: opcodes.split_whitespace().map(str::to_owned).collect(),
                slow_path: slow_path == yes_or_no(true),
            };
            let forms = self.0.of_shape(shape);
            for spelling in spellings {
                let cells = targets.iter().map(|&target| (target, lowering.clone()));
                forms.entry(spelling).or_default().extend(cells);
            }
            Ok(())
        })
    }

    fn write(&self, candidates: &[&Form]) -> Vec<File> {
        let measured = candidates
            .iter()
            .copied()
            .filter(|form| form.lowering.is_some());
        vec![(FILE, HEAD.to_owned() + &grouped_lines(measured, rests))]
    }

    fn absorb(&mut self, form: &Form, shape: &str) {
        if let Some(lowerings) = &form.lowering {
            let held = self.0.entry(form, shape).or_default();
            held.extend(Lowerings::clone(lowerings));
        }
    }

    fn lend_to(&self, mut isa: Isa) -> Isa {
        isa.change_forms(|forms| {
            let mut lowerings_of = self.0.finder();
            let mut shared: FxHashSet<Arc<Lowerings>> = FxHashSet::default();
            for form in forms {
                let Some(mut usable) = lowerings_of(form).cloned() else {
                    continue;
                };
                usable.retain(|&target, _| form.floors.get(target).is_some());
                let usable = shared.get(&usable).cloned().unwrap_or_else(|| {
                    let new = Arc::new(usable);
                    shared.insert(new.clone());
                    new
                });
                form.lowering = (!usable.is_empty()).then_some(usable);
            }
        });
        isa
    }
}

/// What follows the shape in each line of a form.
fn rests(form: &Form) -> Vec<String> {
    let cells = form.lowering.iter().flat_map(|lowerings| lowerings.iter());
    let by_lowering = cells.map(|(target, lowering)| (lowering, target.short()));
    let mut rests = Vec::new();
    for (lowering, targets) in by_lowering.into_group_map() {
        rests.push(format!(
            "{}\t{}\t{}\t{}\t{}",
            targets.join(" "),
            lowering.class,
            lowering.count,
            yes_or_no(lowering.slow_path),
            lowering.opcodes.join(" ")
        ));
    }
    rests
}
