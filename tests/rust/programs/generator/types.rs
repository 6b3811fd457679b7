//! The types of a generated program, with the layouts that `repr(C)` gives them.

use std::fmt;
use std::rc::Rc;

use itertools::Itertools;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Signed(u32),
    Unsigned(u32),
    Float(u32),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Scalar(Scalar),
    Array(Rc<Type>, usize),
    Tuple(Vec<Type>),
    /// The fields are named `m0`, `m1` and so on.
    Struct(Rc<Declared>),
    /// The variants are named `V0`, `V1` and so on, and each has one field.
    Enum(Rc<Declared>),
}

#[derive(Debug, PartialEq)]
pub struct Declared {
    pub name: String,
    pub repr: Repr,
    pub members: Vec<Type>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Repr {
    Rust,
    C,
    Packed(usize),
    Aligned(usize),
}

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 8,
            Self::Signed(bits) | Self::Unsigned(bits) | Self::Float(bits) => bits,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Signed(_) | Self::Unsigned(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }
}

impl Type {
    pub fn array(&self, length: usize) -> Self {
        Self::Array(Rc::new(self.clone()), length)
    }

    fn parts(&self) -> &[Self] {
        match self {
            Self::Scalar(_) => &[],
            Self::Array(element, _) => std::slice::from_ref(element),
            Self::Tuple(members) => members,
            Self::Struct(declared) | Self::Enum(declared) => &declared.members,
        }
    }

    fn repr(&self) -> Repr {
        match self {
            Self::Scalar(_) | Self::Array(..) => Repr::C,
            Self::Tuple(_) => Repr::Rust,
            Self::Struct(declared) | Self::Enum(declared) => declared.repr,
        }
    }

    /// Whether the language fixes the layout. Only such a type can be an input or a result.
    pub fn has_layout(&self) -> bool {
        self.repr() != Repr::Rust && self.parts().iter().all(Self::has_layout)
    }

    pub fn can_be_packed(&self) -> bool {
        !matches!(self.repr(), Repr::Aligned(_)) && self.parts().iter().all(Self::can_be_packed)
    }

    pub fn scalar_count(&self) -> usize {
        match self {
            Self::Scalar(_) => 1,
            Self::Array(element, length) => length * element.scalar_count(),
            _ => self.parts().iter().map(Self::scalar_count).sum(),
        }
    }

    pub fn align(&self) -> usize {
        let natural = self.parts().iter().map(Self::align).max();
        let natural = natural.unwrap_or_else(|| self.size());
        match self.repr() {
            Repr::Packed(most) => natural.min(most),
            Repr::Aligned(least) => natural.max(least),
            Repr::Rust | Repr::C => natural,
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.bits() as usize / 8,
            Self::Array(element, length) => length * element.size(),
            _ => {
                let members = self.members().into_iter();
                let end = members.map(|(offset, member)| offset + member.size()).max();
                end.unwrap().next_multiple_of(self.align())
            }
        }
    }

    /// The elements, the fields or the variants' fields, each with its offset. An enum's tag is its first byte.
    pub fn members(&self) -> Vec<(usize, &Self)> {
        match self {
            Self::Array(element, length) => {
                let size = element.size();
                Vec::from_iter((0..*length).map(|index| (index * size, &**element)))
            }
            Self::Enum(declared) => {
                let offset = self.align();
                Vec::from_iter(declared.members.iter().map(|member| (offset, member)))
            }
            _ => {
                let (mut members, mut end) = (Vec::new(), 0usize);
                for member in self.parts() {
                    let offset = end.next_multiple_of(match self.repr() {
                        Repr::Packed(most) => member.align().min(most),
                        _ => member.align(),
                    });
                    end = offset + member.size();
                    members.push((offset, member));
                }
                members
            }
        }
    }

    /// The item that declares a struct or an enum.
    pub fn declaration(&self) -> String {
        let is_enum = matches!(self, Self::Enum(_));
        let repr = match self.repr() {
            Repr::Rust => "Rust".into(),
            Repr::C if is_enum => "C, u8".into(),
            Repr::C => "C".into(),
            Repr::Packed(bytes) => format!("C, packed({bytes})"),
            Repr::Aligned(bytes) => format!("C, align({bytes})"),
        };
        let members = self.parts().iter().enumerate();
        let item = if is_enum {
            let variants = members.map(|(index, member)| format!("V{index}({member})"));
            format!("enum {self} {{ {} }}", variants.format(", "))
        } else {
            let fields = members.map(|(index, member)| format!("m{index}: {member}"));
            format!("struct {self} {{ {} }}", fields.format(", "))
        };
        format!("#[derive(Clone, Copy)] #[repr({repr})] pub {item}")
    }

    /// The expression that makes an array, a tuple or a struct of these members.
    pub fn construct(&self, members: Vec<String>) -> String {
        match self {
            Self::Array(..) => format!("[{}]", members.join(", ")),
            Self::Tuple(_) => format!("({},)", members.join(", ")),
            _ => {
                let fields = members.iter().enumerate();
                let fields = fields.map(|(index, value)| format!("m{index}: {value}"));
                format!("({self} {{ {} }})", fields.format(", "))
            }
        }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => write!(f, "bool"),
            Self::Signed(bits) => write!(f, "i{bits}"),
            Self::Unsigned(bits) => write!(f, "u{bits}"),
            Self::Float(bits) => write!(f, "f{bits}"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => write!(f, "{scalar}"),
            Self::Array(element, length) => write!(f, "[{element}; {length}]"),
            Self::Tuple(members) => write!(f, "({},)", members.iter().format(", ")),
            Self::Struct(declared) | Self::Enum(declared) => f.write_str(&declared.name),
        }
    }
}
