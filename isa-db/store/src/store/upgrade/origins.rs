//! Takes passwords and tokens out of the addresses that earlier releases stored whole.

use ptxgen_isa_model::public_origin;

use crate::store::error::StoreError;
use crate::store::session::Session;

/// The origins that have a part which may be secret.
pub fn private(session: &mut Session<'_>) -> Result<Vec<String>, StoreError> {
    let mut origins: Vec<String> =
        session.json("SELECT json_group_array(origin) FROM manual", &[])?;
    origins.retain(|origin| public_origin(origin) != *origin);
    Ok(origins)
}

pub fn strip(session: &mut Session<'_>) -> Result<(), StoreError> {
    for origin in private(session)? {
        session.execute("PRAGMA secure_delete = on", &[])?;
        let sql = "UPDATE manual SET origin = ?2 WHERE origin = ?1";
        session.execute(sql, &[&origin, &public_origin(&origin)])?;
    }
    Ok(())
}
