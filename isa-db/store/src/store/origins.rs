//! Takes passwords and tokens out of the addresses that earlier releases stored whole.

use ptxgen_isa_model::public_origin;

use super::connection::Store;
use super::error::StoreError;
use super::session::Session;

impl Store {
    /// Whether the origin of some manual has a part that may be secret.
    pub fn has_private_origin(&mut self) -> Result<bool, StoreError> {
        if self.is_blank() {
            return Ok(false);
        }
        self.transaction("BEGIN", |session| Ok(!private(session)?.is_empty()))
    }

    /// Strips those parts from the file. Its format and all else in it stay as they are.
    pub fn strip_origins(&mut self) -> Result<(), StoreError> {
        self.transaction("BEGIN IMMEDIATE", |session| {
            session.check()?;
            strip(session)
        })?;
        self.compact();
        Ok(())
    }
}

fn private(session: &mut Session<'_>) -> Result<Vec<String>, StoreError> {
    let mut origins: Vec<String> =
        session.json("SELECT json_group_array(origin) FROM manual", &[])?;
    origins.retain(|origin| public_origin(origin) != *origin);
    Ok(origins)
}

pub(super) fn strip(session: &mut Session<'_>) -> Result<(), StoreError> {
    for origin in private(session)? {
        session.execute("PRAGMA secure_delete = on", &[])?;
        let sql = "UPDATE manual SET origin = ?2 WHERE origin = ?1";
        session.execute(sql, &[&origin, &public_origin(&origin)])?;
    }
    Ok(())
}
