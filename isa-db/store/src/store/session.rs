//! Statements within one transaction.

use futures_util::future::join;
use futures_util::{StreamExt, TryStreamExt};
use itertools::Itertools;
use ptxgen_isa_model::Version;
use serde::de::DeserializeOwned;

use sqlx::{AssertSqlSafe, SqliteConnection};
use tokio::runtime::Runtime;

use super::error::StoreError;
use super::row::{Cell, Cells, Id, Row, Statement};

const VALUES_PER_STATEMENT: usize = 2000;

pub(super) struct Session<'a> {
    pub runtime: &'a Runtime,
    pub connection: &'a mut SqliteConnection,
}

/// The rows of a table to read.
#[derive(Clone, Copy)]
pub(super) enum Wanted<'a> {
    All,
    /// The rows whose key starts with one of these.
    Ids(&'a [Id]),
}

impl Session<'_> {
    /// `sql` is the store's own text; all else goes in `parameters`, which are `?1`, `?2` and so on.
    pub fn execute(&mut self, sql: &str, parameters: &[&str]) -> Result<(), StoreError> {
        let execution = statement(sql, parameters).execute(&mut *self.connection);
        self.runtime.block_on(execution)?;
        Ok(())
    }

    /// Each row is read while sqlx's thread fetches the next ones.
    fn fetch<T>(
        &mut self,
        sql: &str,
        parameters: &[&str],
        read: impl Fn(&mut Cells<'_>) -> Result<T, StoreError>,
    ) -> Result<Vec<T>, StoreError> {
        let rows = statement(sql, parameters).fetch(&mut *self.connection);
        let items = rows.map(|row| read(&mut Cells::of(&row.map_err(as_damage)?)));
        self.runtime.block_on(items.try_collect())
    }

    /// Runs a query that gives one value.
    pub fn value<T: Cell>(&mut self, sql: &str, parameters: &[&str]) -> Result<T, StoreError> {
        let values = self.fetch(sql, parameters, |cells| cells.take())?;
        values.into_iter().next().ok_or_else(missing_row)
    }

    /// Runs a query that gives one JSON text. sqlx hands every row across a thread, which for a list
    /// of many thousand spellings or ids costs far more than SQLite's own work.
    pub fn json<T: DeserializeOwned>(
        &mut self,
        sql: &str,
        parameters: &[&str],
    ) -> Result<T, StoreError> {
        let text: String = self.value(sql, parameters)?;
        Ok(serde_json::from_str(&text)?)
    }

    /// Rows in the order of their key.
    pub fn select<R: Row>(
        &mut self,
        isa: Version,
        wanted: Wanted<'_>,
    ) -> Result<Vec<R>, StoreError> {
        let (isa, columns) = (isa.to_string(), column_list::<R>());
        let order = ["isa"].iter().chain(R::KEY).join(", ");
        let sql = |condition: &str| {
            let table = R::TABLE;
            format!("SELECT {columns} FROM {table} WHERE isa = ?1 {condition} ORDER BY {order}")
        };
        match wanted {
            Wanted::All => self.fetch(&sql(""), &[&isa], R::read),
            Wanted::Ids([]) => Ok(Vec::new()),
            Wanted::Ids(ids) => {
                let condition = format!("AND {} IN (SELECT value FROM json_each(?2))", R::KEY[0]);
                let ids = serde_json::to_string(ids)?;
                self.fetch(&sql(&condition), &[&isa, &ids], R::read)
            }
        }
    }

    pub fn insert<R: Row>(
        &mut self,
        isa: Version,
        rows: impl IntoIterator<Item = R>,
    ) -> Result<(), StoreError> {
        let width = R::names().len();
        let head = format!("INSERT INTO {} (isa, {})", R::TABLE, column_list::<R>());
        let places = format!("('{isa}', {})", vec!["?"; width].join(", "));
        let batches = rows.into_iter().chunks(VALUES_PER_STATEMENT / width);
        let mut statements = batches.into_iter().map(|batch| {
            let rows = batch.collect_vec();
            let sql = format!("{head} VALUES {}", vec![&*places; rows.len()].join(","));
            let unbound = statement(&sql, &[]);
            rows.iter().fold(unbound, |bound, row| row.bind(bound))
        });
        let mut pending = statements.next();
        while let Some(statement) = pending {
            // The next is made while sqlx's thread runs this one.
            let execution = statement.execute(&mut *self.connection);
            let both = join(execution, async { statements.next() });
            let (executed, next) = self.runtime.block_on(both);
            executed?;
            pending = next;
        }
        Ok(())
    }

    /// Deletes the rows of one ISA version.
    pub fn clear<R: Row>(&mut self, isa: Version) -> Result<(), StoreError> {
        let sql = format!("DELETE FROM {} WHERE isa = ?1", R::TABLE);
        self.execute(&sql, &[&isa.to_string()])
    }

    /// Reads every page, and fails if one is damaged.
    pub fn check(&mut self) -> Result<(), StoreError> {
        let sql = "SELECT quick_check FROM pragma_quick_check LIMIT 1";
        let finding: String = self.value(sql, &[])?;
        if finding == "ok" {
            Ok(())
        } else {
            Err(StoreError::Damaged(finding.split_whitespace().join(" ")))
        }
    }
}

fn statement(sql: &str, parameters: &[&str]) -> Statement {
    let mut statement = sqlx::query(AssertSqlSafe(sql));
    for &parameter in parameters {
        statement = statement.bind(parameter);
    }
    statement
}

/// The store's own statements fail only on a file that is not as the store left it.
fn as_damage(error: sqlx::Error) -> StoreError {
    match error.into() {
        StoreError::Sql(message) => StoreError::Damaged(message),
        other => other,
    }
}

/// The names of the columns. They are in square brackets, since SQLite takes an unknown name in double quotes for a string.
fn column_list<R: Row>() -> String {
    R::names().iter().map(|name| format!("[{name}]")).join(", ")
}

/// The error for a row that another refers to and that is not there.
pub(super) fn missing_row() -> StoreError {
    StoreError::Damaged("a row is missing".to_owned())
}

#[cfg(test)]
mod tests {
    use sqlx::Connection;

    use super::*;
    use crate::store::row::row;

    row! {
        #[derive(Debug)]
        struct Counted in "sample" by (id) { id: Id, count: u32 }
    }

    fn read(table: &str) -> Result<Vec<(Id, u32)>, String> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .build()
            .unwrap();
        let connection = SqliteConnection::connect("sqlite::memory:");
        let mut session = Session {
            connection: &mut runtime.block_on(connection).unwrap(),
            runtime: &runtime,
        };
        let create = format!("CREATE TABLE sample AS SELECT '9.4' AS isa, 7 AS id, {table}");
        session.execute(&create, &[]).unwrap();
        let rows = session.select::<Counted>(Version::new(9, 4), Wanted::All);
        let rows = rows.map_err(|error| error.to_string())?;
        Ok(rows.iter().map(|row| (row.id, row.count)).collect())
    }

    #[test]
    fn a_column_that_is_misnamed_null_or_mistyped_is_an_error() {
        assert_eq!(read("3 AS count"), Ok(vec![(7, 3)]));
        for wrong in [
            "3 AS amount",
            "NULL AS count",
            "'x' AS count",
            "-1 AS count",
        ] {
            let error = read(wrong).unwrap_err();
            assert!(error.contains("count"), "{wrong}: {error}");
        }
    }
}
