//! One file, and how its language is told.

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ptxgen_sources::{Language, MAX_BYTES, NotText, Quirk, text_of};
use ptxgen_syntax::Lexer;

use super::input::Input;
use super::paths;
use super::skipped::{Reason, Skipped};

/// A file that was named, or found in a folder. A folder yields all its files, whatever their names.
#[derive(Debug)]
pub(crate) struct Entry<'a> {
    /// The path that reports show.
    pub path: PathBuf,
    /// The absolute path that patterns are matched against.
    pub place: PathBuf,
    /// Whether the user named the file, and not only a folder above it.
    pub is_named: bool,
    /// The language that the file's extension or the user gives.
    pub language: Option<Language>,
    pub origin: Origin<'a>,
}

#[derive(Debug)]
pub(crate) enum Origin<'a> {
    /// The file's real path.
    Disk(PathBuf),
    Memory(&'a [u8]),
    /// The entry is a folder that cannot be listed, for this reason.
    Unlisted(std::io::Error),
}

/// What a file of text holds.
pub(crate) struct Text {
    /// Only a named file can lack a language.
    pub language: Option<Language>,
    pub text: String,
    pub quirk: Option<Quirk>,
}

pub(super) fn language_by_extension(path: &Path) -> Option<Language> {
    path.extension()?;
    Language::of(path)
}

impl<'a> Entry<'a> {
    /// The entry of an input that must be one module.
    pub fn of_module(input: &'a Input) -> Self {
        let (path, origin) = match input {
            Input::Path(path) => (path, Origin::Disk(path.clone())),
            Input::InMemory { name, bytes } => (name, Origin::Memory(bytes)),
        };
        Self {
            path: path.clone(),
            place: paths::place(path),
            is_named: true,
            language: Some(Language::Ptx),
            origin,
        }
    }

    pub fn name(&self) -> String {
        self.path.to_string_lossy().into_owned()
    }

    pub fn real_path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Disk(path) => Some(path),
            Origin::Memory(_) | Origin::Unlisted(_) => None,
        }
    }

    /// Returns the number of bytes, or 0 if that is not known.
    pub fn size(&self) -> u64 {
        match &self.origin {
            Origin::Disk(path) => path.metadata().map_or(0, |it| it.len()),
            Origin::Memory(bytes) => bytes.len() as u64,
            Origin::Unlisted(_) => 0,
        }
    }

    pub fn bytes(&self) -> Result<Cow<'a, [u8]>> {
        let path = match &self.origin {
            Origin::Disk(path) => path,
            Origin::Memory(bytes) => return Ok(Cow::Borrowed(bytes)),
            Origin::Unlisted(error) => bail!("cannot list the folder: {error}"),
        };
        let file = std::fs::File::open(path).context("cannot open it")?;
        let (size, limit) = (file.metadata()?.len(), MAX_BYTES as u64);
        ensure!(size <= limit, NotText::TooLarge);
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.take(limit + 1)
            .read_to_end(&mut bytes)
            .context("cannot read it")?;
        Ok(bytes.into())
    }

    /// Reads the file. Returns `None` for a file in a folder that is in no known language.
    pub fn text(&self) -> Result<Option<Text>> {
        let is_wanted =
            self.is_named || self.language.is_some() || matches!(self.origin, Origin::Unlisted(_));
        // Headers of C++ often have no extension, and neither has standard input.
        let may_be_header = self.path.extension().is_none();
        if !is_wanted && !may_be_header {
            return Ok(None);
        }
        let mut text = match self.decoded() {
            Err(error) if !is_wanted && error.is::<NotText>() => return Ok(None),
            text => text?,
        };
        if starts_as_module(&text.text) {
            text.language = Some(Language::Ptx);
        } else if text.language.is_none() && may_be_header {
            text.language = self.language_by_contents(&text.text);
        }
        Ok((is_wanted || text.language.is_some()).then_some(text))
    }

    /// Reads the file as text, whatever its language.
    pub fn decoded(&self) -> Result<Text> {
        let bytes = self.bytes()?;
        let decoded = text_of(&bytes)?;
        Ok(Text {
            language: self.language,
            text: decoded.text,
            quirk: decoded.quirk,
        })
    }

    /// Tells a header or a Python script from a licence, a Makefile or a shell script.
    fn language_by_contents(&self, text: &str) -> Option<Language> {
        if let Some(script) = text.strip_prefix("#!") {
            let interpreter = script.lines().next()?;
            return interpreter.contains("python").then_some(Language::Python);
        }
        const SIGNS_OF_C: [&str; 4] = ["#include", "#if", "#pragma", "asm"];
        let is_c = if self.is_named {
            SIGNS_OF_C.iter().any(|word| text.contains(word))
        } else {
            text.lines().any(is_line_of_c)
        };
        is_c.then_some(Language::C)
    }

    pub fn skipped(&self, reason: Reason) -> Skipped {
        Skipped {
            file: self.name(),
            is_folder: false,
            reason,
        }
    }
}

fn starts_as_module(text: &str) -> bool {
    let first = Lexer::new(text).find(|token| !token.is(b';'));
    first.is_some_and(|first| first.text == ".version")
}

/// Whether a line has a directive that no comment of a script resembles, or starts an `asm` statement.
fn is_line_of_c(line: &str) -> bool {
    const DIRECTIVES: [&str; 6] = [
        "#include <",
        "#include \"",
        "#pragma ",
        "#ifndef ",
        "#ifdef ",
        "#define ",
    ];
    const STATEMENTS: [&str; 4] = ["asm(\"", "asm (\"", "asm volatile", "__asm__"];
    DIRECTIVES.iter().any(|it| line.starts_with(it))
        || STATEMENTS.iter().any(|it| line.contains(it))
}
