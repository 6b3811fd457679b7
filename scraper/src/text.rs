//! A page's bytes as text, and the checks that need no HTML parser.

use std::io::Read;
use std::sync::LazyLock;

use ptxgen_isa_model::Version;
use regex::Regex;

use crate::PageError;
use crate::limits::{MAX_NESTING, MAX_PAGE_BYTES};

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
    if bytes.len() > MAX_PAGE_BYTES {
        return Err(PageError::TooLarge);
    }
    if let Some(what) = other_format(bytes) {
        return Err(PageError::NotHtml(what));
    }
    let text = ptxgen_files::decode(bytes).text.replace("\r\n", "\n");
    let found = version_in_title(&text).ok_or(PageError::NoManual)?;
    if found != version {
        return Err(PageError::OtherVersion {
            found,
            wanted: version,
        });
    }
    let unclosed = unclosed_blocks(&text)?;
    // A minifier may drop `</html>`, but no end tag of a section or a `<div>`.
    let has_end = text.contains("</html>") || text.contains("</HTML>");
    if !has_end && (unclosed > 0 || !text.contains("</section>")) {
        return Err(PageError::CutShort);
    }
    Ok(text)
}

/// What a file is, if its first bytes show that it is no HTML.
fn other_format(bytes: &[u8]) -> Option<&'static str> {
    if bytes.is_empty() {
        Some("empty")
    } else if bytes.starts_with(b"%PDF") {
        Some("a PDF")
    } else if bytes.starts_with(b"\x7fELF") {
        Some("a cubin or another program")
    } else if bytes.starts_with(b"From: <Saved by") || bytes.starts_with(b"bplist") {
        Some("a browser's single-file web archive")
    } else {
        None
    }
}

fn version_in_title(text: &str) -> Option<Version> {
    static TITLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"<(?:title|TITLE)[^<]*?PTX\s+ISA\s+([0-9]+\.[0-9]+)").unwrap()
    });
    TITLE.captures(text)?[1].parse().ok()
}

/// How many sections and `<div>`s have no end tag.
fn unclosed_blocks(text: &str) -> Result<usize, PageError> {
    // These have no end tag, or need none.
    const FLAT: [&str; 28] = [
        "area", "base", "body", "br", "caption", "col", "colgroup", "dd", "dt", "embed", "head",
        "hr", "html", "img", "input", "li", "link", "meta", "option", "p", "source", "tbody", "td",
        "tfoot", "th", "thead", "tr", "wbr",
    ];
    let (mut depth, mut open_blocks) = (0usize, 0usize);
    for tag in text.split('<').skip(1) {
        let inner = tag.strip_prefix('/');
        let rest = inner.unwrap_or(tag);
        let name = &rest[..rest
            .find(|c: char| !c.is_ascii_alphanumeric())
            .unwrap_or(rest.len())];
        let step = if inner.is_some() { -1 } else { 1 };
        if !name.is_empty() && !FLAT.iter().any(|flat| flat.eq_ignore_ascii_case(name)) {
            depth = depth.saturating_add_signed(step);
        }
        if ["section", "div"].contains(&name) {
            open_blocks = open_blocks.saturating_add_signed(step);
        }
        if depth > MAX_NESTING {
            return Err(PageError::TooDeep);
        }
    }
    Ok(open_blocks)
}
