//! A module for each subcommand.

mod build;
mod census;
mod check;
mod completions;
mod descriptor;
mod diff;
mod emit;
mod eval;
mod gpu;
mod info;
mod layout;
mod lower;
mod new;
mod query;
mod run;
mod runner;
mod scrape;
mod show;
mod snapshot;
mod sql;
mod targets;
mod verify;
mod versions;

use std::process::ExitCode;

use ptxgen::Ptxgen;

pub use eval::with_negative_values_marked;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Read a version of the manual into the database
    Scrape(scrape::Args),
    /// List the forms that match some filters
    Query(query::Args),
    /// Explain a spelling, an instruction, a special register, a directive or a word such as fp8
    Show(show::Args),
    /// Compute what a form gives for some values, bit for bit
    Eval(eval::Args),
    /// Draw which thread and register hold each element of a matrix operand
    Layout(layout::Args),
    /// Decode or encode a descriptor of wgmma or tcgen05, or find a tile's offsets
    Descriptor(descriptor::Args),
    /// Find what is wrong with PTX modules and with inline PTX, and where they can run
    Check(check::Args),
    /// Run a kernel on the CPU, with no GPU
    Run(run::Args),
    /// Run kernels on the CPU for a program that uses ptx-host, which starts this command
    #[command(hide = true)]
    Runner,
    /// Find the PTX that a project uses, or check its own coverage table
    Census(census::Args),
    /// List the targets, with their GPUs and the first toolkit and driver for each
    Targets(targets::Args),
    /// List the ISA versions, with the first toolkit and driver for each
    Versions(versions::Args),
    /// Compare two ISA versions, or two targets
    Diff(diff::Args),
    /// Run read-only SQL on the database
    Sql(sql::Args),
    /// Say which data is in use, and count it
    Info(info::Args),
    /// Measure floors with ptxas
    Verify(verify::Args),
    /// Say whether a form is native or emulated on each target
    Lower(lower::Args),
    /// Generate Rust crates, coverage tables, ptxas fixtures, a site or JSON
    Emit(emit::Args),
    /// Start a Rust workspace with the wrappers, a kernel and a host program
    New(new::Args),
    /// Compile a Rust kernel crate into one PTX module
    Build(build::Args),
    /// Build the GPU suite, or record a run of it
    Gpu(gpu::Args),
    /// Write the database as the text that is built into the program
    Snapshot(snapshot::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, ptxgen: &Ptxgen) -> anyhow::Result<ExitCode> {
        match self {
            Self::Scrape(args) => scrape::run(args, ptxgen),
            Self::Query(args) => query::run(args, ptxgen),
            Self::Show(args) => show::run(args, ptxgen),
            Self::Eval(args) => eval::run(args, ptxgen),
            Self::Layout(args) => layout::run(args, ptxgen),
            Self::Descriptor(args) => descriptor::run(args, ptxgen),
            Self::Check(args) => check::run(args, ptxgen),
            Self::Run(args) => run::run(args, ptxgen),
            Self::Runner => runner::run(ptxgen),
            Self::Census(args) => census::run(args, ptxgen),
            Self::Targets(args) => targets::run(args, ptxgen),
            Self::Versions(args) => versions::run(args, ptxgen),
            Self::Diff(args) => diff::run(args, ptxgen),
            Self::Sql(args) => sql::run(args, ptxgen),
            Self::Info(args) => info::run(args, ptxgen),
            Self::Verify(args) => verify::run(args, ptxgen),
            Self::Lower(args) => lower::run(args, ptxgen),
            Self::Emit(args) => emit::run(args, ptxgen),
            Self::New(args) => new::run(args, ptxgen),
            Self::Build(args) => build::run(args, ptxgen),
            Self::Gpu(args) => gpu::run(args, ptxgen),
            Self::Snapshot(args) => snapshot::run(args, ptxgen),
            Self::Completions(args) => completions::run(args),
        }
    }
}
