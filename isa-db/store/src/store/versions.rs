//! Reading and writing whole ISA versions.
//!
//! Each write reads what it builds on within its own transaction, so no writer undoes another.

use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_model::{Isa, Manual, Run, Version};
use rustc_hash::FxHashSet;

use super::connection::Store;
use super::error::StoreError;
use super::expansion::Basis;
use super::selection::{Selection, Unit};
use super::session::Session;
use super::{candidates, expansion, manual, search, set_aside, upgrade};
use crate::measurements::{Arrival, Record};

/// What a scrape has stored.
#[derive(Debug)]
pub struct Saved {
    /// The version as it is stored, with the measurements that the database had.
    pub isa: Isa,
    pub has_changed: bool,
    /// How many stored candidates had measurements that the new version has no place for.
    pub set_aside: usize,
}

/// What has become of new measurements.
#[derive(Debug)]
pub struct Recorded {
    /// The version as it is stored now.
    pub isa: Isa,
    /// How many records no candidate had a place for.
    pub set_aside: usize,
}

impl Store {
    /// The ISA versions that the store holds, oldest first.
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

    /// Stores a version that `rules` have expanded from `page`, and keeps all that was measured of it.
    ///
    /// `accept` sees the manual that would be replaced, and may refuse. If nothing changes, nothing is written.
    pub fn save_scraped<E: From<StoreError>>(
        &mut self,
        isa: &Isa,
        rules: &str,
        page: &str,
        accept: impl FnOnce(&Manual) -> Result<(), E>,
    ) -> Result<Saved, E> {
        let version = isa.manual.version;
        self.write(|session| {
            let mut saved = if manual::versions(session)?.contains(&version) {
                let stored = read_whole(session, version)?;
                accept(&stored.manual)?;
                replace(session, &stored, isa.clone())?
            } else {
                insert(session, isa)?;
                Saved {
                    isa: isa.clone(),
                    has_changed: true,
                    set_aside: 0,
                }
            };
            saved.has_changed = saved.has_changed
                || !matches!(expansion::basis(session, version)?, Some(Basis::Page(_)))
                || expansion::stale_versions(session, rules)?.contains(&version);
            if saved.has_changed {
                expansion::set_rules(session, version, rules)?;
                expansion::set_basis(session, version, Some(page))?;
            }
            Ok(saved)
        })
    }

    /// Stores a built-in version that `rules` have expanded, unless the store has that version.
    pub fn save_built_in(&mut self, isa: &Isa, rules: &str) -> Result<(), StoreError> {
        let version = isa.manual.version;
        self.write(|session| {
            if !manual::versions(session)?.contains(&version) {
                insert(session, isa)?;
                expansion::set_rules(session, version, rules)?;
                expansion::set_basis(session, version, None)?;
            }
            Ok(())
        })
    }

    /// Whether `rules` have expanded all the store's versions.
    pub fn is_expanded_by(&mut self, rules: &str) -> Result<bool, StoreError> {
        if self.is_blank() || self.is_outdated() {
            return Ok(self.is_blank());
        }
        self.read(|session| Ok(expansion::stale_versions(session, rules)?.is_empty()))
    }

    /// Replaces each version that other rules expanded by what `expand` makes of its manual and its
    /// basis, all in one transaction. All that was measured is kept.
    pub fn expand_again<E: From<StoreError>>(
        &mut self,
        rules: &str,
        expand: impl Fn(&Manual, Option<&Basis>) -> Result<Isa, E>,
    ) -> Result<(), E> {
        if self.is_expanded_by(rules)? {
            return Ok(());
        }
        self.write(|session| {
            for version in expansion::stale_versions(session, rules)? {
                let stored = read_whole(session, version)?;
                let mut basis = expansion::basis(session, version)?;
                if basis.is_none() && upgrade::pages::is_built_in(&stored.manual) {
                    basis = Some(Basis::BuiltInPage);
                }
                let fresh = expand(&stored.manual, basis.as_ref())?;
                replace(session, &stored, fresh)?;
                expansion::set_rules(session, version, rules)?;
            }
            Ok(())
        })
    }

    /// Merges new measurements into the stored ones, in one transaction.
    pub fn record(
        &mut self,
        version: Version,
        records: &[Record],
        built_in_runs: &[Arc<Run>],
    ) -> Result<Recorded, StoreError> {
        self.write(|session| {
            let stored = read_whole(session, version)?;
            let mut forms = stored.candidates().cloned().collect_vec();
            let unplaced =
                Arrival::Added { built_in_runs }.merge(records, &mut forms, &stored.manual);
            let pairs = stored.candidates().zip(&forms);
            let changed = pairs.filter(|(before, after)| before != after);
            let changed = changed.map(|(_, after)| after.clone()).collect_vec();
            candidates::update(session, version, &changed)?;
            let set_aside = unplaced.len();
            if set_aside > 0 {
                let all = set_aside::read(session, version)?
                    .into_iter()
                    .chain(unplaced);
                set_aside::write(session, version, &all.unique().collect_vec())?;
            }
            let isa = Isa::new(stored.manual, forms);
            Ok(Recorded { isa, set_aside })
        })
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

/// Puts `fresh` in the place of `stored`, with all that was measured of that version. Only this
/// function deletes a version's rows.
fn replace(session: &mut Session<'_>, stored: &Isa, fresh: Isa) -> Result<Saved, StoreError> {
    let version = stored.manual.version;
    let aside_before = set_aside::read(session, version)?;
    let mut records = aside_before.clone();
    records.extend(stored.candidates().map(Record::of));
    let had_outdated =
        upgrade::lowerings::remove_outdated(session, &mut records[aside_before.len()..], &fresh)?;
    let (isa, unplaced) = Arrival::Kept.merge_into(&records, fresh);
    let aside = unplaced.into_iter().unique().collect_vec();
    let has_changed = had_outdated || isa != *stored || aside != aside_before;
    if has_changed {
        set_aside::clear(session, version)?;
        candidates::clear(session, version)?;
        manual::clear(session, version)?;
        insert(session, &isa)?;
        set_aside::write(session, version, &aside)?;
    }
    let aside_before: FxHashSet<&Record> = aside_before.iter().collect();
    let newly_aside = aside.iter().filter(|it| !aside_before.contains(it));
    Ok(Saved {
        isa,
        has_changed,
        set_aside: newly_aside.count(),
    })
}
