//! What kernels print: `println!`, the messages of panics, and those of waits that time out.

use std::cell::RefCell;

use super::*;

thread_local! {
    /// What `show!` has written on the host.
    static TEXT: RefCell<String> = const { RefCell::new(String::new()) };
}

macro_rules! show {
    ($($arguments:tt)+) => { super::TEXT.with_borrow_mut(|text| *text += &(format!($($arguments)+) + "\n")) };
}

mod formats;

const PRINTING: &str = r#"
#[derive(Debug)] pub struct Tile { pub row: u32, pub scale: f32 }
ptx::shared! { static TILE: [u32; 256]; }
ptx::constant! { static WEIGHTS: [u32; 4]; }
kernel fn float(x: f32, y: f64) { ptx::println!("{x} {y:.2}") }
kernel fn derived(row: u32, scale: f32) { ptx::println!("{:?}", Tile { row, scale }) }
kernel fn asserted(x: f32) { assert!(x > 1e9, "x is {x}") }
kernel fn compared(x: f32) { assert_eq!(x, 0.1) }
kernel fn shared(i: usize) { TILE.at(i).write(1) }
kernel fn constant(i: usize) { TILE.at(0).write(WEIGHTS.at(i).read()) }
"#;

/// Writes a module into a folder, and gives the command that runs one of its kernels.
fn run(module: &Module, kernel: &str, threads: u32, arguments: &str) -> Command {
    let folder = scratch(&format!("printing/{kernel}"));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("k.ptx"), &module.ptx).unwrap();
    let line = format!("run k.ptx --kernel {kernel} --grid 1 --block {threads} -- {arguments}");
    let mut command = ptxgen(&folder);
    command.args(line.split_whitespace());
    command
}

/// The place of some text of a source, in the file that `kernel_crate` makes of it.
fn line_of(source: &str, text: &str) -> String {
    let index = source.lines().position(|line| line.contains(text));
    format!("src/lib.rs:{}:", index.unwrap() + 3)
}

#[test]
fn a_kernel_prints_what_the_host_does() {
    formats::show_all(36);
    let source = format!(
        "use ptx::println as show;\n{}\nkernel fn formats(bits: u64) {{ show_all(bits) }}",
        include_str!("formats.rs")
    );
    // The first has a `core` that is built here, and the second a prebuilt one.
    for target in ["80", "75"] {
        let module = build(&format!("formats_{target}"), target, &source);
        assert!(
            !module.ptx.contains("flt2dec"),
            "sm_{target} has the formatters of `core`"
        );
        let printed = succeeds(&mut run(&module, "formats", 1, "36"));
        TEXT.with_borrow(|text| assert_eq!(printed.get(..text.len()), Some(text.as_str())));
    }
}

#[test]
fn printing_and_panicking_are_cheap_and_draw_no_warning() {
    let builder = builder(&kernel_crate("cheap", &SMALL, PRINTING), "80");
    let module = builder.panic_messages(true).build().unwrap();
    let assembly = module.assemble(&PTXAS, module.target).unwrap();
    assert_eq!([&module.warnings[..], &assembly.warnings].concat(), [""; 0]);
    for kernel in &assembly.kernels {
        assert!(kernel.registers <= 64 && kernel.stack <= 1024, "{kernel:?}");
    }
    for (kernel, argument, text) in [
        ("asserted", "1.5", "x is 1.5"),
        ("compared", "3", "left: 3.0 right: 0.1"),
        ("shared", "300", "the len is 256 but the index is 300"),
        ("constant", "4", "the len is 4 but the index is 4"),
    ] {
        let place = line_of(PRINTING, &format!("fn {kernel}"));
        let report = fails(&mut run(&module, kernel, 1, argument));
        assert_has(&report, &[&format!("panicked at {place}"), text]);
    }
}

