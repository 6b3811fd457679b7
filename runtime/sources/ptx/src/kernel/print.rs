//! Printing from a kernel, through the driver's `vprintf`.

use core::fmt::{self, Write};

use crate::__private::device;

/// Prints to the host's standard output when the kernel has ended. It formats as the standard macro does.
///
/// Up to 255 bytes come out in one piece. Formatting needs a stack, and makes a kernel much larger.
#[macro_export]
macro_rules! print {
    ($($arguments:tt)+) => { $crate::kernel::print(::core::format_args!($($arguments)+)) };
}

/// Prints as [`print!`](crate::print) does, and adds a line break.
#[macro_export]
macro_rules! println {
    () => { $crate::print!("\n") };
    ($($arguments:tt)+) => { $crate::print!("{}\n", ::core::format_args!($($arguments)+)) };
}

/// Inlined, its buffer would count as an array of the caller's in local memory.
#[inline(never)]
pub fn print(arguments: fmt::Arguments<'_>) {
    let mut line = Line {
        bytes: [0; 256],
        length: 0,
    };
    // A `Line` never fails, and what a failing value wrote is still worth seeing.
    let _ = line.write_fmt(arguments);
    line.flush();
}

/// Gathers text, so that the lines of different threads do not mix.
struct Line {
    bytes: [u8; 256],
    length: usize,
}

impl Line {
    fn flush(&mut self) {
        self.bytes[self.length] = 0;
        self.length = 0;
        device! {
            unsafe extern "C" {
                fn vprintf(format: *const u8, arguments: *const *const u8) -> i32;
            }
            // SAFETY: both strings end in a NUL, and the format takes one string.
            unsafe { vprintf(c"%s".as_ptr().cast(), &self.bytes.as_ptr()) };
        }
    }
}

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes().filter(|&byte| byte != 0) {
            if self.length == self.bytes.len() - 1 {
                self.flush();
            }
            self.bytes[self.length] = byte;
            self.length += 1;
        }
        Ok(())
    }
}
