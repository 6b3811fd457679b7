//! Tera.
