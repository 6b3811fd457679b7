//! Reads a version of the manual into the user's database.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use ptxgen_files::cache_folder;
use ptxgen_isa_model::{
    Disposition, Form, Isa, Manual, Problem, SectionKind, Version, public_origin,
};
use ptxgen_isa_rules::expand::expand;
use ptxgen_isa_rules::review::{gaps, unreviewed_changes};
use ptxgen_isa_store::drop_in_background;
use ptxgen_scraper::download::{Downloader, Event};
use ptxgen_scraper::{address, limits, read_manual, text};
use serde::Serialize;

use crate::database::{Database, warn_of_set_aside};
use crate::entry::{Answer, Error, Ptxgen};
use crate::notices::Notices;
use crate::words::printable;
use crate::{builtin, variables};

const DOWNLOADING: &str = "Downloading";

#[derive(Debug, Clone)]
pub struct ScrapeRequest {
    /// A saved page, or an address, to read in place of NVIDIA's.
    pub from: Option<String>,
    /// Whether to store a page that lacks much of the known manual of its version.
    pub force: bool,
    /// Whether to download a page that the cache has.
    pub refresh: bool,
    /// The longest wait for the server.
    pub timeout: Duration,
    /// A mirror of NVIDIA's CUDA documentation. The default is `PTXGEN_DOCS_URL`, else NVIDIA's site.
    pub docs_url: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct ScrapeResult {
    pub database: PathBuf,
    pub has_changed: bool,
    pub version: Version,
    pub counts: Counts,
    /// The lines that could not be read. The rest is stored.
    pub problems: Vec<Problem>,
    /// What the manual has changed since the last review.
    pub unreviewed_changes: Vec<String>,
}

/// What the stored version has.
#[derive(Debug, Serialize)]
pub struct Counts {
    pub instructions: usize,
    pub special_registers: usize,
    pub directives: usize,
    pub targets: usize,
    pub forms: usize,
    /// The forms that only an earlier manual or edition documents.
    pub dropped_forms: usize,
    /// The forms that no ptxas has judged.
    pub unmeasured_forms: usize,
    pub unreviewed_forms: usize,
}

impl Ptxgen {
    /// Reads the manual of the version that the options name.
    pub fn scrape(&self, request: &ScrapeRequest) -> Result<Answer<ScrapeResult>, Error> {
        self.answer(|database| scrape(request, database))
    }
}

fn scrape(request: &ScrapeRequest, database: &Database) -> Result<ScrapeResult> {
    let version = database
        .isa
        .context("say which manual to read, such as `--isa 9.5`")?;
    let (origin, page) = match &request.from {
        Some(path) if !is_url(path) => read_file(Path::new(path), version)?,
        _ => download(request, version, &database.notices)?,
    };
    let curated = builtin::curated()?;
    let snapshot = builtin::snapshot();
    let (read, results) = rayon::join(
        || read_manual(&page, version, &origin, &curated),
        || snapshot.results(),
    );
    let (manual, mut problems) = read.with_context(|| format!("{origin} is refused"))?;
    let accept = |known: &Manual, whose: &str| {
        let gaps = gaps(&manual, known);
        ensure!(
            request.force || gaps.is_empty(),
            "{origin} is refused: beside the {whose} manual of PTX ISA {version} it lacks {}. \
             Fetch or save the whole page again, with --refresh if it was downloaded; --force stores it as it is",
            printable(&gaps.join("; "))
        );
        Ok(())
    };
    if snapshot.versions()?.contains(&version) {
        accept(&snapshot.manual_of(version)?, "built-in")?;
    }
    let (isa, unexpanded) = expand(manual.clone(), &curated);
    problems.extend(unexpanded);
    let changes = unreviewed_changes(&isa, &curated);

    let results = results?;
    let isa = results.lend_to(isa);
    drop_in_background(results);
    let saved = database.save(&isa, &page, |stored| accept(stored, "stored"))?;

    for problem in &problems {
        database.notices.warn(printable(&problem.to_string()));
    }
    for change in &changes {
        database.notices.warn(printable(change));
    }
    warn_of_set_aside(saved.set_aside, &database.notices);
    if let Some(&newest) = database.stored_versions()?.last() {
        database.note_if_older(newest)?;
    }
    let result = ScrapeResult {
        database: database.path().to_owned(),
        has_changed: saved.has_changed,
        version,
        counts: Counts::of(&saved.isa),
        problems,
        unreviewed_changes: changes,
    };
    drop_in_background((isa, saved));
    Ok(result)
}

impl Counts {
    fn of(isa: &Isa) -> Self {
        let sections = |kind: SectionKind| {
            let sections = isa.manual.sections_of(kind);
            sections.filter(|section| section.is_documented()).count()
        };
        let forms =
            |wanted: &dyn Fn(&Form) -> bool| isa.forms.iter().filter(|it| wanted(it)).count();
        Self {
            instructions: sections(SectionKind::Instruction),
            special_registers: sections(SectionKind::SpecialRegister),
            directives: sections(SectionKind::Directive),
            targets: isa.manual.targets.iter().len(),
            forms: isa.forms.len(),
            dropped_forms: forms(&|form| !isa.manual.rule(form.rule).is_documented()),
            unmeasured_forms: forms(&|form| form.verdict.is_none()),
            unreviewed_forms: forms(&|form| form.disposition == Disposition::RawOnly),
        }
    }
}

fn is_url(from: &str) -> bool {
    from.split_once("://")
        .is_some_and(|(scheme, _)| ["http", "https"].contains(&&*scheme.to_lowercase()))
}

/// The page's public address, and its text.
fn download(
    request: &ScrapeRequest,
    version: Version,
    notices: &Notices,
) -> Result<(String, String)> {
    let report = |event: Event<'_>| match event {
        Event::Cached { url } => notices.status(&format!(
            "Using the cached copy of {url}; --refresh fetches it again."
        )),
        Event::Received { bytes, total } => {
            // The stage ends below, since a server may name no size, or a wrong one.
            let total = total.unwrap_or_default().max(bytes + 1);
            notices.step(DOWNLOADING, bytes as usize, total as usize);
        }
        Event::Retrying { failure, pause } => {
            notices.status(&format!("Trying again in {pause:?}: {failure}"));
        }
    };
    let downloader = Downloader {
        cache: cache_folder().map(|folder| folder.join("manuals")),
        refresh: request.refresh,
        timeout: request.timeout,
        report: &report,
    };
    let fetched = match &request.from {
        Some(url) => downloader.fetch(url, version),
        None => {
            let mirror = variables::get("PTXGEN_DOCS_URL");
            let mirror = mirror.as_ref().map(|it| it.to_string_lossy());
            let site = request.docs_url.as_deref().or(mirror.as_deref());
            let history = builtin::snapshot().manual()?.releases;
            downloader.find(site.unwrap_or(address::NVIDIA), version, &history)
        }
    };
    notices.step(DOWNLOADING, 0, 0);
    fetched.map_err(|error| {
        anyhow!(
            "cannot download the manual of PTX ISA {version}\n{error}\n\
             Open the page in a browser, save it as HTML, and run `ptxgen scrape --isa {version} --from FILE`."
        )
    })
}

/// The name of a saved page, and its text.
fn read_file(path: &Path, version: Version) -> Result<(String, String)> {
    let shown = public_origin(&path.to_string_lossy());
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| {
            file.take(limits::MAX_PAGE_BYTES as u64 + 1)
                .read_to_end(&mut bytes)
        })
        .with_context(|| {
            format!(
                "cannot read {shown}; --from takes the manual's saved index.html, or an address"
            )
        })?;
    let page = text::decode(&bytes, version).with_context(|| format!("{shown} is refused"))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Ok((public_origin(&name), page))
}
