//! SQL that a user has written.

use std::ops::ControlFlow;

use futures_util::TryStreamExt;
use serde_json::Value;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Column, Executor, Row, SqlSafeStr, Statement, TypeInfo, ValueRef};

use super::connection::Store;
use super::error::StoreError;
use super::read_only::allow_only_reading;
use super::session::Session;

/// A piece of a statement's result.
#[derive(Debug)]
pub enum Fetched<'a> {
    /// The names of the columns, which come once, before any row.
    Columns(&'a [&'a str]),
    Row(Vec<Value>),
}

impl Store {
    /// Runs one statement, which can only read. `take` gets the result as it comes, and may stop it.
    pub fn sql(
        &mut self,
        sql: &str,
        take: impl FnMut(Fetched<'_>) -> ControlFlow<()>,
    ) -> Result<(), StoreError> {
        let mut session = self.readable()?.session();
        allow_only_reading(&mut session, true)?;
        let result = run(&mut session, sql, take);
        allow_only_reading(&mut session, false)?;
        result
    }
}

fn run(
    session: &mut Session<'_>,
    sql: &str,
    mut take: impl FnMut(Fetched<'_>) -> ControlFlow<()>,
) -> Result<(), StoreError> {
    if sql.contains('\0') {
        return Err(StoreError::Sql("the statement holds a NUL".to_owned()));
    }
    let text = || AssertSqlSafe(sql).into_sql_str();
    // Every statement in the text is compiled here, so one that is refused stops those before it too.
    let compiled = session.runtime.block_on(session.connection.prepare(text()));
    let statement = compiled.map_err(|error| match error.into() {
        StoreError::Sql(message) => StoreError::DoesNotCompile(message),
        other => other,
    })?;
    let names: Vec<&str> = statement.columns().iter().map(Column::name).collect();
    // SQLite does not ask the authorizer about a VACUUM until it runs; like all that writes, it has no columns.
    if names.is_empty() {
        return Err(StoreError::NotReadOnly);
    }
    let mut rows = session.connection.fetch(sqlx::raw_sql(text()));
    let mut flow = take(Fetched::Columns(&names));
    while flow.is_continue()
        && let Some(row) = session.runtime.block_on(rows.try_next())?
    {
        let columns = row.columns().iter().map(Column::name);
        if !columns.eq(names.iter().copied()) {
            return Err(StoreError::NotReadOnly);
        }
        let values = (0..row.len()).map(|column| value(&row, column));
        flow = take(Fetched::Row(values.collect::<Result<_, _>>()?));
    }
    Ok(())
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
