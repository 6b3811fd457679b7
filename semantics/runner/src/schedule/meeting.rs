//! Lets the lanes go on that wait for each other and have all come.

use super::path::State;
use super::warp::{Warp, World};
use crate::hazards::values;
use crate::program::collective::Collective;
use crate::program::{Op, Program};
use crate::registers::{LANES, Lanes};
use crate::state::block::Votes;
use crate::stop::Stop;

/// The most inputs that a collective has.
const MOST_INPUTS: usize = 4;

impl Warp {
    /// Runs after any lanes have begun to wait or have exited. An error comes with its path.
    pub fn settle(&mut self, world: &mut World<'_>) -> Result<(), (usize, Stop)> {
        self.merge();
        let (program, live) = (world.program, self.state.live);
        let (mut at_barriers, mut at_collectives) = (Lanes::NONE, Vec::new());
        for path in 0..self.paths.len() {
            let lanes = self.paths[path].lanes;
            let needed = match self.gathering_at(path, program) {
                Some(Op::Collective(collective)) => {
                    let needed = collective.named_lanes(&self.registers(path, program)) & live;
                    if !lanes.covers(needed) {
                        at_collectives.push((path, &**collective));
                    }
                    needed
                }
                Some(Op::Barrier(_)) => {
                    at_barriers = at_barriers | lanes;
                    continue;
                }
                Some(_) => live,
                None => continue,
            };
            if lanes.covers(needed) {
                self.paths[path].state = State::Ready;
            }
        }
        if at_barriers == live && !live.is_empty() {
            self.arrive_at_barrier(world)?;
        } else {
            self.exchange(&at_collectives, world)?;
        }
        if world.grid.finds_hazards
            && self.paths.len() > 1
            && self.paths.iter().all(|it| it.state == State::Gathering)
        {
            return self.go_on_alone(world);
        }
        Ok(())
    }

    /// The lanes that a path waits for at a collective or an aligned statement, with its own.
    pub fn awaited_lanes(&mut self, path: usize, program: &Program) -> Lanes {
        match self.gathering_at(path, program) {
            Some(Op::Collective(collective)) => {
                collective.named_lanes(&self.registers(path, program))
            }
            Some(Op::Together(_)) => Lanes::ALL,
            _ => Lanes::NONE,
        }
    }

    /// All the paths wait for each other at different statements. That is reported, and one runs its statement without the
    /// others, as a GPU often does. Lanes at different barriers of the block stay in their deadlock.
    #[cold]
    fn go_on_alone(&mut self, world: &mut World<'_>) -> Result<(), (usize, Stop)> {
        let (program, count) = (world.program, self.paths.len());
        let path = (0..count)
            .find(|&path| !self.awaited_lanes(path, program).is_empty())
            .unwrap_or(0);
        let awaited = self.awaited_lanes(path, program);
        let is_missed = |&other: &usize| {
            other != path && (awaited.is_empty() || self.paths[other].lanes.overlaps(awaited))
        };
        if let Some(other) = (0..count).find(is_missed) {
            let (step, lanes) = (self.paths[other].step, self.paths[other].lanes);
            self.observe(path, world, |it| {
                it.report_absent(step, lanes, "wait for the warp")
            });
        }
        let outcome = match &program.steps[self.paths[path].step].op {
            Op::Together(action) => self.acting(path, world, |context| action(context)),
            Op::Collective(collective) => self.acting(path, world, |context| {
                collective.run(context, context.active())
            }),
            _ => return Ok(()),
        };
        self.paths[path].state = State::Ready;
        outcome.map_err(|stop| (path, stop))?;
        self.pass(path);
        Ok(())
    }

    fn gathering_at<'p>(&self, path: usize, program: &'p Program) -> Option<&'p Op> {
        let path = &self.paths[path];
        (path.state == State::Gathering).then(|| &program.steps[path.step].op)
    }

    /// The warp arrives once all its threads are at statements for the same barrier.
    fn arrive_at_barrier(&mut self, world: &mut World<'_>) -> Result<(), (usize, Stop)> {
        let program = world.program;
        let barrier_of = |warp: &Self, path: usize| match warp.gathering_at(path, program) {
            Some(Op::Barrier(barrier)) => Some(&**barrier),
            _ => None,
        };
        let (mut agreed, mut votes, mut waiter) = (None, Votes::default(), None);
        for path in 0..self.paths.len() {
            let (Some(barrier), number) = (barrier_of(self, path), self.state.number) else {
                return Ok(());
            };
            let registers = self.registers(path, program);
            let operands = barrier.operands(&registers).map_err(|stop| (path, stop))?;
            if agreed.get_or_insert(operands).0 != operands.0 {
                return Ok(());
            }
            barrier.add_votes(&registers, &mut votes);
            if barrier.waits {
                waiter = Some(number);
            }
        }
        let Some((id, threads)) = agreed else {
            return Ok(());
        };
        world.blocks[self.state.rank].arrive(id, threads, waiter, votes);
        let (first, live) = ((self.paths[0].step, self.paths[0].lanes), self.state.live);
        for path in 1..self.paths.len() {
            self.observe(path, world, |it| it.meet_at_barrier(first.0, first.1));
        }
        self.observe(0, world, |it| {
            it.only(live)
                .arrive_at_barrier(id, threads, waiter.is_some())
        });
        for path in 0..self.paths.len() {
            match barrier_of(self, path) {
                Some(barrier) if barrier.waits => self.paths[path].state = State::AtBarrier(id),
                _ => self.pass(path),
            }
        }
        world.cluster.changes += 1;
        Ok(())
    }

    /// Runs the collectives whose threads have all come, though they are not exactly those of one path.
    fn exchange(
        &mut self,
        waiting: &[(usize, &Collective)],
        world: &mut World<'_>,
    ) -> Result<(), (usize, Stop)> {
        if waiting.is_empty() {
            return Ok(());
        }
        let live = self.state.live;
        let (mut requests, mut inputs) = ([None; LANES], [[0; LANES]; MOST_INPUTS]);
        for &(path, collective) in waiting {
            let registers = self.registers(path, world.program);
            let operands = collective.compute.iter().flat_map(|it| &it.inputs);
            for lane in registers.active.iter() {
                let members = Lanes(registers.read(collective.members)[lane]) & live;
                requests[lane] = Some((members, collective.spelling.as_str()));
                for (column, &input) in inputs.iter_mut().zip(operands.clone()) {
                    column[lane] = registers.value(input, lane);
                }
            }
        }
        let has_all_members = |lane: usize| {
            let agrees = |other: usize| requests[other] == requests[lane];
            requests[lane].is_some_and(|(members, _)| members.iter().all(agrees))
        };
        for &(path, collective) in waiting {
            let complete = self.paths[path].lanes.filter(has_all_members);
            if complete.is_empty() {
                continue;
            }
            self.split(path, complete);
            self.acting(path, world, |context| collective.observe(context, live));
            if let Some(compute) = &collective.compute {
                let flow = &world.program.dataflow.flows[self.paths[path].step];
                let outcome = self.acting(path, world, |context| {
                    if context.grid.finds_hazards {
                        values::begin(context);
                        values::define_results(context, flow);
                    }
                    let columns = compute.room(&mut context.cluster.columns);
                    columns[..compute.inputs.len()]
                        .copy_from_slice(&inputs[..compute.inputs.len()]);
                    Collective::finish(compute, columns, &mut context.registers, live)
                });
                outcome.map_err(|stop| (path, stop))?;
            }
            self.pass(path);
        }
        Ok(())
    }
}
