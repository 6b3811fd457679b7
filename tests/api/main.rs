//! The library, called as a program would call it.

mod answers;
mod build;
mod census;
mod check;
mod emit;
mod gpu;
mod info;
mod new;
mod run;
mod scrape;
mod snapshot;
mod sql;
#[path = "../support/mod.rs"]
mod support;
mod verify;

use ptxgen::{Options, Ptxgen};

/// The library on the built-in snapshot.
fn ptxgen() -> Ptxgen {
    Ptxgen::new(Options::default())
}
