//! A form's operands, in the notation of a statement's arrangement.

use ptxgen_isa_model::arrangement::{Arrangement, Brackets, Node, Separator};
use ptxgen_isa_model::{Operand, OperandKind, Signature};

/// A signature in the notation that [`statement`](crate::reader::statement) gives: `{#,#}|#,[#]`.
pub fn arrangement(signature: &Signature) -> String {
    plain_arrangement(&signature.tree(), &signature.operands)
}

/// The text has no offsets, and no braces around a single register.
fn plain_arrangement(arrangement: &Arrangement, operands: &[Operand]) -> String {
    let mut text = String::new();
    let mut nodes = arrangement.0.iter();
    while let Some(node) = nodes.next() {
        match node {
            Node::Operand(index) => text += &plain_operand(&operands[*index]),
            Node::Separator(Separator::Plus) => {
                let _offset = nodes.next();
            }
            Node::Separator(separator) => text += separator.as_str().trim_end(),
            Node::Enclosed(Brackets::Curly, inner) if inner.0.len() == 1 => {
                text += &plain_arrangement(inner, operands);
            }
            Node::Enclosed(brackets, inner) => {
                let (open, close) = brackets.pair();
                text.extend([open, &plain_arrangement(inner, operands), close]);
            }
        }
    }
    text
}

fn plain_operand(operand: &Operand) -> String {
    match width(operand) {
        1 => "#".to_owned(),
        registers => format!("{{{}}}", vec!["#"; registers].join(",")),
    }
}

/// The number of elements that stand for an operand in a statement.
pub(super) fn width(operand: &Operand) -> usize {
    if operand.kind() == OperandKind::Sink {
        1
    } else {
        operand.count.into()
    }
}
