//! Keeps each finished piece of a long measurement in a file, so that an interrupted one can go on.
//!
//! The database takes the results all at once, at the end. A journal that cannot be written or read
//! only costs time.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

/// A function that is told the name of a stage, and how many of its pieces are done out of how many.
pub type Progress<'a> = &'a (dyn Fn(&'static str, usize, usize) + Sync);

pub struct Journal<'a> {
    folder: Option<PathBuf>,
    progress: Progress<'a>,
    resumed: AtomicUsize,
}

impl<'a> Journal<'a> {
    /// `subject` is all that the results depend on, so that no other measurement takes them for its
    /// own.
    pub fn new(
        root: Option<&Path>,
        subject: impl IntoIterator<Item: AsRef<[u8]>>,
        progress: Progress<'a>,
    ) -> Self {
        let mut hash = Sha256::new_with_prefix(env!("CARGO_PKG_VERSION"));
        for part in subject {
            hash.update([part.as_ref(), b"\n"].concat());
        }
        let name: String = hash
            .finalize()
            .iter()
            .take(12)
            .map(|byte| format!("{byte:02x}"))
            .collect();
        Self {
            folder: root.map(|root| root.join("journals").join(name)),
            progress,
            resumed: AtomicUsize::new(0),
        }
    }

    /// Does `work` for each piece, on all cores, unless an earlier run did.
    pub fn stage<P: Sync, T: Serialize + DeserializeOwned + Send, E: Send>(
        &self,
        name: &'static str,
        pieces: &[P],
        work: impl Fn(&P) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        use rayon::prelude::*;
        let done = AtomicUsize::new(0);
        (self.progress)(name, 0, pieces.len());
        let piece = |(index, piece): (usize, &P)| {
            let path = self
                .folder
                .as_ref()
                .map(|folder| folder.join(format!("{name}-{index}.json")));
            // A file that was cut short does not parse.
            let earlier = path
                .as_ref()
                .and_then(|path| serde_json::from_slice(&fs::read(path).ok()?).ok());
            let result = if let Some(result) = earlier {
                self.resumed.fetch_add(1, Ordering::Relaxed);
                result
            } else {
                let result = work(piece)?;
                keep(path.as_deref(), &result);
                result
            };
            (self.progress)(name, done.fetch_add(1, Ordering::Relaxed) + 1, pieces.len());
            Ok(result)
        };
        pieces
            .par_iter()
            .enumerate()
            .with_max_len(1)
            .map(piece)
            .collect()
    }

    /// How many pieces came from an earlier run.
    pub fn resumed(&self) -> usize {
        self.resumed.load(Ordering::Relaxed)
    }

    /// Deletes the journal, once its results are stored.
    pub fn discard(self) {
        if let Some(folder) = self.folder {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

fn keep(path: Option<&Path>, result: &impl Serialize) -> Option<()> {
    fs::create_dir_all(path?.parent()?).ok()?;
    fs::write(path?, serde_json::to_vec(result).ok()?).ok()
}
