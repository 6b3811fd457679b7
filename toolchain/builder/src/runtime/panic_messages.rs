//! The panic handler of `--panic-messages`: it prints the place and the text, and then traps.

#![no_std]
#![feature(asm_experimental_arch, core_intrinsics)]

use core::fmt::{self, Write};
use core::mem::MaybeUninit;

/// A thread's stack has 1,024 bytes by default, and formatting needs some of them.
const MOST_BYTES: usize = 255;

unsafe extern "C" {
    fn vprintf(format: *const u8, arguments: *const Arguments) -> i32;
}

#[repr(C)]
struct Arguments {
    block: [u32; 3],
    thread: [u32; 3],
    file: *const u8,
    line: u32,
    column: u32,
    text: *const u8,
}

/// The start of a message, with room for a NUL after it.
struct Text {
    bytes: [MaybeUninit<u8>; MOST_BYTES + 1],
    length: u8,
}

impl Write for Text {
    #[inline(never)]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes().filter(|&byte| byte != 0) {
            let room = self.bytes[..MOST_BYTES].get_mut(usize::from(self.length));
            room.ok_or(fmt::Error)?.write(byte);
            self.length += 1;
        }
        Ok(())
    }
}

macro_rules! coordinates {
    ($register:literal) => {{
        let (x, y, z);
        core::arch::asm!(
            concat!("mov.u32 {}, ", $register, ".x; mov.u32 {}, ", $register, ".y; mov.u32 {}, ", $register, ".z;"),
            out(reg32) x, out(reg32) y, out(reg32) z,
        );
        [x, y, z]
    }};
}

#[panic_handler]
fn print_and_trap(info: &core::panic::PanicInfo<'_>) -> ! {
    let mut text = Text {
        bytes: [MaybeUninit::uninit(); MOST_BYTES + 1],
        length: 0,
    };
    // A message that is too long is cut.
    let _ = write!(text, "{}", info.message());
    text.bytes[usize::from(text.length)].write(0);
    if let Some(place) = info.location() {
        let format = c"block (%u, %u, %u), thread (%u, %u, %u) panicked at %s:%u:%u:\n%s\n";
        // SAFETY: the statements only read registers, every string ends in a NUL, and the arguments are the format's.
        unsafe {
            let arguments = Arguments {
                block: coordinates!("%ctaid"),
                thread: coordinates!("%tid"),
                file: place.file_as_c_str().as_ptr().cast(),
                line: place.line(),
                column: place.column(),
                text: text.bytes.as_ptr().cast(),
            };
            vprintf(format.as_ptr().cast(), &arguments);
        }
    }
    core::intrinsics::abort()
}
