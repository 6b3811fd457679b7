//! Measures floors.
