//! Reads PTX text.
