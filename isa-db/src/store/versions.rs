//! Reading and writing whole ISA versions.

use ptxgen_isa_model::{Form, Isa, Manual, Version};

use super::connection::Store;
use super::error::StoreError;
use super::expansion::Basis;
use super::selection::{Selection, Unit};
use super::session::Session;
use super::{candidates, expansion, manual, search};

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
        self.write(|session| {
            let has_changed = replace(session, isa)?;
            if has_changed {
                expansion::clear(session, isa.manual.version)?;
            }
            Ok(has_changed)
        })
    }

    /// As [`Self::save`], for a version that `rules` have expanded from `page`.
    pub fn save_scraped(&mut self, isa: &Isa, rules: &str, page: &str) -> Result<bool, StoreError> {
        let version = isa.manual.version;
        self.write(|session| {
            let has_changed = replace(session, isa)?
                || !matches!(expansion::basis(session, version)?, Some(Basis::Page(_)))
                || expansion::stale_versions(session, rules)?.contains(&version);
            if has_changed {
                expansion::set_rules(session, version, rules)?;
                expansion::set_basis(session, version, &Basis::Page(page.to_owned()))?;
            }
            Ok(has_changed)
        })
    }

    /// As [`Self::save_if_absent`], for a built-in version that `rules` have expanded.
    pub fn save_built_in(&mut self, isa: &Isa, rules: &str) -> Result<(), StoreError> {
        let version = isa.manual.version;
        self.write(|session| {
            if !manual::versions(session)?.contains(&version) {
                insert(session, isa)?;
                expansion::set_rules(session, version, rules)?;
                expansion::set_basis(session, version, &Basis::BuiltIn)?;
            }
            Ok(())
        })
    }

    /// Whether `rules` have expanded all its versions.
    pub fn is_expanded_by(&mut self, rules: &str) -> Result<bool, StoreError> {
        if self.is_blank() || self.is_outdated() {
            return Ok(self.is_blank());
        }
        self.read(|session| Ok(expansion::stale_versions(session, rules)?.is_empty()))
    }

    /// Replaces each version that other rules expanded by what `expand` makes of it and its basis,
    /// all in one transaction.
    pub fn expand_again<E: From<StoreError>>(
        &mut self,
        rules: &str,
        expand: impl Fn(&Isa, Option<&Basis>) -> Result<Isa, E>,
    ) -> Result<(), E> {
        if self.is_expanded_by(rules)? {
            return Ok(());
        }
        self.write(|session| {
            for version in expansion::stale_versions(session, rules)? {
                let basis = expansion::basis(session, version)?;
                let fresh = expand(&read_whole(session, version)?, basis.as_ref())?;
                remove(session, version)?;
                insert(session, &fresh)?;
                expansion::set_rules(session, version, rules)?;
            }
            Ok(())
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

    /// Gives stored candidates the results of `forms`, in one transaction.
    pub fn update(&mut self, isa: Version, forms: &[Form]) -> Result<(), StoreError> {
        self.write(|session| candidates::update(session, isa, forms))
    }
}

fn insert(session: &mut Session<'_>, isa: &Isa) -> Result<(), StoreError> {
    manual::write(session, &isa.manual)?;
    candidates::write(session, isa)
}

fn read_whole(session: &mut Session<'_>, version: Version) -> Result<Isa, StoreError> {
    let manual = manual::read(session, version)?;
    candidates::read(session, manual, &Selection::default())
}

fn remove(session: &mut Session<'_>, version: Version) -> Result<(), StoreError> {
    candidates::clear(session, version)?;
    manual::clear(session, version)
}

/// Returns whether that changed anything.
fn replace(session: &mut Session<'_>, isa: &Isa) -> Result<bool, StoreError> {
    let version = isa.manual.version;
    if manual::versions(session)?.contains(&version) {
        if read_whole(session, version)? == *isa {
            return Ok(false);
        }
        remove(session, version)?;
    }
    insert(session, isa)?;
    Ok(true)
}