#[test]
fn formatting_hides_no_array_of_the_kernel_s_own() {
    let source = r#"use core::fmt::Write;
        #[derive(Debug, PartialEq)] pub struct Pair(pub u32, pub [f32; 2]);
        struct Counter(usize);
        impl Write for Counter { fn write_str(&mut self, text: &str) -> core::fmt::Result { self.0 += text.len(); Ok(()) } }
        kernel fn written(p: *mut usize, a: &Pair) { let mut c = Counter(0); write!(c, "{a:?} {:4}", *p).unwrap(); *p = c.0 }
        kernel fn checked(a: &Pair, b: &Result<u8, Pair>) { assert_eq!(*a, Pair(1, [0.0; 2])); assert_ne!(*b.as_ref().unwrap(), 3) }
        kernel fn indexed(p: *mut [u32; 8], i: usize) { let mut a = *p; a[i % 8] += 1; ptx::println!("{}", a[i / 8 % 8] + 1) }"#;
    let builder = builder(&kernel_crate("formatted_arrays", &SMALL, source), "80");
    let mut warnings = builder.panic_messages(true).build().unwrap().warnings;
    warnings.retain(|it| it.contains("local memory") || it.contains("unbounded"));
    assert_eq!(warnings.len(), 1, "{warnings:#?}");
    assert_has(
        &warnings[0],
        &["the kernel `indexed`", &line_of(source, "fn indexed")],
    );
}

const WAITING: &str = r#"use core::time::Duration;
use ptx::{mbarrier::{self, Phase}, ptx, sreg};
ptx::shared! { static BARRIER: [u64; 1]; static TILE: [u32; 64]; }
const LIMIT: Duration = Duration::from_secs(1);
#[inline(always)] unsafe fn arrive(count: u32) -> u64 {
    if sreg::tid_x() == 0 { ptx!("mbarrier.init.shared.b64", BARRIER.at(0), count) }
    ptx!("bar.sync", 0);
    TILE.at(sreg::tid_x() as usize).write(sreg::tid_x());
    ptx!("mbarrier.arrive.shared.b64", BARRIER.at(0))
}
#[inline(always)] unsafe fn read(out: *mut u32) { *out.add(sreg::tid_x() as usize) = TILE.at(63 - sreg::tid_x() as usize).read() }
kernel fn parity(out: *mut u32, count: u32) { arrive(count); mbarrier::wait(BARRIER.at(0), Phase::Parity(0), LIMIT); read(out) }
kernel fn state(out: *mut u32, count: u32) { mbarrier::wait_cluster(BARRIER.at(0), Phase::State(arrive(count)), LIMIT); read(out) }
kernel fn tried(out: *mut u32, count: u32) {
    if mbarrier::try_wait(BARRIER.at(0), Phase::State(arrive(count)), LIMIT) { read(out) } else if sreg::tid_x() == 0 { *out = 777 }
}
kernel fn multiplies(out: *mut u32, count: u32) {
    arrive(count); mbarrier::wait(BARRIER.at(0), Phase::Parity(0), LIMIT); ptx!("wgmma.fence.sync.aligned"); read(out)
}"#;

#[test]
fn a_wait_orders_accesses_or_times_out_and_says_where() {
    let folder = crate_with_features("waiting", &root().join("generated/ptx"), &[], WAITING);
    let module = builder(&folder, "90a").build().unwrap();
    assert_eq!(module.warnings, [""; 0]);
    let launch = |kernel, count| run(&module, kernel, 64, &format!("out=zeros:u32:64 {count}"));
    for kernel in ["parity", "state", "tried"] {
        assert_has(&succeeds(&mut launch(kernel, 64)), &["63"]);
    }
    assert_has(&succeeds(&mut launch("tried", 65)), &["777"]);
    for (kernel, phase) in [("parity", "parity 0 of"), ("state", "state 0x")] {
        let report = fails(&mut launch(kernel, 65));
        let place = format!(
            "thread (0, 0, 0) timed out at {}",
            line_of(WAITING, &format!("fn {kernel}"))
        );
        assert_has(
            &report,
            &[
                &place,
                "waited 1000000000 ns",
                phase,
                "missing 1 of 65 arrivals",
            ],
        );
        assert_eq!(report.matches("timed out at").count(), 1, "{report}");
    }
    // A call would make ptxas serialise `wgmma`.
    assert!(!body(&module.ptx, "multiplies").contains("report_timeout"));
    assert_has(
        &fails(&mut launch("multiplies", 65)),
        &["[trap]", "missing 1 of 65 arrivals"],
    );
}
