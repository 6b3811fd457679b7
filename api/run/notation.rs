//! Arguments as they are written on a command line. No spelling needs quotes in a shell.

use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use ptxgen_launch::tensor::TensorBox;

use super::argument::{Argument, Buffer, Contents, Pointer, TensorMapArgument};
use super::map_options::MapOptions;
use super::request::{Assignment, Reading};
use crate::npy::element_named;
use crate::words::quoted;

const MOST_NESTING: usize = 32;

const SPELLINGS: &str = "write a number, TYPE:NUMBER, FILE.npy, NAME=zeros:TYPE:SHAPE, @NAME+OFFSET, [ FIELD … ], \
                         hex:DIGITS, bytes:FILE, buffer:VALUE or tensormap:BUFFER,box=SHAPE";
const MAP_OPTIONS: &str = "box, type, shape, strides, element-strides, interleave, swizzle, fill, \
                           and for im2col lower, upper, channels and pixels";

type Words<'w, 'i> = &'i mut dyn Iterator<Item = &'w str>;

impl Argument {
    /// Reads the arguments of a command line. A struct takes several words.
    pub fn parse_all(words: &[impl AsRef<str>]) -> Result<Vec<Self>> {
        let mut words = words.iter().map(AsRef::as_ref);
        let mut arguments = Vec::new();
        while let Some(word) = words.next() {
            let place = || format!("argument {}", arguments.len() + 1);
            let argument = value(word, &mut words, 0).with_context(place)?;
            arguments.push(argument);
        }
        Ok(arguments)
    }
}

/// Reads `NAME=VALUE`. Blanks part the words of a struct.
impl FromStr for Assignment {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (variable, text) = text.split_once('=').context("write NAME=VALUE")?;
        let words = match text.ends_with(']') {
            true => text.split_whitespace().collect(),
            false => vec![text],
        };
        let mut words = words.into_iter();
        let value = value(words.next().unwrap_or_default(), &mut words, 0)?;
        ensure!(words.next().is_none(), "give one value");
        let variable = variable.to_owned();
        Ok(Self { variable, value })
    }
}

/// Reads `NAME` or `NAME:TYPE`.
impl FromStr for Reading {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (variable, dtype) = match text.rsplit_once(':') {
            Some((name, dtype)) if !name.ends_with(':') => (name, Some(dtype.parse()?)),
            _ => (text, None),
        };
        let variable = variable.to_owned();
        Ok(Self { variable, dtype })
    }
}

/// Reads the value that starts with `word`.
fn value<'w>(word: &'w str, rest: Words<'w, '_>, depth: usize) -> Result<Argument> {
    ensure!(
        depth < MOST_NESTING,
        "it is nested more than {MOST_NESTING} deep"
    );
    if word == "[" {
        let mut fields = Vec::new();
        loop {
            match rest.next().context("a `[` has no `]`")? {
                "]" => return Ok(Argument::Struct(fields)),
                field => fields.push(value(field, rest, depth + 1)?),
            }
        }
    }
    let (name, unnamed) = split_name(word);
    if let Some(held) = unnamed.strip_prefix("buffer:") {
        let held = match held {
            "" => rest.next().context("`buffer:` needs a value")?,
            held => held,
        };
        let contents = Contents::Value(value(held, rest, depth + 1)?.into());
        return Ok(Argument::Pointer(Buffer::New { name, contents }.into()));
    }
    single_word(word).with_context(|| format!("`{}`", quoted(word)))
}

fn single_word(word: &str) -> Result<Argument> {
    if let Ok(number) = word.parse() {
        return Ok(Argument::Number(number));
    }
    ensure!(word != "]", "it closes no `[`");
    let has_bracket = word.starts_with('[') || word.ends_with(']');
    ensure!(
        !has_bracket || Path::new(word).is_file(),
        "write `[`, each field and `]` as separate words"
    );
    Ok(match word.split_once(':') {
        Some(("hex", digits)) => Argument::Bytes(bytes_in_hex(digits)?),
        Some(("bytes", path)) => Argument::BytesOf(path.into()),
        Some(("align", bytes)) => Argument::Align(whole(bytes)?),
        Some(("tensormap", text)) => Argument::TensorMap(tensor_map(text)?.into()),
        Some((element, numbers)) if !is_pointer(word) => {
            let element = element_named(element)?;
            Argument::Typed(element, numbers.split(',').map(str::parse).try_collect()?)
        }
        _ => Argument::Pointer(pointer(word)?),
    })
}

/// Splits `NAME=` from the start of a word, unless the whole word is the path of a file.
fn split_name(word: &str) -> (Option<String>, &str) {
    let is_of_name = |it: char| it.is_alphanumeric() || "_-.".contains(it);
    match word.split_once('=') {
        Some((name, rest))
            if !name.is_empty() && name.chars().all(is_of_name) && !Path::new(word).is_file() =>
        {
            (Some(name.to_owned()), rest)
        }
        _ => (None, word),
    }
}

fn split_offset(word: &str) -> (&str, u64) {
    if let Some((buffer, offset)) = word.rsplit_once('+')
        && let Ok(offset) = offset.parse()
    {
        return (buffer, offset);
    }
    (word, 0)
}

