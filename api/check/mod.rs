//! `check`: what is wrong with PTX modules and with inline PTX, and where they can run.

mod baseline;
mod binaries;
mod comments;
mod diagnostic;
mod excerpt;
mod hazards;
mod help;
mod modules;
mod policy;
mod project;
mod report;
mod request;
mod sources;

use anyhow::{Result, bail};
use itertools::Itertools;
use ptxgen_check::check::Severity;
use ptxgen_sources::{File, Language};
use rayon::prelude::*;

pub use binaries::{ImageCount, LibrarySummary};
pub(crate) use comments::Comments;
pub use diagnostic::Diagnostic;
pub use excerpt::Excerpt;
pub(crate) use policy::{Policy, severities_of_flags};
pub use report::{BaselineCounts, Cause, CheckResult, Contents, FileReport};
pub use request::{BaselineUse, CheckRequest, ConfigChoice};

use crate::database::Database;
use crate::inputs::{Entry, Input, LANGUAGES, Reason, Skipped};
use crate::notices::Notices;
use crate::words::{printable, with_commas};
use crate::{Answer, Error, Ptxgen};
use baseline::Baseline;
use binaries::Fate;
use modules::ModuleFile;
use project::{Project, Settings, Task};
use request::Question;

/// About this much text of modules is held at once.
const BATCH_BYTES: u64 = 64 << 20;

impl Ptxgen {
    /// Checks modules, sources and binaries. A fault in a file is a diagnostic of the result, and no `Error`.
    pub fn check(&self, request: &CheckRequest) -> Result<Answer<CheckResult>, Error> {
        self.answer(|database| {
            let (question, notices) = (Question::new(database)?, &database.notices);
            let baseline = request.baseline.as_ref().map(Baseline::open).transpose()?;
            let (tasks, mut skipped) = Project::new(request, &question.manual, notices)?.files()?;
            let mut files = Vec::new();
            let fates = fates(&tasks, request, &question, notices)?;
            for (Task { entry, .. }, fate) in tasks.iter().zip(fates) {
                match fate {
                    Fate::Checked(reports) => {
                        for (name, report) in reports {
                            files.push(report.unwrap_or_else(|it| unreadable(name, &it, notices)));
                        }
                    }
                    Fate::Skipped(reason) => skipped.push(entry.skipped(reason)),
                }
            }
            skipped.sort_by(|a, b| a.file.cmp(&b.file));
            if files.is_empty() {
                complain_of_no_file(request, &skipped, notices)?;
            }
            Ok(CheckResult {
                baseline: baseline.map(|it| it.apply(&mut files)).transpose()?,
                files,
                skipped,
                manual: question.manual,
            })
        })
    }
}

/// Reads one module, and checks it for its own target, with no configuration and no search for hazards. Also returns the module's text.
pub(crate) fn module(entry: &Entry<'_>, database: &Database) -> Result<(FileReport, String)> {
    let question = Question::new(database)?;
    let read = entry.decoded()?;
    let file = ModuleFile {
        name: entry.name(),
        text: read.text,
        quirk: read.quirk,
        settings: Settings::plain(&question.manual, &database.notices)?.into(),
        finds_hazards: false,
    };
    let report = modules::check(std::slice::from_ref(&file), &question)?.remove(0)?;
    Ok((report, file.text))
}

