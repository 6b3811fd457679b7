//! The buffers of one launch.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ptxgen_runner::Machine;

use super::limits::explained;
use super::names::listed;
use super::result::BufferResult;
use crate::npy::{Array, Dtype};
use crate::words::quoted;

/// NumPy has the same limit.
const MOST_DIMENSIONS: usize = 64;
const EXTENSION: &str = ".npy";

pub(super) struct Buffers<'r> {
    pub machine: Machine,
    pub most_bytes: u64,
    pub all: Vec<Placed<'r>>,
    /// The files that the launch has read, and must not change.
    pub inputs: Vec<PathBuf>,
}

/// A buffer or a variable in the machine's memory.
pub(super) struct Placed<'r> {
    pub name: String,
    pub address: u64,
    pub dtype: Dtype,
    pub shape: Vec<u64>,
    pub origin: Origin,
    /// The contents before the launch, unless they were zeros.
    pub before: Option<Cow<'r, [u8]>>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Origin {
    /// The file's real path, and the name that the caller gave the buffer.
    File(PathBuf, Option<String>),
    Memory,
    Variable,
}

impl Placed<'_> {
    /// The name of the file that the buffer is written to.
    pub fn file_name(&self) -> String {
        let name = match self.origin {
            // Such a buffer's name is its path, if another has its file's name.
            Origin::File(_, None) => file_name(Path::new(&self.name)),
            _ => self.name.clone(),
        };
        match name.to_ascii_lowercase().ends_with(EXTENSION) {
            true => name,
            false => name + EXTENSION,
        }
    }
}

pub(super) fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

impl<'r> Buffers<'r> {
    pub fn new(machine: Machine, most_bytes: u64) -> Self {
        Self {
            machine,
            most_bytes,
            all: Vec::new(),
            inputs: Vec::new(),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.all.iter().any(|it| it.name == name)
    }

    /// The place of the buffer with a name. That of a file may lack its extension.
    pub fn find(&self, name: &str) -> Result<usize> {
        let place = |name: &str| self.all.iter().position(|it| it.name == name);
        let found = place(name).or_else(|| place(&format!("{name}{EXTENSION}")));
        found.with_context(|| {
            let mut message = format!("no earlier buffer has the name `{}`", quoted(name));
            if !self.all.is_empty() {
                let names = self.all.iter().map(|it| it.name.as_str());
                message += &format!("; the names are {}", listed(names));
            }
            message
        })
    }

    /// Makes a buffer, and returns its place. With no `contents` it holds zeros.
    pub fn add(
        &mut self,
        name: String,
        dtype: Dtype,
        shape: Vec<u64>,
        origin: Origin,
        contents: Option<Cow<'r, [u8]>>,
    ) -> Result<usize> {
        ensure!(
            !self.has(&name),
            "two buffers have the name `{0}`; write @{0} to use the first again",
            quoted(&name)
        );
        ensure!(
            shape.len() <= MOST_DIMENSIONS,
            "the array has more than {MOST_DIMENSIONS} dimensions"
        );
        let address = match &contents {
            Some(bytes) => self.machine.allocate(&name, bytes.to_vec()),
            None => self.machine.allocate_zeros(&name, dtype.bytes_of(&shape)),
        };
        self.all.push(Placed {
            name,
            address: address.map_err(explained)?,
            dtype,
            shape,
            origin,
            before: contents,
        });
        Ok(self.all.len() - 1)
    }

    /// Takes the buffers out of the machine.
    pub fn into_results(mut self) -> Vec<BufferResult> {
        let mut results = Vec::new();
        for placed in self.all {
            let array = Array {
                dtype: placed.dtype,
                shape: placed.shape,
                bytes: self.machine.free(placed.address).unwrap_or_default(),
            };
            let (changed, first_changed) = changes(placed.before.as_deref(), &array);
            results.push(BufferResult {
                name: placed.name,
                is_variable: placed.origin == Origin::Variable,
                array,
                changed,
                first_changed,
                file: None,
            });
        }
        results
    }
}

const BYTES_IN_A_RUN: usize = 4096;

/// Counts the elements whose bits have changed, and finds the first of them.
fn changes(before: Option<&[u8]>, after: &Array) -> (usize, Option<usize>) {
    if after.bytes.is_empty() || before == Some(&after.bytes) {
        return (0, None);
    }
    let size = after.dtype.item_bytes() as usize;
    // Most of a large buffer is often unchanged, so the elements are first compared a run at a time.
    let elements_in_run = BYTES_IN_A_RUN.div_ceil(size);
    let zeros = vec![0; elements_in_run * size];
    let (mut count, mut first) = (0, None);
    for (number, run) in after.bytes.chunks(zeros.len()).enumerate() {
        let old = &before.map_or(&zeros[..], |it| &it[number * zeros.len()..])[..run.len()];
        if run == old {
            continue;
        }
        for (place, (new, old)) in run.chunks(size).zip(old.chunks(size)).enumerate() {
            if new != old {
                count += 1;
                first = first.or(Some(number * elements_in_run + place));
            }
        }
    }
    (count, first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_are_counted_through_all_runs() {
        let mut after = Array::flat("u32".parse().unwrap(), vec![0; 3 * BYTES_IN_A_RUN + 8]);
        for byte in [
            BYTES_IN_A_RUN + 9,
            BYTES_IN_A_RUN + 10,
            3 * BYTES_IN_A_RUN + 7,
        ] {
            after.bytes[byte] = 1;
        }
        assert_eq!(changes(None, &after), (2, Some(BYTES_IN_A_RUN / 4 + 2)));
        let mut before = after.bytes.clone();
        before[3 * BYTES_IN_A_RUN] = 5;
        assert_eq!(
            changes(Some(&before), &after),
            (1, Some(3 * BYTES_IN_A_RUN / 4))
        );
    }
}
