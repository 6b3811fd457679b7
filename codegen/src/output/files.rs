//! What a generator returns.

use std::collections::BTreeMap;

use super::error::OutputError;
use super::marker;
use super::names::stays_inside;

/// The files of one output, by their paths from the folder that they are emitted into.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Files {
    output: &'static str,
    files: BTreeMap<String, String>,
}

impl Files {
    /// `output` is the word after `ptxgen emit`.
    pub fn new(output: &'static str) -> Self {
        Self {
            output,
            files: BTreeMap::new(),
        }
    }

    pub fn output(&self) -> &'static str {
        self.output
    }

    /// Adds a file, under a marker line if its format has room for one. Parts of `path` are joined
    /// by `/`.
    pub fn add(
        &mut self,
        path: impl Into<String>,
        text: impl Into<String>,
    ) -> Result<(), OutputError> {
        let path = path.into();
        let text = marker::mark(self.output, &path, text.into());
        self.add_verbatim(path, text)
    }

    /// Adds a file exactly as it is.
    pub fn add_verbatim(
        &mut self,
        path: impl Into<String>,
        text: impl Into<String>,
    ) -> Result<(), OutputError> {
        let path = path.into();
        if !stays_inside(&path) {
            return Err(OutputError::BadPath(path));
        }
        if self.files.contains_key(&path) {
            return Err(OutputError::Duplicate(path));
        }
        self.files.insert(path, text.into());
        Ok(())
    }

    /// Each path with its text, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.files
            .iter()
            .map(|(path, text)| (path.as_str(), text.as_str()))
    }

    pub fn get(&self, path: &str) -> Option<&str> {
        self.files.get(path).map(String::as_str)
    }
}
