//! The flags that select forms.
