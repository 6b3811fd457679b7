//! A user's own SQL.

use serde_json::Value;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Column, Executor, Row, SqlSafeStr, Statement, TypeInfo, ValueRef};

use super::connection::Store;
use super::error::StoreError;

use super::read_only::allow_only_reading;
use super::session::Session;

/// Takes the result of a query as it comes.
pub trait Answer {
    type Error: From<StoreError>;

    /// Called once, before any row.
    fn columns(&mut self, names: &[&str]) -> Result<(), Self::Error>;
    fn row(&mut self, values: Vec<Value>) -> Result<(), Self::Error>;
}

impl Store {
    /// Runs one statement, which can only read.
    pub fn sql<A: Answer>(&mut self, sql: &str, answer: &mut A) -> Result<(), A::Error> {
        let mut session = self.readable()?.session();
        allow_only_reading(&mut session, true)?;
        let result = run(&mut session, sql, answer);
        allow_only_reading(&mut session, false)?;
        result
    }
}

fn run<A: Answer>(session: &mut Session<'_>, sql: &str, answer: &mut A) -> Result<(), A::Error> {
    if sql.contains('\0') {
        return Err(StoreError::Sql("the statement holds a NUL".to_owned()).into());
    }
    let text = || AssertSqlSafe(sql).into_sql_str();
    // Every statement in the text is compiled here, so one that is refused stops those before it too.
    let statement = session
        .runtime
        .block_on(session.connection.prepare(text()))
        .map_err(StoreError::from)?;
    let names: Vec<&str> = statement.columns().iter().map(Column::name).collect();
    // SQLite does not ask the authorizer about a VACUUM until it runs; like all that writes, it has no columns.
    if names.is_empty() {
        return Err(StoreError::NotReadOnly.into());
    }
    answer.columns(&names)?;
    let mut rows = session.connection.fetch(sqlx::raw_sql(text()));
    session.runtime.block_on(async {
        while let Some(row) = std::future::poll_fn(|context| rows.as_mut().poll_next(context)).await
        {
            let row = row.map_err(StoreError::from)?;
            if !row
                .columns()
                .iter()
                .map(Column::name)
                .eq(names.iter().copied())
            {
                return Err(StoreError::NotReadOnly.into());
            }
            let values = (0..row.len())
                .map(|column| value(&row, column))
                .collect::<Result<_, _>>();
            answer.row(values.map_err(StoreError::from)?)?;
        }
        Ok(())
    })
}

fn value(row: &SqliteRow, column: usize) -> Result<Value, sqlx::Error> {
    let raw = row.try_get_raw(column)?;
    if raw.is_null() {
        return Ok(Value::Null);
    }
    let bytes = || row.try_get_unchecked::<&[u8], _>(column);
    Ok(match raw.type_info().name() {
        "INTEGER" => row.try_get_unchecked::<i64, _>(column)?.into(),
        "REAL" => row.try_get_unchecked::<f64, _>(column)?.into(),
        "BLOB" => bytes()?
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect::<String>()
            .into(),
        _ => String::from_utf8_lossy(bytes()?).into(),
    })
}
