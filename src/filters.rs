//! The flags that select forms.

use std::sync::Once;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use ptxgen_isa_db::cuda::{self, CudaRelease};
use ptxgen_isa_db::lookup::nearest;
use ptxgen_isa_db::store::Selection;
use ptxgen_isa_db::{Disposition, Evidence, LoweringClass, Manual, Target, Version};

use crate::output::warn;
use crate::{opcode_prefixes, target_names};

const HEADING: &str = "Filters";

// Not a doc comment, which clap would take as the help of each command that has these flags.
// Different flags must all hold. A flag that is repeated, or given a list with commas, asks for any
// of its values.
#[derive(Debug, Clone, Default, PartialEq, Eq, clap::Args)]
pub struct Filters {
    /// An opcode, or a longer start of the spelling such as cp.async.bulk
    #[arg(long, value_delimiter = ',', help_heading = HEADING)]
    pub opcode: Vec<String>,
    /// A heading of the manual, such as integer-arithmetic
    #[arg(long, value_delimiter = ',', help_heading = HEADING)]
    pub category: Vec<String>,
    /// A pattern for the whole spelling, with *, ? and [...]
    #[arg(long = "match", value_name = "GLOB", help_heading = HEADING)]
    pub globs: Vec<String>,
    /// How Rust reaches it: strict, generic, raw-only or out-of-scope
    #[arg(long, value_delimiter = ',', help_heading = HEADING)]
    pub disposition: Vec<Disposition>,
    /// How far it is proved: spelled, assembles, executes or validated
    #[arg(long, value_delimiter = ',', help_heading = HEADING)]
    pub evidence: Vec<Evidence>,
    /// First available in this ISA version or later
    #[arg(long, value_name = "VERSION", help_heading = HEADING)]
    pub since: Option<Version>,
    /// Usable on this target or GPU at some version
    #[arg(long, help_heading = HEADING)]
    pub target: Option<String>,
    /// Not usable on this target or GPU; with several, on none of them
    #[arg(long, value_name = "TARGET", value_delimiter = ',', help_heading = HEADING)]
    pub not_target: Vec<String>,
    /// Usable on this target, but on none whose features it inherits
    #[arg(long, value_name = "TARGET", help_heading = HEADING)]
    pub needs: Option<String>,
    /// Usable at this .version
    #[arg(long, value_name = "VERSION", help_heading = HEADING)]
    pub ptx: Option<Version>,
    /// Usable at the newest .version of this CUDA release
    #[arg(
        long,
        value_name = "RELEASE",
        conflicts_with = "ptx",
        value_parser = cuda::parse_release,
        help_heading = HEADING
    )]
    pub cuda: Option<Version>,
    /// Measured to be native, a sequence, emulated or a trap, on the target asked for or else on any
    #[arg(long, value_name = "CLASS", value_delimiter = ',', help_heading = HEADING)]
    pub lowering: Vec<LoweringClass>,
}

impl Filters {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether `--match` or `--disposition` is given.
    pub fn names_forms(&self) -> bool {
        !self.globs.is_empty() || !self.disposition.is_empty()
    }

    /// Whether no flag but `--target` is given.
    pub fn selects_only_a_target(&self) -> bool {
        Self {
            target: None,
            ..self.clone()
        }
        .is_empty()
    }

    /// The filters in one manual's terms. A name that it does not know is an error, not an empty
    /// answer.
    pub fn selection(&self, manual: &Manual) -> Result<Selection> {
        if let Some(ptx) = self.ptx {
            known_version(ptx, manual)?;
        }
        let cuda = self.cuda.map(|it| known_release(it, manual)).transpose()?;
        let version = self.ptx.or(cuda.map(|cuda| cuda.ptx));
        let resolve = |text: &String| -> Result<Target> {
            Ok(target_names::destination(text, manual, version)?.target)
        };
        let usable_target = |text: &String| {
            let target = resolve(text)?;
            if let Some(lack) = cuda.and_then(|cuda| cuda.lack_of(target, manual)) {
                bail!(lack);
            }
            Ok(target)
        };
        Ok(Selection {
            prefixes: self
                .opcode
                .iter()
                .map(|text| opcode_prefixes::of(text, manual))
                .flatten_ok()
                .try_collect()?,
            categories: self
                .category
                .iter()
                .map(|text| category(text, manual))
                .try_collect()?,
            globs: self.globs.clone(),
            dispositions: self.disposition.clone(),
            evidence: self.evidence.clone(),
            since: self.since,
            target: self.target.as_ref().map(usable_target).transpose()?,
            needs: self.needs.as_ref().map(usable_target).transpose()?,
            not_targets: self.not_target.iter().map(resolve).try_collect()?,
            version,
            lowering: self.lowering.clone(),
            ..Selection::default()
        })
    }
}

/// The CUDA release with this number. A warning says if the release is newer than the data.
pub fn known_release(number: Version, manual: &Manual) -> Result<CudaRelease> {
    // A command may select forms several times.
    static WARNED: Once = Once::new();
    let release = CudaRelease::find(number, manual)?;
    if release.is_newer_than_data {
        WARNED.call_once(|| {
            warn(&format!(
                "CUDA {number} is newer than this data, so the answer is for PTX {}; `ptxgen scrape --isa VERSION` reads a later manual",
                release.ptx
            ));
        });
    }
    Ok(release)
}

pub fn known_version(ptx: Version, manual: &Manual) -> Result<()> {
    let around = [
        manual.versions().rfind(|&version| version < ptx),
        manual.versions().find(|&version| version > ptx),
    ];
    ensure!(
        manual.versions().contains(&ptx),
        "the manual of PTX ISA {} has no version {ptx}; nearest: {}",
        manual.version,
        around.iter().flatten().join(", ")
    );
    Ok(())
}

/// Takes a category in any case and with spaces, or any part of one that no other has.
fn category(text: &str, manual: &Manual) -> Result<String> {
    let typed = text
        .to_lowercase()
        .split([' ', '_', '-'])
        .filter(|word| !word.is_empty())
        .join("-");
    let typed = typed.strip_suffix("-instructions").unwrap_or(&typed);
    let sections = manual
        .sections
        .iter()
        .filter(|section| !section.rules.is_empty());
    let all = sections
        .map(|section| section.category.as_str())
        .unique()
        .collect_vec();
    let within = all
        .iter()
        .filter(|name| name.contains(typed))
        .exactly_one()
        .ok();
    match all.iter().find(|name| **name == typed).or(within) {
        Some(category) => Ok(category.to_string()),
        None => {
            let nearest = nearest(typed, all.iter().copied()).join(", ");
            bail!(
                "`{text}` is not a category; nearest: {nearest}\nThe categories are {}.",
                all.join(", ")
            )
        }
    }
}
