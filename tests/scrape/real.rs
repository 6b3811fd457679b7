//! The pages in `PTXGEN_MANUALS`.

use ptxgen::builtin;
use ptxgen_isa_model::{Disposition, Isa, SectionKind, Target, Version};
use ptxgen_isa_rules::Curated;
use ptxgen_isa_rules::expand::{expand, unexplained_losses};
use ptxgen_isa_store::snapshot::Snapshot;
use ptxgen_scraper::{read_manual, text};

use crate::support::{manual, ptxgen, root, succeeds};

/// Fails on any line that is not read.
fn read(version: &str, curated: &Curated) -> Isa {
    let bytes = std::fs::read(manual(version)).unwrap();
    let version: Version = version.parse().unwrap();
    let (manual, unread) = read_manual(
        &text::decode(&bytes, version).unwrap(),
        version,
        "a page",
        curated,
    )
    .unwrap();
    let (isa, unexpanded) = expand(manual, curated);
    assert_eq!([unread, unexpanded].concat(), []);
    Snapshot::new(builtin::snapshot_files())
        .results()
        .unwrap()
        .lend_to(isa)
}

fn counts(isa: &Isa) -> [usize; 2] {
    [SectionKind::Instruction, SectionKind::SpecialRegister]
        .map(|kind| isa.manual.sections_of(kind).count())
}

fn target(name: &str) -> Target {
    name.parse().unwrap()
}

#[test]
#[cfg_attr(not(has_manuals), ignore = "PTXGEN_MANUALS is not set")]
fn all_of_9_5_is_read_every_curated_rule_matches_and_nothing_is_lost_unexplained() {
    let curated = builtin::curated().unwrap();
    let isa = read("9.5", &curated);
    assert_eq!(counts(&isa), [223, 37]);
    assert_eq!(unexplained_losses(&isa, &curated), [""; 0]);
    assert_eq!(curated.dead_rules(&isa.manual, None), [""; 0]);

    let manual = &isa.manual;
    let deprecated = manual
        .sections
        .iter()
        .filter(|section| section.deprecated)
        .map(|section| section.names.join(" "));
    assert_eq!(
        deprecated.collect::<Vec<_>>(),
        ["shfl", "vote", ".maxnctapersm"]
    );
    assert!(
        manual
            .sections
            .iter()
            .all(|section| section.summary.is_some())
    );
    assert_eq!(
        (manual.targets.iter().len(), manual.releases.len()),
        (46, 48)
    );
    assert_eq!(manual.targets.get(target("101a")).unwrap().family, "sm_11x");
    assert_eq!(manual.targets.current_name(target("101f")), target("110f"));
    assert_eq!(
        manual.version_of_cuda(Version::new(12, 6)),
        Some(Version::new(8, 5))
    );
    let bases: Vec<Target> = manual
        .targets
        .bases(target("107f"))
        .into_iter()
        .filter(|base| base.number >= 100)
        .collect();
    assert_eq!(
        bases,
        ["100", "100f", "101", "103", "103f", "107"].map(target)
    );
}

#[test]
#[cfg_attr(not(has_manuals), ignore = "PTXGEN_MANUALS is not set")]
fn all_of_9_4_is_read_and_the_rules_that_end_with_it_match() {
    let curated = builtin::curated().unwrap();
    let isa = read("9.4", &curated);
    assert_eq!(counts(&isa), [221, 35]);
    assert_eq!(unexplained_losses(&isa, &curated), [""; 0]);
    assert_eq!(
        curated.dead_rules(&isa.manual, Some(isa.manual.version)),
        [""; 0]
    );
    assert!(isa.candidates().all(|form| form.verdict.is_some()));
}

#[test]
#[cfg_attr(not(has_manuals), ignore = "PTXGEN_MANUALS is not set")]
fn all_of_9_2_is_read_and_takes_results_within_its_own_versions_and_targets() {
    let curated = builtin::curated().unwrap();
    let isa = read("9.2", &curated);
    assert_eq!(counts(&isa), [198, 33]);
    assert_eq!(
        curated.dead_rules(&isa.manual, Some(isa.manual.version)),
        [""; 0]
    );
    assert!(
        isa.forms
            .iter()
            .all(|form| form.disposition != Disposition::RawOnly)
    );
    let mut cells = isa.forms.iter().flat_map(|form| form.floors.iter());
    assert!(cells.all(|(target, floor)| target.number != 107 && floor.min <= isa.manual.version));
    let fp8 = isa
        .forms
        .iter()
        .find(|form| form.spelling.as_str() == "cvt.rn.satfinite.e4m3x2.f32")
        .unwrap();
    assert!(fp8.verdict.is_some());
    assert_eq!(
        fp8.floors.get(target("89")).unwrap().min,
        Version::new(8, 1)
    );
}

#[test]
#[cfg_attr(not(has_manuals), ignore = "PTXGEN_MANUALS is not set")]
fn a_scrape_of_the_pages_gives_the_committed_snapshot() {
    let folder = tempfile::tempdir().unwrap();
    let snapshot = Snapshot::new(builtin::snapshot_files());
    for version in snapshot.versions().unwrap() {
        let page = manual(&version.to_string());
        // A file's name is recorded as its origin.
        let origin = snapshot.manual_of(version).unwrap().source.origin;
        std::fs::copy(page, folder.path().join(&origin)).unwrap();
        let isa = format!("--isa={version}");
        succeeds(ptxgen(folder.path()).args(["scrape", "--strict", &isa, "--from", &origin]));
    }
    succeeds(ptxgen(folder.path()).args(["snapshot", "--out", "fresh"]));
    for (name, _) in builtin::snapshot_files() {
        let [fresh, committed] = [folder.path().join("fresh"), root().join("data/snapshot")]
            .map(|dir| std::fs::read(dir.join(name)).unwrap());
        assert!(
            fresh == committed,
            "{name} is out of date: run scripts/rebuild-snapshot"
        );
    }
}
