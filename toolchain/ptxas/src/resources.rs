//! What `ptxas --verbose` says that each kernel uses.

use serde::Serialize;

use crate::Report;

/// What one kernel uses. Sizes are in bytes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Resources {
    pub name: String,
    pub registers: u32,
    /// The static shared memory of each block.
    pub shared: u32,
    /// The stack of each thread, with the frames of the functions that it calls.
    pub stack: u32,
    pub spill_stores: u32,
    pub spill_loads: u32,
}

impl Report {
    pub fn resources(&self, kernel: &str) -> Resources {
        let figure = |unit| self.figure(kernel, kernel, unit);
        Resources {
            name: kernel.to_owned(),
            registers: figure(" registers"),
            shared: figure(" bytes smem"),
            stack: figure(" bytes cumulative stack size").max(self.frame_bytes(kernel, kernel)),
            spill_stores: figure(" bytes spill stores"),
            spill_loads: figure(" bytes spill loads"),
        }
    }

    /// The size of one function's frame. ptxas compiles a function again for each kernel that calls it.
    pub fn frame_bytes(&self, kernel: &str, function: &str) -> u32 {
        self.figure(kernel, function, " bytes stack frame")
    }

    /// The number before `unit` in the lines about `function` that follow `kernel`, or else zero.
    fn figure(&self, kernel: &str, function: &str, unit: &str) -> u32 {
        let quoted = format!("{kernel}'");
        let mut parts = self.log.split("Compiling entry function '");
        let part = parts.find(|part| part.starts_with(&quoted));
        let mut sections = part.unwrap_or(&self.log).split("Function properties for ");
        let section = sections.find(|section| section.lines().next() == Some(function));
        let Some((before, _)) = section.and_then(|section| section.split_once(unit)) else {
            return 0;
        };
        let number = before.rsplit(|c: char| !c.is_ascii_digit()).next();
        number.and_then(|digits| digits.parse().ok()).unwrap_or(0)
    }
}
