//! ptxgen as a library. [`Ptxgen`] is its one entry, with a method for each command of the program.
//!
//! Each public module holds one command's request, its result and its logic. Nothing here prints.
//!
//! ```
//! use ptxgen::{Options, Ptxgen};
//!
//! let ptxgen = Ptxgen::new(Options::default());
//! let answer = ptxgen.show(&["redux.sync.add.s32"])?;
//! let form = &answer.value[0].forms[0].form;
//! assert!(form.floors.get("sm_80".parse()?).is_some());
//! assert!(answer.notices.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(clippy::print_stdout, clippy::print_stderr)]

pub mod build;
pub mod builtin;
pub mod census;
pub mod check;
mod database;
pub mod descriptor;
pub mod diff;
pub mod emit;
mod entry;
pub mod eval;
pub mod filters;
pub mod gpu;
pub mod info;
pub mod inputs;
mod installed_driver;
pub mod launch;
pub mod layout;
pub mod lower;
pub mod miss;
pub mod mistake;
pub mod named;
pub mod new;
pub mod notices;
mod npy;
mod opcode_prefixes;
pub mod query;
mod question;
mod relatives;
pub mod run;
pub mod scrape;
pub mod show;
pub mod snapshot;
pub mod sql;
mod target_names;
pub mod targets;
mod variables;
pub mod verify;
pub mod words;

pub use entry::{Answer, Error, Options, Ptxgen};
