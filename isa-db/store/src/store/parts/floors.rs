use ptxgen_isa_model::{Floor, Floors, Target, Version};

use crate::store::error::StoreError;
use crate::store::part::{Part, sets};
use crate::store::row::{Id, row};
use crate::store::session::{Session, Wanted};

row! {
    struct SetRow in "floor_set" by (id) { id: Id }
}

row! {
    struct FloorRow in "floor" by (owner, target) {
        owner: Id,
        target: Target,
        min_number: u32,
        max_number: Option<u32>,
    }
}

/// A version as the `floor` table holds it.
pub(in crate::store) fn number(version: Version) -> u32 {
    u32::from(version.major) * 1000 + u32::from(version.minor)
}

fn version(number: u32) -> Version {
    Version::new((number / 1000) as u8, (number % 1000) as u8)
}

impl Part for Floors {
    fn read(
        session: &mut Session<'_>,
        isa: Version,
        wanted: Wanted<'_>,
    ) -> Result<Vec<(Id, Self)>, StoreError> {
        let ids = session.select(isa, wanted)?.into_iter();
        let rows: Vec<FloorRow> = session.select(isa, wanted)?;
        let members = rows.into_iter().map(|row| {
            let floor = Floor {
                min: version(row.min_number),
                max: row.max_number.map(version),
            };
            (row.owner, (row.target, floor))
        });
        Ok(sets(ids.map(|SetRow { id }| id), members))
    }

    fn write(
        session: &mut Session<'_>,
        isa: Version,
        parts: &[(Id, &Self)],
    ) -> Result<(), StoreError> {
        let mut rows = Vec::new();
        for &(owner, floors) in parts {
            rows.extend(floors.iter().map(|(target, floor)| FloorRow {
                owner,
                target,
                min_number: number(floor.min),
                max_number: floor.max.map(number),
            }));
        }
        session.insert(isa, parts.iter().map(|&(id, _)| SetRow { id }))?;
        session.insert(isa, rows)
    }

    fn clear(session: &mut Session<'_>, isa: Version) -> Result<(), StoreError> {
        session.clear::<FloorRow>(isa)?;
        session.clear::<SetRow>(isa)
    }
}
