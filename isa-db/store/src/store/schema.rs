//! The migrations.

use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AssertSqlSafe, SqlSafeStr};

use super::error::StoreError;
use super::session::Session;

/// The migrations that build the tables and views.
#[derive(Debug, Clone)]
pub struct Schema(Vec<Migration>);

impl Schema {
    /// Takes the name and text of each file in `migrations/`.
    pub fn new<'a>(
        files: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, StoreError> {
        let migration = |(name, text): (&str, &str)| {
            let parts = name
                .strip_suffix(".sql")
                .and_then(|stem| stem.split_once('_'));
            let (number, description) = parts
                .and_then(|(number, description)| {
                    Some((number.parse().ok()?, description.to_owned()))
                })
                .ok_or_else(|| StoreError::MigrationName(name.to_owned()))?;
            // A checkout with CRLF must give the same checksums.
            let sql = AssertSqlSafe(text.replace('\r', "")).into_sql_str();
            Ok(Migration::new(
                number,
                description.into(),
                MigrationType::Simple,
                sql,
                false,
            ))
        };
        let mut migrations = files
            .into_iter()
            .map(migration)
            .collect::<Result<Vec<_>, StoreError>>()?;
        migrations.sort();
        Ok(Self(migrations))
    }

    /// Whether a database has had every migration. One that has had others is refused.
    pub(super) fn is_applied(&self, session: &mut Session<'_>) -> Result<bool, StoreError> {
        let applied: Vec<(i64, String)> = session.json(
            "SELECT json_group_array(json_array(version, hex(checksum)))
             FROM (SELECT * FROM _sqlx_migrations ORDER BY version)",
            &[],
        )?;
        let newest = self.0.last().map_or(0, |migration| migration.version);
        let marked: i64 = session.json(
            "SELECT json_quote(user_version) FROM pragma_user_version",
            &[],
        )?;
        if marked > newest || applied.iter().any(|&(number, _)| number > newest) {
            return Err(StoreError::Newer);
        }
        let hex = |bytes: &[u8]| {
            bytes
                .iter()
                .map(|byte| format!("{byte:02X}"))
                .collect::<String>()
        };
        let same = |((number, checksum), migration): (&(i64, String), &Migration)| {
            *number == migration.version && *checksum == hex(&migration.checksum)
        };
        if !applied.iter().zip(&self.0).all(same) {
            return Err(StoreError::OtherSchema);
        }
        Ok(applied.len() == self.0.len())
    }

    pub(super) fn apply(&self, session: &mut Session<'_>) -> Result<(), StoreError> {
        let migrator = Migrator::with_migrations(self.0.clone());
        session
            .runtime
            .block_on(migrator.run(&mut *session.connection))?;
        let newest = self.0.last().map_or(0, |migration| migration.version);
        session.execute(&format!("PRAGMA user_version = {newest}"), &[])
    }
}
