//! Writes and checks generated files.
