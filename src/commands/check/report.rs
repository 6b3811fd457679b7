//! What `check` prints of one file, and of all its sources together.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use ptxgen::words::{counted, printable};
use ptxgen_check::check::{Code, Severity};
use ptxgen_check::reader::Position;
use ptxgen_isa_model::{Target, Version};
use serde_json::{Value, json};

use super::diagnostic::Diagnostic;
use super::floors::Floors;
use crate::output::BOLD;

/// How many places with one message the text shows. Of the errors in a source it shows all.
const MOST_SHOWN: usize = 3;

pub enum Contents {
    Module,
    Source {
        statements: usize,
        /// The number of `asm` statements that no target compiles.
        left_out: usize,
        /// Whether or not the diagnostics have them.
        unresolved: Vec<Diagnostic>,
    },
    Unreadable,
}

pub struct Report {
    pub file: String,
    pub targets: Vec<Target>,
    pub version: Option<Version>,
    /// In the order of the file.
    pub diagnostics: Vec<Diagnostic>,
    pub floors: Floors,
    pub contents: Contents,
}

impl Report {
    pub fn failure(file: String, message: String) -> Self {
        let diagnostic = Diagnostic {
            severity: Severity::Error,
            code: Code::Syntax,
            position: Position { line: 1, column: 1 },
            message,
            spelling: None,
            targets: Vec::new(),
            lines: [1, 1],
            excerpt: String::new(),
            character: 1,
        };
        Self {
            file,
            targets: Vec::new(),
            version: None,
            diagnostics: vec![diagnostic],
            floors: Floors::default(),
            contents: Contents::Unreadable,
        }
    }

    fn count(&self, level: Severity) -> usize {
        self.diagnostics
            .iter()
            .filter(|it| it.severity == level)
            .count()
    }

    /// ` for sm_90a at PTX 8.0`.
    fn question(&self) -> String {
        let targets =
            (!self.targets.is_empty()).then(|| format!(" for {}", self.targets.iter().join(", ")));
        let version = self.version.map(|version| format!(" at PTX {version}"));
        targets.into_iter().chain(version).collect()
    }

    pub fn json(&self) -> Value {
        let unknown = self
            .diagnostics
            .iter()
            .filter(|it| matches!(it.code, Code::Unknown | Code::Spelling));
        let floors = self.floors.floors.iter();
        let first_versions: BTreeMap<_, _> = floors
            .clone()
            .map(|(target, floor)| (target, floor.min))
            .collect();
        let last_versions: BTreeMap<_, _> = floors
            .filter_map(|(target, floor)| Some((target, floor.max?)))
            .collect();
        let mut report = json!({
            "file": self.file,
            "floors": first_versions,
            "unknown": unknown.filter_map(|it| it.spelling.as_ref()).unique().collect_vec(),
            "diagnostics": self.diagnostics,
            "target": self.targets.first(),
            "version": self.version,
            "last_versions": last_versions,
            "limits": self.floors.causes,
            "targets": self.targets,
        });
        if let Contents::Source {
            statements,
            left_out,
            unresolved,
        } = &self.contents
        {
            report["statements"] = json!(statements);
            report["left_out"] = json!(left_out);
            report["unresolved"] = json!(unresolved);
        }
        report
    }

    pub fn text(&self) -> String {
        let name = printable(&self.file);
        match self.contents {
            Contents::Unreadable => String::new(),
            Contents::Source { .. } => self.diagnostics_text(&name),
            Contents::Module => {
                let heading = format!(
                    "{BOLD}{name}{BOLD:#}: the least .version on each target, and what sets it\n"
                );
                let table = self
                    .floors
                    .table
                    .iter()
                    .map(|row| format!("  {row}\n"))
                    .join("");
                let errors = counted(self.count(Severity::Error), "error");
                let warnings = counted(self.count(Severity::Warning), "warning");
                let summary = format!("{name}: {errors} and {warnings}{}\n", self.question());
                [self.diagnostics_text(&name), heading, table, summary].concat()
            }
        }
    }

    fn diagnostics_text(&self, name: &str) -> String {
        let totals = self
            .diagnostics
            .iter()
            .counts_by(|it| (it.severity, &it.message));
        let (mut seen, mut text) = (HashMap::new(), String::new());
        for diagnostic in &self.diagnostics {
            let key = (diagnostic.severity, &diagnostic.message);
            let place: usize = *seen.entry(key).and_modify(|count| *count += 1).or_insert(1);
            let shows_all = diagnostic.severity == Severity::Error
                && !matches!(self.contents, Contents::Module);
            if shows_all || place < MOST_SHOWN {
                text += &diagnostic.text(name, 0);
            } else if place == MOST_SHOWN {
                text += &diagnostic.text(name, totals[&key] - MOST_SHOWN);
            }
        }
        text
    }
}

/// The sums over the sources.
#[derive(Default)]
pub struct Totals {
    has_errors: bool,
    files: usize,
    statements: usize,
    left_out: usize,
    unresolved: usize,
    diagnostics: [usize; 3],
    /// Empty until there is a source.
    question: String,
    has_targets: bool,
}

impl Totals {
    pub fn add(&mut self, report: &Report) {
        self.has_errors |= report.count(Severity::Error) > 0;
        let Contents::Source {
            statements,
            left_out,
            unresolved,
        } = &report.contents
        else {
            return;
        };
        self.files += 1;
        self.statements += statements;
        self.left_out += left_out;
        self.unresolved += unresolved.len();
        for (total, level) in
            self.diagnostics
                .iter_mut()
                .zip([Severity::Error, Severity::Warning, Severity::Note])
        {
            *total += report.count(level);
        }
        self.question = report.question();
        self.has_targets = !report.targets.is_empty();
    }

    /// Whether any file has one, be it no source.
    pub fn has_errors(&self) -> bool {
        self.has_errors
    }

    pub fn text(&self) -> String {
        if self.files == 0 {
            return String::new();
        }
        let [errors, warnings, notes] = self.diagnostics;
        let mut text = format!(
            "{} in {}, with {} unresolved; {} left out by conditions\n{}, {} and {}{}\n",
            counted(self.statements, "statement"),
            counted(self.files, "source file"),
            counted(self.unresolved, "part"),
            counted(self.left_out, "more statement"),
            counted(errors, "error"),
            counted(warnings, "warning"),
            counted(notes, "note"),
            self.question,
        );
        if !self.has_targets {
            text += "No floors were checked; give --target for that.\n";
        }
        text
    }
}
