//! What a kernel needs besides instructions.
