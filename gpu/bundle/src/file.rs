//! Names, reads and writes a suite's files.

use std::fs;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The name of a cubin's PTX. Cubins whose names agree up to the first dot are parts of one module.
pub fn ptx_file(cubin: &str) -> String {
    let module = cubin.split_once('.').map_or(cubin, |(module, _)| module);
    format!("{module}.ptx")
}

pub fn write_compressed(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    fs::write(path, encoder.finish()?).with_context(|| format!("cannot write {}", path.display()))
}

pub fn read_compressed(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = fs::File::open(path)
        .and_then(|file| GzDecoder::new(file).take(1 << 30).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(bytes)
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_compressed(path, &serde_json::to_vec(value)?)
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    Ok(serde_json::from_slice(&read_compressed(path)?)?)
}
