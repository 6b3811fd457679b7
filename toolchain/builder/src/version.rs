//! Which `.version` a module gets when the user names none.

use ptxgen_isa_model::{Flavor, Target, Version};

/// Drivers load it from CUDA 12.8 on, and it has nearly every form of the targets that they know.
const USUAL: Version = Version::new(8, 7);

/// PTX 8.7, or the first version that has `target` if that is later.
///
/// A `build.rs` has no database to ask, so the later targets are stated here. A test holds them to
/// the manual.
pub fn default_version(target: Target) -> Version {
    match (target.number, target.flavor) {
        (107, _) => Version::new(9, 4),
        (88 | 110, _) => Version::new(9, 0),
        (103 | 121, _) | (_, Flavor::Family) => Version::new(8, 8),
        _ => USUAL,
    }
}
