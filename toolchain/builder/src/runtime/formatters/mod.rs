//! Compiles the small formatters of floats for the host, where the standard ones are the oracle. On the GPU their root is
//! `root.rs`.

mod decimal;
mod floats;
mod padding;
mod tests;

struct Small<T>(T);
