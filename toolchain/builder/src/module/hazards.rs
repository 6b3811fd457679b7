//! Warns of the missing fences and waits that a kernel's control flow shows.

use std::collections::HashMap;
use std::fs;

use itertools::Itertools;
use ptxgen_hazards::{Hazard, Site};

use super::lines::{Lines, Place};
use super::tree::Tree;

const ALLOW: &str = "// ptxgen: allow";

pub(super) fn warnings(tree: &Tree<'_>, lines: &Lines<'_>) -> Vec<String> {
    let mut hazards = ptxgen_hazards::find(tree.text);
    hazards.retain(|it| !it.is_tolerated);
    if hazards.is_empty() {
        return Vec::new();
    }
    let steps = tree
        .steps()
        .map(|it| (it.instruction.spelling_span.start, it));
    let steps: HashMap<_, _> = steps.collect();
    let place_of = |site: &Site| lines.place_of(steps.get(&site.offset)?);
    let words = |site: &Site| match place_of(site) {
        Some(place) => place.to_string(),
        None => "at no line of the crate".to_owned(),
    };
    let is_allowed = |hazard: &Hazard| {
        let mut places = hazard
            .other
            .iter()
            .chain([&hazard.site])
            .filter_map(place_of);
        places.any(|place| is_allowed_at(&place, hazard.kind.code()))
    };
    hazards.retain(|it| !is_allowed(it));
    let warning = |hazard: &Hazard| format!("{} [{}]", hazard.message(words), hazard.kind.code());
    hazards.iter().map(warning).unique().collect()
}

/// Whether a comment on the line, or alone on the line before, allows the code.
fn is_allowed_at(place: &Place, code: &str) -> bool {
    let text = fs::read_to_string(&place.file).unwrap_or_default();
    let line = |number: u32| text.lines().nth(number.checked_sub(1)? as usize);
    let before = line(place.line - 1).filter(|it| it.trim_start().starts_with(ALLOW));
    let allows = |line: &str| {
        let Some((_, rest)) = line.split_once(ALLOW) else {
            return false;
        };
        match rest
            .trim()
            .strip_prefix('(')
            .and_then(|it| it.split_once(')'))
        {
            Some((codes, _)) => codes.split(',').any(|it| it.trim() == code),
            None => rest.trim().is_empty() || rest.trim().starts_with("--"),
        }
    };
    line(place.line).into_iter().chain(before).any(allows)
}
