//! Recognises the files of release 0.1.0, whose ledgers have no hash of a file with a marker.

use ptxgen_isa_model::digest;

const HASHES: &str = include_str!("released-hashes.txt");

/// Whether that release wrote exactly these bytes, from its built-in data and with no filter.
pub(super) fn wrote(bytes: &[u8]) -> bool {
    let hash = digest(bytes);
    let lines = HASHES.lines().filter(|line| !line.starts_with('#'));
    lines
        .flat_map(str::split_whitespace)
        .any(|start| hash.starts_with(start))
}

/// Whether `found` is `wanted` but for that release's version number, as a manifest is whatever the filters.
pub(super) fn differs_only_in_version(found: &[u8], wanted: &[u8]) -> bool {
    str::from_utf8(found).is_ok_and(|text| {
        let text = text.replace("\r\n", "\n");
        text.replace("0.1.0", env!("CARGO_PKG_VERSION")).as_bytes() == wanted
    })
}
