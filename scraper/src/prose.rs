//! The text under a rubric, with its markup reduced to what carries meaning.

/// One paragraph, list or listing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Block {
    /// One line of text, with single spaces, and code between backticks.
    Paragraph(String),
    /// The blocks of each item. An item of a definition list starts with its term.
    List(Vec<Vec<Block>>),
    /// The text of a `<pre>`, as it is.
    Code(String),
    /// The text of each cell, by row, written like a paragraph.
    Table(Vec<Vec<String>>),
}
