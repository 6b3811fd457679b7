//! Runs a PTX kernel on the CPU. It is a tool for tests, on small launches, and it models no timing.
//!
//! A [`Machine`] holds global memory. It loads a [`Module`], which decodes a [`Kernel`] once for any number of
//! launches. The runner assumes that ptxas accepts the module: `ptxgen check` says whether it does.
//!
//! ```
//! use ptxgen_runner::{Launch, Machine};
//!
//! let mut machine = Machine::default();
//! let module = machine.load(
//!     ".version 8.0 .target sm_90 .address_size 64
//!      .entry count(.param .u64 total) {
//!          .reg .u64 %address;
//!          ld.param.u64 %address, [total];
//!          red.global.add.u32 [%address], 1;
//!      }",
//! )?;
//! let total = machine.allocate("total", vec![0; 4])?;
//! let launch = Launch::new([3, 1, 1], [50, 1, 1], vec![total.to_le_bytes().into()]);
//! let report = machine.launch(&module.kernel("count")?, &launch)?;
//! assert_eq!(report.fault, None);
//! assert_eq!(machine.buffer(total), Some(&150u32.to_le_bytes()[..]));
//! # Ok::<(), ptxgen_runner::Error>(())
//! ```
//!
//! `decode` turns each statement into a step of a `program`, with the meanings in `instructions`. `schedule` runs the
//! steps warp by warp, and they act on `registers`, `memory` and `state`.

mod context;
mod decode;
mod error;
mod fault;
mod gpu;
mod hazards;
mod instructions;
mod kernel;
mod launch;
mod machine;
mod matrix;
mod memory;
mod module;
mod profile;
mod program;
mod registers;
mod schedule;
mod source;
mod state;
mod stop;
mod tensor;

pub use error::Error;
pub use fault::{Fault, FaultKind, MbarrierState, Wait};
pub use hazards::{Hazard, HazardKind, Participant};
pub use kernel::{Kernel, Note, Parameter, Role, Usage};
pub use launch::{Launch, Report};
pub use machine::Machine;
pub use module::{GlobalVariable, Module};
pub use profile::{Cost, Profile, StatementCost};
pub use source::{Place, SourceLine};
