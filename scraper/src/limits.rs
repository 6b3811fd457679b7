//! The limits on a page.

pub const MAX_PAGE_BYTES: usize = 64_000_000;
/// The HTML parser takes time in the square of the depth.
pub const MAX_NESTING: usize = 256;
