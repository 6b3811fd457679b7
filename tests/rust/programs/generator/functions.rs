//! Functions and the ways to call them: directly, by recursion, through pointers, closures and trait objects.

use std::mem::{replace, take};

use itertools::Itertools;

use super::Generator;
use super::places::Place;
use super::types::{Scalar, Type};

pub(super) const INLINING: [&str; 4] = [
    "#[inline(never)]",
    "#[inline(never)]",
    "#[inline(always)]",
    "#[inline]",
];

#[derive(Clone)]
pub struct Function {
    name: String,
    signature: Signature,
}

#[derive(Clone)]
struct Signature {
    /// The C convention passes a struct by value, where Rust's passes its address.
    abi: &'static str,
    parameters: Vec<(Mode, Type)>,
    result: Type,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Value,
    Reference,
    Mutable,
}

impl Mode {
    fn prefix(self) -> &'static str {
        match self {
            Self::Value => "",
            Self::Reference => "&",
            Self::Mutable => "&mut ",
        }
    }
}

impl Generator {
    /// A call with no effects, unless the program has enough functions and none fits.
    pub(super) fn call(&mut self, of: &Type, depth: u32) -> Option<String> {
        let known = self.functions.iter().find(|it| it.signature.result == *of);
        if let Some(Function { name, signature }) = known.cloned()
            && self.random.bool()
        {
            let arguments = self.arguments(&signature.parameters, depth);
            return Some(format!("{name}({arguments})"));
        }
        self.spare_functions = self.spare_functions.checked_sub(1)?;
        let signature = self.signature(of);
        let arguments = self.arguments(&signature.parameters, depth);
        Some(match self.random.u8(..10) {
            0 => format!("{}({arguments})", self.function_pointer(&signature)),
            1 => self.call_of_trait_object(&signature, &arguments),
            2 => self.call_of_closure(of, depth),
            3 => self.recursive_call(of),
            _ => {
                let name = self.function(&signature);
                let call = format!("{name}({arguments})");
                self.functions.push(Function { name, signature });
                call
            }
        })
    }

    /// Statements that pass a place to a function that may change it.
    pub(super) fn call_that_changes(&mut self) -> Option<String> {
        let place = self.place(|it| it.is_mutable && !it.is_packed)?;
        self.spare_functions = self.spare_functions.checked_sub(1)?;
        let (other, result) = (self.any_type(), self.any_type());
        let argument = self.expression(&other, 1);
        let signature = Signature {
            parameters: vec![(Mode::Mutable, place.of), (Mode::Value, other)],
            ..self.signature(&result)
        };
        let name = self.function(&signature);
        let call = format!("{{ let x = {argument}; {name}(&mut {}, x) }}", place.text);
        Some(self.let_statement(result, &call))
    }

    fn signature(&mut self, result: &Type) -> Signature {
        let modes = [Mode::Value, Mode::Value, Mode::Reference];
        let count = self.random.usize(1..4);
        Signature {
            parameters: Vec::from_iter((0..count).map(|_| (self.pick(&modes), self.any_type()))),
            abi: self.pick(&["", "", "extern \"C\" "]),
            result: result.clone(),
        }
    }

    fn arguments(&mut self, parameters: &[(Mode, Type)], depth: u32) -> String {
        let argument =
            |(mode, of): &(Mode, Type)| format!("{}{}", mode.prefix(), self.expression(of, depth));
        parameters.iter().map(argument).join(", ")
    }

    /// Writes the body of a function that sees only these variables.
    pub(super) fn in_function(
        &mut self,
        variables: Vec<Place>,
        result: Option<&Type>,
        write: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let scope = replace(&mut self.scope, variables);
        let returns = replace(&mut self.returns, result.cloned());
        let loops = take(&mut self.loops);
        let code = write(self);
        (self.scope, self.returns, self.loops) = (scope, returns, loops);
        code
    }

