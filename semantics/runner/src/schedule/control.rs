//! The steps that part a warp's lanes, end them, or make them wait for each other.

use super::path::State;
use super::steps::End;
use super::warp::{Warp, World};
use crate::program::{Op, Switch};
use crate::stop::{Outcome, Stop};

impl Warp {
    /// Runs a path's step for all its lanes. An error comes with its path.
    pub fn control(&mut self, path: usize, world: &mut World<'_>) -> Result<End, (usize, Stop)> {
        let (step, program) = (self.paths[path].step, world.program);
        let depth = self.paths[path].frames.len() - 1;
        let is_in_kernel = depth == 0;
        // Divergent paths are copied and compared with all their frames.
        world.steps_left -= (depth * (self.paths.len() - 1)) as i64;
        let outcome = match &program.steps[step].op {
            &Op::Jump(target) => Ok(self.jump(path, target)),
            Op::Switch(switch) => self.switch(path, switch, world),
            Op::Call(call) => self.call(path, call, world).map(|()| End::Control),
            Op::Return if !is_in_kernel => {
                self.return_to_caller(path, world).map(|()| End::Control)
            }
            Op::Return | Op::Exit => {
                self.exit(path, world);
                return self.settle(world).map(|()| End::Control);
            }
            Op::Act(_) | Op::Together(_) | Op::Collective(_) | Op::Barrier(_) => {
                self.paths[path].state = State::Gathering;
                if !matches!(program.steps[step].op, Op::Barrier(_)) {
                    self.observe(path, world, |it| it.gather());
                }
                return self.settle(world).map(|()| End::Control);
            }
        };
        outcome.map_err(|stop| (path, stop))
    }

    fn jump(&mut self, path: usize, target: usize) -> End {
        let path = &mut self.paths[path];
        let is_backward = target <= std::mem::replace(&mut path.step, target);
        if is_backward && path.has_polled {
            End::Polled
        } else {
            End::Control
        }
    }

    /// The lanes that agree with the first one jump. The others run the step again.
    fn switch(&mut self, path: usize, switch: &Switch, world: &World<'_>) -> Outcome<End> {
        let (registers, count) = (self.registers(path, world.program), switch.targets.len());
        let (indices, lanes) = (*registers.read(switch.index), registers.active);
        let index = indices[lanes.first()];
        let Some(&target) = switch.targets.get(index as usize) else {
            return Err(Stop::illegal(format!(
                "the branch's index is {index}, and it has {count} targets"
            )));
        };
        self.split(path, lanes.filter(|lane| indices[lane] == index));
        Ok(self.jump(path, target))
    }

    fn exit(&mut self, path: usize, world: &mut World<'_>) {
        let lanes = self.paths[path].lanes;
        for other in 0..self.paths.len() {
            let leavers = self.awaited_lanes(other, world.program) & lanes;
            if !leavers.is_empty() {
                self.observe(other, world, |it| it.lose(leavers));
            }
        }
        let barrier = &mut world.cluster.barrier;
        self.state.live = self.state.live - lanes;
        barrier.live_threads -= lanes.count();
        let uncounted = lanes - self.state.counted_by(barrier);
        if !uncounted.is_empty() {
            barrier.arrive(uncounted.count());
        }
        if self.state.live.is_empty() {
            world.blocks[self.state.rank].note_exit_of_warp();
        }
        self.observe(path, world, |it| it.exit());
        self.paths.remove(path);
        world.cluster.changes += 1;
    }
}
