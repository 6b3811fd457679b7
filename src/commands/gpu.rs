//! The arguments and the printers of `gpu bundle`, `gpu record` and `gpu emulate`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use ptxgen::Ptxgen;
use ptxgen::gpu::{
    BundleContents, BundleRequest, EmulateRequest, EmulatedRun, RecordedRun, WrittenBundle,
};
use ptxgen::words::{counted, printable};

use crate::output;

const EXAMPLES: &str = "\
Examples:
  ptxgen gpu bundle --target sm_90a --out suite
  suite/run
  ptxgen gpu record results.json.gz
  ptxgen gpu emulate --sample 3";

const MOST_FAILURES_LISTED: usize = 40;

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Build a folder that runs on a machine with only the NVIDIA driver
    Bundle(Box<BundleArgs>),
    /// Take the results of a run into the database
    #[command(after_help = "Examples:\n  ptxgen gpu record results.json.gz")]
    Record {
        /// The file that a bundle's `run` wrote
        results: PathBuf,
    },
    /// Run the suite on the CPU, as `ptxgen run` does a kernel
    Emulate(Box<EmulateArgs>),
}

#[derive(Debug, clap::Args)]
#[command(after_help = BUNDLE_EXAMPLES)]
struct BundleArgs {
    /// The folder to write, which must be new, empty or an earlier bundle
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Take at most so many forms of each instruction, evenly spread
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// The ptxas to compile with [default: on PATH, under CUDA_HOME or where pip put it]
    #[arg(long, value_name = "PATH")]
    ptxas: Option<PathBuf>,
    /// Build microbenchmarks of latency and throughput, in place of the checks of results
    #[arg(long)]
    timings: bool,
    /// Compare each form that `eval` covers with it, on 32,768 inputs or on all of them
    #[arg(long, conflicts_with_all = ["timings", "cpp"])]
    values: bool,
    /// Call the forms through the headers of `emit cuda`, with the nvcc beside ptxas
    #[arg(long, conflicts_with = "timings")]
    cpp: bool,
    /// The nvdisasm for --timings [default: beside ptxas, or found like it]
    #[arg(long, value_name = "PATH", requires = "timings")]
    nvdisasm: Option<PathBuf>,
    #[command(flatten)]
    filters: crate::filters::FilterFlags,
}

const BUNDLE_EXAMPLES: &str = "\
--target is the GPU's own; the default is sm_90a. The checks need sm_90 or later, and with no other filter
they also compare ordinary Rust on the GPU and the CPU.

Examples:
  ptxgen gpu bundle --out suite
  ptxgen gpu bundle --values --out values
  ptxgen gpu bundle --timings --target sm_89 --out timings
  ptxgen gpu bundle --target sm_120a --opcode mma,cvt --out suite";

#[derive(Debug, clap::Args)]
#[command(after_help = EMULATE_EXAMPLES)]
struct EmulateArgs {
    /// Take at most so many forms of each instruction, evenly spread
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// Choose other forms for --sample, and another order of warps and of asynchronous completions
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Compare each form that `eval` covers with it, on 32,768 inputs
    #[arg(long, conflicts_with = "cpp")]
    values: bool,
    /// Call the forms through the headers of `emit cuda`, with the nvcc beside ptxas
    #[arg(long)]
    cpp: bool,
    /// The ptxas for --cpp [default: on PATH, under CUDA_HOME or where pip put it]
    #[arg(long, value_name = "PATH", requires = "cpp")]
    ptxas: Option<PathBuf>,
    #[command(flatten)]
    filters: crate::filters::FilterFlags,
}

const EMULATE_EXAMPLES: &str = "\
It needs no GPU, and its results cannot be recorded. With no filter but --target, it also runs ordinary Rust.

Examples:
  ptxgen gpu emulate --sample 3
  ptxgen gpu emulate --opcode mbarrier,cp --seed 7
  ptxgen gpu emulate --values --opcode cvt --sample 20";