    /// Everything after a function's name. A method has a receiver.
    fn definition(&mut self, signature: &Signature, receiver: Option<Place>) -> String {
        let mut declarations = Vec::from_iter(receiver.as_ref().map(|_| "&self".to_owned()));
        let mut variables = Vec::from_iter(receiver);
        let mut changed = None;
        for (mode, of) in signature.parameters.iter().cloned() {
            let name = self.name("a");
            declarations.push(format!("mut {name}: {}{of}", mode.prefix()));
            variables.push(match mode {
                Mode::Value => Place::mutable(name, of),
                Mode::Reference => Place::constant(format!("(*{name})"), of),
                Mode::Mutable => changed
                    .insert(Place::mutable(format!("(*{name})"), of))
                    .clone(),
            });
        }
        let result = &signature.result;
        let body = self.in_function(variables, Some(result), |it| {
            let change = changed.map(|place| it.assignment_to(&place) + "\n");
            let count = it.random.usize(..3);
            let statements = it.statements(count, 1);
            change.unwrap_or_default() + &statements + &it.expression(result, 2)
        });
        format!("({}) -> {result} {{\n{body}\n}}", declarations.join(", "))
    }

    /// Declares a function, and returns its name.
    fn function(&mut self, signature: &Signature) -> String {
        let (name, inlining) = (self.name("f_"), self.pick(&INLINING));
        let (abi, definition) = (signature.abi, self.definition(signature, None));
        self.items
            .push(format!("{inlining} {abi}fn {name}{definition}"));
        name
    }

    fn function_pointer(&mut self, signature: &Signature) -> String {
        let (first, second) = (self.function(signature), self.function(signature));
        let (table, condition) = (self.name("S"), self.condition(0));
        let Signature { abi, result, .. } = signature;
        let parameters = signature.parameters.iter();
        let parameters = parameters.map(|(mode, of)| format!("{}{of}", mode.prefix()));
        self.items.push(format!(
            "static {table}: [{abi}fn({}) -> {result}; 2] = [{first}, {second}];",
            parameters.format(", ")
        ));
        format!("{table}[{condition} as usize]")
    }

    fn call_of_trait_object(&mut self, signature: &Signature, arguments: &str) -> String {
        let (name, result) = (self.name("Trait"), &signature.result);
        let parameters = signature.parameters.iter();
        let parameters = parameters.map(|(mode, of)| format!("_: {}{of}", mode.prefix()));
        self.items.push(format!(
            "trait {name} {{ fn method(&self, {}) -> {result}; }}",
            parameters.format(", ")
        ));
        let [first, second] = [(); 2].map(|()| {
            let (holder, of) = (self.name("T"), self.any_type());
            let field = Place::constant("self.0".into(), of.clone());
            let definition = self.definition(signature, Some(field));
            self.items.push(format!(
                "struct {holder}({of});\nimpl {name} for {holder} {{ fn method{definition} }}"
            ));
            format!("&{holder}({})", self.expression(&of, 0))
        });
        let condition = self.condition(0);
        format!("[{first} as &dyn {name}, {second}][{condition} as usize].method({arguments})")
    }

    fn call_of_closure(&mut self, of: &Type, depth: u32) -> String {
        let taken = self.any_type();
        let argument = self.expression(&taken, depth);
        let parameter = self.binding(taken);
        let name = parameter.text.clone();
        let body = self.with([parameter], |it| it.expression(of, 2));
        let caller = self.pick(&["apply", "apply_dynamically"]);
        format!("{caller}({argument}, &|{name}| {body})")
    }

    fn recursive_call(&mut self, of: &Type) -> String {
        let (function, taken) = (self.name("f_"), self.any_type());
        let (parameter, inner) = (self.binding(taken.clone()), self.binding(of.clone()));
        let (name, result) = (parameter.text.clone(), inner.text.clone());
        let body = self.in_function(vec![parameter], None, |it| {
            let (last, next) = (it.expression(of, 1), it.expression(&taken, 1));
            let value = it.with([inner], |it| it.expression(of, 1));
            format!(
                "if levels == 0 {{ return {last}; }}\nlet {result} = {function}(levels - 1, {next});\n{value}"
            )
        });
        self.items.push(format!(
            "fn {function}(levels: u32, {name}: {taken}) -> {of} {{\n{body}\n}}"
        ));
        let levels = self.scalar_expression(Scalar::Unsigned(32), 0);
        format!("{function}({levels} % 4, {})", self.expression(&taken, 0))
    }
}
