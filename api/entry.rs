//! The entry, and what each of its methods returns.

use std::path::PathBuf;
use std::sync::Arc;

use ptxgen_isa_model::Version;
use serde::Serialize;

use crate::database::{Cache, Database};
use crate::notices::{Event, Notice, Notices, Watcher};
use crate::variables;

/// Which data answers.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The database file. The default is `PTXGEN_DB`, else `ptxgen.db` if there is one, else the built-in snapshot.
    pub db: Option<PathBuf>,
    /// The ISA version. The default is the newest in the database.
    pub isa: Option<Version>,
}

/// The entry to the library. It keeps its databases open, so later calls are quicker than the first.
#[derive(Clone)]
pub struct Ptxgen {
    options: Options,
    cache: Arc<Cache>,
    watcher: Watcher,
}

/// A method's result, with what the caller should be told beside it.
#[derive(Debug, Serialize)]
pub struct Answer<T> {
    pub value: T,
    pub notices: Vec<Notice>,
}

/// Why a method has no result. The message names the cause and the cure.
#[derive(Debug, thiserror::Error)]
#[error("{cause:#}")]
pub struct Error {
    pub cause: anyhow::Error,
    pub notices: Vec<Notice>,
}

impl From<anyhow::Error> for Error {
    fn from(cause: anyhow::Error) -> Self {
        let notices = Vec::new();
        Self { cause, notices }
    }
}

impl Ptxgen {
    pub fn new(mut options: Options) -> Self {
        if options.db.is_none() {
            options.db = variables::get("PTXGEN_DB").map(PathBuf::from);
        }
        Self {
            options,
            cache: Arc::default(),
            watcher: Arc::new(|_| ()),
        }
    }

    /// Tells `watcher` of each notice and each step while a method runs. Some methods take minutes.
    pub fn watched_by(mut self, watcher: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        self.watcher = Arc::new(watcher);
        self
    }

    /// Runs one method's `work`, and collects its notices.
    pub(crate) fn answer<T>(
        &self,
        work: impl FnOnce(&Database) -> anyhow::Result<T>,
    ) -> Result<Answer<T>, Error> {
        let Options { db, isa } = self.options.clone();
        let notices = Notices::new(self.watcher.clone());
        let database = Database::new(db, isa, self.cache.clone(), notices);
        let result = work(&database);
        let notices = database.notices.take();
        match result {
            Ok(value) => Ok(Answer { value, notices }),
            Err(cause) => Err(Error { cause, notices }),
        }
    }
}
