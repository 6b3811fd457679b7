//! Turns offsets into lines of the module, and of the sources that its `.loc` directives name.

use std::iter::successors;

use ptxgen_syntax::{Location, Span};
use rustc_hash::FxHashMap;

use crate::hazard::{Hazard, Site, SourceLine};
use crate::program::Outline;
use crate::rules::Finding;

const MOST_CALLERS: usize = 32;

pub(crate) struct Sites<'a> {
    outline: &'a Outline<'a>,
    line_breaks: Vec<usize>,
    /// For each `.loc`, the earlier one that it is inlined at.
    callers: Vec<Option<usize>>,
}

impl<'a> Sites<'a> {
    pub fn new(outline: &'a Outline<'a>) -> Self {
        let mut latest = FxHashMap::<Location, usize>::default();
        let mut callers = Vec::new();
        for (index, loc) in outline.locs.iter().enumerate() {
            callers.push(loc.caller.and_then(|it| latest.get(&it).copied()));
            latest.extend(loc.location.map(|it| (it, index)));
        }
        Self {
            outline,
            line_breaks: memchr::memchr_iter(b'\n', outline.text.as_bytes()).collect(),
            callers,
        }
    }

    pub fn hazard(&self, finding: Finding) -> Hazard {
        Hazard {
            kind: finding.kind,
            is_tolerated: finding.is_tolerated,
            site: self.site(finding.at),
            other: finding.other.map(|it| self.site(it)),
            claim: finding.claim,
            cure: finding.cure,
        }
    }

    fn site(&self, spelling: Span) -> Site {
        let (offset, locs) = (spelling.start, &self.outline.locs);
        let nearest = locs.partition_point(|it| it.offset < offset).checked_sub(1);
        let chain = successors(nearest, |&loc| self.callers[loc]).take(MOST_CALLERS);
        let mut source = Vec::new();
        for Location { file, line, column } in chain.filter_map(|loc| locs[loc].location) {
            // Compilers give line 0 to code that belongs to no line.
            if let Some(&file) = self.outline.files.get(&file)
                && line != 0
            {
                let file = file.to_owned();
                source.push(SourceLine { file, line, column });
            }
        }
        let words = self.outline.text[spelling.range()].split_whitespace();
        Site {
            offset,
            line: 1 + self.line_breaks.partition_point(|&it| it < offset),
            spelling: words.collect(),
            source,
        }
    }
}
