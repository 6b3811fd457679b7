//! Launches through the library.

mod control;
mod faults;
mod matrix;
mod memory;
mod mutants;
mod support;
mod synchronisation;
mod tensor;
