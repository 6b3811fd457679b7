//! The Rust that calls one form with the words of a row.

use itertools::Itertools;
use ptxgen_binding::binding::{Binding, BoundOperand, expand_selector};
use ptxgen_binding::rust::interface::{Interface, Parameter, Passing};
use ptxgen_binding::rust::names::upper_camel;
use ptxgen_binding::rust::types::of_operand as operand_type;
use ptxgen_codegen::rust::{function_path, macro_call, named_binding, spelling_to_identifier};
use ptxgen_isa_model::Form;
use ptxgen_isa_model::ordering::ORDERING;
use serde::{Serialize, Serializer};

use crate::scene;

/// The way to a form.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// The form's named function, if it has one.
    Function,
    Macro,
}

#[derive(Debug, Clone)]
pub struct Call<'a> {
    pub form: &'a Form,
    /// The manual's name for each operand that is read from the row, and its number of words.
    pub inputs: Vec<(String, usize)>,
    /// The words of the results, which follow the inputs in the row.
    pub result_words: usize,
    /// The immediates and the selector, each after its operand's name.
    pub constants: Vec<(String, String)>,
    reads: Vec<Read>,
    /// The statements between the reads and the writes.
    run: String,
    writes: Vec<Write>,
    pub(crate) is_delegated: bool,
}

/// A variable that gets its value from the row.
#[derive(Debug, Clone)]
struct Read {
    variable: String,
    /// The variable's type, or `None` for an accumulator.
    rust_type: Option<String>,
    word: usize,
}

/// A result that goes into the row.
#[derive(Debug, Clone)]
struct Write {
    expression: String,
    /// The place in the row, counted from the first result.
    word: usize,
}

impl Serialize for Call<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.code().serialize(serializer)
    }
}

fn words(operand: &BoundOperand) -> usize {
    usize::from(operand.count) * usize::from(operand.bits).div_ceil(64)
}

/// A form gets the same constants in every run.
pub(crate) fn random_for(form: &Form) -> fastrand::Rng {
    let mut seed = 0;
    for byte in form.syntax().bytes() {
        seed = (seed * 31 + u64::from(byte)) % (1 << 50);
    }
    fastrand::Rng::with_seed(seed)
}

/// Any value of a constant's range, or else 0 or 1.
pub(crate) fn any_value(range: &[(i64, i64, i64)], random: &mut fastrand::Rng) -> i64 {
    let runs = match range {
        [] => &[(0, 1, 1)],
        runs => runs,
    };
    let (first, last, step) = runs[random.usize(..runs.len())];
    first + step * random.i64(0..=(last - first) / step)
}

/// What stands before and after the form: its scene, and the fence and the commit that it needs.
/// The wait belongs to the type of its results.
fn surroundings(form: &Form, harness: bool) -> (String, String) {
    let (mut before, mut after) = (String::new(), String::new());
    let scene = scene::of(form);
    if harness || scene.bare {
        (before, after) = (scene.before.clone(), scene.after.clone());
    }
    if let Some(completion) = ORDERING.completion_of(form) {
        let call = |spelling: &String| format!("{}();", spelling_to_identifier(spelling));
        before.extend(completion.fence.iter().map(call));
        after.extend(completion.commit.iter().map(call));
    }
    (before, after)
}

impl<'a> Call<'a> {
    /// Gives `None` for a form that has no binding.
    pub fn new(form: &'a Form, route: Route, harness: bool) -> Option<Self> {
        Self::with_fixed(form, route, harness, None)
    }

    /// The call for the suite in which one constant has this value.
    pub fn with_constant(&self, operand: &str, value: i64) -> Option<Self> {
        Self::with_fixed(self.form, Route::Function, true, Some((operand, value)))
    }

    fn with_fixed(
        form: &'a Form,
        route: Route,
        harness: bool,
        fixed: Option<(&str, i64)>,
    ) -> Option<Self> {
        let binding = named_binding(form).ok()?;
        let interface = Interface::new(&binding);
        let path = match route {
            Route::Function => function_path(form),
            Route::Macro => None,
        };
        let mut call = Self {
            form,
            inputs: Vec::new(),
            result_words: 0,
            constants: Vec::new(),
            reads: Vec::new(),
            run: String::new(),
            writes: Vec::new(),
            is_delegated: false,
        };

        let mut random = random_for(form);
        let mut arguments = Vec::new();
        for parameter in &interface.parameters {
            let argument = call.pass(parameter, &binding, path.is_some(), fixed, &mut random)?;
            arguments.push((parameter, argument));
        }
        let argument = |wanted: &Parameter| {
            let found = arguments.iter().find(|(parameter, _)| *parameter == wanted);
            found.map(|(_, text)| text.clone()).unwrap_or_default()
        };
        let expression = match &path {
            Some(path) => interface.function_call(path, argument),
            None => macro_call(&interface, form, argument),
        };

        let results = binding.operands.iter().filter(|it| it.is_result());
        let sizes = results.map(words).chain(binding.carry.writes.then_some(1));
        let mut variables = Vec::new();
        for (index, size) in sizes.enumerate() {
            variables.push(format!("r{index}"));
            call.write(format!("r{index}"), size);
        }
        let (before, after) = surroundings(form, harness);
        let wait = if interface.is_pending { ".wait()" } else { "" };
        let pattern = variables.join(", ");
        call.run = format!("{before} let ({pattern}) = {expression}{wait}; {after}");
        Some(call)
    }

