//! `data/curated/descriptors.toml`: the descriptors of `wgmma` and `tcgen05`.
//!
//! The file is compiled in, and explains its own keys.

mod coding;
mod fields;
mod tile;

pub use coding::{Chip, Decoded, Described, Reading};
pub use fields::{
    Choice, DESCRIPTORS, DescriptorError, DescriptorKind, Descriptors, Field, Value, parse_number,
};
pub use tile::{Distance, Major, Offset, Swizzle, Tile, TileRequest, Tiles};
