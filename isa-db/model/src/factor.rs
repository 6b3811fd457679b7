//! Sets of spellings in the brace notation of shells: `ld{,.weak}.global{.u32,.s32}`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

/// A few products that, with no overlap, give exactly `spellings`.
pub fn factor<'a>(spellings: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    products(spellings.into_iter().collect())
}

fn products(mut set: BTreeSet<&str>) -> Vec<String> {
    let mut found = Vec::new();
    while !set.is_empty() {
        let mut tails: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for text in set.iter().filter(|text| !text.is_empty()) {
            let (head, tail) = text.split_at(
                text.char_indices()
                    .skip(1)
                    .find(|&(_, c)| c == '.')
                    .map_or(text.len(), |(at, _)| at),
            );
            tails.entry(head).or_default().insert(tail);
        }
        // The qualifier with the most after it tends to be the earliest slot, which should go
        // first.
        let Some(widest) = tails.values().min_by_key(|tails| {
            (
                Reverse(tails.len()),
                Reverse(tails.iter().map(|tail| tail.len()).sum::<usize>()),
            )
        }) else {
            found.push(String::new());
            break;
        };
        let mut heads: Vec<&str> = tails
            .iter()
            .filter(|(_, head_tails)| head_tails.is_superset(widest))
            .map(|(&head, _)| head)
            .collect();
        set.retain(|text| {
            !heads.iter().any(|head| {
                text.strip_prefix(head)
                    .is_some_and(|tail| widest.contains(tail))
            })
        });
        if set.is_superset(widest) {
            set.retain(|text| !widest.contains(text));
            heads.insert(0, "");
        }
        let head = if let [only] = heads[..] {
            only.to_owned()
        } else {
            format!("{{{}}}", heads.join(","))
        };
        found.extend(
            products(widest.clone())
                .into_iter()
                .map(|tail| format!("{head}{tail}")),
        );
    }
    found
}

/// The spellings of one product.
pub fn unfactor(product: &str) -> Vec<String> {
    let mut spellings = vec![String::new()];
    for part in product.split(['{', '}']).filter(|part| !part.is_empty()) {
        spellings = spellings
            .iter()
            .cartesian_product(part.split(',').collect_vec())
            .map(|(head, tail)| [head, tail].concat())
            .collect();
    }
    spellings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_grid_is_one_product() {
        let spellings = unfactor("ld{,.weak}{,.global,.local}.nc{.s32,.u32}");
        assert_eq!(spellings.len(), 12);
        assert_eq!(
            factor(spellings.iter().map(String::as_str)),
            ["ld{,.weak}{,.global,.local}.nc{.s32,.u32}"]
        );
    }

    #[test]
    fn every_subset_of_a_grid_comes_back_exactly() {
        let grid = unfactor("x{,.a}{,.a2,.b}{,.c}");
        for mask in 0u32..1 << grid.len() {
            let subset = grid
                .iter()
                .enumerate()
                .filter(|(index, _)| mask >> index & 1 == 1)
                .map(|(_, text)| text.as_str());
            let subset: Vec<&str> = subset.sorted().collect();
            let back: Vec<String> = factor(subset.clone())
                .iter()
                .flat_map(|product| unfactor(product))
                .sorted()
                .collect();
            assert_eq!(back, subset);
        }
    }
}
