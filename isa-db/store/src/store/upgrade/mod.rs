//! All that is needed only for the databases of earlier releases, besides their migrations.

pub(crate) mod hashes;
pub(super) mod lowerings;
pub(super) mod origins;
pub(super) mod pages;
