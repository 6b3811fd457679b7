//! The SQLite store. It holds several ISA versions, and its API is synchronous.
//!
//! Candidates that differ in their spelling alone share a group, and groups share their parts, so most questions are
//! answered from a few thousand rows.

mod candidates;
mod catalog;
mod connection;
mod error;
mod file;
mod manual;
mod parts;
mod raw;
mod schema;
mod selection;
mod session;
mod sql;

pub use connection::Store;
pub use error::StoreError;
pub use file::fingerprint;
pub use schema::Schema;
pub use selection::{Kind, Selection};
pub use sql::Answer;

use ptxgen_isa_model::{Form, Isa, Manual, Version};

/// What a count counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Forms,
    Spellings,
}

impl Store {
    /// The ISA versions that it holds, oldest first.
    pub fn versions(&mut self) -> Result<Vec<Version>, StoreError> {
        if self.is_blank() {
            Ok(Vec::new())
        } else {
            self.read(manual::versions)
        }
    }

    pub fn manual(&mut self, isa: Version) -> Result<Manual, StoreError> {
        self.read(|session| manual::read(session, isa))
    }

    /// The candidates that a selection picks. It is made from the manual, within the same transaction.
    pub fn load<E: From<StoreError>>(
        &mut self,
        isa: Version,
        select: impl FnOnce(&Manual) -> Result<Selection, E>,
    ) -> Result<Isa, E> {
        self.read(|session| {
            let manual = manual::read(session, isa)?;
            let selection = select(&manual)?;
            Ok(candidates::read(session, manual, &selection)?)
        })
    }

    /// How many candidates [`Self::load`] would give.
    pub fn count<E: From<StoreError>>(
        &mut self,
        isa: Version,
        unit: Unit,
        select: impl FnOnce(&Manual) -> Result<Selection, E>,
    ) -> Result<u64, E> {
        self.read(|session| {
            let manual = manual::read(session, isa)?;
            Ok(candidates::count(
                session,
                &manual,
                &select(&manual)?,
                unit,
            )?)
        })
    }

    /// Replaces one ISA version in one transaction. Returns whether anything changed; if not, nothing is written.
    pub fn save(&mut self, isa: &Isa) -> Result<bool, StoreError> {
        let version = isa.manual.version;
        self.write(|session| {
            if manual::versions(session)?.contains(&version) {
                let stored = manual::read(session, version)?;
                if stored == isa.manual
                    && candidates::read(session, stored, &Selection::default())? == *isa
                {
                    return Ok(false);
                }
                schema::TABLES
                    .iter()
                    .rev()
                    .try_for_each(|table| session.clear(table, version))?;
            }
            insert(session, isa).map(|()| true)
        })
    }

    /// Stores an ISA version unless it is there already.
    pub fn save_if_absent(&mut self, isa: &Isa) -> Result<bool, StoreError> {
        self.write(|session| {
            let absent = !manual::versions(session)?.contains(&isa.manual.version);
            if absent {
                insert(session, isa).map(|()| true)
            } else {
                Ok(false)
            }
        })
    }

    /// Gives stored candidates the verdicts, floors and lowerings of `forms`, in one transaction.
    pub fn update(&mut self, isa: Version, forms: &[Form]) -> Result<(), StoreError> {
        self.write(|session| candidates::update(session, isa, forms))
    }
}

fn insert(session: &mut session::Session<'_>, isa: &Isa) -> Result<(), StoreError> {
    manual::write(session, &isa.manual)?;
    candidates::write(session, isa)
}