/// Returns a fate for each task. What is not text in a known language may be a binary.
fn fates(
    tasks: &[Task<'_>],
    request: &CheckRequest,
    question: &Question<'_>,
    notices: &Notices,
) -> Result<Vec<Fate>> {
    let outcomes = outcomes(tasks, question)?;
    let others = outcomes.iter().positions(Option::is_none);
    let others = others.map(|place| &tasks[place]).collect_vec();
    let extract_into = request.extract.as_deref();
    let mut of_others =
        binaries::check(&others, tasks, extract_into, &question.manual, notices)?.into_iter();
    let mut fates = Vec::new();
    for (task, outcome) in tasks.iter().zip(outcomes) {
        match outcome {
            Some(report) => fates.push(Fate::Checked(vec![(task.entry.name(), report)])),
            None => fates.extend(of_others.next()),
        }
    }
    Ok(fates)
}

/// A file's report, or the reason why it cannot be read. A file in no known language has neither.
type Outcome = Option<Result<FileReport>>;

/// Returns an outcome for each task. Modules are checked in batches, which is far quicker than one by one. Sources
/// are checked all together, since a kernel in one file is followed into the functions of another.
fn outcomes(tasks: &[Task<'_>], question: &Question<'_>) -> Result<Vec<Outcome>> {
    let mut outcomes: Vec<Outcome> = tasks.iter().map(|_| None).collect();
    let (mut sources, mut places_of_sources) = (Vec::new(), Vec::new());
    for batch in batches(tasks) {
        let (mut modules, mut places_of_modules) = (Vec::new(), Vec::new());
        let files: Vec<_> = tasks[batch.clone()].par_iter().map(read).collect();
        for (place, file) in batch.zip(files) {
            match file {
                Ok(ReadFile::Module(file)) => {
                    modules.push(file);
                    places_of_modules.push(place);
                }
                Ok(ReadFile::Source(file)) => {
                    sources.push(file);
                    places_of_sources.push(place);
                }
                Ok(ReadFile::Other) => {}
                Err(error) => outcomes[place] = Some(Err(error)),
            }
        }
        let reports = modules::check(&modules, question)?;
        for (place, report) in places_of_modules.into_iter().zip(reports) {
            outcomes[place] = Some(report);
        }
    }
    let settings = places_of_sources.iter().map(|&it| &*tasks[it].settings);
    let reports = sources::check(&sources, &settings.collect_vec(), question)?;
    for (place, report) in places_of_sources.into_iter().zip(reports) {
        outcomes[place] = Some(Ok(report));
    }
    Ok(outcomes)
}

fn batches(tasks: &[Task<'_>]) -> Vec<std::ops::Range<usize>> {
    let (mut batches, mut start, mut bytes) = (Vec::new(), 0, 0);
    for (index, Task { entry, .. }) in tasks.iter().enumerate() {
        if entry.language.is_none_or(|it| it == Language::Ptx) {
            bytes += entry.size();
        }
        if bytes >= BATCH_BYTES || index + 1 == tasks.len() {
            batches.push(start..index + 1);
            (start, bytes) = (index + 1, 0);
        }
    }
    batches
}

enum ReadFile {
    Module(ModuleFile),
    Source(File),
    /// The file is a binary, or was found in a folder and is in no known language.
    Other,
}

/// Reads a file. A named file of no known language is taken for a module.
fn read(Task { entry, settings }: &Task<'_>) -> Result<ReadFile> {
    if binaries::is_binary(entry) {
        return Ok(ReadFile::Other);
    }
    let Some(read) = entry.text()? else {
        return Ok(ReadFile::Other);
    };
    Ok(match read.language {
        None | Some(Language::Ptx) => ReadFile::Module(ModuleFile {
            name: entry.name(),
            text: read.text,
            quirk: read.quirk,
            settings: settings.clone(),
            finds_hazards: true,
        }),
        Some(language) => ReadFile::Source(File {
            path: entry.path.clone(),
            language,
            text: read.text,
            builds: settings.builds.clone(),
        }),
    })
}

fn unreadable(name: String, error: &anyhow::Error, notices: &Notices) -> FileReport {
    let message = format!("cannot check {}: {error:#}", printable(&name));
    notices.add(Severity::Error, message);
    FileReport::unreadable(name, format!("{error:#}"))
}

/// Reading no file is an error, unless the project itself leaves out what was named, as it may in a hook.
fn complain_of_no_file(
    request: &CheckRequest,
    skipped: &[Skipped],
    notices: &Notices,
) -> Result<()> {
    let is_file = |input: &Input| matches!(input, Input::Path(path) if path.is_file());
    let names_only_files = !request.inputs.is_empty() && request.inputs.iter().all(is_file);
    let is_excluded = |it: &Skipped| matches!(it.reason, Reason::Excluded { .. });
    if names_only_files || skipped.iter().any(is_excluded) {
        notices.warn("every file was skipped, so nothing was checked");
        return Ok(());
    }
    let mut message = format!("found no file of {LANGUAGES}; name the project's sources");
    for example in skipped.iter().unique_by(|it| it.reason.name()) {
        let alike = skipped
            .iter()
            .filter(|it| it.reason.name() == example.reason.name());
        let line = format!("{}: {}", example.file, example.reason);
        message += &format!(
            "\n  {} skipped like {}",
            with_commas(alike.count()),
            printable(&line)
        );
    }
    bail!(message)
}
