//! Finds the PTX in C, C++, CUDA, Rust, Python and Julia, with no compiler.
//!
//! [`extract`] turns each `asm` statement, and each other string that reads as PTX, into plain PTX
//! with a map back to the file. [`Fragments`] reads those as [`reader`](crate::reader) reads modules.

mod brackets;
mod c;
mod language;
mod lexer;
mod lexicon;
mod loose;
mod reach;
mod rust;
mod script;
mod snippet;
mod template;
mod text;

use std::path::PathBuf;

use itertools::Itertools;
use ptxgen_isa_model::{Manual, Target, Version};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use c::Define;
pub use language::Language;
pub use snippet::{Call, Extraction};

pub(crate) use snippet::{Declared, Dialect, Origin, Snippet, Truth};
pub(crate) use template::UNIQUE;

use crate::reader::{HOLE, Module};
use lexer::Lexer;
use lexicon::Lexicon;

#[derive(Debug)]
pub struct File {
    /// The headers that it includes are looked for from here upwards.
    pub path: PathBuf,
    pub language: Language,
    pub text: String,
}

/// One way to compile the sources. A condition on something that it leaves open is undecided.
#[derive(Debug, Clone, Default)]
pub struct Build {
    pub target: Option<Target>,
    pub version: Option<Version>,
    pub cuda: Option<Version>,
    pub defines: Vec<Define>,
}

/// What the reader of each language needs.
#[derive(Clone, Copy)]
struct Reading<'a> {
    lexicon: &'a Lexicon<'a>,
    compiler: &'a c::Compiler<'a>,
    /// Whether the text is itself a string of some file.
    is_embedded: bool,
}

/// What each file holds in any of `builds`.
pub fn extract(files: &[File], builds: &[Build], manual: &Manual) -> Vec<Extraction> {
    extract_for(files, builds, Some(manual))
}

/// With no manual, every dotted word may be a spelling.
pub(crate) fn extract_for(
    files: &[File],
    builds: &[Build],
    manual: Option<&Manual>,
) -> Vec<Extraction> {
    let lexicon = manual.map(Lexicon::new).unwrap_or_default();
    let headers = c::Headers::load(files);
    let project = c::Project::new(&headers);
    let predefined = builds.iter().map(c::predefined).collect_vec();
    let compilers = builds.iter().zip(&predefined);
    let compilers = compilers
        .map(|(build, text)| c::Compiler::new(build, text))
        .collect_vec();
    let reading = |compiler| Reading {
        lexicon: &lexicon,
        compiler,
        is_embedded: false,
    };
    let readings = compilers.iter().map(reading).collect_vec();
    let of_file = |file: &File| {
        let readings = readings.iter();
        let tokens = || Lexer::new(&file.text, file.language).collect_vec();
        merged(match file.language {
            Language::Ptx => Vec::new(),
            Language::C => c::extract(file, &project, readings.as_slice()),
            Language::Rust => {
                let tokens = tokens();
                readings
                    .map(|reading| rust::extract(&tokens, reading))
                    .collect()
            }
            Language::Python | Language::Julia => {
                let tokens = tokens();
                readings
                    .map(|reading| script::extract(&file.text, &tokens, file.language, reading))
                    .collect()
            }
        })
    };
    files.par_iter().map(of_file).collect()
}

/// Makes one of what each build finds in a file.
fn merged(by_build: Vec<Extraction>) -> Extraction {
    let (mut all, builds) = (Extraction::default(), by_build.len());
    let mut places = FxHashMap::default();
    let mut left_out = FxHashMap::<usize, usize>::default();
    for (build, found) in by_build.into_iter().enumerate() {
        for snippet in found.snippets {
            let truth = snippet.presence[0];
            let text = snippet.text.as_str().to_owned();
            let key = (
                snippet.span.start,
                snippet.ordinal,
                text,
                snippet.bindings.clone(),
                snippet.declared,
            );
            let place = *places.entry(key).or_insert_with(|| {
                let presence = vec![Truth::No; builds];
                all.snippets.push(Snippet {
                    presence,
                    ..snippet
                });
                all.snippets.len() - 1
            });
            let presence = &mut all.snippets[place].presence[build];
            *presence = truth.max(*presence);
        }
        for offset in found.left_out {
            *left_out.entry(offset).or_default() += 1;
        }
        all.unread.extend(found.unread);
        all.calls = found.calls;
    }
    all.snippets
        .sort_by_key(|snippet| (snippet.span.start, snippet.ordinal));
    all.unread.sort_by_key(|(span, why)| (span.start, *why));
    all.unread.dedup();
    let everywhere = left_out.into_iter().filter(|&(_, count)| count == builds);
    all.left_out = everywhere.map(|(offset, _)| offset).sorted().collect();
    all
}

/// The PTX of one file, read.
#[derive(Debug)]
pub struct Fragments<'a> {
    pub(crate) extraction: &'a Extraction,
    /// One for each snippet.
    pub(crate) modules: Vec<Module<'a>>,
}

impl<'a> Fragments<'a> {
    pub fn read(extraction: &'a Extraction) -> Self {
        let read =
            |snippet: &'a Snippet| Module::read_fragment(snippet.text.as_str(), &snippet.bindings);
        Self {
            extraction,
            modules: extraction.snippets.iter().map(read).collect(),
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&'a Snippet, &Module<'a>)> {
        self.extraction.snippets.iter().zip(&self.modules)
    }

    /// The whole spellings of its statements and special registers.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        let statements = self
            .iter()
            .filter(|(snippet, _)| snippet.origin != Origin::Mention);
        let spellings = statements.flat_map(|(_, module)| module.spellings());
        spellings.filter(|spelling| !spelling.contains(HOLE))
    }
}
