//! Asks ptxas about forms: their floors, their lowerings, and a set of fixtures.

mod fixtures;
mod floors;
mod lowering;
mod request;

pub use fixtures::{FixtureFault, FixtureRun};
pub use floors::{FloorsRun, StoredFloors};
pub use lowering::LoweringsRun;
pub use request::VerifyRequest;
