//! Which data a command works on: the user's database, or the built-in snapshot.

mod snapshot;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use ptxgen::builtin;
use ptxgen_isa_db::store::{Schema, Selection, Store, StoreError, Unit};
use ptxgen_isa_db::{Form, Isa, Manual, Version};

pub use ptxgen_toolchain::build::cache_folder;

use crate::filters::Filters;

const DEFAULT_FILE: &str = "ptxgen.db";

#[derive(Debug, Clone, clap::Args)]
pub struct Database {
    /// The database file [default: ptxgen.db if there is one, else the built-in snapshot]
    #[arg(
        long,
        global = true,
        help_heading = "Data",
        env = "PTXGEN_DB",
        value_name = "PATH"
    )]
    pub db: Option<PathBuf>,
    /// The ISA version [default: the newest in the database]
    #[arg(long, global = true, help_heading = "Data", value_name = "VERSION")]
    pub isa: Option<Version>,
    /// Whether the command writes, so that `db` need not exist yet.
    #[arg(skip)]
    writes: bool,
}

/// The store that answers, and the ISA version to ask it about.
pub struct Source<'a> {
    pub store: &'a mut Store,
    pub version: Version,
    /// The user's database; none for the snapshot.
    pub file: Option<&'a Path>,
}

impl Database {
    /// The file that writes go to.
    pub fn path(&self) -> &Path {
        self.db.as_deref().unwrap_or(Path::new(DEFAULT_FILE))
    }

    /// The same choice for a command that writes: a file that is not there yet reads as the snapshot.
    pub fn writable(&self) -> Self {
        Self {
            writes: true,
            ..self.clone()
        }
    }

    /// The same file, at another ISA version.
    pub fn at(&self, version: Version) -> Self {
        Self {
            isa: Some(version),
            ..self.clone()
        }
    }

    pub fn manual(&self) -> Result<Manual> {
        self.read(|source| Ok(source.store.manual(source.version)?))
    }

    /// The forms, special registers and refusals that pass the filters.
    pub fn load(&self, filters: &Filters) -> Result<Isa> {
        self.select(|manual| filters.selection(manual))
    }

    /// The candidates of some spellings, whatever the order of their qualifiers. `lookup::Index` tells them apart.
    pub fn lookup(&self, spellings: &[&str]) -> Result<Isa> {
        let spellings = Some(spellings.iter().unique().map(ToString::to_string).collect());
        let selection = Selection {
            spellings,
            ..Selection::default()
        };
        self.select(|_| Ok(selection.clone()))
    }

    /// Every candidate of some opcodes or dotted prefixes. An unknown one has none.
    pub fn load_opcodes(&self, opcodes: &[&str]) -> Result<Isa> {
        if opcodes.is_empty() {
            return self.lookup(&[]);
        }
        let prefixes = opcodes.iter().unique().map(ToString::to_string).collect();
        let selection = Selection {
            prefixes,
            ..Selection::default()
        };
        self.select(|_| Ok(selection.clone()))
    }

    pub fn select(&self, selection: impl Fn(&Manual) -> Result<Selection>) -> Result<Isa> {
        self.read(|source| source.store.load(source.version, &selection))
    }

    pub fn count(
        &self,
        unit: Unit,
        selection: impl Fn(&Manual) -> Result<Selection>,
    ) -> Result<u64> {
        self.read(|source| source.store.count(source.version, unit, &selection))
    }

    /// All that the user's own file holds of an ISA version; never the snapshot.
    pub fn stored(&self, version: Version) -> Result<Option<Isa>> {
        let Some(mut store) = self.open()? else {
            return Ok(None);
        };
        let mut load = || {
            let held = store.versions()?.contains(&version);
            held.then(|| store.load(version, |_| Ok::<_, StoreError>(Selection::default())))
                .transpose()
        };
        load().map_err(|error| self.blame(error.into()))
    }

    /// Replaces one ISA version in one transaction, and returns whether that changed anything.
    pub fn save(&self, isa: &Isa) -> Result<bool> {
        self.write(|store| store.save(isa))
    }

    /// Stores new verdicts, floors and lowerings of some candidates, in one transaction.
    ///
    /// A database that lacks the version gets it from the snapshot first.
    pub fn update(&self, version: Version, forms: &[Form]) -> Result<()> {
        let source = self.writable().at(version);
        if source.read(|source| Ok(source.file.is_none()))? {
            let snapshot = source.load(&Filters::default())?;
            self.write(|store| store.save_if_absent(&snapshot))?;
        }
        self.write(|store| store.update(version, forms))
    }

    /// Runs `work` on the store that has the version asked for. It runs again if the snapshot's cache proves damaged.
    pub fn read<T>(&self, mut work: impl FnMut(Source<'_>) -> Result<T>) -> Result<T> {
        let mut held = Vec::new();
        if let Some(mut store) = self.open()? {
            held = store.versions().map_err(|error| self.blame(error.into()))?;
            if let Some(&version) = held
                .iter()
                .rfind(|&&version| self.isa.is_none_or(|asked| asked == version))
            {
                let source = Source {
                    store: &mut store,
                    version,
                    file: Some(self.path()),
                };
                return work(source).map_err(|error| self.blame(error));
            }
        } else if self.db.is_some() && !self.writes {
            let path = self.path().display();
            bail!(
                "there is no database {path}; make it with `ptxgen scrape`, or drop --db and PTXGEN_DB to use the built-in snapshot"
            );
        }
        snapshot::read(
            |store, version| match self.isa.filter(|&asked| asked != version) {
                None => work(Source {
                    store,
                    version,
                    file: None,
                }),
                Some(asked) => {
                    let known = held.iter().chain([&version]).sorted().dedup().join(", ");
                    bail!(
                        "there is no data for PTX ISA {asked}, only for {known}; get it with `ptxgen scrape --isa {asked}`"
                    )
                }
            },
        )
    }

    /// The user's database, if its file is there.
    pub fn open(&self) -> Result<Option<Store>> {
        match Store::open(self.path(), &schema()?) {
            Ok(store) => Ok(Some(store)),
            Err(StoreError::Io(error)) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(self.blame(error.into())),
        }
    }

    /// A new database is built in memory, so that a failure leaves no file.
    fn write<T>(&self, work: impl Fn(&mut Store) -> Result<T, StoreError>) -> Result<T> {
        let blame = |error: StoreError| self.blame(error.into());
        if let Some(mut store) = self.open()? {
            return work(&mut store).map_err(blame);
        }
        let mut store = Store::in_memory(&schema()?)?;
        let result = work(&mut store).map_err(blame)?;
        if store.copy_to(self.path()).map_err(blame)? {
            return Ok(result);
        }
        // Another command made the file meanwhile.
        let mut store = self
            .open()?
            .with_context(|| format!("{} is a link to nothing", self.path().display()))?;
        work(&mut store).map_err(blame)
    }

    /// Names the file in an error that is the file's fault.
    fn blame(&self, error: anyhow::Error) -> anyhow::Error {
        match error.downcast_ref() {
            None | Some(StoreError::Sql(_) | StoreError::NotReadOnly) => error,
            Some(_) => error.context(format!("cannot use the database {}", self.path().display())),
        }
    }
}

fn schema() -> Result<Schema, StoreError> {
    Schema::new(builtin::migration_files())
}
