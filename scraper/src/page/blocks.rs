//! Elements to [`Block`]s.

use ego_tree::NodeRef;
use ego_tree::iter::Edge;
use itertools::Itertools;
use scraper::{ElementRef, Node};

use super::{has_class, is_section};
use crate::prose::Block;

/// Markup below this depth is read as plain text, which bounds the recursion.
const MAX_DEPTH: usize = 32;

pub(super) fn push_element(element: ElementRef<'_>, blocks: &mut Vec<Block>) {
    push(element, blocks, 0);
}

fn push(element: ElementRef<'_>, blocks: &mut Vec<Block>, depth: usize) {
    let contents = |element: ElementRef<'_>| {
        let mut blocks = Vec::new();
        push_children(element, &mut blocks, depth + 1);
        blocks
    };
    if is_section(element) {
        return;
    }
    if depth > MAX_DEPTH {
        return push_paragraph(&line(element), blocks);
    }
    match element.value().name() {
        "script" | "style" => {}
        "pre" => blocks.push(Block::Code(element.text().collect())),
        "ul" | "ol" => blocks.push(Block::List(
            element.child_elements().map(contents).collect(),
        )),
        "dl" => {
            let mut items: Vec<Vec<Block>> = Vec::new();
            for child in element.child_elements() {
                match items.last_mut() {
                    Some(item) if child.value().name() != "dt" => item.extend(contents(child)),
                    _ => items.push(contents(child)),
                }
            }
            blocks.push(Block::List(items));
        }
        "table" => {
            let rows = element
                .child_elements()
                .flat_map(|part| part.child_elements());
            let rows = rows.filter(|row| row.value().name() == "tr");
            blocks.push(Block::Table(
                rows.map(|row| row.child_elements().map(line).collect())
                    .collect(),
            ));
        }
        _ => push_children(element, blocks, depth + 1),
    }
}

fn push_children(element: ElementRef<'_>, blocks: &mut Vec<Block>, depth: usize) {
    const BLOCKS: [&str; 9] = [
        "blockquote",
        "div",
        "dl",
        "ol",
        "p",
        "pre",
        "section",
        "table",
        "ul",
    ];
    let mut text = String::new();
    for child in element.children() {
        match ElementRef::wrap(child).filter(|child| BLOCKS.contains(&child.value().name())) {
            Some(block) => {
                push_paragraph(&std::mem::take(&mut text), blocks);
                push(block, blocks, depth);
            }
            None => write_inline(child, &mut text),
        }
    }
    push_paragraph(&text, blocks);
}

fn push_paragraph(text: &str, blocks: &mut Vec<Block>) {
    if !text.trim().is_empty() {
        blocks.push(Block::Paragraph(text.split_whitespace().join(" ")));
    }
}

/// All of an element's text as one line.
pub(super) fn line(element: ElementRef<'_>) -> String {
    let mut text = String::new();
    write_inline(*element, &mut text);
    text.split_whitespace().join(" ")
}

fn write_inline(node: NodeRef<'_, Node>, text: &mut String) {
    let is_permalink = |node: NodeRef<'_, Node>| {
        ElementRef::wrap(node).is_some_and(|link| has_class(link, "headerlink"))
    };
    let mut in_permalink = false;
    for edge in node.traverse() {
        let (Edge::Open(node) | Edge::Close(node)) = edge;
        match (node.value(), edge) {
            (Node::Text(content), Edge::Open(_)) if !in_permalink => text.push_str(content),
            (Node::Element(element), _) if element.name() == "code" => text.push('`'),
            (Node::Element(element), _) if matches!(element.name(), "br" | "p") => text.push(' '),
            (Node::Element(element), _) if element.name() == "a" && is_permalink(node) => {
                in_permalink = !in_permalink
            }
            _ => {}
        }
    }
}
