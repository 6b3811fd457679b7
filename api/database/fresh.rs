//! ISA versions as today's rules expand them.

use anyhow::{Context, Result};
use ptxgen_isa_model::{Manual, Version};
use ptxgen_isa_rules::Curated;
use ptxgen_isa_rules::expand::expand;
use ptxgen_isa_store::drop_in_background;
use ptxgen_isa_store::snapshot::{self, PartialReader};
use ptxgen_isa_store::store::{Basis, Store};
use ptxgen_scraper::read_manual;

use crate::builtin;
use crate::notices::Notices;

/// A built-in version, as a database in memory.
pub fn built_in_store(version: Version) -> Result<Store> {
    let isa = snapshot::load_version(builtin::snapshot_files(), &builtin::curated()?, version)
        .context("cannot read the built-in snapshot")?;
    let mut store = Store::in_memory(&builtin::schema()?)?;
    store.save_built_in(&isa, builtin::RULES)?;
    drop_in_background(isa);
    Ok(store)
}

/// A built-in version, to be read with no database. A version that nobody has reviewed yet needs one.
pub fn built_in_reader(version: Version) -> Result<Option<PartialReader<'static>>> {
    let reviewed = builtin::reviewed()?;
    if !reviewed.versions.contains(&version) {
        return Ok(None);
    }
    let curated = || anyhow::Ok(Curated::parse(builtin::curated_files())?);
    PartialReader::new(builtin::snapshot(), version, &reviewed, curated).map(Some)
}

/// Expands again each version of `store` that other rules expanded, and keeps what was measured.
pub fn refresh(store: &mut Store, notices: &Notices) -> Result<()> {
    store.expand_again(builtin::RULES, |stored, basis| {
        let (curated, version) = (builtin::curated()?, stored.version);
        let corrected = corrected_manual(stored, basis, &curated);
        let is_corrected = corrected.is_some();
        let (isa, problems) = expand(corrected.unwrap_or_else(|| stored.clone()), &curated);
        if !is_corrected && !problems.is_empty() {
            notices.warn(format!(
                "an earlier ptxgen misread {} line(s) of the manual of PTX ISA {version}, which are left out; \
                 `ptxgen scrape --isa {version}` reads it again",
                problems.len()
            ));
        }
        let results = builtin::snapshot().results()?;
        Ok(results.lend_to(isa))
    })
}

/// The manual as today's errata and scraper read it, if its page is known.
fn corrected_manual(stored: &Manual, basis: Option<&Basis>, curated: &Curated) -> Option<Manual> {
    let (version, source) = (stored.version, &stored.source);
    let built_in = || builtin::snapshot().manual_of(version).ok();
    match basis? {
        Basis::Page(page) => {
            let read = read_manual(page, version, &source.origin, curated);
            read.ok().map(|(manual, _)| manual)
        }
        Basis::BuiltIn => built_in(),
        Basis::BuiltInPage => built_in().map(|manual| Manual {
            source: source.clone(),
            ..manual
        }),
    }
}
