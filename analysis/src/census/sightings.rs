//! The places where a project uses each spelling.

use std::path::PathBuf;

use ptxgen_isa_model::{Floors, Form, Manual};
use rustc_hash::FxHashMap;

use crate::check::Checker;
use crate::reader::{HOLE, Lines, Module, Position, Use};
use crate::source::{Build, Call, File, Fragments, Language, extract_for};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sighting {
    /// A spelling or a special register, with `*` for a part that the source computes.
    pub spelling: String,
    pub line: usize,
    /// Whether it stands in a PTX file or in inline assembly, and not in just any string.
    pub is_assembly: bool,
}

/// The form that a statement's operands pick, and what it needs as they are written.
type Picked<'a> = (&'a Form, Floors);

/// One use of a spelling.
#[derive(Debug, Clone)]
pub(super) struct Occurrence<'a> {
    /// As it was written, with `*` for a part that the source computes.
    pub spelling: String,
    pub position: Position,
    pub is_assembly: bool,
    pub form: Option<Picked<'a>>,
}

/// What tells the form that a use is.
#[derive(Clone, Copy)]
pub(super) struct Resolver<'r, 'a> {
    pub checker: &'r Checker<'a>,
    /// The form of each function of the Rust crate, by its name.
    pub functions: &'r dyn Fn(&str) -> Option<&'a Form>,
}

/// The spellings in one source on its own, whatever their operands. [`usages`](super::usages)
/// also follows headers and targets.
pub fn sightings(source: &str, language: Language) -> Vec<Sighting> {
    let file = File {
        path: PathBuf::new(),
        language,
        text: source.to_owned(),
    };
    let found = occurrences(std::slice::from_ref(&file), &Build::default(), None, None);
    let sighting = |occurrence: Occurrence<'_>| Sighting {
        spelling: occurrence.spelling,
        line: occurrence.position.line,
        is_assembly: occurrence.is_assembly,
    };
    found.into_iter().flatten().map(sighting).collect()
}

/// Those of each file, in its order.
pub(super) fn occurrences<'a>(
    files: &[File],
    build: &Build,
    manual: Option<&Manual>,
    resolver: Option<Resolver<'_, 'a>>,
) -> Vec<Vec<Occurrence<'a>>> {
    let extractions = extract_for(files, std::slice::from_ref(build), manual);
    let mut by_file = Vec::new();
    for (file, extraction) in files.iter().zip(&extractions) {
        let (lines, mut found) = (Lines::new(&file.text), Vec::new());
        let mut add = |module: &Module<'_>, is_assembly: bool, origin: &dyn Fn(usize) -> usize| {
            for (spelling, offset, form) in uses(module, resolver) {
                let position = lines.position(origin(offset));
                found.push(Occurrence {
                    spelling,
                    position,
                    is_assembly,
                    form,
                });
            }
        };
        if file.language == Language::Ptx {
            add(&Module::read_fragment(&file.text, &[]), true, &|offset| {
                offset
            });
        }
        for (snippet, module) in Fragments::read(extraction).iter() {
            add(module, snippet.is_assembly(), &|offset| {
                snippet.text.origin(offset)
            });
        }
        for (offset, call) in &extraction.calls {
            let (spelling, form) = match call {
                Call::Macro(spelling) => (spelling.clone(), None),
                Call::Function(name) => match resolver.and_then(|it| (it.functions)(name)) {
                    Some(form) => (
                        form.spelling.to_string(),
                        Some((form, Floors::clone(&form.floors))),
                    ),
                    None => continue,
                },
            };
            let position = lines.position(*offset);
            found.push(Occurrence {
                spelling,
                position,
                is_assembly: true,
                form,
            });
        }
        // The variants of a statement share places.
        found.sort_by(|a, b| (a.position, &a.spelling).cmp(&(b.position, &b.spelling)));
        found.dedup_by(|a, b| {
            (a.position, &a.spelling, &a.form) == (b.position, &b.spelling, &b.form)
        });
        by_file.push(found);
    }
    by_file
}

/// Each instruction and special register: its spelling, its offset and its form.
fn uses<'a>(
    module: &Module<'_>,
    resolver: Option<Resolver<'_, 'a>>,
) -> Vec<(String, usize, Option<Picked<'a>>)> {
    let forms: FxHashMap<usize, _> = resolver
        .map(|it| it.checker.forms_by_offset(module))
        .unwrap_or_default();
    let mut found = Vec::new();
    for (used, offsets) in &module.uses {
        let spelling = match used {
            Use::Instruction { spelling, .. } if spelling != HOLE => spelling.replace(HOLE, "*"),
            Use::SpecialRegister(name) => (*name).to_owned(),
            _ => continue,
        };
        let form = forms.get(&offsets[0]);
        found.extend(
            offsets
                .iter()
                .map(|&offset| (spelling.clone(), offset, form.cloned())),
        );
    }
    found
}
