//! The parts of a spelling, for code that cannot depend on `ptxgen_syntax`.

/// The text before the first dot.
pub fn opcode(spelling: &str) -> &str {
    spelling.split_once('.').map_or(spelling, |(head, _)| head)
}

/// The qualifiers, without their dots.
pub fn qualifier_names(spelling: &str) -> impl Iterator<Item = &str> {
    spelling.split('.').skip(1)
}
