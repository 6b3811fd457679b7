//! The memory of a program's launches, and the comparison of their results.

use std::fmt::Write;

use fastrand::Rng;
use ptxgen_runner::{Launch, Machine, Module};

use super::generator::types::Type;
use super::generator::{Parameter, Passing, Program, THREADS, values};

/// Each launch has other parameters, and other inputs for each thread.
pub const LAUNCHES: usize = 4;
const ALIGNMENT: usize = 16;

pub struct Case {
    pub program: Program,
    /// Where each parameter's value or buffer is in a launch's memory.
    offsets: Vec<usize>,
    /// The size of one launch's memory.
    pub size: usize,
    /// The memory of all launches, before they run.
    pub before: Vec<u8>,
}

impl Case {
    pub fn new(seed: u64) -> Self {
        let program = Program::new(seed);
        let (mut contents, mut offsets, mut size) = (Vec::new(), Vec::new(), 0);
        for parameter in &program.parameters {
            let content = match &parameter.passing {
                Passing::Value(of) => of.clone(),
                Passing::Input(element) | Passing::Output(element) => element.array(THREADS),
                Passing::Alias => {
                    offsets.push(offsets[offsets.len() - 1]);
                    continue;
                }
            };
            offsets.push(size);
            let end = size + content.size();
            contents.push((size, content));
            size = end.next_multiple_of(ALIGNMENT);
        }
        // The padding is random too.
        let (mut random, mut before) = (Rng::with_seed(!seed), vec![0; LAUNCHES * size]);
        random.fill(&mut before);
        for memory in before.chunks_mut(size) {
            for (offset, content) in &contents {
                values::write(content, &mut memory[*offset..], &mut random);
            }
        }
        Self {
            program,
            offsets,
            size,
            before,
        }
    }

    fn parameters(&self) -> impl Iterator<Item = (&Parameter, usize)> {
        let offsets = self.offsets.iter().copied();
        self.program.parameters.iter().zip(offsets)
    }

    /// The call of the kernel in the host's program, where `memory` is that of one launch.
    pub fn host_call(&self) -> String {
        let argument = |(parameter, offset): (&Parameter, usize)| match parameter.passing {
            Passing::Value(_) => format!("memory.value({offset})"),
            _ => format!("memory.address({offset})"),
        };
        let arguments = Vec::from_iter(self.parameters().map(argument)).join(", ");
        format!("{0}::{0}({arguments})", self.program.name)
    }

    /// Runs every launch, each in another order of warps. An error describes the first difference from the host's memory.
    pub fn compare(
        &self,
        machine: &mut Machine,
        module: &Module,
        host: &[u8],
    ) -> Result<(), String> {
        let kernel = module.kernel(&self.program.name);
        let kernel = kernel.map_err(|error| error.to_string())?;
        let memories = self.before.chunks(self.size).zip(host.chunks(self.size));
        for (seed, (before, host)) in (0..).zip(memories) {
            let address = machine.allocate("memory", before.into()).unwrap();
            let argument = |(parameter, offset): (&Parameter, usize)| match &parameter.passing {
                Passing::Value(of) => before[offset..][..of.size()].to_vec(),
                _ => (address + offset as u64).to_le_bytes().into(),
            };
            let arguments = self.parameters().map(argument).collect();
            let launch = Launch {
                seed,
                ..Launch::new([1; 3], [THREADS as u32, 1, 1], arguments)
            };
            let report = machine.launch(&kernel, &launch);
            let after = machine.free(address).unwrap();
            let report = report.map_err(|error| error.to_string())?;
            if let Some(fault) = report.fault {
                let inputs = self.inputs(before, fault.thread[0] as usize);
                return Err(format!("{fault:?}\n{inputs}"));
            }
            if let Some(hazard) = report.hazards.iter().find(|it| !it.is_tolerated) {
                let inputs = self.inputs(before, hazard.access.thread[0] as usize);
                return Err(format!("{hazard:?}\n{inputs}"));
            }
            if let Some((thread, difference)) = self.first_difference(host, &after) {
                return Err(format!("{difference}\n{}", self.inputs(before, thread)));
            }
        }
        Ok(())
    }

    fn first_difference(&self, host: &[u8], runner: &[u8]) -> Option<(usize, String)> {
        for (Parameter { name, passing }, offset) in self.parameters() {
            let Passing::Output(element) = passing else {
                continue;
            };
            let size = element.size();
            for thread in 0..THREADS {
                let [host, runner] = [host, runner].map(|it| &it[offset + thread * size..][..size]);
                if !are_alike(element, host, runner) {
                    let [host, runner] = [host, runner].map(|it| values::show(element, it));
                    let text =
                        format!("{name}[{thread}] differs\n  host:   {host}\n  runner: {runner}");
                    return Some((thread, text));
                }
            }
        }
        None
    }

    /// What one thread starts with.
    fn inputs(&self, before: &[u8], thread: usize) -> String {
        let mut text = String::new();
        for (Parameter { name, passing }, offset) in self.parameters() {
            match passing {
                Passing::Value(of) => {
                    writeln!(text, "{name} = {}", values::show(of, &before[offset..])).unwrap();
                }
                Passing::Input(element) => {
                    let value = values::show(element, &before[offset + thread * element.size()..]);
                    writeln!(text, "{name}[{thread}] = {value}").unwrap();
                }
                Passing::Output(_) | Passing::Alias => {}
            }
        }
        text
    }
}

/// Whether two values are the same, apart from their padding and the bits of a NaN.
fn are_alike(of: &Type, first: &[u8], second: &[u8]) -> bool {
    first == second || values::show(of, first) == values::show(of, second)
}
