//! The migrations, and the columns that the store reads and writes.

use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AssertSqlSafe, SqlSafeStr};

use super::StoreError;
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
            "SELECT CAST(user_version AS TEXT) FROM pragma_user_version",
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
        let same = |((number, checksum), own): (&(i64, String), &Migration)| {
            *number == own.version && *checksum == hex(&own.checksum)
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

/// A table's columns besides `isa`, each named as the field of its row's type.
pub(super) struct Table {
    pub name: &'static str,
    /// The rest of the primary key. A part is found by its first column.
    pub key: &'static [&'static str],
    pub plain: &'static [&'static str],
    /// Those that hold 0 or 1 for a `bool`.
    pub flags: &'static [&'static str],
    pub json: &'static [&'static str],
}

const BY_ID: Table = Table {
    name: "",
    key: &["id"],
    plain: &[],
    flags: &[],
    json: &[],
};
const LIST: Table = Table {
    key: &["owner", "position"],
    ..BY_ID
};
const BY_TARGET: Table = Table {
    key: &["owner", "target"],
    ..BY_ID
};

pub(super) const MANUAL: Table = Table {
    name: "manual",
    key: &[],
    plain: &["origin", "sha256", "url"],
    ..BY_ID
};
pub(super) const RELEASE: Table = Table {
    name: "isa_release",
    key: &["position"],
    plain: &["version"],
    ..BY_ID
};
pub(super) const CUDA: Table = Table {
    name: "cuda_release",
    plain: &["version"],
    ..LIST
};
pub(super) const TARGET: Table = Table {
    name: "target",
    key: &["target"],
    plain: &["position", "family", "since", "renamed_to", "renamed_since"],
    ..BY_ID
};
pub(super) const TARGET_BASE: Table = Table {
    name: "target_base",
    key: &["target", "base"],
    ..BY_ID
};
pub(super) const SECTION: Table = Table {
    name: "section",
    plain: &["kind", "anchor", "number", "category", "summary"],
    flags: &["deprecated"],
    json: &["names", "clauses"],
    ..BY_ID
};
pub(super) const RULE: Table = Table {
    name: "rule",
    plain: &["line", "syntax"],
    json: &["grid", "operands"],
    ..LIST
};
pub(super) const OPERAND: Table = Table {
    name: "operand",
    plain: &[
        "name",
        "direction",
        "type",
        "bits",
        "count",
        "space",
        "immediate",
        "range",
        "sink",
        "negation",
        "symbol",
    ],
    flags: &["vector"],
    json: &["selector"],
    ..BY_ID
};
pub(super) const SIGNATURE: Table = Table {
    name: "signature",
    plain: &["layout", "shape", "names"],
    ..BY_ID
};
pub(super) const SIGNATURE_OPERAND: Table = Table {
    name: "signature_operand",
    plain: &["operand_id"],
    ..LIST
};
pub(super) const CONTRACT: Table = Table {
    name: "contract",
    flags: &[
        "reads",
        "writes",
        "effects",
        "convergent",
        "asynchronous",
        "diverges",
        "carry_in",
        "carry_out",
        "reviewed",
    ],
    json: &["safety"],
    ..BY_ID
};
pub(super) const FLOOR_SET: Table = Table {
    name: "floor_set",
    ..BY_ID
};
pub(super) const FLOOR: Table = Table {
    name: "floor",
    plain: &["min_number", "max_number"],
    ..BY_TARGET
};
pub(super) const ASSEMBLER: Table = Table {
    name: "assembler",
    plain: &["release", "max_version"],
    json: &["targets"],
    ..BY_ID
};
pub(super) const VERDICT: Table = Table {
    name: "verdict",
    plain: &["assembler_id", "floors_id", "message"],
    flags: &["assembles"],
    ..BY_ID
};
pub(super) const LOWERING_SET: Table = Table {
    name: "lowering_set",
    ..BY_ID
};
pub(super) const TARGET_SET: Table = Table {
    name: "target_set",
    ..BY_ID
};
pub(super) const TARGET_MEMBER: Table = Table {
    name: "target_member",
    ..BY_TARGET
};
pub(super) const LOWERING: Table = Table {
    name: "lowering",
    key: &["owner", "targets_id"],
    plain: &["class", "count"],
    flags: &["slow_path"],
    json: &["opcodes"],
};
pub(super) const RUN: Table = Table {
    name: "gpu_run",
    plain: &["date", "device", "driver", "target"],
    ..BY_ID
};
pub(super) const PROOF: Table = Table {
    name: "proof",
    plain: &["run_id", "outcome", "reason", "binding"],
    flags: &["outdated"],
    ..BY_ID
};
pub(super) const GROUP: Table = Table {
    name: "form_group",
    plain: &[
        "kind",
        "opcode",
        "section_id",
        "rule",
        "signature_id",
        "contract_id",
        "disposition",
        "reason",
        "evidence",
        "documented_id",
        "verdict_id",
        "floors_id",
        "lowerings_id",
        "proof_id",
        "size",
    ],
    ..BY_ID
};
pub(super) const CANDIDATE: Table = Table {
    name: "candidate",
    key: &["spelling", "group_id"],
    plain: &["parts_hash"],
    flags: &["alone"],
    ..BY_ID
};

/// Every table, after those that it refers to.
pub(super) const TABLES: &[Table] = &[
    MANUAL,
    RELEASE,
    CUDA,
    TARGET,
    TARGET_BASE,
    SECTION,
    RULE,
    OPERAND,
    SIGNATURE,
    SIGNATURE_OPERAND,
    CONTRACT,
    FLOOR_SET,
    FLOOR,
    ASSEMBLER,
    VERDICT,
    LOWERING_SET,
    TARGET_SET,
    TARGET_MEMBER,
    LOWERING,
    RUN,
    PROOF,
    GROUP,
    CANDIDATE,
];
