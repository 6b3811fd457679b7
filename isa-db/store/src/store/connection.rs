//! Opening a database, and its transactions.

use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::path::Path;
use std::time::Duration;

use ptxgen_isa_model::Version;
use rustc_hash::FxBuildHasher;
use sqlx::sqlite::{SqliteConnectOptions, SqliteOwnedBuf};
use sqlx::{Connection, SqliteConnection};
use tokio::runtime::Runtime;

use super::error::StoreError;
use super::file;
use super::schema::Schema;
use super::session::Session;
use super::upgrade::origins;
use super::waiting::OnWait;

/// How long to wait for another command's transaction.
const PATIENCE: Duration = Duration::from_secs(120);

/// The page cache is larger than a save needs, so that the file is not touched before the commit.
const CACHE_KIB: &str = "-131072";

/// The buffer is so large that sqlx's thread seldom waits for its rows to be taken.
const BUFFERED_ROWS: usize = 4096;

pub struct Store {
    runtime: Runtime,
    /// The connection is taken only to be closed.
    connection: Option<SqliteConnection>,
    schema: Schema,
    on_wait: OnWait,
    /// Whether the store has no tables yet, as an empty file has not.
    blank: bool,
    /// Whether the store lacks a migration. It gets that with the first write, so a read-only file can be read.
    outdated: bool,
    /// What is read in place of an outdated store until its first write.
    migrated: Option<Box<Store>>,
}

/// The bytes that a store would have as a file.
#[derive(Debug)]
pub struct Image(SqliteOwnedBuf);

impl Image {
    /// A quick hash of the bytes.
    pub fn fingerprint(&self) -> u64 {
        FxBuildHasher.hash_one(&*self.0)
    }
}

impl Store {
    /// Opens a file that exists. One that is not ptxgen's is refused before SQLite can touch it.
    pub fn open(path: &Path, schema: &Schema, on_wait: OnWait) -> Result<Self, StoreError> {
        // Not read-only, so that a killed writer's journal can be undone.
        Self::open_with(SqliteConnectOptions::new(), path, schema, on_wait)
    }

    /// Opens a file that is only ever replaced whole. Reading such a file takes no lock.
    pub fn open_immutable(path: &Path, schema: &Schema) -> Result<Self, StoreError> {
        let options = SqliteConnectOptions::new().read_only(true).immutable(true);
        Self::open_with(options, path, schema, OnWait::default())
    }

