//! Launches through the library.

mod control;
mod faults;
mod hazards;
mod matrix;
mod memory;
mod mutants;
mod profile;
mod recorded;
mod registers_in_flight;
mod support;
mod synchronisation;
mod tensor;
mod undefined;
