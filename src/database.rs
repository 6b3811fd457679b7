//! Which data a command works on.

use std::path::PathBuf;

use ptxgen_isa_db::Version;

#[derive(Debug, clap::Args)]
pub struct Database {
    /// The database file [default: ptxgen.db if there is one, else the built-in snapshot]
    #[arg(long, global = true, env = "PTXGEN_DB", value_name = "PATH")]
    pub db: Option<PathBuf>,
    /// The ISA version [default: the newest in the database]
    #[arg(long, global = true, value_name = "VERSION")]
    pub isa: Option<Version>,
}
