//! A binding as one line of text, which is how the tables behind `ptx!` hold it.
//!
//! The fields stand between tabs: the flags that are set; the statement, with `$` for the spelling
//! and `#` for each operand in turn; and then each operand, as its name, role, value, register width
//! and any options. Those of `ld.global.v2.f32` are
//!
//! ```text
//! reads unsafe
//! $ #, #;
//! d out f 32 x2
//! a in *global 64 []
//! ```
//!
//! A guard and modifiers belong to one call, and are not written.

use crate::binding::{
    AllowedModifiers, Binding, BoundOperand, Modifiers, Piece, Role, Value, describe_range,
    parse_range,
};
use crate::space::Space;

const ROLES: [(Role, &str); 6] = [
    (Role::Input, "in"),
    (Role::Output, "out"),
    (Role::InputOutput, "both"),
    (Role::Accumulator, "accumulator"),
    (Role::Constant, "constant"),
    (Role::Sink, "sink"),
];

pub fn write(binding: &Binding) -> String {
    let mut flagged = Binding {
        carry: binding.carry,
        effects: binding.effects,
        ..Binding::default()
    };
    let set_flags = flags(&mut flagged).into_iter().filter(|(_, flag)| **flag);
    let words: Vec<&str> = set_flags.map(|(word, _)| word).collect();

    let mut statement = String::new();
    for piece in &binding.statement {
        match piece {
            Piece::Text(text) => statement += text,
            Piece::Spelling => statement.push('$'),
            Piece::Operand(_) => statement.push('#'),
        }
    }
    let mut fields = vec![words.join(" "), statement];
    fields.extend(binding.operands.iter().map(write_operand));
    fields.join("\t")
}

/// `None` if [`write()`] did not write the line.
pub fn read(line: &str) -> Option<Binding> {
    let mut fields = line.split('\t');
    let mut binding = Binding::default();
    let words: Vec<&str> = fields.next()?.split(' ').collect();
    for (word, flag) in flags(&mut binding) {
        *flag = words.contains(&word);
    }
    binding.statement = read_statement(fields.next()?);
    binding.operands = fields.map(read_operand).collect::<Option<_>>()?;
    Some(binding)
}

/// Each flag, after the word for it.
fn flags(binding: &mut Binding) -> [(&'static str, &mut bool); 10] {
    let Binding { effects, carry, .. } = binding;
    [
        ("reads", &mut effects.reads_memory),
        ("writes", &mut effects.writes_memory),
        ("effects", &mut effects.others),
        ("convergent", &mut effects.convergent),
        ("asynchronous", &mut effects.asynchronous),
        ("diverges", &mut effects.diverges),
        ("unsafe", &mut effects.is_unsafe),
        ("carry-in", &mut carry.reads),
        ("carry-out", &mut carry.writes),
        ("borrow", &mut carry.is_borrow),
    ]
}

fn read_statement(text: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut operands = 0;
    for character in text.chars() {
        match (character, pieces.last_mut()) {
            ('$', _) => pieces.push(Piece::Spelling),
            ('#', _) => {
                pieces.push(Piece::Operand(operands));
                operands += 1;
            }
            (_, Some(Piece::Text(text))) => text.push(character),
            _ => pieces.push(Piece::Text(character.to_string())),
        }
    }
    pieces
}

fn write_operand(operand: &BoundOperand) -> String {
    let role = ROLES
        .iter()
        .find(|(role, _)| *role == operand.role)
        .map_or("", |(_, word)| word);
    let value = match &operand.value {
        Value::Predicate => "p".to_owned(),
        Value::Unsigned => "u".to_owned(),
        Value::Signed => "s".to_owned(),
        Value::Float => "f".to_owned(),
        Value::Opaque(ptx_type) => format!(".{ptx_type}"),
        Value::Address(space) => format!("*{}", space.as_str()),
    };
    let mut words = vec![format!("{} {role} {value} {}", operand.name, operand.bits)];
    if operand.vector {
        words.push(format!("x{}", operand.count));
    }
    if operand.dereferenced {
        words.push("[]".to_owned());
    }
    if !operand.range.is_empty() {
        words.push(format!(
            "={}",
            describe_range(&operand.range).replace(' ', "")
        ));
    }
    if operand.allowed.minus {
        words.push("-".to_owned());
    }
    if operand.allowed.requires_selector {
        words.push("required".to_owned());
    }
    words.extend(operand.allowed.selectors.iter().cloned());
    words.join(" ")
}

fn read_operand(text: &str) -> Option<BoundOperand> {
    let words: Vec<&str> = text.split(' ').collect();
    let [name, role, value, bits, ref options @ ..] = words[..] else {
        return None;
    };
    let mut operand = BoundOperand {
        name: name.to_owned(),
        role: ROLES.iter().find(|(_, word)| *word == role)?.0,
        value: read_value(value)?,
        bits: bits.parse().ok()?,
        count: 1,
        vector: false,
        dereferenced: options.contains(&"[]"),
        range: Vec::new(),
        allowed: AllowedModifiers {
            minus: options.contains(&"-"),
            selectors: Vec::new(),
            requires_selector: options.contains(&"required"),
        },
        modifiers: Modifiers::default(),
    };
    for &option in options {
        if let Some(count) = option.strip_prefix('x') {
            operand.count = count.parse().ok()?;
            operand.vector = true;
        } else if let Some(range) = option.strip_prefix('=') {
            operand.range = parse_range(range)?;
        } else if option.starts_with('.') {
            operand.allowed.selectors.push(option.to_owned());
        }
    }
    Some(operand)
}

fn read_value(word: &str) -> Option<Value> {
    match word.split_at_checked(1)? {
        ("p", "") => Some(Value::Predicate),
        ("u", "") => Some(Value::Unsigned),
        ("s", "") => Some(Value::Signed),
        ("f", "") => Some(Value::Float),
        (".", ptx_type) => Some(Value::Opaque(ptx_type.to_owned())),
        ("*", name) => Space::ALL
            .iter()
            .copied()
            .find(|space| space.as_str() == name)
            .map(Value::Address),
        _ => None,
    }
}
