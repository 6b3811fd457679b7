//! Floors in words.
