//! Where NVIDIA publishes each version of the manual.

use ptxgen_isa_model::Version;

pub const NVIDIA: &str = "https://docs.nvidia.com/cuda";
const PAGE: &str = "parallel-thread-execution/index.html";

/// The CUDA releases whose archives hold a version's manual.
const ARCHIVES: [(Version, &[&str]); 7] = [
    (Version::new(9, 4), &["13.4.3", "13.4.2"]),
    (Version::new(9, 3), &["13.3.0"]),
    (Version::new(9, 2), &["13.2.0"]),
    (Version::new(9, 1), &["13.1.0"]),
    (Version::new(9, 0), &["13.0.0"]),
    (Version::new(8, 8), &["12.9.0"]),
    (Version::new(8, 7), &["12.8.0"]),
];

/// The addresses to try under `site`, the likeliest first. There is always one.
///
/// A version that is not listed may be the current page, or, in 9.x, archived with CUDA 13.x.
pub fn published(site: &str, version: Version) -> Vec<String> {
    let site = site.trim_end_matches('/');
    let archived = |release: &str| format!("{site}/archive/{release}/{PAGE}");
    match ARCHIVES.iter().find(|(listed, _)| *listed == version) {
        Some((_, releases)) => releases.iter().map(|release| archived(release)).collect(),
        None => {
            let guess = (version.major == 9).then(|| archived(&format!("13.{}.0", version.minor)));
            std::iter::once(format!("{site}/{PAGE}"))
                .chain(guess)
                .collect()
        }
    }
}
