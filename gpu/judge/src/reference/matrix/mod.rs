//! Matrix forms, against a plain product of small whole numbers, which every type holds exactly.

pub mod matrices;
mod transfer;
mod warp;
mod warpgroup;
mod wmma;

pub use transfer::transfer;
pub use warp::mma;
pub use warpgroup::wgmma;
pub use wmma::wmma;
