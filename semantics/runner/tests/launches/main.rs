//! Launches through the library.

mod control;
mod faults;
mod memory;
mod support;
mod synchronisation;
mod tensor;
