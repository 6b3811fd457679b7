//! Any paragraphs are read or reported, and the clauses that they give expand.

#![no_main]

#[path = "../../tests/scrape/page.rs"]
mod page;

use std::sync::LazyLock;

use ptxgen_isa_model::{Manual, Version};
use ptxgen_isa_rules::Curated;
use ptxgen_isa_rules::expand::expand;
use ptxgen_scraper::notes::{self, Notes};
use ptxgen_scraper::prose::Block;

static CURATED: LazyLock<Curated> = LazyLock::new(|| {
    Curated::parse([("vocabulary.toml", ptxgen_data::curated("vocabulary.toml"))]).unwrap()
});

static MANUAL: LazyLock<Manual> = LazyLock::new(|| {
    ptxgen_scraper::read_manual(
        &page::page("9.1", page::STIR),
        Version::new(9, 1),
        "",
        &CURATED,
    )
    .unwrap()
    .0
});

/// A line is a paragraph, and one that starts with `-` is a list of one item.
fn block(line: &str) -> Block {
    match line.strip_prefix('-') {
        Some(item) => Block::List(vec![vec![Block::Paragraph(item.to_owned())]]),
        None => Block::Paragraph(line.to_owned()),
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut manual = MANUAL.clone();
    manual.sections.truncate(1);
    let blocks: Vec<Block> = text.lines().map(block).collect();
    let (section, notes) = (
        &manual.sections[0],
        Notes {
            ptx_isa: &blocks,
            target_isa: &blocks,
        },
    );
    let curation = CURATED.of(&section.anchor, manual.version);
    manual.sections[0].clauses = notes::read(
        section,
        &notes,
        &manual.targets,
        &curation,
        &CURATED.vocabulary,
    )
    .0;
    let (_, problems) = expand(manual, &CURATED);
    assert_eq!(problems, []);
});
