//! Opening a database, and its transactions.

use std::cmp::Ordering;
use std::path::Path;
use std::time::Duration;

use ptxgen_isa_model::Version;
use sqlx::sqlite::{SqliteConnectOptions, SqliteOwnedBuf};
use sqlx::{Connection, SqliteConnection};
use tokio::runtime::Runtime;

use super::error::StoreError;
use super::file;
use super::schema::Schema;
use super::session::Session;

/// How long to wait for another command's transaction.
const PATIENCE: Duration = Duration::from_secs(120);

/// More than a save needs, so that the file is not touched before the commit.
const CACHE_KIB: &str = "-131072";

/// So many that sqlx's thread seldom waits for its rows to be taken.
const BUFFERED_ROWS: usize = 4096;

#[derive(Debug)]
pub struct Store {
    pub(super) runtime: Runtime,
    /// Taken only to be closed.
    connection: Option<SqliteConnection>,
    schema: Schema,
    /// Whether it has no tables yet, as an empty file has not.
    blank: bool,
    is_own_work: bool,
}

impl Store {
    /// Opens a file that exists. One that is not ptxgen's is refused before SQLite can touch it.
    pub fn open(path: &Path, schema: &Schema) -> Result<Self, StoreError> {
        file::check_header(path)?;
        // Absolute, so that no name reads as a URI. Not read-only, so that a killed writer's journal can be undone.
        let mut store = Self::connect(
            SqliteConnectOptions::new().filename(std::path::absolute(path)?),
            schema,
        )?;
        let (blank, current) = store.read(|session| {
            let blank = session.value::<u64>("SELECT count(*) FROM sqlite_schema", &[])? == 0;
            Ok::<_, StoreError>((blank, blank || schema.is_applied(session)?))
        })?;
        store.blank = blank;
        if !current {
            store.write(|session| schema.apply(session))?;
        }
        Ok(store)
    }

    /// An empty store in memory. It is filled in one go with ids that the store hands out, so no foreign key is checked.
    pub fn in_memory(schema: &Schema) -> Result<Self, StoreError> {
        Self::connect(
            SqliteConnectOptions::new()
                .in_memory(true)
                .foreign_keys(false),
            schema,
        )
    }

    fn connect(options: SqliteConnectOptions, schema: &Schema) -> Result<Self, StoreError> {
        let options = options
            .busy_timeout(PATIENCE)
            .pragma("cache_size", CACHE_KIB)
            .pragma("temp_store", "memory")
            .row_buffer_size(BUFFERED_ROWS)
            .collation("version", compare_versions);
        let runtime = tokio::runtime::Builder::new_current_thread().build()?;
        let connection = runtime.block_on(SqliteConnection::connect_with(&options))?;
        Ok(Self {
            runtime,
            connection: Some(connection),
            schema: schema.clone(),
            blank: true,
            is_own_work: false,
        })
    }

    /// Writes a copy as a new file, which appears whole or not at all. Returns false if the name is taken.
    pub fn copy_to(&mut self, path: &Path) -> Result<bool, StoreError> {
        let bytes = self.bytes()?;
        file::create(path, &bytes).map_err(|error| StoreError::Unwritable(error.to_string()))
    }

    pub(super) fn copy_in_memory(&mut self) -> Result<Self, StoreError> {
        let mut copy = Self::in_memory(&self.schema)?;
        let session = copy.session();
        let filling = session.connection.deserialize(None, self.bytes()?, false);
        session.runtime.block_on(filling)?;
        copy.blank = self.blank;
        Ok(copy)
    }

    /// The bytes that it would have as a file.
    fn bytes(&mut self) -> Result<SqliteOwnedBuf, StoreError> {
        let session = self.session();
        Ok(session
            .runtime
            .block_on(session.connection.serialize(None))?)
    }

    /// Reads every page, and fails if one is damaged.
    pub fn check(&mut self) -> Result<(), StoreError> {
        self.read(|session| session.check())
    }

    /// Says that this very program wrote all of it, as it does a cache. That spares the search for
    /// evidence that another release stored and that no longer counts.
    pub fn trust_as_own_work(&mut self) {
        self.is_own_work = true;
    }

    pub(super) fn is_blank(&self) -> bool {
        self.blank
    }

    /// The connection, outside any transaction.
    pub(super) fn session(&mut self) -> Session<'_> {
        Session {
            runtime: &self.runtime,
            connection: self.connection.as_mut().expect("it is open until dropped"),
            is_own_work: self.is_own_work,
        }
    }

    pub(super) fn read<T, E: From<StoreError>>(
        &mut self,
        work: impl FnOnce(&mut Session<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.transaction("BEGIN", work)
    }

    pub(super) fn write<T>(
        &mut self,
        work: impl FnOnce(&mut Session<'_>) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let pending = self.blank.then(|| self.schema.clone());
        let result = self.transaction("BEGIN IMMEDIATE", |session| {
            session.check()?;
            pending.map_or(Ok(()), |schema| schema.apply(session))?;
            work(session)
        })?;
        self.blank = false;
        Ok(result)
    }

    fn transaction<T, E: From<StoreError>>(
        &mut self,
        begin: &'static str,
        work: impl FnOnce(&mut Session<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let Session {
            runtime,
            connection,
            is_own_work,
        } = self.session();
        let mut transaction = runtime
            .block_on(connection.begin_with(begin))
            .map_err(StoreError::from)?;
        let result = work(&mut Session {
            runtime,
            connection: &mut transaction,
            is_own_work,
        })?;
        runtime
            .block_on(transaction.commit())
            .map_err(StoreError::from)?;
        Ok(result)
    }
}

impl Drop for Store {
    /// Waits for sqlx's thread, so that a failed transaction is undone and its journal gone before the program ends.
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take() {
            let _ = self.runtime.block_on(connection.close());
        }
    }
}

/// `COLLATE version`, under which 9.4 comes before 10.0.
fn compare_versions(a: &str, b: &str) -> Ordering {
    (a.parse::<Version>().ok(), a).cmp(&(b.parse().ok(), b))
}
