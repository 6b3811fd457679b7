//! The SQLite [`store`] of the PTX ISA, and its [`snapshot`] as text. [`measurements`] has the one way in which
//! a result comes to a stored form.

pub mod measurements;
pub mod snapshot;
pub mod store;

/// Frees a value of very many allocations, such as a whole ISA, without making the caller wait.
pub fn drop_in_background(value: impl Send + 'static) {
    rayon::spawn(|| drop(value));
}
