//! Deleting a fence, a wait, a commit or a barrier from a recorded launch is reported, unless it is harmless.
//!
//! `README.md` in this folder describes the tables and how they were made.

mod figures;
mod table;

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;

use super::record::{Files, Record};
use super::{files, files_in, is_exhaustive, ptx_of};
use table::{Deletion, Label};

/// The usual run takes one deletion in so many.
const SAMPLE_RATIO: usize = 6;

#[derive(Clone)]
struct Diagnostic {
    /// A kind and a line.
    identity: String,
    message: String,
    is_note: bool,
}

/// What one tool says of one module.
#[derive(Clone, Default)]
struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn has_error(&self) -> bool {
        self.0.iter().any(|it| !it.is_note)
    }

    fn forget(&mut self, known: &Self) {
        let same =
            |a: &Diagnostic, b: &Diagnostic| a.identity == b.identity && a.is_note == b.is_note;
        self.0
            .retain(|new| !known.0.iter().any(|old| same(old, new)));
    }

    /// The first error, or else the first note.
    fn summary(&self) -> String {
        match self.0.iter().min_by_key(|it| it.is_note) {
            Some(it) if it.is_note => format!("note: {}: {}", it.identity, it.message),
            Some(it) => format!("error: {}: {}", it.identity, it.message),
            None => "-".into(),
        }
    }
}

/// What the tools say of a mutant, beyond what they say of its original.
#[derive(Clone)]
struct Trial<'a> {
    deletion: &'a Deletion,
    run: Diagnostics,
    check: Diagnostics,
    sanitizer: [bool; 3],
}

impl<'a> Trial<'a> {
    fn new(deletion: &'a Deletion, files: &Files) -> Self {
        let record: Record = serde_json::from_slice(&files[&deletion.launch]).unwrap();
        let ptx = deletion.apply(&ptx_of(&record.module, files));
        Self {
            deletion,
            run: run(&record, &ptx, files),
            check: check(&ptx),
            sanitizer: deletion.sanitizer_reports.map(|count| count > 0),
        }
    }

    fn beyond(mut self, original: &Self) -> Self {
        self.run.forget(&original.run);
        self.check.forget(&original.check);
        let (reports, known) = (self.deletion, original.deletion);
        self.sanitizer = std::array::from_fn(|tool| {
            reports.sanitizer_reports[tool] > known.sanitizer_reports[tool]
        });
        self
    }

    fn contradicts_check(&self) -> bool {
        self.check.has_error() && self.run.is_empty() && self.deletion.label != Label::Latent
    }

    fn problem(&self) -> Option<&'static str> {
        if self.deletion.shows_on_gpu && !self.run.has_error() {
            Some("`run` misses a deletion that the GPU shows")
        } else if !self.deletion.is_faulty() && self.run.has_error() {
            Some("`run` gives a false alarm")
        } else if self.contradicts_check() {
            Some("`check` warns where `run` finds nothing")
        } else {
            None
        }
    }

    fn row(&self) -> String {
        let (run, check) = (self.run.summary(), self.check.summary());
        format!("{}\t{run}\t{check}", self.deletion)
    }
}

fn run(record: &Record, ptx: &str, files: &Files) -> Diagnostics {
    let (report, _) = record.replay(ptx, files, 0).unwrap();
    let mut diagnostics = Vec::new();
    for hazard in report.hazards {
        let other = hazard
            .other
            .map(|it| format!(", with line {}", it.place.line));
        diagnostics.push(Diagnostic {
            identity: format!("{:?} at line {}", hazard.kind, hazard.access.place.line),
            message: hazard.message + &other.unwrap_or_default(),
            is_note: hazard.is_tolerated,
        });
    }
    diagnostics.extend(report.fault.map(|fault| Diagnostic {
        identity: format!("{:?} at line {}", fault.kind, fault.place.line),
        message: fault.message,
        is_note: false,
    }));
    Diagnostics(diagnostics)
}

fn check(ptx: &str) -> Diagnostics {
    let diagnostic = |hazard: ptxgen_hazards::Hazard| Diagnostic {
        identity: format!("{:?} at line {}", hazard.kind, hazard.site.line),
        message: hazard.message(|site| format!("line {}", site.line)),
        is_note: hazard.is_tolerated,
    };
    Diagnostics(
        ptxgen_hazards::find(ptx)
            .into_iter()
            .map(diagnostic)
            .collect(),
    )
}

fn trials<'a>(deletions: &'a [Deletion], files: &Files) -> Vec<Trial<'a>> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut is_chosen = || is_exhaustive() || random.usize(..SAMPLE_RATIO) == 0;
    let chosen = deletions
        .iter()
        .filter(|it| it.is_original() || is_chosen());
    let all = chosen.collect_vec().into_par_iter();
    let all: Vec<_> = all.map(|it| Trial::new(it, files)).collect();
    let mut trials = Vec::new();
    for launch in all.chunk_by(|a, b| a.deletion.launch == b.deletion.launch) {
        let (original, mutants) = launch.split_first().unwrap();
        trials.push(original.clone());
        trials.extend(mutants.iter().map(|it| it.clone().beyond(original)));
    }
    trials
}

#[test]
fn run_reports_the_faulty_deletions_and_no_others() {
    let here = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/launches/recorded/deletions");
    let more = std::env::var_os("PTXGEN_MORE_DELETIONS").map(PathBuf::from);
    let (mut files, mut deletions) = (files(), Vec::new());
    for folder in [here].into_iter().chain(more) {
        files.extend(files_in(&fs::read(folder.join("launches.zip")).unwrap()));
        deletions.extend(table::read(&folder));
    }
    let trials = trials(&deletions, &files);

    let listing = Path::new(env!("CARGO_TARGET_TMPDIR")).join("deletions.tsv");
    fs::write(&listing, trials.iter().map(Trial::row).join("\n")).unwrap();
    println!("{}", figures::figures(&trials));
    println!("Each mutant's diagnostics are in {}.", listing.display());

    let describe = |it: &Trial| Some(format!("{}: {}", it.problem()?, it.row()));
    let problems = trials.iter().filter_map(describe).collect_vec();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
    let is_faulty = |it: &&Trial| it.deletion.is_faulty() && !it.deletion.is_original();
    let faulty = trials.iter().filter(is_faulty).collect_vec();
    let missed = faulty.iter().filter(|it| it.run.is_empty()).collect_vec();
    assert!(
        missed.len() * 20 <= faulty.len(),
        "`run` misses more than 5% of the faults:\n{}",
        missed.iter().map(|it| it.deletion).join("\n")
    );
}
