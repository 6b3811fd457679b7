//! The files of a bundle of the GPU suite, and of the results of its run. Each is compressed with gzip.

mod case;
mod file;
mod results;
mod statement;
mod values;

pub use case::{
    Benchmark, Case, CaseKind, KernelPath, OperandMatrix, Subject, Suite, Tested, Tile, ValueChecks,
};
pub use file::{ptx_file, read_compressed, read_json, write_compressed, write_json};
pub use results::{Outcome, Results};
pub use statement::{Statement, StatementOperand};
pub use values::{DIGEST_FACTOR, DIGEST_ROTATION, SWEEP_RUN, Sample, VALUE_THREADS, digest_step};

/// The file of the [`Suite`].
pub const SUITE: &str = "suite.json.gz";
/// The file of the [`Tile`]s that `wgmma` is tried on.
pub const TILES: &str = "tiles.json.gz";
/// The file of the kernels that move matrices by their layouts.
pub const LAYOUTS_CUBIN: &str = "layouts.cubin.gz";
/// The usual file of the [`Results`].
pub const RESULTS: &str = "results.json.gz";
