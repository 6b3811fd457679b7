//! Writes a form as a PTX statement, for probes, fixtures and people.

use itertools::Itertools;

use crate::arrangement::{Arrangement, Decoration};
use crate::{Form, Operand, OperandKind, Signature, Values};

impl Signature {
    /// The arrangement of the operands, as a tree.
    pub fn tree(&self) -> Arrangement {
        Arrangement::parse(&self.arrangement, self.operands.len())
    }

    /// The operand list. `element` writes one register, constant or name, given the operand's
    /// index, the operand and the register's index within it; a required sink is written here.
    pub fn render(&self, element: impl FnMut(usize, &Operand, u16) -> String) -> String {
        self.render_decorated(element, |_| Decoration::default())
    }

    fn render_decorated(
        &self,
        mut element: impl FnMut(usize, &Operand, u16) -> String,
        decoration: impl Fn(usize) -> Decoration,
    ) -> String {
        let mut operand = |index: usize| {
            let operand = &self.operands[index];
            if operand.kind() == OperandKind::Sink {
                "_".to_owned()
            } else if operand.vector {
                let mut elements =
                    (0..operand.count).map(|position| element(index, operand, position));
                format!("{{{}}}", elements.join(", "))
            } else {
                element(index, operand, 0)
            }
        };
        self.tree().print_decorated(&mut operand, &decoration)
    }

    /// The operand list by name: `d|p, [a], b`.
    pub fn names(&self) -> String {
        self.tree().print(&mut |index| {
            let operand = &self.operands[index];
            match (
                operand.kind(),
                operand.range.as_ref().and_then(Values::only),
            ) {
                (OperandKind::Constant, Some(value)) => value.to_string(),
                _ => operand.name.clone(),
            }
        })
    }

    /// Whether the two differ at most in what their operands hold.
    pub fn has_names_of(&self, other: &Self) -> bool {
        let mut pairs = self.operands.iter().zip(&other.operands);
        self.arrangement == other.arrangement
            && pairs.all(|(one, another)| one.name == another.name)
    }

    /// What tells the forms of one spelling apart, whatever the manual calls their operands:
    /// `4xb32|pred,[b64],imm`.
    pub fn shape(&self) -> String {
        let mut shape = self.tree().print(&mut |index| self.operands[index].shape());
        shape.retain(|character| character != ' ');
        shape
    }

    /// Whether the operand at `index` stands alone in brackets, where an address can take `+offset`.
    pub fn is_dereferenced(&self, index: usize) -> bool {
        let operands = self.arrangement.matches('#').count();
        Arrangement::parse(&self.arrangement, operands).dereferences(index)
    }
}

impl Operand {
    /// The `mov` that reads a special register into it.
    pub fn move_spelling(&self) -> String {
        if self.vector {
            format!("mov.v{}.{}", self.count, self.value_type)
        } else {
            format!("mov.{}", self.value_type)
        }
    }

    fn shape(&self) -> String {
        let element = match self.kind() {
            OperandKind::Sink => "_".to_owned(),
            OperandKind::Symbol(symbol) => symbol.to_string(),
            OperandKind::Constant => "imm".to_owned(),
            OperandKind::Predicate => "pred".to_owned(),
            OperandKind::Address(_) | OperandKind::Register => format!("b{}", self.bits),
        };
        if self.vector {
            format!("{}x{element}", self.count)
        } else if self
            .selector
            .as_ref()
            .is_some_and(|selector| selector.required)
        {
            format!("{element}.sel")
        } else {
            element
        }
    }
}

impl Form {
    /// The whole statement, with its semicolon. See [`Signature::render`] for `element`.
    ///
    /// A special register's statement is the `mov` that reads it.
    pub fn statement(&self, element: impl FnMut(usize, &Operand, u16) -> String) -> String {
        self.decorated_statement(element, |_| Decoration::default())
    }

    pub fn decorated_statement(
        &self,
        element: impl FnMut(usize, &Operand, u16) -> String,
        decoration: impl Fn(usize) -> Decoration,
    ) -> String {
        let operands = self.signature.render_decorated(element, decoration);
        match self.signature.operands.first() {
            None => format!("{};", self.spelling),
            Some(result) if self.spelling.is_special_register() => {
                format!("{} {operands}, {};", result.move_spelling(), self.spelling)
            }
            Some(_) => format!("{} {operands};", self.spelling),
        }
    }

    /// The form for people to read: `shfl.sync.up.b32 d|p, a, b, c, membermask`.
    pub fn syntax(&self) -> String {
        if self.signature.operands.is_empty() || self.spelling.is_special_register() {
            return self.spelling.to_string();
        }
        format!("{} {}", self.spelling, self.signature.names())
    }
}
