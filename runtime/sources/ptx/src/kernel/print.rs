//! Printing from a kernel, through the driver's `vprintf`.

use core::ffi::c_char;
use core::fmt::{self, Write};
use core::mem::MaybeUninit;

use crate::__private::device;

/// The most bytes that come out in one piece.
const MOST_BYTES: usize = 255;

/// Prints to the host's standard output when the kernel has ended. It formats as the standard macro does.
///
/// Up to 255 bytes come out in one piece. A kernel that prints numbers or a struct needs a stack and 50 to 60 registers.
/// That holds for floats too, because `ptxgen build` replaces `core`'s large formatters by small ones that write the
/// same text. Printing anywhere in a kernel makes ptxas serialise its `wgmma`.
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
        bytes: [MaybeUninit::uninit(); MOST_BYTES + 1],
        length: 0,
    };
    // A `Line` never fails, and what a failing value wrote is still worth seeing.
    let _ = line.write_fmt(arguments);
    line.flush();
}

/// Calls the driver's `vprintf`.
///
/// # Safety
///
/// `format` must end in a NUL, and `arguments` must be what it asks for, laid out as in C.
#[inline(always)]
pub(crate) unsafe fn vprintf<T>(format: *const c_char, arguments: &T) {
    device! {
        unsafe extern "C" {
            fn vprintf(format: *const c_char, arguments: *const u8) -> i32;
        }
        // SAFETY: the caller's.
        unsafe { vprintf(format, core::ptr::from_ref(arguments).cast()) };
    }
}

/// Gathers text, so that the lines of different threads do not mix.
struct Line {
    /// The first `length` bytes are text, and there is room for a NUL after them.
    bytes: [MaybeUninit<u8>; MOST_BYTES + 1],
    length: u8,
}

impl Line {
    fn flush(&mut self) {
        self.bytes[usize::from(self.length)].write(0);
        self.length = 0;
        // SAFETY: both strings end in a NUL, and the format takes one string.
        unsafe { vprintf(c"%s".as_ptr(), &self.bytes.as_ptr()) };
    }
}

impl Write for Line {
    #[inline(never)]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes().filter(|&byte| byte != 0) {
            if usize::from(self.length) == MOST_BYTES {
                self.flush();
            }
            self.bytes[usize::from(self.length)].write(byte);
            self.length += 1;
        }
        Ok(())
    }
}
