//! The files that arguments come from.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::limits::FLAGS;
use crate::npy::{Array, Header};
use crate::words::printable;

pub(super) fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

pub(super) fn read_array(path: &Path, most_bytes: u64) -> Result<Array> {
    let read = || {
        let mut file = BufReader::new(File::open(path)?);
        let header = Header::read(&mut file)?;
        let long_dimensions = header.shape.iter().filter(|&&length| length > 1);
        ensure!(
            !header.is_fortran_order || long_dimensions.count() < 2,
            "it is in Fortran order, so its layout is not clear; \
             save `numpy.ascontiguousarray(a)` for a kernel that reads rows, or `a.T` for one that reads columns"
        );
        ensure!(
            header.dtype.bytes_of(&header.shape) <= most_bytes,
            "it would take the memory past the limit of {most_bytes} bytes; {} raises the limit",
            FLAGS.memory
        );
        Array::read(header, file)
    };
    read().with_context(|| format!("cannot read {}", shown(path)))
}

/// Reads the elements of a `.npy` file, or all of another file. `room` is the most that the caller can use.
pub(super) fn read_bytes(path: &Path, room: u64, most_bytes: u64) -> Result<Vec<u8>> {
    if path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("npy"))
    {
        return Ok(read_array(path, most_bytes)?.bytes);
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(room.saturating_add(1)).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", shown(path)))?;
    ensure!(
        bytes.len() as u64 <= room,
        "{} has more than the {room} bytes that there is room for",
        shown(path)
    );
    Ok(bytes)
}
