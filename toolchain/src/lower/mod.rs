//! What forms become in machine code.
