//! Runs each faulty kernel in a process of its own, and checks that the report names its line.
//!
//! On a GPU the overrun needs compute-sanitizer. The runner finds it by itself.

use std::env;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use ptx_host::{Device, Launch};
use ptxgen_examples::{device, include_kernels};

include_kernels!("faults");

const SOURCE: &str = include_str!("../../../faults/src/lib.rs");
const LENGTH: usize = 20;

fn main() -> Result<()> {
    if let Some(kernel) = env::args().nth(1) {
        return run(&kernel);
    }
    let program = env::current_exe()?;
    let mut overrun = Command::new(&program);
    if device()?.is_gpu() {
        overrun = Command::new("compute-sanitizer");
        overrun
            .args(["--show-backtrace=device", "--report-api-errors=no"])
            .arg(&program);
    }
    expect_line(overrun.arg("overrun"), "compute-sanitizer names")?;
    expect_line(Command::new(&program).arg("panics"), "The panic names")
}

fn run(kernel: &str) -> Result<()> {
    let device = Device::new()?;
    let kernels = kernels::Kernels::load(&device)?;
    let (mut values, launch) = (device.zeros(LENGTH)?, Launch::new(1, 32));
    // SAFETY: the fault is meant, and ends this process.
    unsafe {
        match kernel {
            "overrun" => kernels.overrun(launch, &values, LENGTH)?,
            "panics" => kernels.panics(launch, &mut values, LENGTH)?,
            _ => bail!("the kernels are `overrun` and `panics`"),
        }
    }
    Ok(device.synchronize()?)
}

/// `comment` is on the line that the report must name.
fn expect_line(command: &mut Command, comment: &str) -> Result<()> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .with_context(|| format!("cannot run {program}"))?;
    let report = String::from_utf8([output.stdout, output.stderr].concat())?;
    print!("{report}");
    let index = SOURCE.lines().position(|line| line.contains(comment));
    let place = format!("lib.rs:{}", index.context("the comment is gone")? + 1);
    ensure!(report.contains(&place), "the report does not name {place}");
    println!("faults: the report names {place}");
    Ok(())
}
