//! `census`: the PTX that a project uses, found in its sources or stated by the project itself.

mod dispositions;
mod sources;

pub use dispositions::{DispositionsRequest, DispositionsResult, LlvmIntrinsics};
pub use sources::CensusRequest;
