//! The deletions, with what a GPU did for each and with its label.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use strum::EnumString;

/// What the memory model makes of a deletion.
#[derive(Clone, Copy, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Label {
    Fault,
    /// Only a longer launch makes this a fault. `check` may warn of it, and `run` must not.
    Latent,
    Harmless,
}

/// One launch without one statement. Line 0 stands for the launch as it is.
pub struct Deletion {
    pub launch: String,
    pub line: usize,
    pub statement: String,
    replacement: String,
    /// Whether the GPU gave another result, failed or hung.
    pub shows_on_gpu: bool,
    pub hangs_on_gpu: bool,
    /// The number of reports from racecheck, synccheck and memcheck. A hang under a tool counts as one.
    pub sanitizer_reports: [usize; 3],
    pub label: Label,
}

impl Deletion {
    pub fn is_original(&self) -> bool {
        self.line == 0
    }

    pub fn is_faulty(&self) -> bool {
        self.label == Label::Fault
    }

    /// The first part of the launch's name, such as `triton` or `cub`.
    pub fn source(&self) -> &str {
        self.launch.split(['/', '-']).next().unwrap()
    }

    /// Every line keeps its number.
    pub fn apply(&self, ptx: &str) -> String {
        let mut lines = ptx
            .split('\n')
            .map(|it| it.replace('\t', " "))
            .collect_vec();
        if !self.is_original() {
            let line = &mut lines[self.line - 1];
            assert!(line.contains(&self.statement), "{self} is not in `{line}`");
            *line = line.replacen(&self.statement, &self.replacement, 1);
        }
        lines.join("\n")
    }
}

impl std::fmt::Display for Deletion {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}\t{}\t{}", self.launch, self.line, self.statement)
    }
}

fn rows<const COLUMNS: usize>(path: &Path) -> Vec<[String; COLUMNS]> {
    let text = fs::read_to_string(path).unwrap_or_else(|it| panic!("{}: {it}", path.display()));
    let cells = |row: &str| {
        row.split('\t')
            .map(String::from)
            .collect_array()
            .expect(row)
    };
    text.lines().skip(1).map(cells).collect()
}

/// Reads a folder's tables. Each launch's original comes before its deletions.
pub fn read(folder: &Path) -> Vec<Deletion> {
    let mut deletions = Vec::new();
    for [launch, line, statement, replacement, gpu, tools @ ..] in
        rows::<8>(&folder.join("measured.tsv"))
    {
        deletions.push(Deletion {
            label: if line == "0" {
                Label::Harmless
            } else {
                Label::Fault
            },
            line: line.parse().unwrap(),
            shows_on_gpu: gpu != "same",
            hangs_on_gpu: gpu == "hung",
            sanitizer_reports: tools.map(|cell| match cell.as_str() {
                "-" => 0,
                "hung" => 1,
                count => count.parse().unwrap(),
            }),
            launch,
            statement,
            replacement,
        });
    }
    for [launch, line, statement, label, _reason] in rows(&folder.join("labels.tsv")) {
        let name = format!("{launch}\t{line}\t{statement}");
        let labelled = deletions.iter_mut().find(|it| it.to_string() == name);
        labelled.expect(&name).label = label.parse().expect(&label);
    }
    deletions
}
