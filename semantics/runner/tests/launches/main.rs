//! Launches through the library.

mod control;
mod faults;
mod matrix;
mod memory;
mod mutants;
mod recorded;
mod support;
mod synchronisation;
mod tensor;
