//! Reading and writing whole ISA versions.

use ptxgen_isa_model::{Form, Isa, Manual, Version};

use super::connection::Store;
use super::error::StoreError;
use super::selection::{Selection, Unit};
use super::session::{Session, Wanted};
use super::{candidates, groups, manual, search};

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
            let selection = select(&manual)?;
            Ok(search::count(session, &manual, &selection, unit)?)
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
                    && !groups::are_stale(session, version, Wanted::All)?
                {
                    return Ok(false);
                }
                candidates::clear(session, version)?;
                manual::clear(session, version)?;
            }
            insert(session, isa)?;
            Ok(true)
        })
    }

    /// Stores an ISA version unless it is there already.
    pub fn save_if_absent(&mut self, isa: &Isa) -> Result<bool, StoreError> {
        self.write(|session| {
            let is_absent = !manual::versions(session)?.contains(&isa.manual.version);
            if is_absent {
                insert(session, isa)?;
            }
            Ok(is_absent)
        })
    }

    /// Gives stored candidates the verdicts, floors and lowerings of `forms`, in one transaction.
    pub fn update(&mut self, isa: Version, forms: &[Form]) -> Result<(), StoreError> {
        self.write(|session| candidates::update(session, isa, forms))
    }
}

fn insert(session: &mut Session<'_>, isa: &Isa) -> Result<(), StoreError> {
    manual::write(session, &isa.manual)?;
    candidates::write(session, isa)
}
