//! HTML to sections: headings, and the text under each rubric.

mod blocks;

use itertools::Itertools;
use scraper::{ElementRef, Html};

use crate::prose::Block;

/// One `<section>`, without those inside it.
#[derive(Debug, Clone, Default)]
pub struct PageSection {
    pub anchor: String,
    pub number: String,
    /// The title, with code between backticks.
    pub title: String,
    /// The index of the section that holds it.
    pub parent: Option<usize>,
    /// The rubrics, in order. What stands before the first has an empty name.
    pub rubrics: Vec<(String, Vec<Block>)>,
}

impl PageSection {
    /// The blocks under every rubric whose name starts with `name`.
    pub fn under(&self, name: &str) -> Vec<Block> {
        let rubrics = self
            .rubrics
            .iter()
            .filter(|(rubric, _)| rubric.starts_with(name));
        rubrics.flat_map(|(_, blocks)| blocks).cloned().collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.rubrics
            .iter()
            .any(|(rubric, _)| rubric.starts_with(name))
    }

    /// The listings under a rubric, as one text.
    pub fn code_under(&self, name: &str) -> String {
        fn listings(blocks: Vec<Block>) -> Vec<String> {
            let of_block = |block: Block| match block {
                Block::Code(code) => vec![code],
                Block::List(items) => listings(items.concat()),
                Block::Paragraph(_) | Block::Table(_) => Vec::new(),
            };
            blocks.into_iter().flat_map(of_block).collect()
        }
        listings(self.under(name))
            .iter()
            .map(|code| code.trim_end())
            .join("\n")
    }
}

/// Every section that has an anchor, in the order of the page.
pub fn sections(html: &str) -> Vec<PageSection> {
    let document = Html::parse_document(html);
    let mut sections = Vec::new();
    let mut pending: Vec<(ElementRef<'_>, Option<usize>)> = vec![(document.root_element(), None)];
    while let Some((element, parent)) = pending.pop() {
        let mut holder = parent;
        if let Some(anchor) = element.attr("id")
            && is_section(element)
        {
            holder = Some(sections.len());
            sections.push(read_section(element, anchor, parent));
        }
        let children = element.children().rev().filter_map(ElementRef::wrap);
        pending.extend(children.map(|child| (child, holder)));
    }
    sections
}

/// Older generators of the manual wrote `<div class="section">`.
fn is_section(element: ElementRef<'_>) -> bool {
    let name = element.value().name();
    name == "section" || (name == "div" && has_class(element, "section"))
}

fn has_class(element: ElementRef<'_>, class: &str) -> bool {
    element
        .attr("class")
        .is_some_and(|classes| classes.split_ascii_whitespace().any(|name| name == class))
}

/// The manual goes down to `<h8>`, which HTML does not have.
fn is_heading(element: ElementRef<'_>) -> bool {
    element
        .value()
        .name()
        .strip_prefix('h')
        .is_some_and(|level| level.parse::<u8>().is_ok())
}

fn read_section(element: ElementRef<'_>, anchor: &str, parent: Option<usize>) -> PageSection {
    let mut section = PageSection {
        anchor: anchor.to_owned(),
        parent,
        ..PageSection::default()
    };
    let mut rubric = (String::new(), Vec::new());
    for child in element.child_elements().filter(|&child| !is_section(child)) {
        if is_heading(child) {
            let heading = blocks::line(child);
            let title = heading.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
            section.number = heading[..heading.len() - title.len()]
                .trim_end_matches('.')
                .to_owned();
            section.title = title.trim().to_owned();
        } else if has_class(child, "rubric") {
            section.rubrics.push(std::mem::replace(
                &mut rubric,
                (blocks::line(child), Vec::new()),
            ));
        } else {
            blocks::push_element(child, &mut rubric.1);
        }
    }
    section.rubrics.push(rubric);
    section
}
