use itertools::Itertools;
use ptxgen_isa_model::{Operand, Signature, Version};

use crate::store::error::StoreError;
use crate::store::part::{FlatPart, Part, intern, load};
use crate::store::row::{Id, columns, row};
use crate::store::session::{Session, Wanted};

impl FlatPart for Operand {
    const TABLE: &str = "operand";
}

columns!(Operand {
    name,
    direction,
    value_type as "type",
    bits,
    count,
    vector,
    space,
    immediate,
    range,
    sink,
    negation,
    selector,
    symbol,
});

row! {
    struct SignatureRow in "signature" by (id) {
        id: Id,
        layout: String,
        shape: String,
        names: String,
    }
}

row! {
    struct PlaceRow in "signature_operand" by (owner, position) {
        owner: Id,
        position: usize,
        operand_id: Id,
    }
}

impl Part for Signature {
    fn read(
        session: &mut Session<'_>,
        isa: Version,
        wanted: Wanted<'_>,
    ) -> Result<Vec<(Id, Self)>, StoreError> {
        let places: Vec<PlaceRow> = session.select(isa, wanted)?;
        let stored = load::<Operand>(session, isa, places.iter().map(|place| place.operand_id))?;
        let mut by_signature = places.into_iter().into_group_map_by(|place| place.owner);
        let mut signatures = Vec::new();
        for SignatureRow { id, layout, .. } in session.select(isa, wanted)? {
            let mut operands = Vec::new();
            for place in by_signature.remove(&id).unwrap_or_default() {
                operands.push(Operand::clone(&*stored.get(place.operand_id)?));
            }
            signatures.push((
                id,
                Self {
                    arrangement: layout,
                    operands,
                },
            ));
        }
        Ok(signatures)
    }

    fn write(
        session: &mut Session<'_>,
        isa: Version,
        parts: &[(Id, &Self)],
    ) -> Result<(), StoreError> {
        let (mut rows, mut places) = (Vec::new(), Vec::new());
        for &(id, signature) in parts {
            rows.push(SignatureRow {
                id,
                layout: signature.arrangement.clone(),
                shape: signature.shape(),
                names: signature.names(),
            });
            places.extend((0..signature.operands.len()).map(|position| (id, position)));
        }
        let operands = parts.iter().flat_map(|(_, signature)| &signature.operands);
        let operand_ids = intern(session, isa, operands)?;
        let place_row = |((owner, position), operand_id)| PlaceRow {
            owner,
            position,
            operand_id,
        };
        session.insert(isa, rows)?;
        session.insert(isa, places.into_iter().zip(operand_ids).map(place_row))
    }

    fn clear(session: &mut Session<'_>, isa: Version) -> Result<(), StoreError> {
        session.clear::<PlaceRow>(isa)?;
        session.clear::<SignatureRow>(isa)?;
        Operand::clear(session, isa)
    }
}
