//! The folder that the buffers are written into.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::buffers::{Buffers, file_name};
use super::files::shown;
use super::result::BufferResult;
use crate::words::{printable, quoted};

pub(super) struct Folder<'r> {
    path: &'r Path,
    /// There is one for each buffer.
    files: Vec<PathBuf>,
    inputs: Vec<PathBuf>,
}

impl<'r> Folder<'r> {
    /// Chooses a file for each buffer. Nothing is made yet.
    pub fn new(path: &'r Path, buffers: &Buffers<'_>) -> Result<Self> {
        ensure!(
            path.is_dir() || !path.exists(),
            "--out needs a folder, and {} is a file",
            shown(path)
        );
        let (mut files, mut owners) = (Vec::new(), HashMap::new());
        for buffer in &buffers.all {
            let name = buffer.file_name();
            ensure!(
                file_name(Path::new(&name)) == name,
                "the buffer `{}` needs a name that a file can have",
                quoted(&buffer.name)
            );
            let file = path.join(name);
            if let Some(other) = owners.insert(file.clone(), &buffer.name) {
                bail!(
                    "the buffers `{}` and `{}` would both be written to {}; name one of them, as in other=FILE.npy",
                    printable(other),
                    printable(&buffer.name),
                    shown(&file)
                );
            }
            files.push(file);
        }
        let inputs = buffers.inputs.clone();
        let folder = Self {
            path,
            files,
            inputs,
        };
        folder.spare_inputs()?;
        Ok(folder)
    }

    fn spare_inputs(&self) -> Result<()> {
        for file in self.files.iter().filter(|file| file.is_file()) {
            for input in self.inputs.iter().filter(|input| input.is_file()) {
                ensure!(
                    !same_file::is_same_file(file, input).unwrap_or(false),
                    "writing {} would change the input {}; give --out another folder",
                    shown(file),
                    shown(input)
                );
            }
        }
        Ok(())
    }

    /// Writes all the buffers, or none.
    pub fn write(self, buffers: &mut [BufferResult]) -> Result<()> {
        fs::create_dir_all(self.path)
            .with_context(|| format!("cannot make the folder {}", shown(self.path)))?;
        // A path such as `new/..` leads to an input only now that its folders exist.
        self.spare_inputs()?;
        let contents = buffers.iter().map(|it| it.array.to_npy()).collect_vec();
        let files = self.files.iter().zip(&contents);
        let files = files.map(|(path, bytes)| (path.as_path(), bytes.as_slice()));
        ptxgen_files::write_together(&files.collect_vec())?;
        for (buffer, file) in buffers.iter_mut().zip(self.files) {
            buffer.file = Some(file);
        }
        Ok(())
    }
}
