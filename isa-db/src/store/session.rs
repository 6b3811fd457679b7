//! Statements within one transaction.
//!
//! sqlx hands every row across a thread, which costs far more than SQLite's own work. So rows are inserted many at
//! a time, and read as one JSON text.

use futures_util::future::join;
use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sqlx::{AssertSqlSafe, SqliteConnection};
use tokio::runtime::Runtime;

use super::StoreError;
use super::schema::Table;
use ptxgen_isa_model::Version;

/// A row's number among those of its table and ISA version, from 0.
pub(super) type Id = usize;

type Statement = sqlx::query::Query<'static, sqlx::Sqlite, sqlx::sqlite::SqliteArguments>;

const VALUES_PER_STATEMENT: usize = 2000;

pub(super) struct Session<'a> {
    pub runtime: &'a Runtime,
    pub connection: &'a mut SqliteConnection,
}

impl Session<'_> {
    /// `sql` is the store's own text; all else goes in `parameters`, which are `?1`, `?2` and so on.
    pub fn execute(&mut self, sql: &str, parameters: &[&str]) -> Result<(), StoreError> {
        let query = parameters
            .iter()
            .fold(sqlx::query(AssertSqlSafe(sql)), |query, &value| {
                query.bind(value)
            });
        self.runtime
            .block_on(query.execute(&mut *self.connection))?;
        Ok(())
    }

    /// Runs a statement whose one value is JSON.
    pub fn json<T: DeserializeOwned>(
        &mut self,
        sql: &str,
        parameters: &[&str],
    ) -> Result<T, StoreError> {
        let query = parameters
            .iter()
            .fold(sqlx::query_scalar(AssertSqlSafe(sql)), |query, &value| {
                query.bind(value)
            });
        // The store's own statements fail only on a file that is not as the store left it.
        let text: String = self
            .runtime
            .block_on(query.fetch_one(&mut *self.connection))
            .map_err(|error| match error.into() {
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
        let names = columns
            .iter()
            .map(|column| format!("\"{column}\""))
            .join(", ");
        let places = format!("('{isa}', {})", vec!["?"; columns.len()].join(", "));
        let mut rows = rows.into_iter();
        let mut next_statement = || -> Result<Option<Statement>, StoreError> {
            let batch = rows
                .by_ref()
                .take(VALUES_PER_STATEMENT / columns.len())
                .collect_vec();
            let sql = format!(
                "INSERT INTO {} (isa, {names}) VALUES {}",
                table.name,
                vec![&*places; batch.len()].join(",")
            );
            let mut statement = sqlx::query(AssertSqlSafe(sql));
            for row in &batch {
                let mut row = serde_json::to_value(row)?;
                let values = columns
                    .iter()
                    .map(|&column| row.get_mut(column).map(Value::take).unwrap_or_default());
                statement = values.fold(statement, bind);
            }
            Ok((!batch.is_empty()).then_some(statement))
        };
        let mut pending = next_statement()?;
        while let Some(statement) = pending {
            // The next is made while sqlx's thread runs this one.
            let (done, next) = self
                .runtime
                .block_on(join(statement.execute(&mut *self.connection), async {
                    next_statement()
                }));
            done?;
            pending = next?;
        }
        Ok(())
    }

    /// A table's rows in the order of its key: all, or those whose key starts with one of `ids`.
    pub fn select<T: DeserializeOwned>(
        &mut self,
        table: &Table,
        isa: Version,
        ids: Option<&[Id]>,
    ) -> Result<Vec<T>, StoreError> {
        // Joined as text, since SQLite's JSON functions would parse each JSON column only to print it again.
        let plain = table
            .key
            .iter()
            .chain(table.plain)
            .map(|column| (column, format!("json_quote(\"{column}\")")));
        let flags = table
            .flags
            .iter()
            .map(|column| (column, format!("iif({column}, 'true', 'false')")));
        let json = table
            .json
            .iter()
            .map(|column| (column, format!("ifnull({column}, 'null')")));
        let fields = plain
            .chain(flags)
            .chain(json)
            .map(|(name, value)| format!("'\"{name}\":', {value}"))
            .join(", ',', ");
        let order = std::iter::once(&"isa").chain(table.key).join(", ");
        let sql = |condition: &str| {
            let rows = format!(
                "SELECT * FROM {} WHERE isa = ?1 {condition} ORDER BY {order}",
                table.name
            );
            format!(
                "SELECT concat('[', group_concat(concat('{{', {fields}, '}}')), ']') FROM ({rows})"
            )
        };
        match ids {
            None => self.json(&sql(""), &[&isa.to_string()]),
            Some([]) => Ok(Vec::new()),
            Some(ids) => {
                let condition =
                    format!("AND {} IN (SELECT value FROM json_each(?2))", table.key[0]);
                self.json(
                    &sql(&condition),
                    &[&isa.to_string(), &serde_json::to_string(ids)?],
                )
            }
        }
    }

    pub fn clear(&mut self, table: &Table, isa: Version) -> Result<(), StoreError> {
        self.execute(
            &format!("DELETE FROM {} WHERE isa = ?1", table.name),
            &[&isa.to_string()],
        )
    }

    /// Reads every page, and fails if one is damaged.
    pub fn check(&mut self) -> Result<(), StoreError> {
        let finding: String = self.json(
            "SELECT json_quote(quick_check) FROM pragma_quick_check LIMIT 1",
            &[],
        )?;
        if finding == "ok" {
            Ok(())
        } else {
            Err(StoreError::Damaged(finding.split_whitespace().join(" ")))
        }
    }
}

fn bind(statement: Statement, value: Value) -> Statement {
    match value {
        Value::Null => statement.bind(None::<i64>),
        Value::Bool(flag) => statement.bind(flag),
        Value::Number(number) => statement.bind(number.as_i64()),
        Value::String(text) => statement.bind(text),
        nested => statement.bind(nested.to_string()),
    }
}

/// The error for a row that another refers to and that is not there.
pub(super) fn missing_row() -> StoreError {
    StoreError::Damaged("a row is missing".to_owned())
}
