//! The PTX ISA Notes and Target ISA Notes, as clauses.
