//! The files that buffers come from and go to.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::buffers::{Buffers, file_name};
use super::limits::MORE_MEMORY;
use super::result::BufferResult;
use crate::npy::{Array, Header};
use crate::words::{printable, quoted};

fn shown(path: &Path) -> String {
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
            "it would take the memory past the limit of {most_bytes} bytes; {MORE_MEMORY}"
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

/// Makes the folder, and returns a path in it for each buffer. No path leads to an input.
pub(super) fn places(folder: &Path, buffers: &Buffers<'_>) -> Result<Vec<PathBuf>> {
    let (mut paths, mut owners) = (Vec::new(), HashMap::new());
    for buffer in &buffers.all {
        let name = buffer.file_name();
        ensure!(
            file_name(Path::new(&name)) == name,
            "the buffer `{}` needs a name that a file can have",
            quoted(&buffer.name)
        );
        let path = folder.join(name);
        if let Some(other) = owners.insert(path.clone(), &buffer.name) {
            bail!(
                "the buffers `{}` and `{}` would both be written to {}; name one of them, as in other=FILE.npy",
                printable(other),
                printable(&buffer.name),
                shown(&path)
            );
        }
        paths.push(path);
    }
    // A path such as `new/..` leads to an input only once its folders exist.
    fs::create_dir_all(folder)
        .with_context(|| format!("cannot make the folder {}", shown(folder)))?;
    for path in paths.iter().filter(|path| path.is_file()) {
        for input in buffers.inputs.iter().filter(|input| input.is_file()) {
            ensure!(
                !same_file::is_same_file(path, input).unwrap_or(false),
                "writing {} would change the input {}; give --out another folder",
                shown(path),
                shown(input)
            );
        }
    }
    Ok(paths)
}

/// Writes all the buffers, or none.
pub(super) fn write(buffers: &mut [BufferResult], paths: Vec<PathBuf>) -> Result<()> {
    let contents = buffers.iter().map(|it| it.array.to_npy()).collect_vec();
    let files = paths.iter().zip(&contents);
    let files = files.map(|(path, bytes)| (path.as_path(), bytes.as_slice()));
    ptxgen_files::write_together(&files.collect_vec())?;
    for (buffer, path) in buffers.iter_mut().zip(paths) {
        buffer.file = Some(path);
    }
    Ok(())
}