    fn open_with(
        options: SqliteConnectOptions,
        path: &Path,
        schema: &Schema,
        on_wait: OnWait,
    ) -> Result<Self, StoreError> {
        file::check_header(path)?;
        // Absolute, so that no name reads as a URI.
        let options = options.filename(std::path::absolute(path)?);
        let mut store = on_wait.during(|| Self::connect(options, schema))?;
        store.on_wait = on_wait;
        let (blank, current) = store.read(|session| {
            let blank = session.value::<u64>("SELECT count(*) FROM sqlite_schema", &[])? == 0;
            Ok::<_, StoreError>((blank, blank || schema.is_applied(session)?))
        })?;
        store.blank = blank;
        store.outdated = !current;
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
            on_wait: OnWait::default(),
            blank: true,
            outdated: false,
            migrated: None,
        })
    }

    /// Writes a copy as a new file, which appears whole or not at all. Returns false if the name is taken.
    pub fn copy_to(&mut self, path: &Path) -> Result<bool, StoreError> {
        let Image(bytes) = self.image()?;
        file::create(path, &bytes).map_err(|error| StoreError::Unwritable(error.to_string()))
    }

    /// A store in memory with the contents of another, in the present format.
    pub fn from_image(Image(bytes): &Image, schema: &Schema) -> Result<Self, StoreError> {
        let bytes = SqliteOwnedBuf::try_from(&**bytes)?;
        let mut store = Self::in_memory(schema)?;
        let session = store.session();
        let filling = session.connection.deserialize(None, bytes, false);
        session.runtime.block_on(filling)?;
        // Its first write gives it the migrations that it lacks, and compacts it.
        store.outdated = true;
        store.write(|_| Ok::<_, StoreError>(()))?;
        Ok(store)
    }

    pub fn image(&mut self) -> Result<Image, StoreError> {
        let session = self.session();
        let bytes = session.runtime.block_on(session.connection.serialize(None));
        Ok(Image(bytes?))
    }

    /// Reads every page, and fails if one is damaged.
    pub fn check(&mut self) -> Result<(), StoreError> {
        self.read(|session| session.check())
    }

    /// Whether the origin of some manual has a part that may be secret.
    pub fn has_private_origin(&mut self) -> Result<bool, StoreError> {
        if self.is_blank() {
            return Ok(false);
        }
        self.transaction(
            "BEGIN",
            |session| Ok(!origins::private(session)?.is_empty()),
        )
    }

    /// Strips the secret parts of origins from the file. Its format and all else in it stay as they are.
    pub fn strip_origins(&mut self) -> Result<(), StoreError> {
        self.transaction("BEGIN IMMEDIATE", |session| {
            session.check()?;
            origins::strip(session)
        })?;
        self.compact();
        Ok(())
    }

    pub(super) fn is_outdated(&self) -> bool {
        self.outdated
    }

    /// The store to read from: itself, or a copy if its format is an earlier one.
    pub(super) fn readable(&mut self) -> Result<&mut Self, StoreError> {
        if !self.outdated {
            return Ok(self);
        }
        let copy = match self.migrated.take() {
            Some(copy) => copy,
            None => Box::new(Self::from_image(&self.image()?, &self.schema)?),
        };
        Ok(self.migrated.insert(copy))
    }

    pub(super) fn is_blank(&self) -> bool {
        self.blank
    }

    /// The connection, outside any transaction.
    pub(super) fn session(&mut self) -> Session<'_> {
        Session {
            runtime: &self.runtime,
            connection: self.connection.as_mut().expect("it is open until dropped"),
        }
    }

    pub(super) fn read<T, E: From<StoreError>>(
        &mut self,
        work: impl FnOnce(&mut Session<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.readable()?.transaction("BEGIN", work)
    }

    pub(super) fn write<T, E: From<StoreError>>(
        &mut self,
        work: impl FnOnce(&mut Session<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let pending = (self.blank || self.outdated).then(|| self.schema.clone());
        let result = self.transaction("BEGIN IMMEDIATE", |session| {
            session.check()?;
            pending.map_or(Ok(()), |schema| schema.apply(session))?;
            origins::strip(session)?;
            work(session)
        })?;
        if self.outdated {
            self.compact();
        }
        (self.blank, self.outdated, self.migrated) = (false, false, None);
        Ok(result)
    }

    /// Rewrites the file without its free space, where an earlier release left what it had deleted.
    /// The write before it has succeeded, so a failure here, as on a full disk, is no error.
    fn compact(&mut self) {
        let _ = self.session().execute("VACUUM", &[]);
    }

    fn transaction<T, E: From<StoreError>>(
        &mut self,
        begin: &'static str,
        work: impl FnOnce(&mut Session<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let on_wait = self.on_wait.clone();
        let Session {
            runtime,
            connection,
        } = self.session();
        let locking = async {
            let mut transaction = connection.begin_with(begin).await?;
            // A transaction that only reads takes its lock with its first read.
            sqlx::query("PRAGMA schema_version")
                .execute(&mut *transaction)
                .await?;
            Ok::<_, StoreError>(transaction)
        };
        let mut transaction = on_wait.during(|| runtime.block_on(locking))?;
        let result = work(&mut Session {
            runtime,
            connection: &mut transaction,
        })?;
        on_wait
            .during(|| runtime.block_on(transaction.commit()))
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
