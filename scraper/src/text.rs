//! A page's bytes as text, and the checks that need no HTML parser.

use std::io::Read;
use std::sync::LazyLock;

use ptxgen_isa_model::Version;
use regex::Regex;

use crate::PageError;

pub const MAX_PAGE_BYTES: usize = 64_000_000;
/// The HTML parser takes time in the square of the depth.
pub const MAX_NESTING: usize = 256;

/// The whole manual of `version`, from bytes that may be gzipped, in UTF-16 or with CRLF.
pub fn decode(bytes: &[u8], version: Version) -> Result<String, PageError> {
    let mut unzipped = Vec::new();
    let bytes = if bytes.starts_with(&[0x1f, 0x8b]) {
        let mut reader = flate2::read::MultiGzDecoder::new(bytes).take(MAX_PAGE_BYTES as u64 + 1);
        reader
            .read_to_end(&mut unzipped)
            .map_err(|_| PageError::CutShort)?;
        &unzipped
    } else {
        bytes
    };
    match bytes {
        _ if bytes.len() > MAX_PAGE_BYTES => return Err(PageError::TooLarge),
        [] => return Err(PageError::NotHtml("empty")),
        [b'%', b'P', b'D', b'F', ..] => return Err(PageError::NotHtml("a PDF")),
        [0x7f, b'E', b'L', b'F', ..] => {
            return Err(PageError::NotHtml("a cubin or another program"));
        }
        _ if bytes.starts_with(b"From: <Saved by") || bytes.starts_with(b"bplist") => {
            return Err(PageError::NotHtml("a browser's single-file web archive"));
        }
        _ => {}
    }
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
    match version_in_title(&text).ok_or(PageError::NoManual)? {
        found if found != version => Err(PageError::OtherVersion {
            found,
            wanted: version,
        }),
        _ if !text.contains("</html>") && !text.contains("</HTML>") => Err(PageError::CutShort),
        _ if nests_too_deep(&text) => Err(PageError::TooDeep),
        _ => Ok(text),
    }
}

fn version_in_title(text: &str) -> Option<Version> {
    static TITLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"<(?:title|TITLE)[^<]*?PTX\s+ISA\s+([0-9]+\.[0-9]+)").unwrap()
    });
    TITLE.captures(text)?[1].parse().ok()
}

fn nests_too_deep(text: &str) -> bool {
    // These have no end tag, or need none.
    const FLAT: [&str; 20] = [
        "area", "base", "br", "col", "dd", "dt", "embed", "hr", "img", "input", "li", "link",
        "meta", "option", "p", "source", "td", "th", "tr", "wbr",
    ];
    let mut depth = 0usize;
    text.split('<').skip(1).any(|tag| {
        let inner = tag.strip_prefix('/');
        let rest = inner.unwrap_or(tag);
        let name = &rest[..rest
            .find(|c: char| !c.is_ascii_alphanumeric())
            .unwrap_or(rest.len())];
        if !name.is_empty() && !FLAT.iter().any(|flat| flat.eq_ignore_ascii_case(name)) {
            depth = if inner.is_some() {
                depth.saturating_sub(1)
            } else {
                depth + 1
            };
        }
        depth > MAX_NESTING
    })
}
