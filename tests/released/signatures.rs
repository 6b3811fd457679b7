//! The pinned lists of functions, in either language. A line has the fields of a signature, and
//! then the path of each function that has it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use itertools::Itertools;

use crate::{NEWEST, RELEASES, pinned};

/// The paths of the functions of each signature, whose fields are separated by tabs.
pub type Functions = BTreeMap<String, BTreeSet<String>>;

/// The functions of all releases.
pub fn read(name: &str) -> Functions {
    let functions = read_of(&RELEASES, name);
    assert!(!functions.is_empty(), "no release has {name}");
    functions
}

fn read_of(releases: &[&str], name: &str) -> Functions {
    let mut functions = Functions::new();
    let files = releases.iter().map(|release| pinned(release, name));
    // The first release had no C++ headers.
    for file in files.filter(|file| file.exists()) {
        let text = io::read_to_string(GzDecoder::new(File::open(file).unwrap())).unwrap();
        for line in text.lines() {
            let (signature, paths) = line.rsplit_once('\t').unwrap();
            let known = functions.entry(signature.to_owned()).or_default();
            known.extend(paths.split(' ').map(str::to_owned));
        }
    }
    functions
}

/// Writes those of the newest release's functions that no earlier one had with the same signature.
pub fn pin(name: &str, functions: Functions) {
    let mut earlier = read_of(&RELEASES[..RELEASES.len() - 1], name);
    let mut file = GzEncoder::new(Vec::new(), Compression::best());
    for (signature, paths) in functions {
        let new = &paths - &earlier.remove(&signature).unwrap_or_default();
        if !new.is_empty() {
            writeln!(file, "{signature}\t{}", new.iter().join(" ")).unwrap();
        }
    }
    fs::write(pinned(NEWEST, name), file.finish().unwrap()).unwrap();
}
