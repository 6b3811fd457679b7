//! Derives a form's [`Binding`].

use ptxgen_binding::binding::{
    AllowedModifiers, Binding, BoundOperand, Carry, Effects, Modifiers, Piece, Role, Value,
};

use crate::arrangement::{Arrangement, Node};
use crate::handling::HANDLING;
use crate::{Contract, Direction, Disposition, Form, Operand, OperandKind};

/// Why a form cannot be written in inline assembly.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unbindable {
    #[error("its operand `{0}` is a name")]
    Symbol(String),
    #[error("no Rust type can hold its operand `{0}`")]
    Type(String),
    #[error("it holds text that is not PTX")]
    Text,
}

impl Form {
    /// How a function would call it, whatever its disposition.
    pub fn binding(&self) -> Result<Binding, Unbindable> {
        if !self.is_plain_text() {
            return Err(Unbindable::Text);
        }
        let arrangement = self.signature.tree();
        let mut operands = Vec::new();
        for (index, operand) in self.signature.operands.iter().enumerate() {
            operands.push(bind(
                operand,
                arrangement.dereferences(index),
                &self.contract,
            )?);
        }
        Ok(Binding {
            operands,
            statement: self.statement_in_pieces(&arrangement),
            carry: self.carry(),
            effects: effects(&self.contract),
            guarded: false,
        })
    }

    /// The form's binding, if the wrappers cover the form.
    pub fn wrapped_binding(&self) -> Option<Binding> {
        if self.disposition > Disposition::Generic {
            return None;
        }
        self.binding().ok()
    }

    /// Whether all its text from the page can stand in a string or an identifier as it is.
    pub fn is_plain_text(&self) -> bool {
        let is_plain = |text: &str, punctuation: &str| {
            text.chars()
                .all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
        };
        let operand_is_plain = |operand: &Operand| {
            let mut selectors = operand
                .selector
                .iter()
                .flat_map(|selector| &selector.values);
            is_plain(&operand.value_type, "_") && selectors.all(|value| is_plain(value, "_.:[]-"))
        };
        is_plain(self.spelling.as_str(), "_.:%")
            && self.signature.operands.iter().all(operand_is_plain)
    }

    fn carry(&self) -> Carry {
        let Contract {
            carry_in,
            carry_out,
            ..
        } = *self.contract;
        Carry {
            reads: carry_in,
            writes: carry_out,
            is_borrow: HANDLING.borrows.iter().any(|rule| rule.matches(self)),
        }
    }

    fn statement_in_pieces(&self, arrangement: &Arrangement) -> Vec<Piece> {
        let mut pieces = Vec::new();
        match self.signature.operands.first() {
            None => pieces.push(Piece::Spelling),
            Some(result) if self.spelling.is_special_register() => {
                push_text(&mut pieces, &format!("{} ", result.move_spelling()));
                push_arrangement(&mut pieces, arrangement);
                push_text(&mut pieces, ", ");
                pieces.push(Piece::Spelling);
            }
            Some(_) => {
                pieces.push(Piece::Spelling);
                push_text(&mut pieces, " ");
                push_arrangement(&mut pieces, arrangement);
            }
        }
        push_text(&mut pieces, ";");
        pieces
    }
}

fn push_text(pieces: &mut Vec<Piece>, text: &str) {
    match pieces.last_mut() {
        Some(Piece::Text(last)) => *last += text,
        _ => pieces.push(Piece::Text(text.to_owned())),
    }
}

fn push_arrangement(pieces: &mut Vec<Piece>, arrangement: &Arrangement) {
    for node in &arrangement.0 {
        match node {
            Node::Operand(index) => pieces.push(Piece::Operand(*index)),
            Node::Separator(separator) => push_text(pieces, separator.as_str()),
            // A dereferenced operand writes its brackets itself, since its offset goes inside them
            // and its selector after them.
            Node::Enclosed(_, inner) if node.dereferenced_operand().is_some() => {
                push_arrangement(pieces, inner);
            }
            Node::Enclosed(brackets, inner) => {
                let (open, close) = brackets.pair();
                push_text(pieces, open);
                push_arrangement(pieces, inner);
                push_text(pieces, close);
            }
        }
    }
}

fn bind(
    operand: &Operand,
    dereferenced: bool,
    contract: &Contract,
) -> Result<BoundOperand, Unbindable> {
    let role = match operand.kind() {
        OperandKind::Symbol(_) => return Err(Unbindable::Symbol(operand.name.clone())),
        OperandKind::Sink => Role::Sink,
        OperandKind::Constant => Role::Constant,
        OperandKind::Address(_) | OperandKind::Predicate | OperandKind::Register => {
            match (operand.direction, contract.asynchronous) {
                (Direction::In, _) => Role::Input,
                (Direction::Out, _) => Role::Output,
                (Direction::Both, false) => Role::InputOutput,
                (Direction::Both, true) => Role::Accumulator,
            }
        }
    };
    let value = match operand.space {
        Some(space) => Value::Address(space),
        None => Value::of_type(&operand.value_type, operand.bits),
    };
    let fits = match role {
        Role::Sink => true,
        Role::Constant => {
            operand.bits <= 64
                && matches!(value, Value::Predicate | Value::Unsigned | Value::Signed)
        }
        // No bridge can wait for a register that is written later.
        Role::Accumulator => matches!(operand.bits, 16..=64),
        Role::Input | Role::Output | Role::InputOutput => operand.bits <= 128,
    };
    if !fits {
        return Err(Unbindable::Type(operand.name.clone()));
    }

    let mut range = Vec::new();
    if let (Role::Constant, Some(values)) = (role, &operand.range) {
        range = values.runs().to_vec();
    }
    let selector = operand.selector.as_ref();
    Ok(BoundOperand {
        name: operand.name.clone(),
        role,
        value,
        bits: operand.bits,
        count: operand.count,
        vector: operand.vector,
        dereferenced,
        range,
        allowed: AllowedModifiers {
            // A predicate's `!` needs no modifier, as every language has its own.
            minus: operand.negation == Some('-'),
            selectors: selector
                .map(|selector| selector.values.clone())
                .unwrap_or_default(),
            requires_selector: selector.is_some_and(|selector| selector.required),
        },
        modifiers: Modifiers::default(),
    })
}

fn effects(contract: &Contract) -> Effects {
    Effects {
        reads_memory: contract.reads,
        writes_memory: contract.writes,
        others: contract.effects,
        convergent: contract.convergent,
        asynchronous: contract.asynchronous,
        diverges: contract.diverges,
        is_unsafe: !contract.is_safe(),
    }
}
