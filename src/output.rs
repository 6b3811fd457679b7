//! Rows as a table, plain lines, JSON or CSV.
