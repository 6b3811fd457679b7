mod diagnostics;
mod profile;
mod text;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use ptxgen::Ptxgen;
use ptxgen::run::{Argument, Assignment, Reading, RunRequest};
use ptxgen_check::check::Code;
use ptxgen_launch::Limits;

pub use diagnostics::write_diagnostics;
pub use text::write_kernels_text;

use crate::codes::code_parser;
use crate::inputs;
use crate::output::{self, TextOrJson};

const EXAMPLES: &str = "\
An argument is one of these:
  5  -1  2.5  0x3c00  true         A number, which takes its parameter's type
  f16:2.5  u32:1,2,3               Numbers of a given type
  x.npy  NAME=x.npy                A buffer in global memory
  NAME=zeros:f32:64x128            A buffer of zeros
  NAME=buffer:f32:1,2,3            A buffer that holds any other value
  x.npy+256  @NAME  @NAME+256      A pointer into a buffer, with an offset in bytes
  [ x.npy u32:5 [ f32:1 u8:2 ] ]   A struct, laid out as in C; align:16 aligns the next field
  hex:00ff10a0  bytes:FILE         A struct's raw bytes
  tensormap:x.npy,box=128x64       A tensor map, with its innermost dimension last, as in NumPy

A tensor map's other options are swizzle, type, shape, strides, element-strides, interleave and
fill. For im2col, lower, upper, channels and pixels replace box.

The exit status is 1 after a fault, which stops the run, or a hazard, which does not. The hazards are
race, proxy, in-flight, divergence, mbarrier, uninitialized and address. `ptxgen check --explain CODE`
explains a code.

Examples:
  ptxgen run saxpy.ptx --grid 4 --block 256 --out results -- 1000 2.5 x.npy y.npy
  ptxgen run lib.ptx --kernel reduce --grid 1 --block 128 --shared 512 -- x.npy sum=zeros:f32:1
  ptxgen run k.ptx --grid 2,2 --block 16,16 --seed 7 --format json -- [ x.npy u32:32 ] y.npy
  ptxgen run k.ptx --grid 1 --block 128 -- tensormap:a.npy,box=64x64,swizzle=128 c.npy
  ptxgen run k.ptx --grid 1 --block 32 --set weights=w.npy --get total:f32
  ptxgen run k.ptx --grid 1 --block 128 --allow race --profile -- x.npy";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A PTX module; - is standard input
    #[arg(value_name = "MODULE.ptx")]
    module: PathBuf,
    /// The kernel's arguments, after --
    #[arg(value_name = "ARGUMENT", allow_negative_numbers = true)]
    arguments: Vec<String>,
    /// The kernel's name, or its plain name in C++ [default: the module's only kernel]
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The number of blocks
    #[arg(long, value_name = "X[,Y,Z]", value_parser = sizes)]
    grid: [u32; 3],
    /// The number of threads in a block
    #[arg(long, value_name = "X[,Y,Z]", value_parser = sizes)]
    block: [u32; 3],
    /// The number of blocks in a cluster [default: the kernel's .reqnctapercluster, or 1]
    #[arg(long, value_name = "X[,Y,Z]", value_parser = sizes)]
    cluster: Option<[u32; 3]>,
    /// The size of a block's dynamic shared memory; 0 means the size in a Rust kernel's `attributes!`, if any
    #[arg(long, value_name = "BYTES", value_parser = bytes::<u32>, default_value_t)]
    shared: u32,
    /// Write every buffer into this folder, as a .npy file [default: print the buffers that changed, in short]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Chooses the order of warps and of asynchronous completions; 0 is in order
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
    /// How to print the answer; json gives one object
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    /// Also list the lines with bank conflicts and with uncoalesced accesses
    #[arg(long)]
    profile: bool,
    /// Leave out the diagnostics with this code, unless they stop the run
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = code_parser())]
    #[arg(hide_possible_values = true, help_heading = "Hazards")]
    allow: Vec<Code>,
    /// Make errors of the warnings and notes with this code
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = code_parser())]
    #[arg(hide_possible_values = true, help_heading = "Hazards")]
    deny: Vec<Code>,
    /// Look for no hazards, which is faster
    #[arg(long, help_heading = "Hazards")]
    no_hazards: bool,
    /// Give a .global or .const variable a value, or the elements of a .npy file, before the launch
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment, help_heading = "Variables")]
    set: Vec<Assignment>,
    /// Print or write a .global or .const variable after the launch, as a buffer
    #[arg(long, value_name = "NAME[:TYPE]", help_heading = "Variables")]
    get: Vec<Reading>,
    /// Stop after so many steps, such as 1e10. A step is one statement of one warp
    #[arg(long, value_name = "N", value_parser = count, help_heading = "Limits")]
    #[arg(default_value_t = Limits::default().steps)]
    max_steps: u64,
    /// The most memory for buffers, variables and running blocks, such as 512M or 8G
    #[arg(long, value_name = "BYTES", value_parser = bytes::<u64>, help_heading = "Limits")]
    #[arg(default_value_t = Limits::default().memory_bytes)]
    max_memory: u64,
}

