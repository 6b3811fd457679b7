//! The operands of a statement that stands in place of a spelling.

use anyhow::{Result, bail};
use ptxgen_syntax::{Operand, OperandKind, Parser, Sign, StatementKind};

use crate::words::quoted;

/// The selector and the sign of an operand.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Modifiers {
    /// The selector, without its dot.
    pub selector: Option<String>,
    /// `!` or `-`.
    pub sign: Option<char>,
}

/// An operand as the statement has it. A vector has no name.
#[derive(Debug, Default)]
pub(super) struct Written {
    pub name: String,
    pub modifiers: Modifiers,
}

/// The operands of a statement in order, with each half of `d|p` apart. A spelling alone has none.
pub(super) fn operands(text: &str) -> Result<Vec<Written>> {
    let text = format!("{}\n;", text.trim().trim_matches('"'));
    let mut written = Vec::new();
    for statement in Parser::new(&text) {
        let StatementKind::Instruction(instruction) = statement.kind else {
            continue;
        };
        if statement.error.is_some() {
            bail!("cannot read the statement; give each value as an argument of its own, after it");
        }
        for operand in &instruction.operands {
            add(operand, &text, &mut written)?;
        }
    }
    Ok(written)
}

fn add(operand: &Operand<'_>, text: &str, written: &mut Vec<Written>) -> Result<()> {
    let is_plain = |part: &Operand<'_>| {
        let name = part.name();
        name.is_some_and(|it| it.selector.is_none() && it.sign.is_none() && it.offset.is_none())
    };
    match &operand.kind {
        OperandKind::Pair(halves) => {
            for half in halves.iter() {
                add(half, text, written)?;
            }
        }
        OperandKind::Vector(parts) if parts.iter().all(is_plain) => {
            written.push(Written::default());
        }
        OperandKind::Name(name) if name.offset.is_none() => written.push(Written {
            name: name.text.to_owned(),
            modifiers: Modifiers {
                selector: name.selector.map(str::to_owned),
                sign: name.sign.map(|sign| match sign {
                    Sign::Not => '!',
                    Sign::Minus => '-',
                }),
            },
        }),
        _ => bail!(
            "the statement has `{}`; write a name for each operand, and give the values after the statement",
            quoted(&text[operand.span.range()])
        ),
    }
    Ok(())
}
