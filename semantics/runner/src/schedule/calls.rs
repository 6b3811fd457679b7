//! Calls and returns.

use super::warp::{Warp, World};
use crate::context::Context;
use crate::fault::FaultKind;
use crate::hazards;
use crate::memory::layout::aligned;
use crate::memory::local::Frame;
use crate::program::{Call, Holder, Op};
use crate::registers::Row;
use crate::stop::{Outcome, Stop};

impl Warp {
    /// The lanes that call the same function as the first one enter it. The others run the step again.
    pub fn call(&mut self, path: usize, call: &Call, world: &mut World<'_>) -> Outcome {
        let program = world.program;
        let registers = self.registers(path, program);
        let (addresses, lanes) = (registers.read_wide(call.callee), registers.active);
        let address = addresses[lanes.first()];
        let Some(&function) = program.functions_by_address.get(&address) else {
            let message =
                format!("the call goes to the address {address:#x}, where no function starts");
            return Err(Stop::fault(FaultKind::OutOfBounds, message));
        };
        let callee = &program.functions[function];
        let (given, taken) = (call.arguments.len(), callee.parameters.len());
        if given < taken || call.results.len() > callee.results.len() {
            return Err(Stop::illegal(format!(
                "the call has {given} arguments and {} results, and `{}` has {taken} and {}",
                call.results.len(),
                callee.name,
                callee.results.len()
            )));
        }
        self.split(path, lanes.filter(|lane| addresses[lane] == address));

        let frame = self.frame_for(path, function, world)?;
        let (values, undefined) = self.acting(path, world, |context| {
            let undefined = hazards::values::undefined_in(context, &call.arguments);
            (read_all(context, &call.arguments), undefined)
        });
        self.paths[path].frames.push(frame);
        self.paths[path].step = callee.first_step;
        self.acting(path, world, |context| {
            write_all(context, &callee.parameters, &call.arguments, &values);
            hazards::values::enter(context, callee);
            hazards::values::pass(context, &callee.parameters, &undefined)
        })
    }

    /// Makes room for a function's registers and variables, above those of the path's frame.
    fn frame_for(&mut self, path: usize, function: usize, world: &mut World<'_>) -> Outcome<Frame> {
        let (program, budget) = (world.program, &mut world.cluster.budget);
        let (caller, layout) = (self.paths[path].frame(), &program.layout.frames[function]);
        let base = aligned(caller.top.into(), layout.align.into());
        let top = self
            .stacks
            .reserve(base + u64::from(layout.bytes), budget)?;
        let first_row = caller.first_row + program.functions[caller.function].rows;
        let rows = first_row + program.functions[function].rows;
        if rows > self.rows.len() {
            let bytes = (rows - self.rows.len()) * size_of::<Row>();
            budget.take_for(bytes as u64, "the registers of this call")?;
            self.rows.resize(rows, Row::default());
        }
        Ok(Frame {
            function,
            call: self.paths[path].step,
            first_row,
            base: base as u32,
            top,
        })
    }

    pub fn return_to_caller(&mut self, path: usize, world: &mut World<'_>) -> Outcome {
        let (frame, program) = (self.paths[path].frame(), world.program);
        let results = &program.functions[frame.function].results;
        let (values, undefined) = self.acting(path, world, |context| {
            let undefined = hazards::values::undefined_in(context, results);
            (read_all(context, results), undefined)
        });
        self.paths[path].frames.pop();
        self.paths[path].step = frame.call + 1;
        if let Op::Call(call) = &program.steps[frame.call].op {
            self.acting(path, world, |context| {
                write_all(context, &call.results, results, &values);
                hazards::values::pass(context, &call.results, &undefined)
            })?;
        }
        Ok(())
    }
}

/// The bytes of each holder in turn, and within that of each active lane.
fn read_all(context: &mut Context<'_>, holders: &[Holder]) -> Vec<u8> {
    let (mut values, lanes) = (Vec::new(), context.active());
    for holder in holders {
        for lane in lanes.iter() {
            holder.read(context, lane, &mut values);
        }
    }
    context.charge(values.len() as u64 / 16);
    values
}

/// Writes what [`read_all`] read from `sources`.
fn write_all(context: &mut Context<'_>, holders: &[Holder], sources: &[Holder], mut values: &[u8]) {
    for (holder, source) in holders.iter().zip(sources) {
        for lane in context.active().iter() {
            let (value, later) = values.split_at(source.bytes());
            match *source {
                Holder::Decimal(number) if holder.bytes() == size_of::<f32>() => {
                    holder.write(context, lane, &(number as f32).to_le_bytes());
                }
                _ => holder.write(context, lane, value),
            }
            values = later;
        }
    }
}
