//! Compiles each accepted candidate to machine code, since ptxas's checker takes some that its back
//! end does not.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_model::{Floors, Target};
use ptxgen_probe::{Header, Kernel, compiling_module};
use ptxgen_ptxas::{Arch, ToolError};

use super::measurement::Measurement;

const FORMS_IN_A_MODULE: usize = 512;
/// The time for a kernel grows faster than its length.
const FORMS_IN_A_KERNEL: usize = 16;

/// Why a candidate does not compile, by its place.
pub(super) fn failures(
    job: &Measurement<'_>,
    floors: &[Arc<Floors>],
) -> Result<BTreeMap<usize, String>, ToolError> {
    let mut homes: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (place, floors) in floors.iter().enumerate() {
        if let Some(home) = home(job, floors) {
            homes
                .entry((home, job.lines[place].setting.option))
                .or_default()
                .push(place);
        }
    }
    for places in homes.values_mut() {
        places.sort_by_key(|&place| &job.lines[place].setting);
    }
    let pieces = homes.iter().flat_map(|(&(home, _), places)| {
        places
            .chunks(FORMS_IN_A_MODULE)
            .map(move |some| (home, some))
    });
    let failures = job.journal.stage(
        "compiling",
        &pieces.collect_vec(),
        |&((header, arch), places)| {
            let module = |some: &[&usize]| {
                compiling_module(
                    header,
                    &Kernel::pack(
                        some.iter().map(|&&place| job.forms[place]),
                        FORMS_IN_A_KERNEL,
                    ),
                )
            };
            let refusals = job
                .ptxas
                .sift(places, Arch::Real(arch), module, |_, _| Ok(()))?;
            Ok::<_, ToolError>(
                refusals
                    .into_iter()
                    .map(|(index, message)| (places[index], message))
                    .collect_vec(),
            )
        },
    )?;
    Ok(failures.into_iter().flatten().collect())
}

/// The first target that has a candidate and a chip of its own; else the last, on the next chip
/// that ptxas has.
fn home(job: &Measurement<'_>, floors: &Floors) -> Option<(Header, Target)> {
    let targets = &job.manual.targets;
    let on_same_chip = floors.iter().find_map(|(target, floor)| {
        Some((
            target,
            floor,
            job.ptxas.exact_architecture(target, targets)?,
        ))
    });
    let later = || {
        floors.iter().rev().find_map(|(target, floor)| {
            Some((target, floor, job.ptxas.architecture(target, targets)?))
        })
    };
    let (target, floor, arch) = on_same_chip.or_else(later)?;
    Some((
        Header {
            target,
            version: floor.max.unwrap_or(job.assembler.max_version),
        },
        arch,
    ))
}
