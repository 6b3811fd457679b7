//! The identifiers of the host's file, and the crates that its types name.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

/// The keywords of any edition that can be raw identifiers.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return static struct \
    trait true try type typeof unsafe unsized use virtual where while yield";

/// The words that cannot name a function or a parameter, even with `r#`. The last four would be patterns.
const UNUSABLE: [&str; 9] = [
    "_", "crate", "self", "Self", "super", "Err", "None", "Ok", "Some",
];

/// The first name of a path.
static ROOT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"((?:r#)?\w+)(?:::(?:r#)?\w+)+").expect("the pattern is valid"));

/// The identifiers of one scope. A name that is not free gets underscores at its end.
pub(super) struct Names {
    taken: BTreeSet<String>,
    /// The user's names, which no other name may take first.
    expected: BTreeSet<String>,
}

impl Names {
    pub fn new<'a>(reserved: &[&str], expected: impl Iterator<Item = &'a String>) -> Self {
        let taken = UNUSABLE.iter().chain(reserved);
        Self {
            taken: taken.map(|&name| name.to_owned()).collect(),
            expected: expected.cloned().collect(),
        }
    }

    /// The identifier for one of the user's names.
    pub fn take(&mut self, name: &str) -> String {
        // A kernel's `export_name` can have a `$` or a `%`.
        if !name.contains(['$', '%']) && self.taken.insert(name.to_owned()) {
            return escaped(name);
        }
        self.take_other(&name.replace(['$', '%'], "_"))
    }

    /// An identifier that is none of the user's names.
    pub fn take_other(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.expected.contains(&name) || !self.taken.insert(name.clone()) {
            name.push('_');
        }
        escaped(&name)
    }
}

/// The name, as a raw identifier if it is a keyword.
pub(super) fn escaped(name: &str) -> String {
    if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        format!("r#{name}")
    } else {
        name.to_owned()
    }
}

/// The crates that a type's name mentions.
pub(super) fn crates_in(name: &str) -> impl Iterator<Item = String> {
    ROOT.captures_iter(name).map(|path| path[1].to_owned())
}
