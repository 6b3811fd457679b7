//! An ISA as text.
