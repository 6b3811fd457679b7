//! One slice of a warp: chooses a path, runs it, and so on until the warp waits or its steps are used up.

use super::path::State;
use super::steps::{self, End};
use super::warp::{Failure, Warp, World};
use crate::program::Op;
use crate::stop::{Outcome, Stop};

impl Warp {
    /// Lands the copies that are due, and runs the warp if it can go on. Says whether there was anything to do.
    pub fn visit(&mut self, world: &mut World<'_>, most_steps: u64) -> Result<bool, Failure> {
        let has_copies = !self.state.transfers.is_empty();
        if has_copies && let Err(stop) = self.acting(0, world, |context| context.land_copies()) {
            return self.stop(0, stop).map(|()| true);
        }
        if self.paths.is_empty() || self.idle_at == Some(world.cluster.changes) {
            return Ok(has_copies);
        }
        let budget = world.cluster.order.slice().min(most_steps) as i64;
        world.steps_left = budget;
        let outcome = self.run_slice(world);
        let steps = (budget - world.steps_left) as u64;
        world.cluster.steps += steps;
        world.cluster.clock += steps;
        outcome?;
        if let Some(Err(stop)) = world.cluster.detector.as_mut().map(|it| it.count_memory()) {
            self.stop(0, stop)?;
        }
        Ok(true)
    }

    fn run_slice(&mut self, world: &mut World<'_>) -> Result<(), Failure> {
        let changes = world.cluster.changes;
        self.wake(world);
        while !self.needs_turn {
            self.merge();
            let Some(path) = self.next_path() else {
                self.idle_at = Some(changes);
                break;
            };
            match self.advance(path, world) {
                Ok(End::Met | End::Control) => continue,
                Ok(End::Polled) => {
                    let path = &mut self.paths[path];
                    path.end_poll(world.cluster.changes != changes);
                    if world.program.waiting_loops.contains(&path.step) {
                        path.end_wait(world.cluster.changes);
                    }
                    if path.state == State::Watching {
                        continue;
                    }
                }
                Ok(End::Spent) => {
                    let is_alone = self.paths.len() == 1;
                    self.paths[path].end_slice(is_alone);
                }
                Err((path, stop)) => {
                    self.stop(path, stop)?;
                    continue;
                }
            }
            // A loop that watches the clock is not stuck, even if its registers repeat.
            let events = world.cluster.changes + self.state.clock_readings;
            if self.watch.has_seen(
                events,
                &self.paths,
                &self.rows,
                &self.stacks,
                &world.cluster.budget,
            ) {
                self.idle_at = Some(changes);
            }
            break;
        }
        Ok(())
    }

    /// Makes the paths ready whose barrier has completed, and those that must try their step again.
    fn wake(&mut self, world: &mut World<'_>) {
        let released = world.blocks[self.state.rank].released[self.state.number].take();
        for path in 0..self.paths.len() {
            let op = &world.program.steps[self.paths[path].step].op;
            match (self.paths[path].state, released, op) {
                (State::Blocked(_) | State::Watching, ..) => self.paths[path].state = State::Ready,
                (State::AtBarrier(_), Some(votes), Op::Barrier(barrier)) => {
                    barrier.write_result(&mut self.registers(path, world.program), votes);
                    self.pass(path);
                }
                _ => {}
            }
        }
    }

    /// The first ready path that has not yielded. The paths are sorted.
    fn next_path(&mut self) -> Option<usize> {
        let mut paths = self.paths.iter();
        if let Some(path) = paths.position(|it| it.state == State::Ready && !it.has_yielded) {
            return Some(path);
        }
        for path in &mut self.paths {
            path.has_yielded = false;
        }
        self.paths.iter().position(|it| it.state == State::Ready)
    }

    /// Runs a path up to its next step that concerns the others, and that step. An error comes with its path.
    fn advance(&mut self, index: usize, world: &mut World<'_>) -> Result<End, (usize, Stop)> {
        let (path, program) = (&self.paths[index], world.program);
        let mut later = self.paths[index + 1..].iter();
        let ahead = later.find(|it| it.step > path.step && it.is_in_calls_of(path));
        let (steps, lanes) = (
            &program.steps[..ahead.map_or(program.steps.len(), |it| it.step)],
            path.lanes,
        );
        let (outcome, step, active, poll) = self.acting(index, world, |context| {
            let outcome: Outcome<End> = steps::run(context, steps, lanes);
            (outcome, context.step, context.active(), context.poll)
        });
        let path = &mut self.paths[index];
        path.step = step;
        if poll.is_some() {
            (path.poll, path.has_polled) = (poll, true);
        }
        if let Ok(End::Control) | Err(Stop::Waits(_) | Stop::Fault(_)) = outcome
            && let Some(skipping) = self.split(index, active)
        {
            skipping.step += 1;
        }
        match outcome {
            Ok(End::Control) => self.control(index, world),
            outcome => outcome.map_err(|stop| (index, stop)),
        }
    }

    fn stop(&mut self, path: usize, stop: Stop) -> Result<(), Failure> {
        match stop {
            Stop::Fault(problem) => return Err(self.failure(path, problem)),
            Stop::NeedsTurn => self.needs_turn = true,
            Stop::Waits(awaited) => self.paths[path].state = State::Blocked(awaited),
        }
        Ok(())
    }
}
