//! How a function calls a form. The macro crate behind `ptx!` needs this too, so it has no dependencies.

pub mod assembly;
pub mod binding;
pub mod likeness;
pub mod miss;
pub mod notation;
pub mod order;
pub mod space;

/// The name and the text of each file, for the macro crate.
pub const PORTABLE_SOURCES: [(&str, &str); 8] = [
    (
        "mod.rs",
        "pub mod assembly;\npub mod binding;\npub mod likeness;\npub mod miss;\npub mod notation;\npub mod order;\npub mod space;\n",
    ),
    ("assembly.rs", include_str!("assembly.rs")),
    ("binding.rs", include_str!("binding.rs")),
    ("likeness.rs", include_str!("likeness.rs")),
    ("miss.rs", include_str!("miss.rs")),
    ("notation.rs", include_str!("notation.rs")),
    ("order.rs", include_str!("order.rs")),
    ("space.rs", include_str!("space.rs")),
];
