//! CUDA releases: how people write them, and which PTX version and targets each has.

use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;

use crate::{Manual, ParseError, Target, Targets, Version, built_in_file, dotted_numbers};

static TOOLKITS: LazyLock<Toolkits> = LazyLock::new(|| built_in_file(Toolkits::FILE));

/// No major release of CUDA has had more than ten minor ones.
const LAST_MINOR: u8 = 9;
/// A number that is more major releases than this past the data is a mistake.
const MAJORS_AHEAD: u8 = 2;

/// `data/curated/toolkits.toml`, which explains its own keys.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Toolkits {
    non_ascii_since: Version,
    dropped: Vec<Dropped>,
}

impl Toolkits {
    pub const FILE: &str = "toolkits.toml";
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Dropped {
    since: Version,
    oldest: Target,
}

/// A CUDA release, as one manual knows it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CudaRelease {
    pub number: Version,
    /// The newest PTX version that the release is known to take.
    pub ptx: Version,
    /// Whether the release came after the manual, and so may take a later PTX version too.
    pub is_newer_than_data: bool,
}

/// Reads `12.8`, `12.8.1`, `12`, the `128` and `cu128` of package names, and the `12080` of `CUDA_VERSION`.
pub fn parse_release(text: &str) -> Result<Version, ParseError> {
    let read = || {
        let text = text.trim();
        let numbers = dotted_numbers(text.strip_prefix("cu").unwrap_or(text))?;
        let (major, minor) = match numbers[..] {
            [major, minor] | [major, minor, _] => (major, minor),
            [major @ ..20] => (major, 0),
            [joined @ ..1000] => (joined / 10, joined % 10),
            [long] if long.is_multiple_of(10) => (long / 1000, long % 1000 / 10),
            _ => return None,
        };
        Some(Version::new(major.try_into().ok()?, minor.try_into().ok()?))
    };
    read().ok_or_else(|| ParseError::new(text, "a CUDA release: write one such as 12.4"))
}

impl CudaRelease {
    /// The release with this number, or an error that names the nearest releases.
    pub fn find(number: Version, manual: &Manual) -> Result<Self, ParseError> {
        let releases = manual.releases.iter();
        let known = releases.flat_map(|it| it.cuda.iter().copied());
        let known = known.sorted().collect_vec();
        let is_newer_than_data = known.last().is_some_and(|&newest| {
            number > newest
                && number.minor <= LAST_MINOR
                && number.major - newest.major <= MAJORS_AHEAD
        });
        if let Some(ptx) = manual.version_of_cuda(number)
            && (is_newer_than_data || known.contains(&number))
        {
            return Ok(Self {
                number,
                ptx,
                is_newer_than_data,
            });
        }
        let around = [
            known.iter().rfind(|&&it| it < number),
            known.iter().find(|&&it| it > number),
        ];
        let mut expected = format!(
            "a CUDA release; nearest: {}",
            around.iter().flatten().join(", ")
        );
        if manual.versions().contains(&number) {
            expected += &format!(". For PTX {number}, use --ptx");
        }
        Err(ParseError::new(&number.to_string(), expected))
    }

    /// Whether the release's ptxas takes a module with characters outside ASCII in its comments.
    pub fn takes_non_ascii(self) -> bool {
        self.number >= TOOLKITS.non_ascii_since
    }

    /// Why the release cannot compile for a target, with the cure. `None` if it can.
    pub fn lack_of(self, target: Target, manual: &Manual) -> Option<String> {
        let (number, targets) = (self.number, &manual.targets);
        if let Some(name) = self.other_name(target, targets) {
            return Some(format!(
                "CUDA {number} has no {target}; it calls that target {name}"
            ));
        }
        let since = targets.get(target)?.since;
        if since > self.ptx {
            let cuda = manual.first_cuda(since).map(|it| format!(" (CUDA {it})"));
            return Some(format!(
                "CUDA {number} has no {target}, which needs PTX {since}{} or later",
                cuda.unwrap_or_default()
            ));
        }
        let gone_since = self.dropped_since(target)?;
        Some(format!(
            "CUDA {number} has no {target}; use a release before {gone_since}, or a later target"
        ))
    }

    /// The release that dropped a target, if that is this release or an earlier one.
    pub fn dropped_since(self, target: Target) -> Option<Version> {
        let drops = TOOLKITS.dropped.iter();
        drops
            .filter(|it| it.since <= self.number && target.number < it.oldest.number)
            .map(|it| it.since)
            .min()
    }

    /// The release's name for a target that was renamed, if that is not `target`.
    fn other_name(self, target: Target, targets: &Targets) -> Option<Target> {
        targets
            .name_at(target, self.ptx)
            .filter(|&name| name != target)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_write_a_release_means_the_same() {
        for text in ["11.8", "11.8.0", "11.8.89", "118", "cu118", "11080"] {
            assert_eq!(parse_release(text), Ok(Version::new(11, 8)), "{text}");
        }
        assert_eq!(parse_release("12"), Ok(Version::new(12, 0)));
        assert_eq!(parse_release("92"), Ok(Version::new(9, 2)));
    }

    #[test]
    fn other_text_is_no_release() {
        for text in ["", "cu", "12.", "12.x", "12.4.x", "+12", "12081", "1.2.3.4"] {
            assert!(parse_release(text).is_err(), "{text}");
        }
    }
}
