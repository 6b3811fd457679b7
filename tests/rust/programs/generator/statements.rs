//! Statements. Each starts a line, so that a message can name its place.

use itertools::Itertools;

use super::Generator;
use super::places::Place;
use super::types::{Scalar, Type};

impl Generator {
    /// `nesting` is the most levels of branches and loops. The new variables stay in scope.
    pub(super) fn statements(&mut self, count: usize, nesting: u32) -> String {
        (0..count).map(|_| self.statement(nesting) + "\n").join("")
    }

    fn statement(&mut self, nesting: u32) -> String {
        let is_in_a_loop = !self.loops.is_empty();
        let special = match self.random.u8(..20) {
            0..4 => self.assignment(),
            4 | 5 => self.call_that_changes(),
            6 => self.change_of_array(),
            7 => self.early_return(),
            8 | 9 if nesting > 0 => Some(self.branch(nesting - 1)),
            10 | 11 if nesting > 0 => Some(self.any_loop(nesting - 1)),
            12..16 if is_in_a_loop => Some(self.jump()),
            _ => None,
        };
        special.unwrap_or_else(|| self.declaration())
    }

    pub(super) fn declaration(&mut self) -> String {
        let (of, depth) = (self.any_type(), self.random.u32(1..3));
        let value = self.expression(&of, depth);
        self.let_statement(of, &value)
    }

    pub(super) fn let_statement(&mut self, of: Type, value: &str) -> String {
        let name = self.name("v");
        let code = format!("let mut {name}: {of} = {value};");
        self.scope.push(Place::mutable(name, of));
        code
    }

    fn assignment(&mut self) -> Option<String> {
        let place = self.place(|it| it.is_mutable)?;
        Some(self.assignment_to(&place))
    }

    pub(super) fn assignment_to(&mut self, place: &Place) -> String {
        let operator = match place.of {
            Type::Scalar(Scalar::Float(_)) => self.pick(&["=", "=", "+=", "*=", "-="]),
            Type::Scalar(_) => self.pick(&["=", "=", "^="]),
            _ => "=",
        };
        let depth = self.random.u32(1..3);
        // With the place among the latest variables, the new value often depends on the old one.
        let value = self.with([place.clone()], |it| it.expression(&place.of, depth));
        format!("{} {operator} {value};", place.text)
    }

    fn change_of_array(&mut self) -> Option<String> {
        let array =
            self.place(|it| it.is_mutable && !it.is_packed && matches!(it.of, Type::Array(..)))?;
        let Type::Array(element, length) = &array.of else {
            return None;
        };
        let number = self.scalar_expression(Scalar::Unsigned(32), 0);
        let value = self.expression(element, 0);
        let method = self.pick(&[
            "reverse()",
            "swap(0, at)",
            "copy_within(at.., 0)",
            "copy_within(..at, 1)",
            "split_at_mut(at).1.fill(value)",
        ]);
        Some(format!(
            "{{ let (at, value) = ({number} as usize % {length}, {value}); {}.{method}; }}",
            array.text
        ))
    }

    /// A block that ends with an assignment, since its own variables have no effect.
    fn block(&mut self, nesting: u32) -> String {
        let last = self.place(|it| it.is_mutable);
        self.with([], |it| {
            let count = it.random.usize(..3);
            let statements = it.statements(count, nesting);
            let last = last.map(|place| it.assignment_to(&place));
            format!("{{\n{statements}{}\n}}", last.unwrap_or_default())
        })
    }

    fn branch(&mut self, nesting: u32) -> String {
        if self.random.bool()
            && let Some(code) = self.match_of_enum(|it| it.block(nesting))
        {
            return code;
        }
        if self.one_in(5) {
            return self.match_of_integer(|it| it.block(0));
        }
        let mut code = format!("if {} {}", self.condition(1), self.block(nesting));
        if self.random.bool() {
            code += &format!(" else {}", self.block(nesting));
        }
        code
    }

    fn any_loop(&mut self, nesting: u32) -> String {
        let (label, counter) = (self.name("'l"), self.counter());
        let index = counter.text.clone();
        let limit = format!("{} % 6", self.scalar_expression(Scalar::Unsigned(32), 0));
        self.loops.push(label.clone());
        let body = self.with([counter], |it| it.block(nesting));
        self.loops.pop();
        match self.random.u8(..4) {
            0 => {
                let count = self.random.u32(2..5);
                format!("{label}: for {index} in 0..{count}u32 {body}")
            }
            1 => format!("{label}: for {index} in 0..{limit} {body}"),
            2 => format!("{label}: for {index} in (0..={limit}).rev() {body}"),
            _ => format!(
                "let mut {index} = 0u32;\n{label}: while {index} < {limit} && {} {{ {index} += 1; {body} }}",
                self.condition(0)
            ),
        }
    }

    fn jump(&mut self) -> String {
        let keyword = self.pick(&["break", "continue"]);
        let label = self.pick(&self.loops.clone());
        format!("if {} {{ {keyword} {label}; }}", self.condition(0))
    }

    fn early_return(&mut self) -> Option<String> {
        let of = self.returns.clone()?;
        let (condition, value) = (self.condition(0), self.expression(&of, 1));
        Some(format!("if {condition} {{ return {value}; }}"))
    }
}
