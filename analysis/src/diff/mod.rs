//! Compares two ISA versions.
