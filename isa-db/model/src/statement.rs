//! The one place that writes a form as a PTX statement, for probes, fixtures and `asm!` alike.

use itertools::Itertools;

use super::{Form, Operand, Signature, Usage};

impl Signature {
    /// The operand list. `element` writes one register, constant or name, given the operand's
    /// index, the operand and the register's index within it; a required sink is written here.
    pub fn render(&self, mut element: impl FnMut(usize, &Operand, u16) -> String) -> String {
        self.fill(|index, operand| match operand.sink {
            Usage::Must => "_".to_owned(),
            _ if operand.vector => format!(
                "{{{}}}",
                (0..operand.count)
                    .map(|n| element(index, operand, n))
                    .join(", ")
            ),
            _ => element(index, operand, 0),
        })
    }

    /// The operand list by name: `d|p, [a], b`.
    pub fn names(&self) -> String {
        self.fill(
            |_, operand| match operand.range.as_ref().and_then(super::Values::only) {
                Some(value) if operand.immediate == Usage::Must => value.to_string(),
                _ => operand.name.clone(),
            },
        )
    }

    /// What tells the forms of one spelling apart, whatever the manual calls their operands:
    /// `4xb32|pred,[b64],imm`.
    pub fn shape(&self) -> String {
        let shape = self.fill(|_, operand| {
            let element = match (
                operand.symbol,
                operand.sink,
                operand.immediate,
                operand.bits,
            ) {
                (Some(symbol), ..) => symbol.to_string(),
                (_, Usage::Must, ..) => "_".to_owned(),
                (_, _, Usage::Must, _) => "imm".to_owned(),
                (.., 1) => "pred".to_owned(),
                (.., bits) => format!("b{bits}"),
            };
            let selected = if operand
                .selector
                .as_ref()
                .is_some_and(|selector| selector.required)
            {
                ".sel"
            } else {
                ""
            };
            if operand.vector {
                format!("{}x{element}", operand.count)
            } else {
                format!("{element}{selected}")
            }
        });
        shape.replace(' ', "")
    }

    /// Whether the operand at `index` stands alone in brackets, where an address can take `+offset`.
    pub fn is_dereferenced(&self, index: usize) -> bool {
        let mut around = self.layout.split('#').skip(index);
        around.next().is_some_and(|before| before.ends_with('['))
            && around.next().is_some_and(|after| after.starts_with(']'))
    }

    fn fill(&self, mut text: impl FnMut(usize, &Operand) -> String) -> String {
        let mut punctuation = self.layout.split('#');
        let mut list = punctuation.next().unwrap_or_default().to_owned();
        for ((index, operand), after) in self.operands.iter().enumerate().zip(punctuation) {
            list += &text(index, operand);
            list += after;
        }
        list
    }
}

impl Form {
    /// The whole statement, with its semicolon. See [`Signature::render`] for `element`.
    ///
    /// A special register's statement is the `mov` that reads it.
    pub fn statement(&self, element: impl FnMut(usize, &Operand, u16) -> String) -> String {
        let operands = self.signature.render(element);
        match self.signature.operands.first() {
            None => format!("{};", self.spelling),
            Some(result) if self.spelling.is_special_register() => {
                let vector = if result.vector {
                    format!(".v{}", result.count)
                } else {
                    String::new()
                };
                format!(
                    "mov{vector}.{} {operands}, {};",
                    result.value_type, self.spelling
                )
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
