//! A database of format 2 keeps no page, but only a hash of it.

use ptxgen_isa_model::{Manual, Version};

/// The hash that such a database has for the page of each built-in manual.
const BUILT_IN_PAGES: [(Version, &str); 3] = [
    (
        Version::new(9, 2),
        "dca2ff0820dbad4357760b8489624bfb28156d8af72f4559788fecf778280d00",
    ),
    (
        Version::new(9, 4),
        "b7341830eebe695ff29029dfddc47d20f2e0a50f0a23f5b5e0d7b1a4418869af",
    ),
    (
        Version::new(9, 5),
        "6740bf4d0b3a486ab900ee47899fe52d803a893fa5a283052778c54d431477a6",
    ),
];

/// Whether `stored` was read from the page of a built-in manual, which is then its corrected reading.
pub fn is_built_in(stored: &Manual) -> bool {
    BUILT_IN_PAGES.contains(&(stored.version, &stored.source.sha256))
}
