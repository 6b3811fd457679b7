//! An array in memory, and its file.

use std::io::Read;

use anyhow::{Result, ensure};

use super::dtype::Dtype;
use super::header::Header;

/// An array as a GPU holds it: little-endian, and with its last dimension innermost.
#[derive(Debug, Clone, PartialEq)]
pub struct Array {
    pub dtype: Dtype,
    pub shape: Vec<u64>,
    pub bytes: Vec<u8>,
}

impl Array {
    /// An array with one dimension, whose length follows from the bytes.
    pub fn flat(dtype: Dtype, bytes: Vec<u8>) -> Self {
        let shape = vec![bytes.len() as u64 / dtype.item_bytes().max(1)];
        Self {
            dtype,
            shape,
            bytes,
        }
    }

    /// Reads the data that follows a header. The elements keep the order that they have in the file.
    pub(crate) fn read(header: Header, reader: impl Read) -> Result<Self> {
        let Header { dtype, shape, .. } = header;
        let (size, mut bytes) = (dtype.bytes_of(&shape), Vec::new());
        reader.take(size).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 == size, "it is cut short");
        dtype.swap_bytes(&mut bytes);
        Ok(Self {
            dtype,
            shape,
            bytes,
        })
    }

    /// Checks that the fields agree with each other.
    pub(crate) fn check(&self) -> Result<()> {
        let (needed, given) = (self.dtype.bytes_of(&self.shape), self.bytes.len());
        ensure!(
            needed == given as u64,
            "the array has {given} bytes, and its shape needs {needed}"
        );
        Ok(())
    }

    /// The contents of a `.npy` file.
    pub fn to_npy(&self) -> Vec<u8> {
        let mut file = Header::bytes_for(&self.dtype, &self.shape);
        let start = file.len();
        file.extend(&self.bytes);
        self.dtype.swap_bytes(&mut file[start..]);
        file
    }
}