pub fn run(args: Args, ptxgen: &Ptxgen) -> anyhow::Result<ExitCode> {
    let mut is_success = true;
    let text = match args.command {
        Command::Bundle(args) => describe_bundle(&ptxgen.gpu_bundle(&args.request())?.value),
        Command::Record { results } => describe_run(&ptxgen.gpu_record(&results)?.value),
        Command::Emulate(args) => {
            let run = ptxgen.gpu_emulate(&args.request())?.value;
            is_success = run.tally.failures.is_empty();
            describe_emulation(&run)
        }
    };
    output::print_line(&text)?;
    Ok(output::status(is_success))
}

impl BundleArgs {
    fn request(self) -> BundleRequest {
        let contents = if self.timings {
            BundleContents::Timings {
                nvdisasm: self.nvdisasm,
            }
        } else if self.values {
            BundleContents::Values
        } else if self.cpp {
            BundleContents::CppChecks
        } else {
            BundleContents::RustChecks
        };
        BundleRequest {
            out: self.out,
            contents,
            filters: self.filters.filters(),
            sample: self
                .sample
                .and_then(|most| NonZeroUsize::new(most as usize)),
            ptxas: self.ptxas,
            program: None,
        }
    }
}

impl EmulateArgs {
    fn request(self) -> EmulateRequest {
        let contents = if self.values {
            BundleContents::Values
        } else if self.cpp {
            BundleContents::CppChecks
        } else {
            BundleContents::RustChecks
        };
        EmulateRequest {
            contents,
            filters: self.filters.filters(),
            sample: self
                .sample
                .and_then(|most| NonZeroUsize::new(most as usize)),
            seed: self.seed,
            ptxas: self.ptxas,
        }
    }
}

fn describe_emulation(EmulatedRun { target, tally }: &EmulatedRun) -> String {
    let mut lines = Vec::new();
    for (reason, count) in &tally.skipped {
        lines.push(format!("Skipped {}: {reason}", counted(*count, "case")));
    }
    for failure in tally.failures.iter().take(MOST_FAILURES_LISTED) {
        lines.push(format!("Failed {}: {}", failure.case, failure.reason));
    }
    lines.push(format!(
        "{target} on the CPU: {} passed, {} only executed, {} skipped, {} failed. Caught {}.",
        tally.passed,
        tally.executed,
        tally.skipped.values().sum::<usize>(),
        tally.failures.len(),
        counted(tally.caught, "planted error"),
    ));
    lines.join("\n")
}

fn describe_bundle(bundle: &WrittenBundle) -> String {
    let (cases, out) = (counted(bundle.cases, "case"), bundle.folder.display());
    format!(
        "Wrote {out}: {cases} for {}, {:.1} MB. On the GPU, start {out}/run.",
        bundle.target,
        bundle.bytes as f64 / 1e6
    )
}

fn describe_run(run: &RecordedRun) -> String {
    let outcomes = run.outcomes.iter().rev();
    let mut tally = Vec::from_iter(outcomes.map(|(outcome, count)| format!("{count} {outcome}")));
    if run.timed > 0 {
        tally.push(format!("{} timed", counted(run.timed, "form")));
    }
    for (count, outcome) in [
        (run.layouts_proved, "proved"),
        (run.layouts_failed, "failed"),
    ] {
        if count > 0 {
            tally.push(format!(
                "the layouts of {} {outcome}",
                counted(count, "form")
            ));
        }
    }
    if tally.is_empty() {
        tally.push("no result counts".to_owned());
    }
    let (device, date) = (printable(&run.device), printable(&run.date));
    let mut lines = vec![format!("{device} on {date}: {}.", tally.join(", "))];
    if run.outdated > 0 {
        lines.push(format!(
            "The bindings of {} have changed since the bundle was built.",
            counted(run.outdated, "form")
        ));
    }
    if run.unused > 0 {
        lines.push(format!(
            "{} replaced nothing: a skipped or an outdated result, or one of an earlier run, leaves the stored one.",
            counted(run.unused, "result")
        ));
    }
    if run.replaced_failures > 0 {
        let failures = counted(run.replaced_failures, "failure");
        lines.push(format!(
            "This run replaced {failures} of another kind of GPU."
        ));
    }
    lines.push(format!("Wrote {}.", run.database.display()));
    lines.join("\n")
}
