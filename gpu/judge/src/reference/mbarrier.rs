//! mbarriers. A barrier is opaque, so its counts are measured by how many arrivals complete its
//! phases.

use anyhow::{Result, ensure};

use super::form::Form;
use super::outcomes::executes;
use crate::trial::Trial;
use ptxgen_gpu_bundle::Outcome;
use ptxgen_gpu_kernels::control::Barrier;

const COUNT: u32 = 9;
const BYTES: u32 = 48;

pub fn operate(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<Outcome> {
    let operation = if form.opcode == "cp" {
        "copies"
    } else {
        form.qualifiers[0]
    };
    if matches!(operation, "test_wait" | "try_wait") {
        return wait(form, trial);
    } else if trial.takes("ctaMask") {
        return super::outcomes::no_reference();
    }
    let block = aim(form, trial)?;
    let plain = Barrier {
        count: COUNT,
        arrivals_before: 2,
        patience: 1,
        ..Barrier::default()
    };
    let arrivals = if trial.takes("count") { 3 } else { 1 };
    let expecting = Barrier {
        complete_after: if form.has("expect_tx") { BYTES } else { 0 },
        ..plain
    };
    // What the harness does around the form, and the arrivals that are then pending and expected.
    let (plan, counts) = match operation {
        "init" => (
            Barrier {
                count: 0,
                arrivals_before: 0,
                ..plain
            },
            [3, 3],
        ),
        "arrive" => (expecting, [COUNT - 2 - arrivals, COUNT]),
        "arrive_drop" => (expecting, [COUNT - 2 - arrivals, COUNT - arrivals]),
        "expect_tx" => (expecting, [COUNT - 2, COUNT]),
        "complete_tx" => (
            Barrier {
                expect_before: BYTES,
                ..plain
            },
            [COUNT - 2, COUNT],
        ),
        "copies" => (
            Barrier {
                patience: 1000,
                ..plain
            },
            [COUNT - 2 - u32::from(form.has("noinc")), COUNT],
        ),
        "inval" => (
            Barrier {
                patience: 0,
                ..plain
            },
            [0, 0],
        ),
        _ => (plain, [COUNT - 2, COUNT]),
    };
    trial.barriers[block] = plan;
    trial.offer_all([
        ("count", 3),
        ("txCount", BYTES.into()),
        ("tx_count", BYTES.into()),
        ("state", 0),
    ])?;
    trial.run()?;
    let Barrier {
        completed,
        arrivals,
        ..
    } = trial.barriers[block];
    ensure!(
        (completed, arrivals) == (0, counts),
        "completed: {completed}; pending and expected: {arrivals:?}, not {counts:?}"
    );
    match operation {
        "inval" => return executes("An invalid barrier cannot be looked at."),
        // The count is from before the arrival that gave the state.
        "pending_count" => trial.expect(|_| vec![(COUNT - 1).into()])?,
        "check_layout" => trial.expect(|_| vec![form.has("layout::v0").into()])?,
        _ => {}
    }
    Ok(Outcome::Validated)
}

/// Prepares one thread, and returns the block whose barrier it is given.
fn aim(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<usize> {
    let block = usize::from(form.space() == "shared::cluster");
    trial.prepare(1, 0);
    trial.state_operand = Some("state");
    trial.offer("addr", trial.at.barriers[block].within(form.space()))?;
    Ok(block)
}

fn wait(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<Outcome> {
    for is_complete in [false, true] {
        aim(form, trial)?;
        trial.barriers[0] = Barrier {
            count: 2,
            arrivals_before: 1 + u32::from(is_complete),
            ..Barrier::default()
        };
        trial.offer_all([("state", 0), ("phaseParity", 0), ("timeHint", 1001)])?;
        trial.run()?;
        // Nothing was reported, and the report means something only once the phase is complete.
        let (complete, report) = trial.results(0).split_first().unwrap_or((&2, &[]));
        ensure!(
            *complete == u64::from(is_complete),
            "it says {complete} of a phase whose completion is {is_complete}"
        );
        ensure!(
            !is_complete || report.iter().all(|&word| word == 0),
            "it reports {report:?}, though nothing was reported"
        );
    }
    Ok(Outcome::Validated)
}
