//! `show`, `query`, `check` and `layout`. Each answers in JSON.

use std::path::PathBuf;
use std::sync::Mutex;

use ptxgen::check::{BaselineUse, CheckRequest, ConfigChoice};
use ptxgen::filters::Filters;
use ptxgen::inputs::Input;
use ptxgen::layout::LayoutRequest;
use ptxgen::query::{Query, Ranking};
use ptxgen::{Answer, Options, Ptxgen};
use ptxgen_isa_model::cuda::parse_release;
use ptxgen_sources::Define;
use pyo3::prelude::*;
use serde::Serialize;

use crate::errors::{Caller, UnknownNameError, json, value_of};
use crate::keywords::{Keywords, codes};
use crate::threads::{in_turn, lock};

/// The entry for some data. It is kept, since it keeps its database open.
pub fn entry(options: Options) -> Ptxgen {
    static ENTRIES: Mutex<Vec<(Options, Ptxgen)>> = Mutex::new(Vec::new());
    let mut entries = lock(&ENTRIES);
    let is_same = |it: &Options| it.db == options.db && it.isa == options.isa;
    if let Some((_, known)) = entries.iter().find(|it| is_same(&it.0)) {
        return known.clone();
    }
    let new = Ptxgen::new(options.clone());
    entries.push((options, new.clone()));
    new
}

fn entry_for(keywords: &Keywords) -> PyResult<Ptxgen> {
    let (db, isa) = (keywords.one("db")?, keywords.one("isa")?);
    Ok(entry(Options { db, isa }))
}

fn ask<T: Serialize + Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<Answer<T>, ptxgen::Error> + Send,
) -> PyResult<String> {
    let value = value_of(py, in_turn(py, work)?, Caller::Package)?;
    py.detach(move || json(&value))
}

#[pyfunction]
pub fn show(py: Python<'_>, questions: Vec<String>, keywords: Keywords) -> PyResult<String> {
    let ptxgen = entry_for(&keywords)?;
    let answer = in_turn(py, || ptxgen.show(&questions))?;
    let shown = value_of(py, answer, Caller::Package)?;
    let Some(unknown) = shown.iter().find(|it| !it.is_known()) else {
        return json(&shown);
    };
    if unknown.topic.is_some() {
        let words = ptxgen::words::printable(&unknown.query);
        let message = format!("no form has all the words of `{words}`; try fewer");
        return Err(UnknownNameError::new_err(message));
    }
    let query = &unknown.query;
    let miss = in_turn(py, || ptxgen.explain_miss(query))?;
    let miss = value_of(py, miss, Caller::Package)?;
    Err(UnknownNameError::new_err(miss.to_string()))
}

#[pyfunction]
pub fn query(py: Python<'_>, keywords: Keywords) -> PyResult<String> {
    keywords.refuse_both("ptx", "cuda")?;
    let filters = Filters {
        opcode: keywords.words("opcode"),
        category: keywords.words("category"),
        globs: keywords.words("match"),
        disposition: keywords.many("disposition")?,
        evidence: keywords.many("evidence")?,
        since: keywords.one("since")?,
        target: keywords.one("target")?,
        not_target: keywords.words("not_target"),
        needs: keywords.one("needs")?,
        ptx: keywords.one("ptx")?,
        cuda: keywords.one_by("cuda", parse_release)?,
        lowering: keywords.many("lowering")?,
    };
    let ranking = keywords.one_by("sort", |word| match word {
        "latency" => Ok(Ranking::Latency),
        "throughput" => Ok(Ranking::Throughput),
        _ => Err("give latency or throughput"),
    })?;
    let (ptxgen, refused) = (entry_for(&keywords)?, keywords.is_set("refused"));
    ask(py, || ptxgen.query(&Query { filters, refused }, ranking))
}

/// Each source is a path, with the contents if no file has them.
#[pyfunction]
pub fn check(
    py: Python<'_>,
    sources: Vec<(PathBuf, Option<Vec<u8>>)>,
    keywords: Keywords,
) -> PyResult<String> {
    keywords.refuse_both("ptx", "cuda")?;
    let undefined = keywords.many::<Define>("undefine")?;
    let mut defines: Vec<Define> = keywords.many("define")?;
    defines.extend(undefined.into_iter().map(Define::undefined));
    let request = CheckRequest {
        inputs: sources.into_iter().map(input).collect(),
        targets: keywords.words("target"),
        ptx: keywords.one("ptx")?,
        cuda: keywords.one_by("cuda", parse_release)?,
        driver: keywords.one("driver")?,
        extract: None,
        retarget: keywords.is_set("retarget"),
        defines,
        allow: codes("allow", &keywords.words("allow"))?,
        deny: codes("deny", &keywords.words("deny"))?,
        language: keywords.one("language")?,
        exclude: keywords.words("exclude"),
        config: match keywords.one("config")? {
            Some(path) => ConfigChoice::File(path),
            None if keywords.is_set("no_config") => ConfigChoice::None,
            None => ConfigChoice::Nearest,
        },
        compile_commands: keywords.one("compile_commands")?,
        baseline: keywords.one("baseline")?.map(BaselineUse::Compare),
    };
    let ptxgen = entry_for(&keywords)?;
    ask(py, || ptxgen.check(&request))
}

pub fn input((name, contents): (PathBuf, Option<Vec<u8>>)) -> Input {
    match contents {
        Some(bytes) => Input::InMemory { name, bytes },
        None => Input::Path(name),
    }
}

#[pyfunction]
pub fn layout(py: Python<'_>, spelling: String, keywords: Keywords) -> PyResult<String> {
    let place = |word: &str| {
        word.parse::<u32>()
            .or(Err("give a whole number, from 0 up"))
    };
    let values = keywords.many("select")?;
    let request = LayoutRequest {
        spelling,
        operand: keywords.one("operand")?,
        thread: keywords.one_by("thread", place)?,
        at: keywords
            .one_by("row", place)?
            .zip(keywords.one_by("column", place)?),
        select: keywords
            .words("selectors")
            .into_iter()
            .zip(values)
            .collect(),
    };
    let ptxgen = entry_for(&keywords)?;
    ask(py, || ptxgen.layout(&request))
}