fn is_npy(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".npy")
}

/// Whether a word with a colon is meant as a pointer, and not as a type with its numbers.
fn is_pointer(word: &str) -> bool {
    let (name, buffer) = split_name(split_offset(word).0);
    name.is_some() || buffer.starts_with("zeros:") || is_npy(buffer)
}

fn pointer(word: &str) -> Result<Pointer> {
    let (word, offset) = split_offset(word);
    if let Some(name) = word.strip_prefix('@') {
        let buffer = Buffer::Earlier(name.to_owned());
        return Ok(Pointer { buffer, offset });
    }
    let (name, word) = split_name(word);
    let contents = if let Some(zeros) = word.strip_prefix("zeros:") {
        let (dtype, shape) = zeros
            .split_once(':')
            .context("write zeros:TYPE:SHAPE, as in zeros:f32:64x128")?;
        let (dtype, shape) = (dtype.parse()?, list(shape)?);
        Contents::Zeros { dtype, shape }
    } else if is_npy(word) {
        Contents::File(word.into())
    } else if word.starts_with("--") {
        bail!("a flag must stand before `--`");
    } else if name.is_some() {
        bail!("only a .npy file, `zeros:` and `buffer:` can have a name");
    } else {
        bail!("it is neither a number nor a .npy file; {SPELLINGS}");
    };
    let buffer = Buffer::New { name, contents };
    Ok(Pointer { buffer, offset })
}

fn whole<T: FromStr>(text: &str) -> Result<T> {
    let parsed = text.parse().ok();
    parsed.with_context(|| format!("`{}` is not a whole number in range", quoted(text)))
}

/// Reads a list such as `64x128`.
fn list<T: FromStr>(text: &str) -> Result<Vec<T>> {
    let numbers: Result<_> = text.split('x').map(whole).collect();
    numbers.context("write a shape such as 1024 or 64x128")
}

fn bytes_in_hex(digits: &str) -> Result<Vec<u8>> {
    let digits = digits.chars().filter(|&it| it != '_');
    let digits: Option<Vec<u32>> = digits.map(|it| it.to_digit(16)).collect();
    let digits = digits
        .filter(|it| it.len().is_multiple_of(2))
        .context("write two hexadecimal digits for each byte, from the lowest address up")?;
    let bytes = digits.chunks(2).map(|pair| (pair[0] << 4 | pair[1]) as u8);
    Ok(bytes.collect())
}

/// The notation has NumPy's order of dimensions, and a map has the reverse.
fn inside_out<T: FromStr>(text: &str) -> Result<Vec<T>> {
    Ok(list(text)?.into_iter().rev().collect())
}

/// Reads a choice. A size in bytes may lack its `B`.
fn choice<T: FromStr>(text: &str, choices: &str) -> Result<T> {
    let parsed = text.parse().or_else(|_| format!("{text}B").parse());
    parsed.ok().with_context(|| format!("write {choices}"))
}

fn tensor_map(text: &str) -> Result<TensorMapArgument> {
    let (buffer, options) = text.split_once(',').unwrap_or((text, ""));
    let pointer = pointer(buffer)?;
    let mut map = MapOptions::new(TensorBox::Tiled(Vec::new()));
    let (mut tile, mut lower, mut upper) = (None, None, None);
    let (mut channels, mut pixels) = (None, None);
    for option in options.split_terminator(',') {
        let (key, text) = option.split_once('=').unwrap_or((option, ""));
        let mut read = || {
            match key {
                "box" => tile = Some(inside_out(text)?),
                "lower" => lower = Some(inside_out(text)?),
                "upper" => upper = Some(inside_out(text)?),
                "channels" => channels = Some(whole(text)?),
                "pixels" => pixels = Some(whole(text)?),
                "shape" => map.sizes = Some(inside_out(text)?),
                "strides" => map.strides = Some(inside_out(text)?),
                "element-strides" => map.element_strides = Some(inside_out(text)?),
                "type" => map.element = Some(super::tensor_map::element_named(text)?),
                "interleave" => map.interleave = choice(text, "none, 16 or 32")?,
                "swizzle" => map.swizzle = choice(text, "none, 32, 64 or 128")?,
                "fill" => map.fill = choice(text, "zero or nan")?,
                _ => bail!("the options are {MAP_OPTIONS}; a list is written as in box=64x32"),
            }
            Ok(())
        };
        read().with_context(|| format!("`{}`", quoted(option)))?;
    }
    map.tensor_box = match (tile, lower, upper, channels, pixels) {
        (Some(tile), None, None, None, None) => TensorBox::Tiled(tile),
        (None, Some(lower_corner), Some(upper_corner), Some(channels), Some(pixels)) => {
            TensorBox::Im2col {
                lower_corner,
                upper_corner,
                channels,
                pixels,
            }
        }
        _ => bail!("give either box=SHAPE, or for im2col all of lower, upper, channels and pixels"),
    };
    Ok(TensorMapArgument {
        pointer,
        options: map,
    })
}
