//! The coverage tables.
