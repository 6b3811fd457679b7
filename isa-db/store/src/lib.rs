//! The SQLite [`store`] of the PTX ISA, and its [`snapshot`] as text.

pub mod snapshot;
pub mod store;

/// Frees a value of very many allocations, such as a whole ISA, without making the caller wait.
pub fn drop_in_background(value: impl Send + 'static) {
    rayon::spawn(|| drop(value));
}