fn sizes(text: &str) -> Result<[u32; 3]> {
    const CURE: &str = "write one to three whole numbers of 32 bits, as in 128 or 16,16";
    ensure!(text.split(',').count() <= 3, CURE);
    let mut sizes = [1; 3];
    for (size, part) in sizes.iter_mut().zip(text.split(',')) {
        *size = part.trim().parse().context(CURE)?;
    }
    Ok(sizes)
}

fn count(text: &str) -> Result<u64> {
    let digits = text.replace('_', "");
    let (digits, power) = digits.split_once('e').unwrap_or((&digits, "0"));
    let count = || {
        10u64
            .checked_pow(power.parse().ok()?)?
            .checked_mul(digits.parse().ok()?)
    };
    count().context("write a whole number of 64 bits, as in 5000 or 1e10")
}

/// K, M and G are powers of 1,024.
fn bytes<T: TryFrom<u64>>(text: &str) -> Result<T> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let shift = match text[number.len()..].to_uppercase().as_str() {
        "" | "B" => Some(0),
        "K" | "KB" | "KIB" => Some(10),
        "M" | "MB" | "MIB" => Some(20),
        "G" | "GB" | "GIB" => Some(30),
        _ => None,
    };
    let (number, shift) = (count(number).ok().zip(shift))
        .context("write a whole number of bytes, as in 4096, 48K, 512M or 8G")?;
    let bytes = number.checked_mul(1 << shift);
    let bytes = bytes.and_then(|it| it.try_into().ok());
    bytes.context("the size is too large")
}

/// clap would print only the outermost of an error's causes.
fn assignment(text: &str) -> Result<Assignment, String> {
    text.parse().map_err(|error| format!("{error:#}"))
}

pub fn run(args: Args, ptxgen: &Ptxgen) -> Result<ExitCode> {
    let arguments = Argument::parse_all(&args.arguments)?;
    let request = RunRequest {
        module: inputs::of_paths(vec![args.module])?.remove(0),
        kernel: args.kernel,
        grid: args.grid,
        block: args.block,
        cluster: args.cluster,
        shared_bytes: args.shared,
        arguments,
        set: args.set,
        get: args.get,
        out: args.out,
        seed: args.seed,
        limits: Limits {
            steps: args.max_steps,
            memory_bytes: args.max_memory,
        },
        finds_hazards: !args.no_hazards,
        allow: args.allow,
        deny: args.deny,
        profiles: args.profile,
    };
    let result = ptxgen.run(&request)?.value;
    match args.format {
        TextOrJson::Json => output::json_lines([&result])?,
        TextOrJson::Text => text::print(&result)?,
    }
    Ok(output::status(!result.has_errors()))
}