    /// Notes where the parameter's value comes from, and gives the argument.
    fn pass(
        &mut self,
        parameter: &Parameter,
        binding: &Binding,
        to_function: bool,
        fixed: Option<(&str, i64)>,
        random: &mut fastrand::Rng,
    ) -> Option<String> {
        let variable = &parameter.name;
        let Some(index) = parameter.operand else {
            self.read("carry", variable, Some("bool".to_owned()), 1);
            return Some(variable.clone());
        };
        let operand = &binding.operands[index];
        let name = &self.form.signature.operands[index].name;
        Some(match parameter.passing {
            Passing::Constant => {
                let any = any_value(&operand.range, random);
                let of_scene = scene::of(self.form).constants.get(self.constants.len());
                let fixed = fixed
                    .filter(|(operand, _)| operand == name)
                    .map(|(_, value)| value);
                let value = fixed.or(of_scene.copied()).unwrap_or(any);
                self.constants.push((name.clone(), value.to_string()));
                if operand.bits == 1 {
                    (value != 0).to_string()
                } else {
                    value.to_string()
                }
            }
            Passing::Selector => {
                let patterns = operand.allowed.selectors.iter();
                let suffixes = patterns.flat_map(|it| expand_selector(it)).collect_vec();
                let suffix = random.choice(suffixes)?;
                self.constants.push((name.clone(), suffix.clone()));
                if to_function {
                    format!("Selector::{}", upper_camel(&suffix))
                } else {
                    suffix
                }
            }
            Passing::Accumulator => {
                self.read(name, variable, None, words(operand));
                self.write(format!("{variable}.wait::<0>()"), words(operand));
                format!("&mut {variable}")
            }
            Passing::Value => {
                let rust_type = operand_type(operand, "u8", false);
                self.read(name, variable, Some(rust_type), words(operand));
                variable.clone()
            }
        })
    }

    fn read(&mut self, operand: &str, variable: &str, rust_type: Option<String>, words: usize) {
        self.reads.push(Read {
            variable: variable.to_owned(),
            rust_type,
            word: self.input_words(),
        });
        self.inputs.push((operand.to_owned(), words));
    }

    fn write(&mut self, expression: String, words: usize) {
        let word = self.result_words;
        self.writes.push(Write { expression, word });
        self.result_words += words;
    }

    pub fn input_words(&self) -> usize {
        self.inputs.iter().map(|(_, words)| words).sum()
    }

    /// Exchanges the first two inputs, which a suite must catch.
    pub fn with_swapped_operands(mut self) -> Self {
        for read in self.reads.iter_mut().filter(|read| read.word < 2) {
            read.word = 1 - read.word;
        }
        self
    }

    /// Leaves the reads, the call and the writes to a PTX function that takes the row.
    pub fn delegated_to(mut self, function: &str) -> Self {
        let scene = scene::of(self.form);
        let call =
            format!("{{{{ .param .b64 row; st.param.b64 [row], {{}}; call {function}, (row); }}}}");
        self.run = format!(
            "{} ptx_raw!({call:?}, in(reg64) row); {}",
            scene.before, scene.after
        );
        self.reads.clear();
        self.writes.clear();
        self.is_delegated = true;
        self
    }

    fn code(&self) -> String {
        let mut statements = Vec::new();
        for read in &self.reads {
            let (variable, word) = (&read.variable, read.word);
            statements.push(match &read.rust_type {
                Some(rust_type) => format!("let {variable}: {rust_type} = get(row, {word});"),
                None => format!("let mut {variable} = Accumulator::new(get(row, {word}));"),
            });
        }
        statements.push(self.run.clone());
        for Write { expression, word } in &self.writes {
            let word = self.input_words() + word;
            statements.push(format!("put(row, {word}, {expression});"));
        }
        statements.join(" ")
    }
}
