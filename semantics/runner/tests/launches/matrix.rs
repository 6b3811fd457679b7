//! The matrix instructions.

mod faults;
mod later;
mod recorded;
