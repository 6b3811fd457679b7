//! Hashes that name files, bindings and floor patterns.

use sha2::{Digest, Sha256};

/// The SHA-256 of `data`, in hexadecimal.
pub fn digest(data: impl AsRef<[u8]>) -> String {
    short_digest(data, Sha256::output_size())
}

/// The first `bytes` bytes of it.
pub fn short_digest(data: impl AsRef<[u8]>, bytes: usize) -> String {
    Sha256::digest(data)
        .iter()
        .take(bytes)
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
