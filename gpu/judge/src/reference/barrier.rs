//! Barriers. In their scenes each thread writes its number, the later ones much later, and then
//! reads another's.

use anyhow::{Result, ensure};

use super::form::Form;
use super::outcomes::executes;
use crate::trial::Trial;
use ptxgen_gpu_bundle::Outcome;

pub fn meet(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<Outcome> {
    let threads = if form.has("warp") {
        32
    } else if form.has("cluster") {
        256
    } else {
        128
    };
    if form.has("red") {
        return reduce(form, trial);
    }
    prepare(trial, threads)?;
    trial.run()?;
    if form.has("arrive") && !form.has("cluster") {
        return executes("An arrival alone has no result to compare.");
    }
    let early =
        (0..threads).find(|&thread| trial.received(thread) != (thread ^ (threads - 1)) as u64);
    ensure!(
        early.is_none(),
        "thread {early:?} went on before the others had arrived"
    );
    Ok(Outcome::Validated)
}

fn prepare(trial: &mut Trial<'_>, threads: usize) -> Result<()> {
    trial.prepare(threads, 16 * 128);
    trial.offer_all([("a", 3), ("b", 128), ("membermask", u32::MAX.into())])
}

fn reduce(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<Outcome> {
    for voters in [0, 45, 128] {
        prepare(trial, 128)?;
        trial.set("c", |thread| vec![(thread < voters).into()])?;
        trial.run()?;
        trial.expect(|_| {
            vec![match form.pick(&["and", "or"]) {
                "and" => (voters == 128).into(),
                "or" => (voters > 0).into(),
                _ => voters as u64,
            }]
        })?;
    }
    Ok(Outcome::Validated)
}
