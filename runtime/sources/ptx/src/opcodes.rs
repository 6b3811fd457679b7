//! Stands in for the generated file, as if no feature chose an opcode.
