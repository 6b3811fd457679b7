//! Values that many groups share, such as a signature. Each is stored once, under an id.

use std::hash::Hash;
use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_model::Version;
use rustc_hash::FxHashMap;

use super::error::StoreError;
use super::row::{Cell, Cells, Columns, Id, Row, Statement};
use super::session::{Session, Wanted, missing_row};

pub(super) trait Part: Eq + Hash + Sized {
    fn read(
        session: &mut Session<'_>,
        isa: Version,
        wanted: Wanted<'_>,
    ) -> Result<Vec<(Id, Self)>, StoreError>;

    fn write(
        session: &mut Session<'_>,
        isa: Version,
        parts: &[(Id, &Self)],
    ) -> Result<(), StoreError>;

    /// Empties the tables that no other part uses.
    fn clear(session: &mut Session<'_>, isa: Version) -> Result<(), StoreError>;
}

/// Stored parts, by id.
pub(super) struct Loaded<P>(FxHashMap<Id, Arc<P>>);

impl<P> Loaded<P> {
    pub fn get(&self, id: Id) -> Result<Arc<P>, StoreError> {
        self.0.get(&id).cloned().ok_or_else(missing_row)
    }
}

pub(super) fn load<P: Part>(
    session: &mut Session<'_>,
    isa: Version,
    ids: impl IntoIterator<Item = Id>,
) -> Result<Loaded<P>, StoreError> {
    let ids = ids.into_iter().sorted_unstable().dedup().collect_vec();
    let parts = P::read(session, isa, Wanted::Ids(&ids))?;
    let shared = parts.into_iter().map(|(id, part)| (id, Arc::new(part)));
    Ok(Loaded(shared.collect()))
}

/// The id of each of `parts`. Those that are not stored yet are written.
pub(super) fn intern<'a, P: Part + 'a>(
    session: &mut Session<'_>,
    isa: Version,
    parts: impl IntoIterator<Item = &'a P>,
) -> Result<Vec<Id>, StoreError> {
    let stored = P::read(session, isa, Wanted::All)?;
    let mut known: FxHashMap<&P, Id> = stored.iter().map(|(id, part)| (part, *id)).collect();
    let (mut ids, mut added) = (Vec::new(), Vec::new());
    for part in parts {
        let id = *known.entry(part).or_insert_with(|| {
            let id = stored.len() + added.len();
            added.push((id, part));
            id
        });
        ids.push(id);
    }
    P::write(session, isa, &added)?;
    Ok(ids)
}

/// A part that is one row: an `id`, and a column for each of its fields.
pub(super) trait FlatPart: Columns + Clone + Eq + Hash {
    const TABLE: &str;
}

struct FlatRow<P>(Id, P);

impl<P: FlatPart> Row for FlatRow<P> {
    const TABLE: &str = P::TABLE;
    const KEY: &[&str] = &["id"];
}

impl<P: FlatPart> Columns for FlatRow<P> {
    fn names() -> Vec<&'static str> {
        [vec!["id"], P::names()].concat()
    }

    fn bind(&self, statement: Statement) -> Statement {
        self.1.bind(self.0.bind(statement))
    }

    fn read(cells: &mut Cells<'_>) -> Result<Self, StoreError> {
        Ok(Self(cells.take()?, Columns::read(cells)?))
    }
}

impl<P: FlatPart> Part for P {
    fn read(
        session: &mut Session<'_>,
        isa: Version,
        wanted: Wanted<'_>,
    ) -> Result<Vec<(Id, Self)>, StoreError> {
        let rows = session.select(isa, wanted)?.into_iter();
        Ok(rows.map(|FlatRow(id, part)| (id, part)).collect())
    }

    fn write(
        session: &mut Session<'_>,
        isa: Version,
        parts: &[(Id, &Self)],
    ) -> Result<(), StoreError> {
        let rows = parts.iter().map(|&(id, part)| FlatRow(id, part.clone()));
        session.insert(isa, rows)
    }

    fn clear(session: &mut Session<'_>, isa: Version) -> Result<(), StoreError> {
        session.clear::<FlatRow<P>>(isa)
    }
}

/// Makes a set for each of `ids`, from members that each come with the id of their set.
pub(super) fn sets<M, S: FromIterator<M>>(
    ids: impl IntoIterator<Item = Id>,
    members: impl IntoIterator<Item = (Id, M)>,
) -> Vec<(Id, S)> {
    let mut by_set = members.into_iter().into_group_map();
    let set = |id| (id, by_set.remove(&id).into_iter().flatten().collect());
    ids.into_iter().map(set).collect()
}
