//! Statements within one transaction.
//!
//! sqlx hands every row across a thread, which costs far more than SQLite's own work. So all the rows of a statement
//! travel as one JSON text, in both directions.

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::{AssertSqlSafe, SqliteConnection};
use tokio::runtime::Runtime;

use super::StoreError;
use super::schema::Table;
use crate::model::Version;

/// A row's number among those of its table and ISA version, from 0.
pub(super) type Id = usize;

pub(super) struct Session<'a> {
    pub runtime: &'a Runtime,
    pub connection: &'a mut SqliteConnection,
}

impl Session<'_> {
    /// `sql` is the store's own text; all else goes in `parameters`, which are `?1`, `?2` and so on.
    pub fn execute(&mut self, sql: &str, parameters: &[&str]) -> Result<(), StoreError> {
        let query = parameters.iter().fold(sqlx::query(AssertSqlSafe(sql)), |query, &value| query.bind(value));
        self.runtime.block_on(query.execute(&mut *self.connection))?;
        Ok(())
    }

    /// Runs a statement whose one value is JSON.
    pub fn json<T: DeserializeOwned>(&mut self, sql: &str, parameters: &[&str]) -> Result<T, StoreError> {
        let query = parameters.iter().fold(sqlx::query_scalar(AssertSqlSafe(sql)), |query, &value| query.bind(value));
        // The store's own statements fail only on a file that is not as the store left it.
        let text: String =
            self.runtime.block_on(query.fetch_one(&mut *self.connection)).map_err(|error| match error.into() {
                StoreError::Sql(message) => StoreError::Damaged(message),
                other => other,
            })?;
        Ok(serde_json::from_str(&text)?)
    }

    pub fn insert<T: Serialize>(
        &mut self,
        table: &Table,
        isa: Version,
        rows: impl IntoIterator<Item = T>,
    ) -> Result<(), StoreError> {
        let columns = [table.key, table.plain, table.flags, table.json].concat();
        let names = columns.iter().map(|column| format!("\"{column}\"")).join(", ");
        let values = columns.iter().map(|column| format!("value ->> '$.{column}'")).join(", ");
        let sql = format!("INSERT INTO {} (isa, {names}) SELECT ?1, {values} FROM json_each(?2)", table.name);
        self.execute(&sql, &[&isa.to_string(), &serde_json::to_string(&rows.into_iter().collect_vec())?])
    }

    /// A table's rows in the order of its key: all, or those whose key starts with one of `ids`.
    pub fn select<T: DeserializeOwned>(
        &mut self,
        table: &Table,
        isa: Version,
        ids: Option<&[Id]>,
    ) -> Result<Vec<T>, StoreError> {
        let plain = table.key.iter().chain(table.plain).map(|column| format!("'{column}', \"{column}\""));
        let flags = table.flags.iter().map(|column| format!("'{column}', json(iif({column}, 'true', 'false'))"));
        let json = table.json.iter().map(|column| format!("'{column}', json({column})"));
        let fields = plain.chain(flags).chain(json).join(", ");
        let order = std::iter::once(&"isa").chain(table.key).join(", ");
        let sql = |condition: &str| {
            let rows = format!("SELECT * FROM {} WHERE isa = ?1 {condition} ORDER BY {order}", table.name);
            format!("SELECT json_group_array(json_object({fields})) FROM ({rows})")
        };
        match ids {
            None => self.json(&sql(""), &[&isa.to_string()]),
            Some([]) => Ok(Vec::new()),
            Some(ids) => {
                let condition = format!("AND {} IN (SELECT value FROM json_each(?2))", table.key[0]);
                self.json(&sql(&condition), &[&isa.to_string(), &serde_json::to_string(ids)?])
            }
        }
    }

    pub fn clear(&mut self, table: &Table, isa: Version) -> Result<(), StoreError> {
        self.execute(&format!("DELETE FROM {} WHERE isa = ?1", table.name), &[&isa.to_string()])
    }

    /// Reads every page, and fails if one is damaged.
    pub fn check(&mut self) -> Result<(), StoreError> {
        let finding: String = self.json("SELECT json_quote(quick_check) FROM pragma_quick_check LIMIT 1", &[])?;
        if finding == "ok" { Ok(()) } else { Err(StoreError::Damaged(finding.split_whitespace().join(" "))) }
    }
}

/// The error for a row that another refers to and that is not there.
pub(super) fn missing_row() -> StoreError {
    StoreError::Damaged("a row is missing".to_owned())
}
