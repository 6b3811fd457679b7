//! Where NVIDIA publishes each version of the manual.

use itertools::Itertools;
use ptxgen_isa_model::{Release, Version};

pub const NVIDIA: &str = "https://docs.nvidia.com/cuda";
const PAGE: &str = "parallel-thread-execution/index.html";

/// No toolkit has had more than four patch releases.
const LAST_PATCH: u8 = 9;

/// Archives that are known to hold a version's manual.
const KNOWN_ARCHIVES: [(Version, &str); 7] = [
    (Version::new(9, 4), "13.4.3"),
    (Version::new(9, 3), "13.3.0"),
    (Version::new(9, 2), "13.2.0"),
    (Version::new(9, 1), "13.1.0"),
    (Version::new(9, 0), "13.0.0"),
    (Version::new(8, 8), "12.9.0"),
    (Version::new(8, 7), "12.8.0"),
];

/// The address that links to a version's sections start with.
pub fn for_links(version: Version) -> String {
    known_archive(NVIDIA, version).unwrap_or_else(|| current(NVIDIA))
}

/// The addresses to try under `site`, the likeliest first. `history` is a manual's release history.
pub fn published(site: &str, version: Version, history: &[Release]) -> Vec<String> {
    let mut urls = Vec::from_iter(known_archive(site, version));
    for toolkit in toolkits(version, history) {
        for patch in (0..=LAST_PATCH).rev() {
            urls.push(archived(site, &format!("{toolkit}.{patch}")));
        }
        // The oldest archives have no patch number.
        urls.push(archived(site, &toolkit.to_string()));
    }
    if history.iter().any(|release| release.version > version) {
        urls.push(current(site));
    } else {
        urls.insert(0, current(site));
    }
    urls.into_iter().unique().collect()
}

/// The CUDA releases that brought `version`, newest first. Past the end of the history, the minor
/// numbers of the ISA and of CUDA are assumed to rise together.
fn toolkits(version: Version, history: &[Release]) -> Vec<Version> {
    if let Some(release) = history.iter().find(|release| release.version == version) {
        return release.cuda.iter().copied().sorted().rev().collect();
    }
    let extrapolated = || {
        let newest = history
            .last()
            .filter(|it| it.version.major == version.major)?;
        let cuda = newest.cuda.last()?;
        let steps = version.minor.checked_sub(newest.version.minor)?;
        Some(Version::new(cuda.major, cuda.minor.checked_add(steps)?))
    };
    Vec::from_iter(extrapolated())
}

fn known_archive(site: &str, version: Version) -> Option<String> {
    let (_, release) = KNOWN_ARCHIVES.iter().find(|(known, _)| *known == version)?;
    Some(archived(site, release))
}

fn archived(site: &str, release: &str) -> String {
    under(site, &format!("archive/{release}/{PAGE}"))
}

fn current(site: &str) -> String {
    under(site, PAGE)
}

/// A mirror's query, such as a token, stays at the end.
fn under(site: &str, path: &str) -> String {
    let (folder, query) = site.split_at(site.find('?').unwrap_or(site.len()));
    format!("{}/{path}{query}", folder.trim_end_matches('/'))
}
