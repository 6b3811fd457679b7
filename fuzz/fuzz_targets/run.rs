//! Any text is refused or loaded, and each of its kernels ends within small limits.

#![no_main]

use ptxgen_launch::Limits;
use ptxgen_runner::{Launch, Machine};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut machine = Machine::new(Limits {
        steps: 20_000,
        memory_bytes: 16 << 20,
    });
    let buffer = machine.allocate_zeros("buffer", 4096).unwrap();
    let Ok(module) = machine.load(text) else {
        return;
    };
    for name in module.kernel_names() {
        let Ok(kernel) = module.kernel(name) else {
            continue;
        };
        let mut arguments = Vec::new();
        for parameter in kernel.parameters() {
            arguments.push(match parameter.bytes {
                8 => buffer.to_le_bytes().into(),
                bytes => vec![1; bytes],
            });
        }
        let block = kernel.bounds().required_block.unwrap_or([40, 1, 1]);
        let _ = machine.launch(&kernel, &Launch::new([2, 1, 1], block, arguments));
    }
});
