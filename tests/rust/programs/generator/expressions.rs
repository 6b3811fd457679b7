//! Expressions, which have no effects. Each is a single term, so that a method or an operator can follow it.

use itertools::Itertools;

use super::places::Place;
use super::types::{Scalar, Type};
use super::{Generator, operations, values};

impl Generator {
    /// `depth` is the most levels of operations.
    pub(super) fn expression(&mut self, of: &Type, depth: u32) -> String {
        if depth == 0 || self.one_in(8) {
            return self.leaf(of);
        }
        let depth = depth - 1;
        let special = match self.random.u8(..24) {
            0 | 1 => Some(self.choice(of, depth)),
            2 => Some(self.match_of_integer(|it| it.expression(of, depth))),
            3 | 4 => self.match_of_enum(|it| it.expression(of, depth)),
            5..8 => self.call(of, depth),
            8 => self.fold(of, depth),
            _ => None,
        };
        match (special, of) {
            (Some(code), _) => format!("({code})"),
            (None, &Type::Scalar(scalar)) => self.operation(scalar, depth),
            (None, Type::Array(element, length)) if !self.one_in(4) => {
                self.elementwise(element, *length, depth)
            }
            (None, _) => self.compound(of, |it, member| it.expression(member, depth)),
        }
    }

    pub(super) fn scalar_expression(&mut self, scalar: Scalar, depth: u32) -> String {
        self.expression(&scalar.into(), depth)
    }

    pub(super) fn condition(&mut self, depth: u32) -> String {
        self.operation(Scalar::Bool, depth)
    }

    fn leaf(&mut self, of: &Type) -> String {
        if self.one_in(12) {
            return self.constant(of);
        }
        if let Some(place) = self.place(|it| it.of == *of) {
            return place.value();
        }
        let &Type::Scalar(to) = of else {
            return self.compound(of, Self::leaf);
        };
        match self.place(|it| matches!(it.of, Type::Scalar(_))) {
            Some(Place {
                text,
                of: Type::Scalar(from),
                ..
            }) => cast(&text, from, to),
            _ => self.constant(of),
        }
    }

    pub(super) fn constant(&mut self, of: &Type) -> String {
        match *of {
            // A constant zero, infinity or NaN lets LLVM fold most of the code around it.
            Type::Scalar(float @ Scalar::Float(_)) if !self.one_in(8) => self.divisor(float),
            Type::Scalar(scalar) => values::literal(scalar, values::bits(scalar, &mut self.random)),
            _ => self.compound(of, Self::constant),
        }
    }

    fn compound(&mut self, of: &Type, member: impl Fn(&mut Self, &Type) -> String) -> String {
        let members = match of {
            Type::Scalar(_) => unreachable!("a scalar has no members"),
            Type::Enum(declared) => {
                let variant = self.random.usize(..declared.members.len());
                let field = member(self, &declared.members[variant]);
                return format!("{of}::V{variant}({field})");
            }
            Type::Array(element, length @ 9..) => {
                return format!("[{}; {length}]", member(self, element));
            }
            Type::Array(element, length) => vec![(**element).clone(); *length],
            Type::Tuple(members) => members.clone(),
            Type::Struct(declared) => declared.members.clone(),
        };
        of.construct(members.iter().map(|it| member(self, it)).collect())
    }

    /// The same operation on each pair of elements, which LLVM may turn into one on vectors.
    fn elementwise(&mut self, element: &Type, length: usize, depth: u32) -> String {
        let array = element.array(length);
        let (first, second) = (self.leaf(&array), self.leaf(&array));
        let pair = [(); 2].map(|()| self.binding(element.clone()));
        let outer = std::mem::replace(&mut self.scope, pair.to_vec());
        let body = match *element {
            Type::Scalar(scalar) => self.operation(scalar, depth.min(1)),
            _ => self.expression(element, depth),
        };
        self.scope = outer;
        let [x, y] = pair.map(|it| it.text);
        format!("zip({first}, {second}, |{x}, {y}| {body})")
    }

    fn fold(&mut self, of: &Type, depth: u32) -> Option<String> {
        let array = self.place(|it| matches!(it.of, Type::Array(..)))?;
        let Type::Array(element, _) = &array.of else {
            return None;
        };
        let pair = [self.binding(of.clone()), self.binding((**element).clone())];
        let adapter = self.pick(&["", "", ".rev()", ".skip(1)", ".step_by(2)"]);
        let start = self.leaf(of);
        let body = self.with(pair.clone(), |it| it.expression(of, depth.max(1)));
        let [total, item] = pair.map(|it| it.text);
        Some(format!(
            "{}.iter(){adapter}.fold({start}, |{total}, &{item}| {body})",
            array.value()
        ))
    }

    fn choice(&mut self, of: &Type, depth: u32) -> String {
        let condition = self.condition(depth);
        let (first, second) = (self.expression(of, depth), self.expression(of, depth));
        format!("if {condition} {{ {first} }} else {{ {second} }}")
    }

