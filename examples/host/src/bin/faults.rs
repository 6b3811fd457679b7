//! Runs each faulty kernel in a process of its own, and checks that the report names its line.

use std::env;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cudarc::driver::PushKernelArg;
use ptxgen_examples::{launch, load};

const SOURCE: &str = include_str!("../../../faults/src/lib.rs");
const LENGTH: usize = 20;

fn main() -> Result<()> {
    if let Some(kernel) = env::args().nth(2) {
        return run(&kernel);
    }
    let (program, module) = (env::current_exe()?, env::args().nth(1).unwrap_or_default());
    let mut sanitizer = Command::new("compute-sanitizer");
    sanitizer
        .args(["--show-backtrace=device", "--report-api-errors=no"])
        .arg(&program);
    expect_line(
        sanitizer.args([&module, "overrun"]),
        "compute-sanitizer names",
    )?;
    expect_line(
        Command::new(&program).args([&module, "panics"]),
        "The panic names",
    )
}

fn run(kernel: &str) -> Result<()> {
    let (stream, kernel) = load(kernel)?;
    let mut values = stream.alloc_zeros::<f32>(LENGTH)?;
    let mut call = stream.launch_builder(&kernel);
    // SAFETY: the arguments are the kernel's. Its fault is meant, and ends this process.
    unsafe { call.arg(&mut values).arg(&LENGTH).launch(launch(1, 32))? };
    Ok(stream.synchronize()?)
}

/// `comment` is on the line that the report must name.
fn expect_line(command: &mut Command, comment: &str) -> Result<()> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .with_context(|| format!("cannot run {program}"))?;
    let report = String::from_utf8_lossy(&output.stdout);
    print!("{report}");
    let index = SOURCE.lines().position(|line| line.contains(comment));
    let place = format!("lib.rs:{}", index.context("the comment is gone")? + 1);
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        report.contains(&place),
        "the report does not name {place}\n{errors}"
    );
    println!("faults: the report names {place}");
    Ok(())
}
