//! The types that a register or a variable can be declared with.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Class {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    Float,
    /// The type `.f16x2`.
    HalfPair,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type {
    pub class: Class,
    /// The width, which is 1 for a predicate.
    pub bits: u16,
}

impl Type {
    pub const PREDICATE: Self = Self::new(Class::Predicate, 1);

    pub const fn new(class: Class, bits: u16) -> Self {
        Self { class, bits }
    }

    /// The name has no dot. Types that only instructions have, such as `bf16`, give `None`.
    pub fn named(name: &str) -> Option<Self> {
        let (class, bits) = match name.as_bytes() {
            b"pred" => return Some(Self::PREDICATE),
            b"f16x2" => return Some(Self::new(Class::HalfPair, 32)),
            [b'b', bits @ ..] => (Class::Bits, bits),
            [b'u', bits @ ..] => (Class::Unsigned, bits),
            [b's', bits @ ..] => (Class::Signed, bits),
            [b'f', bits @ ..] => (Class::Float, bits),
            _ => return None,
        };
        let bits = match bits {
            b"8" if class != Class::Float => 8,
            b"16" => 16,
            b"32" => 32,
            b"64" => 64,
            b"128" if class == Class::Bits => 128,
            _ => return None,
        };
        Some(Self::new(class, bits))
    }

    pub fn is_integer(self) -> bool {
        matches!(self.class, Class::Unsigned | Class::Signed)
    }

    pub fn is_float(self) -> bool {
        matches!(self.class, Class::Float | Class::HalfPair)
    }

    /// Whether one can stand for the other: they have one width, and no float meets an integer.
    pub fn agrees_with(self, other: Self) -> bool {
        let is_untyped = self.class == Class::Bits || other.class == Class::Bits;
        let are_integers = self.is_integer() && other.is_integer();
        self.bits == other.bits && (self.class == other.class || is_untyped || are_integers)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.class {
            Class::Predicate => f.write_str(".pred"),
            Class::Bits => write!(f, ".b{}", self.bits),
            Class::Unsigned => write!(f, ".u{}", self.bits),
            Class::Signed => write!(f, ".s{}", self.bits),
            Class::Float => write!(f, ".f{}", self.bits),
            Class::HalfPair => f.write_str(".f16x2"),
        }
    }
}