    /// Dense cases, which may become a table, or sparse ones and ranges.
    pub(super) fn match_of_integer(&mut self, arm: impl Fn(&mut Self) -> String) -> String {
        let integer = self.integer();
        let value = self.scalar_expression(integer, 0);
        let (count, is_dense) = (self.random.usize(2..6), self.random.bool());
        let mut code = format!("match {value}{} {{", if is_dense { " % 7" } else { "" });
        for case in 0..count {
            let pattern = match self.random.u8(..3) {
                _ if is_dense => case.to_string(),
                0 => format!("..={}", self.random.u8(..100)),
                _ => self.constant(&integer.into()),
            };
            code += &format!(" {pattern} => {},", arm(self));
        }
        format!("{code} _ => {} }}", arm(self))
    }

    pub(super) fn match_of_enum(&mut self, arm: impl Fn(&mut Self) -> String) -> Option<String> {
        let place = self.place(|it| matches!(it.of, Type::Enum(_)))?;
        let Type::Enum(declared) = &place.of else {
            return None;
        };
        let mut arms = declared.members.iter().enumerate().map(|(index, member)| {
            let field = self.binding(member.clone());
            let pattern = format!("{}::V{index}({})", place.of, field.text);
            format!("{pattern} => {}", self.with([field], &arm))
        });
        Some(format!("match {} {{ {} }}", place.value(), arms.join(", ")))
    }

    fn operation(&mut self, result: Scalar, depth: u32) -> String {
        let other = self.scalar();
        let (table, operand) = match (result, other) {
            (Scalar::Bool, Scalar::Float(_)) => (operations::FLOAT_TESTS, other),
            (Scalar::Bool, Scalar::Bool) => (operations::LOGIC, other),
            (Scalar::Bool, _) => (operations::INTEGER_TESTS, other),
            _ if other != result && self.one_in(3) => {
                return cast(&self.scalar_expression(other, depth), other, result);
            }
            (Scalar::Float(_), _) if self.one_in(6) => (operations::CORRECTED, result),
            (Scalar::Float(_), _) => (operations::FLOAT, result),
            (_, Scalar::Float(_)) if self.one_in(4) => {
                let template = self.pick(operations::FLOAT_BITS);
                return format!("({} as {result})", self.fill(template, other, depth));
            }
            _ => (operations::INTEGER, result),
        };
        let template = self.pick(table);
        self.fill(template, operand, depth)
    }

    fn fill(&mut self, template: &str, operand: Scalar, depth: u32) -> String {
        let mut pieces = template.split('$');
        let mut code = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let rest = piece.trim_start_matches(char::is_alphanumeric);
            code += &self.hole(&piece[..piece.len() - rest.len()], operand, depth);
            code += rest;
        }
        if template.starts_with("let ") {
            format!("({{ {code} }})")
        } else {
            format!("({code})")
        }
    }

    fn hole(&mut self, name: &str, operand: Scalar, depth: u32) -> String {
        let (signed, unsigned) = (
            Scalar::Signed(operand.bits()),
            Scalar::Unsigned(operand.bits()),
        );
        let wide = (operand.bits() * 2).min(128);
        match name {
            "same" => self.scalar_expression(operand, depth),
            "bool" => self.condition(0),
            "u32" => self.scalar_expression(Scalar::Unsigned(32), 0),
            "signed" => self.scalar_expression(signed, depth),
            "unsigned" => self.scalar_expression(unsigned, depth),
            "integer" => {
                let integer = self.integer();
                self.scalar_expression(integer, depth)
            }
            "Type" => operand.to_string(),
            "Wide" if operand == signed => Scalar::Signed(wide).to_string(),
            "Wide" => Scalar::Unsigned(wide).to_string(),
            "constant" => self.constant(&operand.into()),
            "zero" => format!("({}0.0{operand})", self.pick(&["", "", "-"])),
            "divisor" => self.divisor(operand),
            "count" => self.random.u32(..operand.bits()).to_string(),
            "compare" => self.pick(&operations::COMPARISONS).into(),
            _ => panic!("no hole is named {name}"),
        }
    }

    fn divisor(&mut self, scalar: Scalar) -> String {
        loop {
            let bits = values::bits(scalar, &mut self.random);
            let is_divisor = match scalar {
                Scalar::Float(32) => f32::from_bits(bits as u32).is_normal(),
                Scalar::Float(_) => f64::from_bits(bits as u64).is_normal(),
                _ => bits != 0 && bits.count_ones() != scalar.bits(),
            };
            if is_divisor {
                return values::literal(scalar, bits);
            }
        }
    }
}

fn cast(value: &str, from: Scalar, to: Scalar) -> String {
    match (from, to) {
        (_, Scalar::Bool) => format!("({value} > (0 as {from}))"),
        (Scalar::Bool, Scalar::Float(_)) => format!("({value} as u8 as {to})"),
        // The builder refuses a cast from a float to 128 bits.
        _ if from.is_float() && to.bits() == 128 => format!("({value} as i64 as {to})"),
        _ => format!("({value} as {to})"),
    }
}
