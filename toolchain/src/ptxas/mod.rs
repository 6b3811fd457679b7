//! Finds and runs ptxas.
