//! What one file is checked for.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use ptxgen_binaries::Driver;
use ptxgen_check::check::Request;
use ptxgen_isa_model::Manual;
use ptxgen_sources::{Build, Language};

use super::choices::Choices;
use super::command_line::CommandLine;
use crate::check::policy::Policy;
use crate::filters::{known_release, known_version};
use crate::notices::Notices;
use crate::target_names::TargetList;
use crate::words::printable;

/// The choices for a file, with their names resolved. Files with the same choices share one value.
#[derive(Debug)]
pub struct Settings {
    pub request: Request,
    /// `None` stands for the newest driver.
    pub driver: Option<Driver>,
    /// The ways in which a source is compiled. A build with no target leaves the target open.
    pub builds: Arc<[Build]>,
    pub policy: Policy,
    /// The language that the configuration gives the file.
    pub language: Option<Language>,
}

impl Settings {
    /// The settings with no flags, no build and no configuration.
    pub fn plain(manual: &Manual, notices: &Notices) -> Result<Self> {
        let none = Choices::default();
        Self::new(&none, &[], &none, manual, notices)
    }

    /// The flags win over the build's command `lines`, which win over the configuration.
    pub fn new(
        configured: &Choices,
        lines: &[&CommandLine],
        flags: &Choices,
        manual: &Manual,
        notices: &Notices,
    ) -> Result<Self> {
        let mut choices = configured.clone();
        choices.overlay(flags);
        if let Some(version) = choices.ptx {
            known_version(version, manual)?;
        }
        let cuda = choices.cuda.map(|it| known_release(it, manual, notices));
        let mut request = Request {
            targets: Vec::new(),
            ptx: choices.ptx,
            cuda: cuda.transpose()?,
            retarget: choices.retarget.unwrap_or(false),
        };
        // Only a toolkit limits a GPU's target. The GPU itself loads modules of any older version.
        let toolkit = request.cuda.map(|cuda| cuda.ptx);
        let read = |names: &[String]| TargetList::read(names, manual, toolkit, notices);
        let chosen = read(choices.targets.as_deref().unwrap_or_default())?;
        let installed = chosen
            .native_driver
            .as_deref()
            .map(str::parse)
            .transpose()?;
        let version = request.version().unwrap_or(manual.version);

        let no_line = [&CommandLine::default()];
        let mut builds = Vec::new();
        for line in if lines.is_empty() { &no_line } else { lines } {
            let mut targets = Vec::new();
            if flags.targets.is_none() {
                for name in line.targets.chunks(1) {
                    match read(name) {
                        Ok(list) => targets.extend(list.targets()),
                        Err(error) => notices.warn(printable(&format!(
                            "the build's target {} is not checked: {error:#}",
                            name[0]
                        ))),
                    }
                }
            }
            if targets.is_empty() {
                targets = chosen.targets();
            }
            let open = Build {
                target: None,
                version: Some(version),
                cuda: choices.cuda.or(manual.first_cuda(version)),
                defines: [&*configured.defines, &line.defines, &flags.defines].concat(),
                include_paths: line.searched_paths(),
            };
            builds.extend(targets.iter().map(|&target| Build {
                target: Some(target),
                ..open.clone()
            }));
            if targets.is_empty() {
                builds.push(open);
            }
        }
        request.targets = builds.iter().flat_map(|it| it.target).unique().collect();
        Ok(Self {
            request,
            driver: flags.driver.or(installed).or(configured.driver),
            builds: builds.into_iter().unique().collect(),
            policy: Policy {
                severities: choices.severities.into_iter().collect(),
            },
            language: choices.language,
        })
    }
}
