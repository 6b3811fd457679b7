//! The flags that select forms.

use ptxgen::filters::Filters;
use ptxgen_isa_model::{Disposition, Evidence, LoweringClass, Version, cuda};

const HEADING: &str = "Filters";

// Not a doc comment, which clap would take as the help of each command that has these flags.
// Different flags must all hold. A flag that is repeated, or given a list with commas, asks for any
// of its values.
#[derive(Debug, Clone, clap::Args)]
pub struct FilterFlags {
    /// An opcode, or a longer start of the spelling such as cp.async.bulk
    #[arg(long, value_delimiter = ',', help_heading = HEADING)]
    opcode: Vec<String>,
    /// A heading of the manual, such as integer-arithmetic
    #[arg(long, value_delimiter = ',', help_heading = HEADING)]
    category: Vec<String>,
    /// A pattern for the whole spelling, with *, ? and [...]
    #[arg(long = "match", value_name = "GLOB", help_heading = HEADING)]
    globs: Vec<String>,
    /// How Rust reaches it: strict, generic, raw-only or out-of-scope
    #[arg(long, value_delimiter = ',', help_heading = HEADING)]
    disposition: Vec<Disposition>,
    /// How far it is proved: spelled, assembles, executes or validated
    #[arg(long, value_delimiter = ',', help_heading = HEADING)]
    evidence: Vec<Evidence>,
    /// First available in this ISA version or later
    #[arg(long, value_name = "VERSION", help_heading = HEADING)]
    since: Option<Version>,
    /// Usable on this target or GPU at some version
    #[arg(long, help_heading = HEADING)]
    target: Option<String>,
    /// Not usable on this target or GPU; with several, on none of them
    #[arg(long, value_name = "TARGET", value_delimiter = ',', help_heading = HEADING)]
    not_target: Vec<String>,
    /// Usable on this target, but on none whose features it inherits
    #[arg(long, value_name = "TARGET", help_heading = HEADING)]
    needs: Option<String>,
    /// Usable at this .version
    #[arg(long, value_name = "VERSION", help_heading = HEADING)]
    ptx: Option<Version>,
    /// Usable at the newest .version of this CUDA release
    #[arg(
        long,
        value_name = "RELEASE",
        conflicts_with = "ptx",
        value_parser = cuda::parse_release,
        help_heading = HEADING
    )]
    cuda: Option<Version>,
    /// Measured to be native, a sequence, emulated or a trap, on the target asked for or else on any
    #[arg(long, value_name = "CLASS", value_delimiter = ',', help_heading = HEADING)]
    lowering: Vec<LoweringClass>,
}

impl FilterFlags {
    pub fn filters(&self) -> Filters {
        let flags = self.clone();
        Filters {
            opcode: flags.opcode,
            category: flags.category,
            globs: flags.globs,
            disposition: flags.disposition,
            evidence: flags.evidence,
            since: flags.since,
            target: flags.target,
            not_target: flags.not_target,
            needs: flags.needs,
            ptx: flags.ptx,
            cuda: flags.cuda,
            lowering: flags.lowering,
        }
    }
}
