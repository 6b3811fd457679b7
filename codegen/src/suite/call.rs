//! The Rust that calls one form with the words of a row.

use itertools::Itertools;
use ptxgen_isa_model::{Direction, Form, Operand};
use serde::{Serialize, Serializer};

use super::scene;
use crate::rust::{Interface, Parameter, Passing, function_path, selector_name};

/// The way to a form.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// Its named function, if it has one.
    Function,
    Macro,
}

#[derive(Debug, Clone)]
pub struct Call<'a> {
    pub form: &'a Form,
    /// The manual's name for each operand that is read from the row, and its number of words.
    pub inputs: Vec<(String, usize)>,
    /// They follow the inputs in the row.
    pub result_words: usize,
    /// The immediates and the selector, each after its operand's name.
    pub constants: Vec<(String, String)>,
    code: String,
}

impl Serialize for Call<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.code.serialize(serializer)
    }
}

fn words(operand: &Operand) -> usize {
    usize::from(operand.count) * usize::from(operand.bits).div_ceil(64)
}

impl<'a> Call<'a> {
    /// `None` for a form that has no binding.
    pub fn new(form: &'a Form, route: Route, harness: bool) -> Option<Self> {
        let (interface, scene) = (Interface::of(form).ok()?, scene::of(form));
        let path = function_path(form).filter(|_| route == Route::Function);
        let mut call = Self {
            form,
            inputs: Vec::new(),
            result_words: 0,
            constants: Vec::new(),
            code: String::new(),
        };
        let mut random = fastrand::Rng::with_seed(
            form.syntax()
                .bytes()
                .fold(0, |seed, byte| (seed * 31 + u64::from(byte)) % (1 << 50)),
        );
        let (mut lets, mut results, mut arguments) = (String::new(), Vec::new(), Vec::new());
        for Parameter {
            name,
            passing,
            rust_type,
            operand,
        } in &interface.parameters
        {
            let operand = operand.map(|index| &form.signature.operands[index]);
            let (own, at) = (
                operand.map_or("carry", |operand| &operand.name).to_owned(),
                call.input_words(),
            );
            let argument = match (passing, operand) {
                (Passing::Constant, Some(operand)) => {
                    let runs = operand
                        .range
                        .as_ref()
                        .map_or(&[(0, 1, 1)][..], |range| range.runs());
                    let (first, last, step) = runs[random.usize(..runs.len())];
                    let any = first + step * random.i64(0..=(last - first) / step);
                    let value = scene
                        .constants
                        .get(call.constants.len())
                        .copied()
                        .unwrap_or(any);
                    call.constants.push((own, value.to_string()));
                    if operand.bits == 1 {
                        (value != 0).to_string()
                    } else {
                        value.to_string()
                    }
                }
                (Passing::Selector, Some(operand)) => {
                    let suffix = random.choice(operand.selector.as_ref()?.suffixes())?;
                    call.constants.push((own, suffix.clone()));
                    if path.is_some() {
                        format!("Selector::{}", selector_name(&suffix))
                    } else {
                        suffix
                    }
                }
                (Passing::Accumulator, Some(operand)) => {
                    call.inputs.push((own, words(operand)));
                    lets += &format!("let mut {name} = Accumulator::new(get(row, {at})); ");
                    results.push((format!("{name}.wait::<0>()"), words(operand)));
                    format!("&mut {name}")
                }
                _ => {
                    call.inputs.push((own, operand.map_or(1, words)));
                    let rust_type = rust_type
                        .replace("impl Sized", "u8")
                        .replace("<T>", "")
                        .replace(" T", " u8");
                    lets += &format!("let {name}: {rust_type} = get(row, {at}); ");
                    name.clone()
                }
            };
            arguments.push((name, argument));
        }
        let argument = |wanted: &Parameter| {
            arguments
                .iter()
                .filter(|(name, _)| **name == wanted.name)
                .map(|it| &it.1)
                .join("")
        };
        let expression = match &path {
            Some(path) => interface.function_call(path, argument),
            None => interface.macro_call(form, argument),
        };

        let written = form
            .signature
            .operands
            .iter()
            .filter(|own| own.direction != Direction::In && own.is_register());
        let sizes = written.map(words).chain([1]).take(interface.results.len());
        let names = (0..interface.results.len())
            .map(|index| format!("r{index}"))
            .collect_vec();
        results.extend(names.iter().cloned().zip(sizes));
        let mut puts = String::new();
        for (value, size) in results {
            puts += &format!(
                " put(row, {}, {value});",
                call.input_words() + call.result_words
            );
            call.result_words += size;
        }
        let (before, after) = if harness || scene.bare {
            (&*scene.before, &*scene.after)
        } else {
            ("", "")
        };
        let wait = if interface.is_pending { ".wait()" } else { "" };
        call.code = format!(
            "{lets}{before} let ({}) = {expression}{wait}; {after}{puts}",
            names.join(", ")
        );
        Some(call)
    }

    pub fn input_words(&self) -> usize {
        self.inputs.iter().map(|(_, words)| words).sum()
    }

    /// The same call with its first two inputs exchanged, which a suite must catch.
    pub fn with_swapped_operands(mut self) -> Self {
        self.code = self
            .code
            .replace("get(row, 0)", "\0")
            .replace("get(row, 1)", "get(row, 0)")
            .replace('\0', "get(row, 1)");
        self
    }
}
