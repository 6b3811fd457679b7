//! What forms become in machine code, with a line for the targets that agree.

use itertools::Itertools;

use super::{ByForm, LOWERINGS, Snapshot, SnapshotError, fields, grouped_lines, unfactor};
use ptxgen_isa_model::{Isa, Lowering, Lowerings, Target};

const HEAD: &str = "# Written by `ptxgen snapshot`. Spellings, shape, targets, class, count, whether it has a slow path, opcodes.\n";

pub(super) fn write(isa: &Isa) -> String {
    let rows = isa.candidates().flat_map(|form| {
        let cells = form.lowering.iter().flat_map(|lowerings| lowerings.iter());
        let by_lowering = cells
            .map(|(target, lowering)| (lowering, target.short()))
            .into_group_map();
        by_lowering.into_iter().map(
            move |(
                Lowering {
                    class,
                    count,
                    opcodes,
                    slow_path,
                },
                targets,
            )| {
                let slow_path = if *slow_path { "yes" } else { "no" };
                (
                    form,
                    format!(
                        "{}\t{class}\t{count}\t{slow_path}\t{}",
                        targets.join(" "),
                        opcodes.join(" ")
                    ),
                )
            },
        )
    });
    format!("{HEAD}{}", grouped_lines(rows))
}

pub(super) fn read(snapshot: &Snapshot<'_>) -> Result<ByForm<Lowerings>, SnapshotError> {
    let mut lowerings: ByForm<Lowerings> = ByForm::default();
    snapshot.each_line(LOWERINGS, |line| {
        let [spellings, shape, targets, class, count, slow_path, opcodes] = fields(line)?;
        let targets: Vec<Target> = targets
            .split(' ')
            .map(str::parse)
            .collect::<Result<_, _>>()?;
        let opcodes = opcodes.split_whitespace().map(str::to_owned).collect();
        let lowering = Lowering {
            class: class.parse()?,
            count: count.parse()?,
            opcodes,
            slow_path: slow_path == "yes",
        };
        let forms = lowerings.entry(shape.to_owned()).or_default();
        for spelling in unfactor(spellings) {
            forms
                .entry(spelling)
                .or_default()
                .extend(targets.iter().map(|&target| (target, lowering.clone())));
        }
        Ok(())
    })?;
    Ok(lowerings)
}
