//! A file's bytes as text, and places in that text.

use std::borrow::Cow;

use serde::Serialize;

/// The largest file that is read.
pub const MAX_BYTES: usize = 256 << 20;

/// Some editors start a file with these bytes. C++ compilers skip them, and ptxas does not.
pub const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

const EXTRACT: &str = "`cuobjdump --dump-ptx` prints the PTX inside it, if there is any";
const UNPACK: &str = "unpack it first";

/// How other kinds of file start, what they are, and how to get PTX from them.
const SIGNATURES: [(&[u8], &str, &str); 9] = [
    (b"\x7fELF", "an ELF file, such as a cubin", EXTRACT),
    (b"\x50\xed\x55\xba", "a CUDA fat binary", EXTRACT),
    (b"!<arch>\n", "a static library", EXTRACT),
    (b"BC\xc0\xde", "LLVM bitcode", "`llc` compiles it to PTX"),
    (
        b"%PDF-",
        "a PDF document",
        "give a .ptx file, such as `nvcc -ptx` writes",
    ),
    (b"\x1f\x8b", "a gzip archive", UNPACK),
    (b"PK\x03\x04", "a zip archive", UNPACK),
    (b"\xff\xfe", "UTF-16 text", "save it as ASCII or UTF-8"),
    (b"\xfe\xff", "UTF-16 text", "save it as ASCII or UTF-8"),
];

/// Why a file cannot be read as a PTX module.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NotPtx {
    #[error("it is {what}, not PTX; {cure}")]
    Other {
        what: &'static str,
        cure: &'static str,
    },
    #[error(
        "it is larger than {} MiB, the most that can be read; split the module",
        MAX_BYTES >> 20
    )]
    TooLarge,
    #[error("it is empty, or holds only comments")]
    Empty,
    #[error(
        "it is not a PTX module, which starts with `.version`; give a file such as `nvcc -ptx` writes"
    )]
    NoDirective,
}

/// The text of a file, without a byte-order mark or the NULs that end a C string.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotPtx> {
    if let Some(&(_, what, cure)) = SIGNATURES
        .iter()
        .find(|(start, ..)| bytes.starts_with(start))
    {
        return Err(NotPtx::Other { what, cure });
    }
    if bytes.len() > MAX_BYTES {
        return Err(NotPtx::TooLarge);
    }
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    let end = bytes
        .iter()
        .rposition(|&byte| byte != 0 && !byte.is_ascii_whitespace())
        .map_or(0, |last| last + 1);
    if memchr::memchr(0, &bytes[..end]).is_some() {
        return Err(NotPtx::Other {
            what: "binary data",
            cure: "give a .ptx file, such as `nvcc -ptx` writes",
        });
    }
    // Comments and file names come in any encoding.
    Ok(String::from_utf8_lossy(&bytes[..end]))
}

/// A place in a file. Both count from 1, and the column counts bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Where each line of a text starts.
#[derive(Debug)]
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let after_breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset + 1);
        Self {
            text,
            starts: std::iter::once(0).chain(after_breaks).collect(),
        }
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset);
        Position {
            line,
            column: offset - self.starts[line - 1] + 1,
        }
    }

    /// The text of a line, without its line break.
    pub fn line(&self, number: usize) -> &'a str {
        let start = |index: usize| self.starts.get(index).copied().unwrap_or(self.text.len());
        self.text[start(number.saturating_sub(1))..start(number)].trim_end()
    }
}
