//! What is wrong with a request, for a caller that treats some causes differently from others.

/// The cause of an [`Error`](crate::Error) may be one of these, which `cause.downcast_ref` finds.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Mistake {
    /// Nothing has this spelling or this name.
    #[error("{0}")]
    UnknownName(String),
    /// There are too many or too few values, or one is of the wrong kind, such as a number in place of an array.
    #[error("{0}")]
    WrongKind(String),
    /// A value is of the right kind, but cannot be used.
    #[error("{0}")]
    BadValue(String),
}
