//! Typed rows. A column that is missing, NULL or of the wrong type is an error.

use std::sync::Arc;

use ptxgen_binding::space::Space;
use ptxgen_isa_model::{
    Direction, Disposition, Evidence, LoweringClass, Outcome, SectionKind, Selector, Symbol,
    Target, Usage, Values, Version,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::{Row as _, Sqlite, ValueRef};

use super::error::StoreError;

/// A row's number among those of its table and ISA version, from 0.
pub(super) type Id = usize;

pub(super) type Statement = sqlx::query::Query<'static, Sqlite, SqliteArguments>;

/// The columns of a table, besides the `isa` that each has.
pub(super) trait Row: Columns {
    const TABLE: &str;
    /// The rest of the primary key. Rows are found by its first column.
    const KEY: &[&str];
}

/// A struct with a field for each of some columns. Every function takes them in the same order.
pub(super) trait Columns: Sized {
    fn names() -> Vec<&'static str>;
    fn bind(&self, statement: Statement) -> Statement;
    fn read(cells: &mut Cells<'_>) -> Result<Self, StoreError>;
}

/// Implements [`Columns`] for a struct. A field's column has its name, unless `as` gives another.
macro_rules! columns {
    ($name:ty { $($field:ident $(as $column:literal)?),* $(,)? }) => {
        impl $crate::store::row::Columns for $name {
            fn names() -> Vec<&'static str> {
                vec![$([$($column,)? stringify!($field)][0]),*]
            }

            fn bind(
                &self,
                mut statement: $crate::store::row::Statement,
            ) -> $crate::store::row::Statement {
                $(statement = $crate::store::row::Cell::bind(&self.$field, statement);)*
                statement
            }

            fn read(
                cells: &mut $crate::store::row::Cells<'_>,
            ) -> Result<Self, $crate::store::error::StoreError> {
                Ok(Self { $($field: cells.take()?),* })
            }
        }
    };
}

/// Declares a [`Row`]: `struct Name in "table" by (key, …) { column: Type, … }`.
macro_rules! row {
    (
        $(#[$attribute:meta])*
        struct $name:ident in $table:literal by ($($key:ident),*) { $($field:ident: $type:ty),* $(,)? }
    ) => {
        $(#[$attribute])*
        struct $name { $($field: $type),* }

        $crate::store::row::columns!($name { $($field),* });

        impl $crate::store::row::Row for $name {
            const TABLE: &str = $table;
            const KEY: &[&str] = &[$(stringify!($key)),*];
        }
    };
}
pub(super) use {columns, row};

/// The cells of a fetched row that are still to be read.
pub(super) struct Cells<'a> {
    row: &'a SqliteRow,
    next: usize,
}

impl<'a> Cells<'a> {
    pub fn of(row: &'a SqliteRow) -> Self {
        Self { row, next: 0 }
    }

    pub fn take<T: Cell>(&mut self) -> Result<T, StoreError> {
        let index = self.next;
        self.next += 1;
        let value = if self.row.try_get_raw(index)?.is_null() {
            T::null().ok_or_else(|| "it is NULL".into())
        } else {
            T::decode(self.row, index)
        };
        value.map_err(|why| {
            let column = sqlx::Column::name(self.row.column(index));
            StoreError::Damaged(format!("in the column `{column}`, {why}"))
        })
    }
}

pub(super) type Decoded<T> = Result<T, Box<dyn std::error::Error>>;

/// A value that one column can hold.
pub(super) trait Cell: Sized {
    fn bind(&self, statement: Statement) -> Statement;

    /// Reads a cell that is not NULL.
    fn decode(row: &SqliteRow, index: usize) -> Decoded<Self>;

    /// The value that NULL stands for, if there is one.
    fn null() -> Option<Self> {
        None
    }
}

impl<T: Cell> Cell for Option<T> {
    fn bind(&self, statement: Statement) -> Statement {
        match self {
            Some(value) => value.bind(statement),
            None => statement.bind(None::<i64>),
        }
    }

    fn decode(row: &SqliteRow, index: usize) -> Decoded<Self> {
        T::decode(row, index).map(Some)
    }

    fn null() -> Option<Self> {
        Some(None)
    }
}

impl Cell for bool {
    fn bind(&self, statement: Statement) -> Statement {
        statement.bind(*self)
    }

    fn decode(row: &SqliteRow, index: usize) -> Decoded<Self> {
        Ok(row.try_get(index)?)
    }
}

macro_rules! integer_cells {
    ($($type:ty),*) => {$(
        impl Cell for $type {
            fn bind(&self, statement: Statement) -> Statement {
                statement.bind(*self as i64)
            }

            fn decode(row: &SqliteRow, index: usize) -> Decoded<Self> {
                Ok(row.try_get::<i64, _>(index)?.try_into()?)
            }
        }
    )*};
}
integer_cells!(u16, u32, u64, usize);

/// Stores types as the text of their `Display` and `FromStr`.
macro_rules! text_cells {
    ($($type:ty),* $(,)?) => {$(
        impl $crate::store::row::Cell for $type {
            fn bind(&self, statement: $crate::store::row::Statement) -> $crate::store::row::Statement {
                statement.bind(self.to_string())
            }

            fn decode(row: &sqlx::sqlite::SqliteRow, index: usize) -> $crate::store::row::Decoded<Self> {
                Ok(sqlx::Row::try_get::<&str, _>(row, index)?.parse()?)
            }
        }
    )*};
}
pub(super) use text_cells;

text_cells!(String, char, Target, Values, Version);
text_cells!(Direction, SectionKind, Space, Symbol, Usage);
text_cells!(Disposition, Evidence, LoweringClass, Outcome);

/// A value that is stored as JSON.
pub(super) trait Json: Serialize + DeserializeOwned {}

impl<T: Serialize + DeserializeOwned> Json for Vec<T> {}
impl Json for Arc<[String]> {}
impl Json for Selector {}

impl<T: Json> Cell for T {
    fn bind(&self, statement: Statement) -> Statement {
        statement.bind(serde_json::to_string(self).expect("the model has only text keys"))
    }

    fn decode(row: &SqliteRow, index: usize) -> Decoded<Self> {
        Ok(serde_json::from_str(row.try_get(index)?)?)
    }
}
