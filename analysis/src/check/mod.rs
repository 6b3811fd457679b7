//! Where a module can run.
