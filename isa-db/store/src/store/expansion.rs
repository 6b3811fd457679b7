//! What each ISA version was expanded from, and by which rules.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use ptxgen_isa_model::Version;
use sqlx::Row as _;
use sqlx::sqlite::SqliteRow;

use super::error::StoreError;
use super::row::{Cell, Decoded, Statement, row};
use super::session::{Session, Wanted};

/// What a stored manual was read from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Basis {
    /// The text of a page.
    Page(String),
    /// The manual that is built into the program.
    BuiltIn,
    /// The page of a built-in manual, which an earlier release scraped and did not keep.
    BuiltInPage,
}

row! {
    struct ExpansionRow in "expansion" by () { rules: String }
}

row! {
    struct BasisRow in "basis" by () { page: Option<Gzipped> }
}

/// Text that is stored compressed.
struct Gzipped(String);

impl Cell for Gzipped {
    fn bind(&self, statement: Statement) -> Statement {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        let written = encoder.write_all(self.0.as_bytes());
        let bytes = written.and_then(|()| encoder.finish());
        statement.bind(bytes.expect("writing to memory does not fail"))
    }

    fn decode(row: &SqliteRow, index: usize) -> Decoded<Self> {
        let mut text = String::new();
        GzDecoder::new(row.try_get::<&[u8], _>(index)?).read_to_string(&mut text)?;
        Ok(Self(text))
    }
}

/// The versions that `rules` did not expand.
pub(super) fn stale_versions(
    session: &mut Session<'_>,
    rules: &str,
) -> Result<Vec<Version>, StoreError> {
    let sql = "SELECT json_group_array(isa) FROM manual
               WHERE isa NOT IN (SELECT isa FROM expansion WHERE rules = ?1)";
    session.json(sql, &[rules])
}

pub(super) fn set_rules(
    session: &mut Session<'_>,
    isa: Version,
    rules: &str,
) -> Result<(), StoreError> {
    session.clear::<ExpansionRow>(isa)?;
    let rules = rules.to_owned();
    session.insert(isa, [ExpansionRow { rules }])
}

pub(super) fn basis(session: &mut Session<'_>, isa: Version) -> Result<Option<Basis>, StoreError> {
    let row: Option<BasisRow> = session.select(isa, Wanted::All)?.pop();
    Ok(row.map(|row| {
        row.page
            .map_or(Basis::BuiltIn, |Gzipped(text)| Basis::Page(text))
    }))
}

/// Notes the page that a version was read from. With no page, the version is the built-in one.
pub(super) fn set_basis(
    session: &mut Session<'_>,
    isa: Version,
    page: Option<&str>,
) -> Result<(), StoreError> {
    session.clear::<BasisRow>(isa)?;
    let page = page.map(|text| Gzipped(text.to_owned()));
    session.insert(isa, [BasisRow { page }])
}
