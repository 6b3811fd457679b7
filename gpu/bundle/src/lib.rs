//! The files of a bundle of the GPU suite, and of the results of its run. Each is compressed with gzip.

mod case;
mod file;
mod results;

pub use case::{
    Benchmark, Case, CaseKind, KernelPath, OperandMatrix, Subject, Suite, Tested, Tile,
};
pub use file::{read_compressed, read_json, write_compressed, write_json};
pub use results::{Outcome, Results};

/// The file of the [`Suite`].
pub const SUITE: &str = "suite.json.gz";
/// The file of the [`Tile`]s that `wgmma` is tried on.
pub const TILES: &str = "tiles.json.gz";
/// The file of the kernels that move matrices by their layouts.
pub const LAYOUTS_CUBIN: &str = "layouts.cubin.gz";
/// The usual file of the [`Results`].
pub const RESULTS: &str = "results.json.gz";
