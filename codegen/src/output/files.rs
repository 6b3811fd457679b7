//! What a generator returns.

use std::collections::BTreeMap;
use std::fs::Permissions;

use ptxgen_isa_model::short_digest;

use super::error::OutputError;
use super::marker;
use super::names::stays_inside;

/// The files of one output, by their paths from the folder that they are emitted into.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Files {
    output: &'static str,
    /// Tells apart the outputs of one word that share a folder.
    source: Option<String>,
    files: BTreeMap<String, Contents>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Contents {
    pub bytes: Vec<u8>,
    pub permissions: Option<Permissions>,
}

impl Files {
    /// `output` is the word after `ptxgen emit`.
    pub fn new(output: &'static str) -> Self {
        Self {
            output,
            source: None,
            files: BTreeMap::new(),
        }
    }

    /// Starts an output that has several sources, such as folders of templates. Each source owns only the files that it gave.
    pub fn from_source(output: &'static str, source: &str) -> Self {
        Self {
            source: Some(short_digest(source, 4)),
            ..Self::new(output)
        }
    }

    /// What the output's ledger is named after.
    pub(super) fn owner(&self) -> String {
        match &self.source {
            Some(source) => format!("{}-{source}", self.output),
            None => self.output.to_owned(),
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
        self.add_bytes(path, text.into().into_bytes(), None)
    }

    /// Adds a file of any bytes. Without `permissions` the file gets the usual ones.
    pub fn add_bytes(
        &mut self,
        path: impl Into<String>,
        bytes: Vec<u8>,
        permissions: Option<Permissions>,
    ) -> Result<(), OutputError> {
        let path = path.into();
        if !stays_inside(&path) {
            return Err(OutputError::BadPath(path));
        }
        if self.files.contains_key(&path) {
            return Err(OutputError::Duplicate(path));
        }
        self.files.insert(path, Contents { bytes, permissions });
        Ok(())
    }

    /// Each path with its text, in order. A file that is not text has none.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.contents()
            .map(|(path, file)| (path, str::from_utf8(&file.bytes).unwrap_or_default()))
    }

    pub fn contains(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    pub fn get(&self, path: &str) -> Option<&str> {
        str::from_utf8(&self.files.get(path)?.bytes).ok()
    }

    pub(super) fn contents(&self) -> impl ExactSizeIterator<Item = (&str, &Contents)> {
        self.files.iter().map(|(path, file)| (path.as_str(), file))
    }

    pub(super) fn contents_of(&self, path: &str) -> Option<&Contents> {
        self.files.get(path)
    }
}

impl Contents {
    pub fn of_text(text: String) -> Self {
        Self {
            bytes: text.into_bytes(),
            permissions: None,
        }
    }
}
