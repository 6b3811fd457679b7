//! Whole PTX modules around forms.
