//! Tells a spelling that the prose rules out from one that the manual never gives.

use crate::curated::Curated;
use ptxgen_isa_model::expr::Candidate;
use ptxgen_isa_model::{Manual, Slot};
use ptxgen_syntax::SpellingRef;

/// The curated reason why a spelling that some grid gives is no candidate. Its qualifiers may come
/// in any order.
pub fn forbidden<'a>(spelling: &str, manual: &Manual, curated: &'a Curated) -> Option<&'a str> {
    let Candidate {
        opcode, qualifiers, ..
    } = Candidate::spelled(spelling);
    let parts: Vec<&str> = qualifiers.iter().map(|&(_, part)| part).collect();
    let rules = manual
        .sections
        .iter()
        .flat_map(|section| section.rules.iter().map(move |rule| (section, rule)));
    rules
        .filter(|(_, rule)| rule.opcodes().any(|name| name == opcode))
        .find_map(|(section, rule)| {
            let candidate = Candidate {
                opcode,
                qualifiers: place(&parts, &rule.grid[1..])?,
                operands: Vec::new(),
            };
            let restrictions = curated
                .of(&section.anchor, manual.version)
                .all(|block| &block.forbid);
            let holding = restrictions.into_iter().find(|restriction| {
                restriction.when.holds(&candidate, &curated.vocabulary) == Ok(true)
            });
            holding.map(|restriction| restriction.why.as_str())
        })
}

/// Each part after the name of its slot, in the grid's order, if the slots can take them all.
fn place<'a>(parts: &[&'a str], slots: &'a [Slot]) -> Option<Vec<(&'a str, &'a str)>> {
    let [slot, later @ ..] = slots else {
        return parts.is_empty().then(Vec::new);
    };
    slot.values
        .iter()
        .filter(|value| value.is_empty() || value.starts_with('.'))
        .find_map(|value| {
            let (mut left, mut placed) = (parts.to_vec(), Vec::new());
            for part in SpellingRef::new(value).qualifier_names() {
                placed.push((
                    slot.name.as_str(),
                    left.remove(left.iter().position(|unplaced| *unplaced == part)?),
                ));
            }
            placed.extend(place(&left, later)?);
            Some(placed)
        })
}
