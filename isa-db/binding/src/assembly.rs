//! A binding as inline assembly: the statement with its bridges, and the values that enter and
//! leave it. A language only has to print this.

use crate::binding::{Binding, BoundOperand, Bridge, Piece, Role};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Assembly {
    pub text: Vec<Snippet>,
    pub links: Vec<Link>,
}

/// A part of the text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Snippet {
    Text(String),
    Spelling,
    /// The suffix that names a part of a register, such as `.b0`.
    Selector(String),
    /// An index into [`Assembly::links`].
    Link(usize),
    /// A register that the text declares, by its number.
    Temporary(usize),
    /// The predicate register that guards the statement.
    Guard,
}

/// One operand of the inline assembly.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Link {
    pub subject: Subject,
    pub access: Access,
    /// The width of its register. A constant has none.
    pub bits: u16,
}

/// What a link carries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Element(Element),
    LowHalf(Element),
    HighHalf(Element),
    /// The constant that is added to the operand with this index.
    Offset(usize),
    Carry,
    Guard,
}

/// One register or constant of an operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Element {
    pub operand: usize,
    pub index: u16,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Constant,
    Read,
    /// Read from a register that no other link has. A form may be undefined if its vectors name one
    /// register twice, as they would for two equal values.
    ReadApart,
    /// Written to a register that no input has, since a block may write a result before it has read
    /// its last input.
    Write,
    ReadWrite,
}

impl Assembly {
    pub fn of(binding: &Binding) -> Self {
        let mut block = Block::default();
        let mut operands = Vec::new();
        for index in 0..binding.operands.len() {
            operands.push(block.operand(binding, index));
        }
        block.bridge_carry(binding);

        let mut statement = Vec::new();
        for piece in &binding.statement {
            match piece {
                Piece::Text(words) => statement.push(text(words)),
                Piece::Spelling => statement.push(Snippet::Spelling),
                Piece::Operand(index) => statement.append(&mut operands[*index]),
            }
        }
        if binding.guarded {
            statement = block.guard(statement);
        }
        block.around(statement)
    }
}

/// Some snippets that belong together: an operand, or a statement.
type Phrase = Vec<Snippet>;

fn text(words: &str) -> Snippet {
    Snippet::Text(words.to_owned())
}

/// `items` with `separator` between them.
fn join(items: impl IntoIterator<Item = Phrase>, separator: &str) -> Phrase {
    let mut joined = Vec::new();
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            joined.push(text(separator));
        }
        joined.extend(item);
    }
    joined
}

fn enclose(open: &str, mut inner: Phrase, close: &str) -> Phrase {
    inner.insert(0, text(open));
    inner.push(text(close));
    inner
}

fn statement<const N: usize>(spelling: &str, operands: [Phrase; N]) -> Phrase {
    enclose(&format!("{spelling} "), join(operands, ", "), ";")
}

/// The statements around the form's, and the links so far.
#[derive(Default)]
struct Block {
    before: Vec<Phrase>,
    after: Vec<Phrase>,
    links: Vec<Link>,
    temporaries: usize,
}

impl Block {
    /// Links an operand, and gives it as it stands in the statement.
    fn operand(&mut self, binding: &Binding, index: usize) -> Phrase {
        let operand = &binding.operands[index];
        if operand.role == Role::Sink {
            return vec![text("_")];
        }
        let read = if operand.vector && binding.effects.is_pure() {
            Access::ReadApart
        } else {
            Access::Read
        };
        let mut registers = Vec::new();
        for position in 0..operand.count {
            let element = Element {
                operand: index,
                index: position,
            };
            registers.push(self.element(operand, element, read));
        }
        let mut written = join(registers, ", ");
        if operand.vector {
            written = enclose("{", written, "}");
        }
        if operand.modifiers.offset {
            written.push(text("+"));
            written.extend(self.link(Subject::Offset(index), Access::Constant, 0));
        }
        if operand.dereferenced {
            written = enclose("[", written, "]");
        }
        if operand.modifiers.minus {
            written.insert(0, text("-"));
        }
        written.extend(operand.modifiers.selector.clone().map(Snippet::Selector));
        written
    }

