//! A program's kernel: its parameters, each thread's inputs, and the results that it stores.

use itertools::Itertools;

use super::places::Place;
use super::types::{Repr, Type};
use super::{Generator, Parameter, Passing, Program};

/// The parameters of a kernel, as the test passes them and as the source declares them.
#[derive(Default)]
pub(super) struct Interface {
    parameters: Vec<Parameter>,
    declarations: Vec<String>,
}

impl Interface {
    pub fn add(&mut self, name: &str, declared_type: &str, passing: Passing) {
        self.declarations.push(format!("{name}: {declared_type}"));
        let name = name.trim_start_matches("mut ").into();
        self.parameters.push(Parameter { name, passing });
    }
}

impl Generator {
    pub(super) fn program(mut self, seed: u64) -> Program {
        let mut interface = Interface::default();
        self.add_values(&mut interface);
        let mut body = self.read_inputs(&mut interface);
        let first_variable = self.scope.len();
        body += &(self.declaration() + "\n");
        let has_barriers = self.one_in(6);
        if has_barriers {
            body += &self.phases(&mut interface);
        } else {
            let count = self.random.usize(..6);
            body += &self.statements(count, 2);
        }
        body += &self.write_results(first_variable, &mut interface);
        let name = format!("program_{seed}");
        let source = format!(
            "pub mod {name} {{\nuse crate::prelude::*;\n{}\n\
             #[cfg_attr(target_arch = \"nvptx64\", ptx::kernel)]\n\
             pub unsafe fn {name}({}) {{\n{body}\n}}\n}}\n",
            self.items.iter().format("\n"),
            interface.declarations.join(", "),
        );
        Program {
            seed,
            name,
            source,
            parameters: interface.parameters,
            has_barriers,
        }
    }

    /// Adds parameters that are the same for every thread.
    fn add_values(&mut self, interface: &mut Interface) {
        let mut types = self.compounds.clone();
        types.push(self.scalar().into());
        for of in types {
            if of.has_layout() && self.random.bool() {
                let name = self.name("p");
                let pattern = format!("mut {name}");
                interface.add(&pattern, &of.to_string(), Passing::Value(of.clone()));
                self.scope.push(Place::mutable(name, of));
            }
        }
    }

    fn read_inputs(&mut self, interface: &mut Interface) -> String {
        let mut members = self.compounds.clone();
        members.retain(Type::has_layout);
        for &scalar in &self.scalars {
            members.extend([scalar.into(), scalar.into()]);
        }
        members.push(self.scalar().into());
        let input = self.declare(Type::Struct, Repr::C, members.clone());
        let pointer = format!("*const {input}");
        interface.add("inputs", &pointer, Passing::Input(input));
        for (index, member) in members.into_iter().enumerate() {
            let field = Place::constant(format!("input.m{index}"), member);
            self.scope.push(field);
        }
        let borrow = self.pick(&["", "&"]);
        format!("let me = thread();\nlet input = {borrow}*inputs.add(me);\n")
    }

    /// Stores most variables. LLVM combines operations in other ways when a value has only one use.
    fn write_results(&mut self, first_variable: usize, interface: &mut Interface) -> String {
        let (mut members, mut values) = (Vec::new(), Vec::new());
        for variable in self.scope.split_off(first_variable).into_iter().rev() {
            if !members.is_empty() && self.one_in(5) {
                continue;
            }
            if variable.of.has_layout() {
                members.push(variable.of);
                values.push(variable.text);
                continue;
            }
            for _ in 0..2 {
                let scalar = self.scalar().into();
                values.push(self.in_function(vec![variable.clone()], None, |it| {
                    let code = it.match_of_enum(|it| it.expression(&scalar, 0));
                    code.unwrap_or_else(|| it.expression(&scalar, 0))
                }));
                members.push(scalar);
            }
        }
        let output = self.declare(Type::Struct, Repr::C, members);
        let code = format!("*results.add(me) = {};", output.construct(values));
        let pointer = format!("*mut {output}");
        interface.add("results", &pointer, Passing::Output(output));
        code
    }
}
