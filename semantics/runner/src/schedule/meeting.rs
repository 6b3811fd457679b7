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
            self.arrive_at_barrier(world)
        } else {
            self.exchange(&at_collectives, world)
        }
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
        for path in 0..self.paths.len() {
            match barrier_of(self, path) {
                Some(barrier) if barrier.waits => self.paths[path].state = State::AtBarrier(id),
                _ => self.pass(path),
            }
        }
        world.blocks[self.state.rank].arrive(id, threads, waiter, votes);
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