    fn element(&mut self, operand: &BoundOperand, element: Element, read: Access) -> Phrase {
        let subject = Subject::Element(element);
        if operand.role == Role::Constant {
            return self.link(subject, Access::Constant, 0);
        }
        if let Some(bridge) = operand.bridge() {
            return self.bridge(bridge, operand, element);
        }
        let access = match operand.role {
            Role::Output => Access::Write,
            Role::InputOutput | Role::Accumulator => Access::ReadWrite,
            _ => read,
        };
        self.link(subject, access, operand.bits)
    }

    /// Declares a register for `element`, and moves its value in and out.
    fn bridge(&mut self, bridge: Bridge, operand: &BoundOperand, element: Element) -> Phrase {
        let register = self.temporary(match bridge {
            Bridge::Predicate => "pred",
            Bridge::Byte => "b8",
            Bridge::Halves => "b128",
        });
        if operand.is_read() {
            let (inside, outside) = (
                register.clone(),
                self.carrier(bridge, element, Access::Read),
            );
            self.before.push(match bridge {
                Bridge::Predicate => statement("setp.ne.u32", [inside, outside, vec![text("0")]]),
                Bridge::Byte => statement("cvt.u8.u16", [inside, outside]),
                Bridge::Halves => statement("mov.b128", [inside, outside]),
            });
        }
        if operand.is_result() {
            let (inside, outside) = (
                register.clone(),
                self.carrier(bridge, element, Access::Write),
            );
            self.after.push(match bridge {
                Bridge::Predicate => statement("selp.u32", [outside, vec![text("1, 0")], inside]),
                Bridge::Byte => statement("cvt.u16.u8", [outside, inside]),
                Bridge::Halves => statement("mov.b128", [outside, inside]),
            });
        }
        register
    }

    /// The links at the outer end of a bridge.
    fn carrier(&mut self, bridge: Bridge, element: Element, access: Access) -> Phrase {
        let bits = bridge.carrier_bits();
        if bridge != Bridge::Halves {
            return self.link(Subject::Element(element), access, bits);
        }
        let low = self.link(Subject::LowHalf(element), access, bits);
        let high = self.link(Subject::HighHalf(element), access, bits);
        enclose("{", join([low, high], ", "), "}")
    }

    /// Sets the flag from a parameter and reads it into a result, so that none is left over from
    /// another statement.
    fn bridge_carry(&mut self, binding: &Binding) {
        let carry = binding.carry;
        if carry.reads {
            let unused = self.temporary("b32");
            let flag = self.link(Subject::Carry, Access::Read, 32);
            self.before.push(if carry.is_borrow {
                statement("sub.cc.u32", [unused, vec![text("0")], flag])
            } else {
                statement("add.cc.u32", [unused, flag, vec![text("0xffffffff")]])
            });
        }
        if carry.writes {
            let flag = self.link(Subject::Carry, Access::Write, 32);
            let spelling = if carry.is_borrow {
                "subc.u32"
            } else {
                "addc.u32"
            };
            self.after
                .push(statement(spelling, [flag, vec![text("0, 0")]]));
        }
    }

    fn guard(&mut self, guarded: Phrase) -> Phrase {
        let condition = self.link(Subject::Guard, Access::Read, 32);
        let parts = [
            statement(".reg .pred", [vec![Snippet::Guard]]),
            statement(
                "setp.ne.u32",
                [vec![Snippet::Guard], condition, vec![text("0")]],
            ),
            vec![text("@"), Snippet::Guard],
            guarded,
        ];
        enclose("{ ", join(parts, " "), " }")
    }

    fn link(&mut self, subject: Subject, access: Access, bits: u16) -> Phrase {
        self.links.push(Link {
            subject,
            access,
            bits,
        });
        vec![Snippet::Link(self.links.len() - 1)]
    }

    fn temporary(&mut self, ptx_type: &str) -> Phrase {
        let register = vec![Snippet::Temporary(self.temporaries)];
        self.temporaries += 1;
        self.before
            .push(statement(&format!(".reg .{ptx_type}"), [register.clone()]));
        register
    }

    fn around(self, statement: Phrase) -> Assembly {
        let statements = self.before.into_iter().chain([statement]).chain(self.after);
        let mut text = join(statements, " ");
        if self.temporaries > 0 {
            text = enclose("{ ", text, " }");
        }
        Assembly {
            text,
            links: self.links,
        }
    }
}
