//! Finds the forms that some text names, or the nearest ones.
