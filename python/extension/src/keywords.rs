//! Keyword arguments, which the package hands over as the words that the command's flags would get.

use std::collections::HashMap;
use std::fmt::Display;
use std::str::FromStr;

use ptxgen::words::printable;
use ptxgen_binding::likeness::nearest;
use ptxgen_check::check::Code;
use pyo3::prelude::*;

use crate::errors::InvalidValueError;

#[derive(FromPyObject)]
pub struct Keywords(HashMap<String, Vec<String>>);

impl Keywords {
    pub fn words(&self, keyword: &str) -> Vec<String> {
        self.0.get(keyword).cloned().unwrap_or_default()
    }

    pub fn is_set(&self, keyword: &str) -> bool {
        self.words(keyword) == ["True"]
    }

    pub fn many<T: FromStr<Err: Display>>(&self, keyword: &str) -> PyResult<Vec<T>> {
        let words = self.words(keyword);
        (words.iter().map(|it| parse(keyword, it, str::parse))).collect()
    }

    pub fn one<T: FromStr<Err: Display>>(&self, keyword: &str) -> PyResult<Option<T>> {
        self.one_by(keyword, str::parse)
    }

    pub fn one_by<T, E: Display>(
        &self,
        keyword: &str,
        read: impl Fn(&str) -> Result<T, E>,
    ) -> PyResult<Option<T>> {
        match &self.words(keyword)[..] {
            [] => Ok(None),
            [word] => parse(keyword, word, read).map(Some),
            words => Err(InvalidValueError::new_err(format!(
                "`{keyword}` takes one value, and not {}",
                words.len()
            ))),
        }
    }

    pub fn refuse_both(&self, first: &str, second: &str) -> PyResult<()> {
        if self.words(first).is_empty() || self.words(second).is_empty() {
            return Ok(());
        }
        let message = format!("give either `{first}` or `{second}`, and not both");
        Err(InvalidValueError::new_err(message))
    }
}

pub fn parse<T, E: Display>(
    keyword: &str,
    word: &str,
    read: impl Fn(&str) -> Result<T, E>,
) -> PyResult<T> {
    read(word).map_err(|error| {
        let word = printable(word);
        InvalidValueError::new_err(format!("`{keyword}` cannot be `{word}`: {error}"))
    })
}

/// Reads the codes of diagnostics.
pub fn codes(keyword: &str, words: &[String]) -> PyResult<Vec<Code>> {
    let read = |word: &str| {
        word.parse().map_err(|_| {
            let near = nearest(word, Code::ALL.iter().map(|it| it.name()));
            format!("no diagnostic has that code; nearest: {}", near.join(", "))
        })
    };
    words.iter().map(|it| parse(keyword, it, read)).collect()
}
