use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use ptxgen::builtin;
use ptxgen::database::warn_of_set_aside;
use ptxgen::words::{counted, printable};
use ptxgen_files::cache_folder;
use ptxgen_isa_model::{Disposition, Form, Isa, Manual, SectionKind, Version, public_origin};
use ptxgen_isa_rules::expand::expand;
use ptxgen_isa_rules::review::{gaps, unreviewed_changes};
use ptxgen_isa_store::drop_in_background;
use ptxgen_isa_store::snapshot::Snapshot;
use ptxgen_scraper::download::{DownloadError, Downloader, Event};
use ptxgen_scraper::{address, read_manual, text};

use crate::output::{self, warn};

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A saved page, or an address, to read in place of NVIDIA's
    #[arg(long, value_name = "FILE|URL")]
    from: Option<String>,
    /// Exit with status 1 if some line could not be read, or the manual has changes that nobody has reviewed
    #[arg(long)]
    strict: bool,
    /// Store the page even if it lacks much of the stored or built-in manual of its version
    #[arg(long)]
    force: bool,
    /// Download the page even if the cache has it
    #[arg(long)]
    refresh: bool,
    /// The longest wait for the server
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// A mirror of NVIDIA's CUDA documentation [default: PTXGEN_DOCS_URL, else NVIDIA's site]
    #[arg(long, value_name = "URL")]
    docs_url: Option<String>,
}

const EXAMPLES: &str = "\
Examples:
  ptxgen scrape --isa 9.5
  ptxgen scrape --isa 9.2 --from saved/index.html --strict";

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> anyhow::Result<ExitCode> {
    let database = &ptxgen.database();
    let version = database
        .isa
        .context("say which manual to read, such as `--isa 9.5`")?;
    let (origin, page) = args.page(version)?;
    let curated = builtin::curated()?;
    let snapshot = Snapshot::new(builtin::snapshot_files());
    let (read, results) = rayon::join(
        || read_manual(&page, version, &origin, &curated),
        || snapshot.results(),
    );
    let (manual, mut problems) = read.with_context(|| format!("{origin} is refused"))?;
    let accept = |known: &Manual, whose: &str| {
        let gaps = gaps(&manual, known);
        ensure!(
            args.force || gaps.is_empty(),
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
        warn(&printable(&problem.to_string()));
    }
    for change in &changes {
        warn(&printable(change));
    }
    warn_of_set_aside(saved.set_aside, &database.notices);
    let outcome = if saved.has_changed {
        "Wrote"
    } else {
        "Nothing changed in"
    };
    output::print_line(&format!(
        "{}\n{outcome} {}.",
        summary(&saved.isa),
        database.path().display()
    ))?;
    drop_in_background((isa, saved));
    if let Some(&newest) = database.stored_versions()?.last() {
        database.note_if_older(newest)?;
    }
    ensure!(
        !args.strict || problems.is_empty(),
        "{} line(s) could not be read, and the rest is stored; data/curated/ takes errata for them",
        problems.len()
    );
    ensure!(
        !args.strict || changes.is_empty(),
        "PTX ISA {version} is stored, with {} that nobody has reviewed; docs/new-isa.md says how to review them",
        counted(changes.len(), "change")
    );
    Ok(ExitCode::SUCCESS)
}

fn summary(isa: &Isa) -> String {
    let sections = |kind: SectionKind| {
        let sections = isa.manual.sections_of(kind);
        sections.filter(|section| section.is_documented()).count()
    };
    let count = |wanted: &dyn Fn(&Form) -> bool| isa.forms.iter().filter(|it| wanted(it)).count();
    let mut summary = format!(
        "PTX ISA {}: {} instructions with {} forms, {} sections of special registers, {} directives, {} targets.",
        isa.manual.version,
        sections(SectionKind::Instruction),
        isa.forms.len(),
        sections(SectionKind::SpecialRegister),
        sections(SectionKind::Directive),
        isa.manual.targets.iter().len(),
    );
    let remarks = [
        (
            count(&|form| !isa.manual.rule(form.rule).is_documented()),
            "are no longer documented, and come from an earlier manual or edition",
        ),
        (
            count(&|form| form.verdict.is_none()),
            "have only the manual's floors; `ptxgen verify` measures them",
        ),
        (
            count(&|form| form.disposition == Disposition::RawOnly),
            "are unreviewed; `ptxgen query --disposition raw-only` lists them",
        ),
    ];
    for (forms, remark) in remarks {
        if forms > 0 {
            summary += &format!("\n{forms} forms {remark}.");
        }
    }
    summary
}

impl Args {
    /// Where the page came from, and its text.
    fn page(&self, version: Version) -> anyhow::Result<(String, String)> {
        let is_url = |from: &str| {
            from.split_once("://")
                .is_some_and(|(scheme, _)| ["http", "https"].contains(&&*scheme.to_lowercase()))
        };
        match &self.from {
            None => {
                let history = builtin::snapshot()
                    .manual_of(builtin::snapshot().newest_version()?)?
                    .releases;
                self.download(version, |it| it.find(&self.docs_url(), version, &history))
            }
            Some(url) if is_url(url) => self.download(version, |it| it.fetch(url, version)),
            Some(path) => read_file(Path::new(path), version),
        }
    }

    fn docs_url(&self) -> String {
        let from_environment = || {
            Some(
                ptxgen::variables::get("PTXGEN_DOCS_URL")?
                    .to_string_lossy()
                    .into_owned(),
            )
        };
        self.docs_url
            .clone()
            .or_else(from_environment)
            .unwrap_or_else(|| address::NVIDIA.to_owned())
    }

    fn download(
        &self,
        version: Version,
        fetch: impl FnOnce(&Downloader<'_>) -> Result<(String, String), DownloadError>,
    ) -> anyhow::Result<(String, String)> {
        let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template(
            "Downloading {wide_bar} {bytes}/{total_bytes}",
        )?);
        let report = |event: Event<'_>| match event {
            Event::Cached { url } => output::progress(&format!(
                "Using the cached copy of {url}; --refresh fetches it again."
            )),
            Event::Received { bytes, total } => {
                bar.set_length(total.unwrap_or(bytes));
                bar.set_position(bytes);
            }
            Event::Retrying { failure, pause } => {
                bar.suspend(|| output::progress(&format!("Trying again in {pause:?}: {failure}")))
            }
        };
        let downloader = Downloader {
            cache: cache_folder().map(|folder| folder.join("manuals")),
            refresh: self.refresh,
            timeout: Duration::from_secs(self.timeout.into()),
            report: &report,
        };
        let fetched = fetch(&downloader);
        bar.finish_and_clear();
        fetched.map_err(|error| {
            anyhow!(
                "cannot download the manual of PTX ISA {version}\n{error}\n\
                 Open the page in a browser, save it as HTML, and run `ptxgen scrape --isa {version} --from FILE`."
            )
        })
    }
}

fn read_file(path: &Path, version: Version) -> anyhow::Result<(String, String)> {
    let shown = public_origin(&path.to_string_lossy());
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| {
            file.take(text::MAX_PAGE_BYTES as u64 + 1)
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
