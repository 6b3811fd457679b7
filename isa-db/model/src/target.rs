use std::fmt;
use std::str::FromStr;

use super::{ParseError, serde_as_text};

/// Which features of a chip a target turns on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Flavor {
    /// `sm_100`: those that every later chip keeps.
    Plain,
    /// `sm_100f`: also those that later chips of its family keep.
    Family,
    /// `sm_100a`: all of them.
    Arch,
}

/// A value of the `.target` directive. Its order is for listing; see [`super::Targets::inherits`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    pub number: u16,
    pub flavor: Flavor,
}

impl Target {
    pub const fn new(number: u16, flavor: Flavor) -> Self {
        Self { number, flavor }
    }

    /// The target without its suffix: sm_90 for sm_90a.
    pub const fn chip(self) -> Self {
        Self::new(self.number, Flavor::Plain)
    }

    /// The name without `sm_`: `90a`.
    pub fn short(self) -> String {
        let suffix = match self.flavor {
            Flavor::Plain => "",
            Flavor::Family => "f",
            Flavor::Arch => "a",
        };
        format!("{}{suffix}", self.number)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("sm_{}", self.short()))
    }
}

/// Takes `sm_90a`, `SM_90A`, `sm90a`, `90a`, `9.0a` and `compute_90a`.
impl FromStr for Target {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let lower = text.trim().to_ascii_lowercase();
        let name = ["compute", "sm"]
            .iter()
            .find_map(|prefix| lower.strip_prefix(prefix))
            .map_or(lower.as_str(), |rest| {
                rest.strip_prefix(['_', '-']).unwrap_or(rest)
            });
        let (digits, flavor) = match (name.strip_suffix('a'), name.strip_suffix('f')) {
            (Some(digits), _) => (digits, Flavor::Arch),
            (_, Some(digits)) => (digits, Flavor::Family),
            _ => (name, Flavor::Plain),
        };
        let digits = match digits.split_once('.') {
            Some((major, minor)) if minor.len() == 1 => format!("{major}{minor}"),
            _ => digits.to_owned(),
        };
        crate::text::decimal(&digits)
            .map(|number| Self::new(number, flavor))
            .ok_or_else(|| ParseError::new(text, "a target: write one such as sm_90a, 90a or 9.0a"))
    }
}

serde_as_text!(Target);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_type_a_target_means_the_same() {
        for text in ["sm_90a", "SM_90A", "sm90a", "90a", "9.0a", "compute_90a"] {
            assert_eq!(text.parse(), Ok(Target::new(90, Flavor::Arch)), "{text}");
        }
        assert_eq!("10.7f".parse::<Target>().unwrap().to_string(), "sm_107f");
    }

    #[test]
    fn other_text_is_no_target() {
        for text in ["", "sm_", "hopper", "sm_90x", "9.00", "+90", "sm_9999999"] {
            assert!(text.parse::<Target>().is_err(), "{text}");
        }
    }
}
