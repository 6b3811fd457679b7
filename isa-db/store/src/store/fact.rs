//! A fact is a part that a form may lack, mostly because it has to be measured.

use std::sync::Arc;

use ptxgen_isa_model::{Form, Version};

use super::error::StoreError;
use super::part::{self, Part};
use super::row::Id;
use super::session::Session;

pub(super) trait Fact: Part {
    /// The column of `form_group` that holds its id.
    const COLUMN: &str;

    fn of(form: &Form) -> Option<&Self>;

    /// Gives the fact to a form that is being loaded, which already has its operands and its contract.
    fn give(fact: Arc<Self>, form: &mut Form);
}

type Ids = Vec<Option<Id>>;

/// What the store does with one kind of fact.
pub(super) struct FactColumn {
    pub name: &'static str,
    /// Stores the fact of each form that has one, and gives the ids.
    pub intern: fn(&mut Session<'_>, Version, &[Form]) -> Result<Ids, StoreError>,
    /// Gives each group the fact with the id at the same place.
    pub load: fn(&mut Session<'_>, Version, &mut [Form], Ids) -> Result<(), StoreError>,
    pub clear: fn(&mut Session<'_>, Version) -> Result<(), StoreError>,
}

impl FactColumn {
    pub const fn of<F: Fact>() -> Self {
        Self {
            name: F::COLUMN,
            intern: intern::<F>,
            load: load::<F>,
            clear: F::clear,
        }
    }
}

fn intern<F: Fact>(
    session: &mut Session<'_>,
    isa: Version,
    forms: &[Form],
) -> Result<Ids, StoreError> {
    let mut ids = part::intern(session, isa, forms.iter().filter_map(F::of))?.into_iter();
    let id_of = |form| F::of(form).and_then(|_| ids.next());
    Ok(forms.iter().map(id_of).collect())
}

fn load<F: Fact>(
    session: &mut Session<'_>,
    isa: Version,
    groups: &mut [Form],
    ids: Ids,
) -> Result<(), StoreError> {
    let stored = part::load::<F>(session, isa, ids.iter().flatten().copied())?;
    for (group, id) in groups.iter_mut().zip(ids) {
        let Some(id) = id else { continue };
        F::give(stored.get(id)?, group);
    }
    Ok(())
}
